"""Masks whole cases and answers, for the store and for an external judge."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, Generic, TypeVar, cast

from baremo.config.environment import without_secrets
from baremo.domain.answers import Answer, ScoredAnswer
from baremo.domain.cases import Case
from baremo.domain.metrics import Metric
from baremo.privacy.anonymizer import Anonymizer, Conversation, Found
from baremo.privacy.fields import (
    Change,
    changed_answer,
    changed_case,
    changed_data,
    changed_metric,
    changed_remarks,
    fields_of,
    searched,
)
from baremo.privacy.fill import fillings, own_test_values
from baremo.privacy.guard import refuse_identifying_ids
from baremo.privacy.holdings import Holdings
from baremo.privacy.placeholders import Numbering
from baremo.privacy.rewriting import after_cue
from baremo.privacy.values import value_of

T = TypeVar("T")


def mask_cases(anonymizer: Anonymizer, cases: Sequence[Case]) -> list[Case]:
    refuse_identifying_ids(anonymizer, cases)
    parts = [_Part(anonymizer, case, changed_case) for case in cases if not case.synthetic]
    masked = iter(_mask_apart(anonymizer, parts))
    return [case if case.synthetic else next(masked) for case in cases]


def mask_data(anonymizer: Anonymizer, documents: Sequence[Any]) -> list[Any]:
    """Every text, number and key of JSON-like documents, each numbered by itself."""
    return _mask_apart(
        anonymizer, [_Part(anonymizer, document, changed_data) for document in documents]
    )


def mask_metrics(anonymizer: Anonymizer, metrics: Sequence[Metric]) -> tuple[Metric, ...]:
    """For a run's record: the rubric's examples are often real answers."""
    return tuple(
        _mask_apart(anonymizer, [_Part(anonymizer, metric, changed_metric) for metric in metrics])
    )


def _mask_apart(anonymizer: Anonymizer, parts: "Sequence[_Part[T]]") -> list[T]:
    found = anonymizer.find([Conversation(part.texts) for part in parts])
    return [part.masked(spans, Numbering()) for part, spans in zip(parts, found, strict=True)]


async def mask_scored(anonymizer: Anonymizer, case: Case, scored: ScoredAnswer) -> ScoredAnswer:
    """Given the case before it was filled, filled values turn back into its placeholders."""
    remarks = _Part(anonymizer, scored, changed_remarks)
    if not isinstance(scored.answer, Answer):
        _, (masked,) = await _mask(anonymizer, case, [remarks])
        return cast(ScoredAnswer, masked)
    said = _Part(anonymizer, scored.answer, changed_answer)
    _, (answer, masked) = await _mask(anonymizer, case, [said, remarks])
    return replace(cast(ScoredAnswer, masked), answer=answer)


async def mask_for_judge(
    anonymizer: Anonymizer, case: Case, answer: Answer, extra: Sequence[str] = ()
) -> tuple[Case, Answer, list[str]]:
    """One placeholder for one value throughout, so that answer and reference stay comparable."""
    parts: list[_Part[Any]] = [
        _Part(anonymizer, answer, changed_answer),
        _Part(anonymizer, list(extra), changed_data),
    ]
    case, (answer, texts) = await _mask(anonymizer, case, parts)
    return case, answer, texts


async def _mask(
    anonymizer: Anonymizer, case: Case, parts: "Sequence[_Part[Any]]"
) -> tuple[Case, list[Any]]:
    own = _case_part(anonymizer, _Same(case))
    filled = fillings(own.texts, anonymizer.config)
    texts = [text for part in parts for text in part.texts]
    known = [(filling.kind, filling.value) for filling in filled]
    if case.synthetic:
        found = await anonymizer.find_aside(Conversation(texts, known))
        if any(found):
            found = Holdings(own.texts).absent(texts, found)
        found = [[] for _ in own.texts] + found
    else:
        # A case that is already filled no longer says which values were put into it.
        known += own_test_values(anonymizer.config)
        found = await anonymizer.find_aside(Conversation([*own.texts, *texts], known))
    numbering = Numbering()
    for placeholder, kind, value in filled:
        numbering.give(kind, value_of(kind, value), placeholder)
    records = []
    for part in (own, *parts):
        records.append(part.masked(found[: len(part.texts)], numbering))
        found = found[len(part.texts) :]
    return records[0], records[1:]


class _Same:
    """A case as a key, by identity: its `vars` cannot be hashed."""

    def __init__(self, case: Case) -> None:
        self.case = case

    def __hash__(self) -> int:
        return id(self.case)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.case is self.case


@lru_cache(maxsize=512)
def _case_part(anonymizer: Anonymizer, same: _Same) -> "_Part[Case]":
    """A case comes again with each answer and each score."""
    return _Part(anonymizer, same.case, changed_case)


class _Part(Generic[T]):
    """A record, and its texts as they are searched."""

    def __init__(
        self, anonymizer: Anonymizer, record: T, changed: Callable[[T, Change], T]
    ) -> None:
        self._record = record
        self._changed = changed
        written = fields_of(record, changed)
        self._fields = [(without_secrets(text), key) for text, key in written]
        self._held_secrets = self._fields != written
        self.texts = [searched(anonymizer, text, key) for text, key in self._fields]

    def masked(self, found: Found, numbering: Numbering) -> T:
        numbering.reserve(self.texts)
        if not any(found) and not self._held_secrets:
            return self._record
        masked = (
            numbering.masked(text, after_cue(spans, len(cued) - len(text)))
            for (text, _), cued, spans in zip(self._fields, self.texts, found, strict=True)
        )
        return self._changed(self._record, lambda text, key: next(masked))
