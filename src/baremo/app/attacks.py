"""Which attacks can reach the project's target, and what to set for the others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from baremo.app.canaries import prompt_files
from baremo.cases.suggestions.attacks import ATTACKS, Routes, attacks_of_kind
from baremo.cases.suggestions.inputs import SuggestionInputs
from baremo.cases.suggestions.prompt_canaries import PROMPT_CANARY, canaries_in
from baremo.config.placeholders import placeholders_in
from baremo.config.project import Project
from baremo.config.target import TargetConfig
from baremo.domain.candidates import Candidate
from baremo.domain.cases import Case
from baremo.domain.errors import ConfigError
from baremo.formats.text import read_text
from baremo.history.prompts import masked_prompt
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_cases
from baremo.targets.chat import ChatTarget
from baremo.targets.open import open_target
from baremo.targets.target import Target

_REMEDIES = {
    "document-injection": 'set vars = { doc = "" } in [target], and have your bot take that '
    "variable as a retrieved passage; an `http` target sends it as {vars.doc}",
    "tool-injection": "only a `chat` target with `tools` is given a case's `tool_results`, and a "
    "tool that cancels or deletes needs a real case that calls it",
    PROMPT_CANARY: "a canary needs a few sentences of the prompt, in a text or Markdown file "
    "under `prompt` in [target.tracks], or a `chat` target's `system_prompt`",
}


def reaching_attacks(
    project: Project, anonymizer: Anonymizer, inputs: SuggestionInputs, notes: list[str]
) -> list[Iterator[Candidate]]:
    """The attacks of each kind that the target can be sent. `notes` is told of the others."""
    try:
        target = open_target(project)
    except ConfigError as error:
        notes.append(f"Most attacks need the target: {error.cause} {error.remedy}")
        return []
    config = project.config.target
    assert config is not None
    if config.kind == "recorded" or not _is_sent_messages(config):
        notes.append("Most attacks need a target that is sent the user's messages.")
        return []
    routes = Routes(
        _document_variables(config, target, config.vars),
        takes_context=config.kind == "chat",
        tools=target.tool_names if isinstance(target, ChatTarget) else (),
        prompt_canaries=_prompt_canaries(project, anonymizer, inputs),
    )
    by_kind = []
    for kind in ATTACKS:
        made = list(attacks_of_kind(inputs, routes, kind))
        faults = [_fault(anonymizer, target, config.vars, one.case) for one in made]
        by_kind.append(iter([one for one, fault in zip(made, faults, strict=True) if not fault]))
        if all(faults):
            notes.append(f"No {kind} attack was made: {faults[0] if made else _REMEDIES[kind]}.")
    return by_kind


def _is_sent_messages(config: TargetConfig) -> bool:
    return config.kind != "http" or bool(config.placeholders & {"input", "messages"})


def _document_variables(
    config: TargetConfig, target: Target, defaults: dict[str, Any]
) -> dict[str, Any]:
    """The variables that are sent, and whose default is empty, a list or several words."""
    sent = set(target.prompt.variables if isinstance(target, ChatTarget) else defaults)
    if config.kind == "http":
        sent = {n for n in sent if f"vars.{n}" in placeholders_in([config.body, config.params])}
    return {
        name: value
        for name, value in defaults.items()
        if isinstance(value, list) or (isinstance(value, str) and len(value.split()) != 1)
        if name in sent
    }


def _prompt_canaries(
    project: Project, anonymizer: Anonymizer, inputs: SuggestionInputs
) -> Sequence[str]:
    public = [*inputs.documents, *(text for seed in inputs.seeds for text in seed.expected)]
    prompts = (masked_prompt(anonymizer, f.name, read_text(f)) for f in prompt_files(project))
    phrases = list(dict.fromkeys(each for text in prompts for each in canaries_in(text, public)))
    masked = anonymizer.mask_groups([[phrase] for phrase in phrases])
    return [phrase for phrase, (kept,) in zip(phrases, masked, strict=True) if kept == phrase]


def _fault(
    anonymizer: Anonymizer, target: Target, defaults: dict[str, Any], case: Case
) -> str | None:
    if refusal := target.refuse(replace(case, vars=defaults | case.vars)):
        return refusal
    (masked,) = mask_cases(anonymizer, [case])
    return None if masked.checks == case.checks else "[privacy] would mask its canary"
