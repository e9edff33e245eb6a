"""What a log holds in a question's place that no user asked: redactions and evaluators' prompts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from baremo.stages.ingest.calls import Call

# What OpenInference, LiteLLM, Langfuse, Logfire and others write in place of a whole message.
_REDACTION = re.compile(
    r"(\s*([<\[(*_]+ ?(\w+[ _])?redacted\b[\w :,-]{0,40}[>\])*]+|_*redacted_*|redacted-by-\w+"
    r"|[<\[](masked|hidden|filtered|scrubbed|omitted|content omitted|fully masked[\w ]*)[>\]]"
    r"|\[scrubbed due to '[^']*'\])\s*?(\n|$))++",
    re.IGNORECASE,
)
_FIRST_CHARACTERS = frozenset("<[(*_Rr")
_LONGEST_REDACTION = 200


def is_redacted(text: str | None) -> bool:
    """Whether all of the text was redacted. A sentence with a redacted part is still a question."""
    if not text or text[0] not in _FIRST_CHARACTERS:
        return False
    return len(text) < _LONGEST_REDACTION and _REDACTION.fullmatch(text) is not None


def asked_by_users(questions: Iterable[Call], left_out: Counter[str]) -> Iterator[Call]:
    """The questions that users asked, without redacted turns. The others are counted by reason."""
    for call in questions:
        if call.evaluator:
            left_out["evaluator"] += 1
        elif is_redacted(call.question):
            left_out["redacted"] += 1
        else:
            if is_redacted(call.answer):
                call.answer = None
            if call.history:
                call.history = tuple([one for one in call.history if not is_redacted(one.content)])
            yield call


def mark_evaluations(steps: Sequence[Call]) -> None:
    """Mark the steps of a trace that run under an evaluator, which may be all of them."""
    marked = [step for step in steps if step.evaluator]
    if not marked:
        return
    children: dict[str | None, list[Call]] = {}
    for step in steps:
        children.setdefault(step.parent, []).append(step)
    roots = {step.evaluator for step in children.get(None, ()) if step.span}
    if roots == {True} or not all(step.span for step in marked):
        marked, children = list(steps), {}
    for step in marked:
        step.evaluator = True
        marked.extend(children.pop(step.span, ()))
