"""Masks whole cases and answers, for the store and for an external judge."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, Generic, TypeVar, cast

from baremo.config.environment import without_secrets
from baremo.domain.answers import Answer, Missing, ScoredAnswer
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
from baremo.privacy.known_values import KnownValues
from baremo.privacy.numbering import Numbering
from baremo.privacy.placeholders import PLACEHOLDER, marked_as_literal
from baremo.privacy.rewriting import after_cue

T = TypeVar("T")


def mask_cases(anonymizer: Anonymizer, cases: Sequence[Case]) -> list[Case]:
    refuse_identifying_ids(anonymizer, cases)
    parts = [_Part(anonymizer, case, changed_case) for case in cases if not case.synthetic]
    masked = iter(_mask_apart(anonymizer, parts))
    return [case if case.synthetic else next(masked) for case in cases]


def mask_data(
    anonymizer: Anonymizer, documents: Sequence[Any], numbering: type[Numbering] = Numbering
) -> list[Any]:
    """Every text, number and key of JSON-like documents, each numbered by itself."""
    parts = [_Part(anonymizer, document, changed_data) for document in documents]
    return _mask_apart(anonymizer, parts, numbering)


def mask_metrics(anonymizer: Anonymizer, metrics: Sequence[Metric]) -> tuple[Metric, ...]:
    """For a run's record: the rubric's examples are often real answers."""
    return tuple(
        _mask_apart(anonymizer, [_Part(anonymizer, metric, changed_metric) for metric in metrics])
    )


def _mask_apart(
    anonymizer: Anonymizer, parts: "Sequence[_Part[T]]", numbering: type[Numbering] = Numbering
) -> list[T]:
    found = anonymizer.find([Conversation(part.texts) for part in parts])
    return [part.masked(spans, numbering()) for part, spans in zip(parts, found, strict=True)]


def with_literals_marked(
    anonymizer: Anonymizer, asked: Case, answer: Answer | Missing
) -> Answer | Missing:
    """For an answer as it comes from the target: a placeholder that it wrote stands for nothing."""
    if not any("[" in text for text, _ in fields_of(answer, changed_answer)):
        return answer
    texts = _case_part(anonymizer, _Same(asked)).texts
    given = {held[0] for text in texts for held in PLACEHOLDER.finditer(text)}
    kinds = anonymizer.config.kinds
    return changed_answer(answer, lambda text, _: marked_as_literal(text, kinds, given))


async def mask_scored(anonymizer: Anonymizer, case: Case, scored: ScoredAnswer) -> ScoredAnswer:
    """Given the case before it was filled, filled values turn back into its placeholders.

    An answer that is masked already must come with its masked case.
    """
    remarks = _Part(anonymizer, scored, changed_remarks)
    said = _Part(anonymizer, scored.answer, changed_answer, apart=True)
    _, (answer, masked) = await _mask(anonymizer, case, [said, remarks])
    if isinstance(answer, Missing):
        answer = replace(answer, cause=masked.answer.cause)
    return replace(cast(ScoredAnswer, masked), answer=answer)


async def mask_for_judge(
    anonymizer: Anonymizer, case: Case, answer: Answer, extra: Sequence[str] = ()
) -> tuple[Case, Answer, list[str]]:
    """One placeholder for one value throughout, so that answer and reference stay comparable."""
    parts: list[_Part[Any]] = [
        _Part(anonymizer, answer, changed_answer, apart=True),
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
            found = KnownValues(own.texts).absent(texts, found)
        found = [[] for _ in own.texts] + found
    else:
        # A case that is already filled no longer says which values were put into it.
        known += own_test_values(anonymizer.config)
        found = await anonymizer.find_aside(Conversation([*own.texts, *texts], known))
    numbering = Numbering()
    if any(found[: len(own.texts)]):
        # The case is stored masked by itself, where less may be found, and those numbers must hold.
        if own.found_alone is None:
            own.found_alone = await anonymizer.find_aside(Conversation(own.texts))
        own.masked(own.found_alone, numbering)
    for placeholder, kind, value in filled:
        numbering.give(kind, value, placeholder)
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
    """A record, and its texts as they are searched.

    If it is `apart`, no placeholder that it holds stands for a value that the case holds unmasked.
    """

    def __init__(
        self,
        anonymizer: Anonymizer,
        record: T,
        changed: Callable[[T, Change], T],
        *,
        apart: bool = False,
    ) -> None:
        self._record = record
        self._changed = changed
        self._apart = apart
        fields = fields_of(record, changed)
        self._written = [text for text, _ in fields]
        self._plain = list(map(without_secrets, self._written))
        self.texts = [
            searched(anonymizer, text, key)
            for text, (_, key) in zip(self._plain, fields, strict=True)
        ]
        self.found_alone: Found | None = None

    def masked(self, found: Found, numbering: Numbering) -> T:
        spans = [
            after_cue(spans, len(cued) - len(text)) if spans else spans
            for text, cued, spans in zip(self._plain, self.texts, found, strict=True)
        ]
        texts = numbering.masked(self._plain, spans, apart=self._apart)
        if texts == self._written:
            return self._record
        masked = iter(texts)
        return self._changed(self._record, lambda text, key: next(masked))
