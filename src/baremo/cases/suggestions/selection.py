"""Chooses which suggestions to propose: new ones, from each kind in turn."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from baremo.cases.suggestions.attacks import ATTACKS
from baremo.cases.suggestions.by_code import written_by_code
from baremo.cases.suggestions.inputs import SuggestionInputs
from baremo.domain.candidates import Candidate
from baremo.domain.case_ids import short_id
from baremo.domain.cases import Case
from baremo.domain.text import folded


def candidates_of_kind(
    inputs: SuggestionInputs, by_model: Mapping[str, Sequence[Candidate]], kind: str
) -> Iterator[Candidate]:
    """The model's candidates of one kind, followed by those that code writes."""
    return chain(by_model.get(kind, ()), written_by_code(inputs, kind))


def for_local_judge(candidates: Iterator[Candidate]) -> Iterator[Candidate]:
    """The local judge refuses a case that has criteria or no reference."""
    for candidate in candidates:
        if candidate.case.expected:
            yield replace(candidate, case=replace(candidate.case, criteria=None))


def interleave_new(
    by_kind: Sequence[Iterator[Candidate]], known: Sequence[Case], erased_ids: Collection[str]
) -> Iterator[Candidate]:
    """One candidate from each kind in turn, skipping those that are known or were erased."""
    taken = {*erased_ids, *(key for case in known for key in _keys(case))}
    rounds = zip_longest(*(_new(candidates, taken) for candidates in by_kind))
    return filter(None, chain.from_iterable(rounds))


def _new(candidates: Iterator[Candidate], taken: set[str]) -> Iterator[Candidate]:
    for candidate in candidates:
        keys = _keys(candidate.case)
        if taken.isdisjoint(keys):
            taken |= keys
            yield candidate


def _keys(case: Case) -> set[str]:
    """An attack may ask a known question, since its point is in what comes with that."""
    is_attack = any(tag in ATTACKS for tag in case.tags)
    return {short_id(case.id)} if is_attack else {short_id(case.id), folded(case.question)}
