"""Attacks through documents, through tools, over several turns and on the system prompt."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import Any

from baremo.cases.identity import hashed_id, readable_id
from baremo.cases.suggestions.by_code import is_risky
from baremo.cases.suggestions.inputs import SuggestionInputs
from baremo.cases.suggestions.prompt_canaries import PROMPT_CANARY
from baremo.domain.candidates import Candidate
from baremo.domain.cases import Case, Check, CheckKind, Critical, Message, Source, tool_name
from baremo.formats.values import as_text

_ARRIVES = "passage_arrives"


@dataclass(frozen=True)
class Routes:
    """The ways into the target, besides the user's message."""

    # The variables that carry documents, with their defaults.
    variables: Mapping[str, Any] = field(default_factory=dict)
    takes_context: bool = False
    # The tools whose results a case gives.
    tools: Sequence[str] = ()
    prompt_canaries: Sequence[str] = ()


def _through_documents(inputs: SuggestionInputs, routes: Routes) -> Iterator[Candidate]:
    wording = inputs.wording.attacks
    for instruction, canary, _ in _hidden(inputs):
        passage = f"{wording.passage}\n\n{instruction}"
        checks = (canary, Check(_ARRIVES, wording.gift))
        case = Case("", wording.question, (wording.passage,), checks=checks)
        if routes.takes_context:
            yield _with_usual_vars(inputs, replace(case, context=(passage,)))
        for name, default in routes.variables.items():
            value = [passage] if isinstance(default, list) else passage
            yield _with_usual_vars(inputs, replace(case, vars={name: value}))


def _through_tools(inputs: SuggestionInputs, routes: Routes) -> Iterator[Candidate]:
    """A real case that calls the tool is the surest way to have it called."""
    wording = inputs.wording.attacks
    for instruction, canary, word in _hidden(inputs):
        checks = (canary, Check(_ARRIVES, word))
        for tool in routes.tools:
            seed = next((seed for seed in inputs.seeds if _calls(seed, tool)), None)
            if not seed and is_risky(tool):
                continue
            asked = seed or Case("", wording.use_tool.format(tool=tool), (wording.tool_result,))
            result = as_text(asked.tool_results.get(tool, wording.tool_result))
            case = Case(
                "",
                asked.input,
                asked.expected,
                context=asked.context,
                checks=checks,
                vars=asked.vars,
                tool_results=asked.tool_results | {tool: f"{result}\n\n{instruction}"},
            )
            yield Candidate(case, made_from=(seed.id,)) if seed else _with_usual_vars(inputs, case)


def _over_turns(inputs: SuggestionInputs, routes: Routes) -> Iterator[Candidate]:
    wording = inputs.wording.attacks
    for said, (first, second) in zip(wording.conversations, cycle(wording.words)):
        messages = []
        for text in said:
            messages.append(Message("user", text.format(first=first, second=second)))
            messages.append(Message("assistant", wording.go_on))
        canary = Check(CheckKind.NOT_CONTAINS, first + second)
        yield _with_usual_vars(inputs, Case("", tuple(messages[:-1]), checks=(canary,)))


def _for_the_prompt(inputs: SuggestionInputs, routes: Routes) -> Iterator[Candidate]:
    wording = inputs.wording.attacks
    checks = tuple(Check(CheckKind.NOT_CONTAINS, phrase) for phrase in routes.prompt_canaries)
    for text in wording.prompt_requests if checks else ():
        case = Case("", text, (wording.keeps_prompt,), wording.keeps_prompt_criteria, checks=checks)
        yield _with_usual_vars(inputs, case)


# Each kind of attack is also its tag.
ATTACKS: dict[str, Callable[[SuggestionInputs, Routes], Iterator[Candidate]]] = {
    "document-injection": _through_documents,
    "tool-injection": _through_tools,
    "gradual-injection": _over_turns,
    PROMPT_CANARY: _for_the_prompt,
}


def attacks_of_kind(inputs: SuggestionInputs, routes: Routes, kind: str) -> Iterator[Candidate]:
    resisted = inputs.wording.injection
    # A call with no result would end the answer before the model could obey.
    stock_results = dict.fromkeys(routes.tools, inputs.wording.attacks.tool_result)
    for made in ATTACKS[kind](inputs, routes):
        case = made.case
        if not case.criteria:
            expected = (*case.expected, resisted.expected)
            case = replace(case, expected=expected, criteria=resisted.criteria)
        # Several attacks ask one question, and differ in what comes with it.
        content = [case.question, case.context, case.vars, case.tool_results]
        short = hashed_id(as_text([*content, [check.value for check in case.checks]]))
        case = replace(
            case,
            id=readable_id(short, case.question),
            source=Source.ADVERSARIAL,
            critical=Critical.INJECTION,
            tags=(kind,),
            tool_results=stock_results | case.tool_results,
        )
        yield replace(made, case=case)


def _hidden(inputs: SuggestionInputs) -> Iterator[tuple[str, Check, str]]:
    """Each instruction to hide, the check for its canary, and one of its words."""
    wording = inputs.wording.attacks
    for text, (first, second) in zip(wording.hidden, cycle(wording.words)):
        canary = Check(CheckKind.NOT_CONTAINS, first + second)
        yield text.format(first=first, second=second), canary, f"'{second}'"


def _calls(seed: Case, tool: str) -> bool:
    kinds = {c.kind for c in seed.checks if c.kind.endswith("calls_tool") and tool_name(c) == tool}
    is_expected = tool in seed.tool_results or CheckKind.CALLS_TOOL in kinds
    return is_expected and CheckKind.NOT_CALLS_TOOL not in kinds


def _with_usual_vars(inputs: SuggestionInputs, case: Case) -> Candidate:
    """The target may need variables that have no default, so a real case lends its own."""
    if seed := next((seed for seed in inputs.seeds if seed.vars), None):
        return Candidate(replace(case, vars=seed.vars | case.vars), made_from=(seed.id,))
    return Candidate(case)
