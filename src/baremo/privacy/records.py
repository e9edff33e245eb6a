"""Masks whole cases, answers and metrics, for the store and for an external judge."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any, Generic, TypeVar, cast

from baremo.config.environment import without_secrets
from baremo.domain.answers import Answer, Missing, ScoredAnswer
from baremo.domain.cases import Case, RemaskedCase, SimulatedUser
from baremo.domain.metrics import Metric
from baremo.privacy.anonymizer import Anonymizer, Conversation, Found
from baremo.privacy.edits import after_cue
from baremo.privacy.fields import (
    ByIdentity,
    TextMap,
    case_fields,
    fields_of,
    map_answer_text,
    map_case_text,
    map_data_text,
    map_explanation_text,
    map_metric_text,
    map_user_text,
    text_to_search,
)
from baremo.privacy.fill import fill_placeholders, filled_values, own_test_values
from baremo.privacy.guard import refuse_identifying_ids
from baremo.privacy.known_values import KnownValues
from baremo.privacy.numbering import Numbering, NumberingForIds
from baremo.privacy.placeholders import PLACEHOLDER, marked_as_literal
from baremo.privacy.requested import requested_values
from baremo.privacy.source_ids import retrieved_ids, with_ids_apart

T = TypeVar("T")


def mask_cases(
    anonymizer: Anonymizer, cases: Sequence[Case], answers: Sequence[ScoredAnswer] = ()
) -> list[Case]:
    """Mask each case by itself. A synthetic case is left as it is.

    With a run's `answers`, what a case says in reply to the bot's request is masked too: only
    "¿Cuál es tu clave?" tells that the next message is a password.
    """
    refuse_identifying_ids(anonymizer, cases)
    real = {case.id: case for case in cases if not case.synthetic}
    masked = iter(_mask_each(anonymizer, [c for c in cases if not c.synthetic], map_case_text))
    requested: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
    for scored in answers:
        if scored.answer.turns and (case := real.get(scored.case_id)):
            requested[case.id].update(requested_values(anonymizer, case, scored.answer.turns))
    return [
        case if case.synthetic else _remasked(anonymizer, case, next(masked), requested[case.id])
        for case in cases
    ]


def mask_data(
    anonymizer: Anonymizer, documents: Sequence[Any], numbering: type[Numbering] = Numbering
) -> list[Any]:
    """Mask every text, number and key of JSON-like documents, numbering each one by itself."""
    return _mask_each(anonymizer, documents, map_data_text, numbering)


def mask_users(anonymizer: Anonymizer, users: Sequence[SimulatedUser]) -> list[SimulatedUser]:
    """Mask simulated users for their cases' ids."""
    return _mask_each(anonymizer, users, map_user_text, NumberingForIds)


def mask_metrics(anonymizer: Anonymizer, metrics: Sequence[Metric]) -> tuple[Metric, ...]:
    """Mask criteria and a rubric's examples, which are often real answers."""
    return tuple(_mask_each(anonymizer, metrics, map_metric_text))


async def mask_scored(anonymizer: Anonymizer, case: Case, scored: ScoredAnswer) -> ScoredAnswer:
    """Mask an answer, its conversation and its scores, with the numbering of its case.

    Pass the case as it is written, so that the values filled into it become its placeholders
    again. An answer that is already masked must come with its masked case.
    """
    said = _Fields(anonymizer, scored.answer, map_answer_text, renumber=True)
    explanations = _Fields(anonymizer, scored, map_explanation_text)
    _, answer, masked = await _mask_with_case(anonymizer, case, [said, explanations])
    if isinstance(answer, Missing):
        answer = replace(answer, cause=masked.answer.cause)
    if retrieved_ids(scored.answer):
        answer = with_ids_apart(scored.answer, answer, _stored_sources(anonymizer, case, scored))
    return replace(cast(ScoredAnswer, masked), answer=answer)


def _stored_sources(anonymizer: Anonymizer, case: Case, scored: ScoredAnswer) -> dict[str, str]:
    """How the stored case has each expected source, by its written and by its filled form."""
    if not case.expected_sources:
        return {}
    (stored,) = mask_cases(anonymizer, [case], [scored])
    return {
        source: masked
        for form in (case, fill_placeholders(case, anonymizer.config))
        for source, masked in zip(form.expected_sources, stored.expected_sources, strict=True)
    }


async def mask_for_judge(
    anonymizer: Anonymizer,
    case: Case,
    answer: Answer,
    extra: Sequence[str] = (),
    numbering: Numbering | None = None,
) -> tuple[Case, Answer, list[str]]:
    """Mask all three with one numbering, so that the answer and its reference stay comparable."""
    others: list[_Fields[Any]] = [
        _Fields(anonymizer, answer, map_answer_text, renumber=True),
        _Fields(anonymizer, list(extra), _map_each),
    ]
    case, answer, texts = await _mask_with_case(anonymizer, case, others, numbering)
    return case, answer, texts


def _map_each(texts: list[str], edit: TextMap) -> list[str]:
    return [edit(text, "") for text in texts]


def with_literals_marked(
    anonymizer: Anonymizer, asked: Case, answer: Answer | Missing
) -> Answer | Missing:
    """Mark the placeholders that the target itself wrote, since they stand for no value."""
    if not any("[" in text for text, _ in fields_of(answer, map_answer_text)):
        return answer
    texts = _case_fields(anonymizer, ByIdentity(asked)).texts
    given = {held[0] for text in texts for held in PLACEHOLDER.finditer(text)}
    kinds = anonymizer.config.kinds
    return map_answer_text(answer, lambda text, _: marked_as_literal(text, kinds, given))


class _Fields(Generic[T]):
    """A record's texts as the detectors read them, and the way to put masked ones back.

    With `renumber`, a placeholder in the record gets a new number if its own has gone to a value.
    """

    def __init__(
        self,
        anonymizer: Anonymizer,
        record: T,
        map_text: Callable[[T, TextMap], T],
        *,
        renumber: bool = False,
    ) -> None:
        self._record = record
        self._map_text = map_text
        self._renumber = renumber
        fields = case_fields(record) if isinstance(record, Case) else fields_of(record, map_text)
        self._written = [text for text, _ in fields]
        self._without_secrets = list(map(without_secrets, self._written))
        self.texts = [
            text_to_search(anonymizer, text, key)
            for text, (_, key) in zip(self._without_secrets, fields, strict=True)
        ]
        self.found_alone: Found | None = None

    def masked(self, found: Found, numbering: Numbering) -> T:
        spans = [
            after_cue(spans, len(cued) - len(text)) if spans else spans
            for text, cued, spans in zip(self._without_secrets, self.texts, found, strict=True)
        ]
        texts = numbering.masked(self._without_secrets, spans, apart=self._renumber)
        if texts == self._written:
            return self._record
        masked = iter(texts)
        return self._map_text(self._record, lambda text, key: next(masked))


def _mask_each(
    anonymizer: Anonymizer,
    records: Sequence[T],
    map_text: Callable[[T, TextMap], T],
    numbering: type[Numbering] = Numbering,
) -> list[T]:
    fields = [_Fields(anonymizer, record, map_text) for record in records]
    found = anonymizer.find([Conversation(each.texts) for each in fields])
    return [each.masked(spans, numbering()) for each, spans in zip(fields, found, strict=True)]


def _remasked(
    anonymizer: Anonymizer, case: Case, masked: Case, values: Collection[tuple[str, str]]
) -> Case:
    """The masked case with these values masked too, after the numbers that it already has."""
    if not values:
        return masked
    own, numbering = _Fields(anonymizer, case, map_case_text), Numbering()
    alone, found = anonymizer.find(
        [Conversation(own.texts), Conversation(own.texts, sorted(values))]
    )
    own.masked(alone, numbering)
    again = own.masked(found, numbering)
    if again == masked:
        return masked
    copied = {each.name: getattr(again, each.name) for each in dataclasses.fields(Case)}
    return RemaskedCase(**copied, original_fingerprint=masked.fingerprint)


async def _mask_with_case(
    anonymizer: Anonymizer,
    case: Case,
    others: Sequence[_Fields[Any]],
    numbering: Numbering | None = None,
) -> list[Any]:
    """The masked case followed by each of the other records, all with one numbering."""
    own = _case_fields(anonymizer, ByIdentity(case))
    filled = filled_values(own.texts, anonymizer.config)
    texts = [text for other in others for text in other.texts]
    known = [(one.kind, one.value) for one in filled]
    if case.synthetic:
        found = await anonymizer.find_async(Conversation(texts, known))
        if any(found):
            found = KnownValues(own.texts).absent(texts, found)
        found = [[] for _ in own.texts] + found
    else:
        # A case that is already filled no longer says which values were put into it.
        known += own_test_values(anonymizer.config)
        found = await anonymizer.find_async(Conversation([*own.texts, *texts], known))
    numbering = numbering or Numbering()
    if any(found[: len(own.texts)]):
        # The case is stored masked by itself, where less may be found, and those numbers must hold.
        if own.found_alone is None:
            own.found_alone = await anonymizer.find_async(Conversation(own.texts))
        own.masked(own.found_alone, numbering)
    for placeholder, kind, value in filled:
        numbering.give(kind, value, placeholder)
    spans = iter(found)
    return [each.masked(list(islice(spans, len(each.texts))), numbering) for each in (own, *others)]


@lru_cache(maxsize=512)
def _case_fields(anonymizer: Anonymizer, key: ByIdentity) -> _Fields[Case]:
    """Cached, since a case is masked again with each of its answers and scores."""
    return _Fields(anonymizer, key.case, map_case_text)
