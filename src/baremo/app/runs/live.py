"""`baremo check --live`: one call to the target, and what was read from its reply."""

from contextlib import aclosing
from dataclasses import dataclass, replace

from baremo.app.workspace import Workspace
from baremo.cases.load import load_set
from baremo.config.project import Project
from baremo.domain.answers import Answer, Missing, ScoredAnswer
from baremo.domain.cases import Case
from baremo.domain.errors import ConfigError, Stopped
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_cases, mask_scored
from baremo.runtime.blocking import run_sync
from baremo.stages.ask import ask
from baremo.targets.open import as_asked, open_target
from baremo.targets.replies.advice import advice
from baremo.targets.replies.hints import field_names
from baremo.targets.replies.reader import Reply
from baremo.targets.target import Target

_GREETINGS = {"en": "Hello", "es": "Hola"}


@dataclass(frozen=True)
class Trial:
    """One call to the target, masked. `case_id` is None if no case was safe to send."""

    case_id: str | None
    question: str
    answer: Answer | Missing
    fields: tuple[str, ...]
    advice: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return isinstance(self.answer, Answer)


def try_target(workspace: Workspace) -> Trial:
    project, anonymizer = workspace.project, workspace.anonymizer
    replies: list[Reply] = []
    target = open_target(project.without_retries(), replies.append)
    case = _harmless_case(project, target)
    (shown,) = mask_cases(anonymizer, [case])
    answer = run_sync(_ask(target, case, as_asked(project, case), anonymizer))
    fields: list[str] = []
    notes: list[str] = []
    if replies:
        fields = field_names(replies[-1].documents)
        notes = advice(project.config.target, replies[-1]) if isinstance(answer, Answer) else []
    return Trial(
        case.id or None,
        shown.question,
        answer,
        tuple(map(anonymizer.mask_identifiers, fields)),
        tuple(map(anonymizer.mask_identifiers, notes)),
    )


async def _ask(target: Target, case: Case, asked: Case, anonymizer: Anonymizer) -> Answer | Missing:
    async with aclosing(target):
        try:
            answer = await ask(target, asked)
        except Stopped as stop:
            answer = Missing(f"{stop.cause} {stop.remedy}")
    return (await mask_scored(anonymizer, case, ScoredAnswer(case.id, 1, answer))).answer


def _harmless_case(project: Project, target: Target) -> Case:
    """A case that takes one call and asks for nothing irreversible, or else a greeting."""
    cases = [replace(case, checks=(), simulated_user=None) for case in load_set(project)]
    greeting = _GREETINGS[project.config.language]
    preferred = [
        *sorted(cases, key=lambda case: case.critical is not None),
        Case("", greeting),
        *(Case("", greeting, vars=case.vars) for case in cases),
    ]
    for case in preferred:
        is_harmless = not case.is_irreversible and target.requests_for(case) <= 1
        if is_harmless and not target.refuse(as_asked(project, case)):
            return case
    raise ConfigError(
        f"There is no case to try the target with: {target.refuse(Case('', greeting))}.",
        "Add a case that has it, and try again.",
    )
