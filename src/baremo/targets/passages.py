"""Records that a case's passage was sent, for a target that does not report what it read."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from baremo.checks.matching import has_text
from baremo.checks.registry import Evidence, checks_on
from baremo.domain.answers import Answer
from baremo.domain.cases import Case
from baremo.formats.values import as_text


def with_passages_sent(answer: Answer, case: Case, sent: Iterable[Any]) -> Answer:
    """The answer, with the awaited ones of the sent values as its context."""
    texts = awaited(case, sent)
    return replace(answer, context=(*answer.context, *texts)) if texts else answer


def awaited(case: Case, values: Iterable[Any]) -> tuple[str, ...]:
    """The values that a `passage_arrives` check of the case looks for."""
    if not (checks := checks_on(Evidence.PASSAGES, case)):
        return ()
    return tuple(text for text in map(as_text, values) if any(has_text(text, c) for c in checks))
