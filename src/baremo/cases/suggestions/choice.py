"""Which of the possible suggestions are proposed: new ones, of each kind in turn."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from baremo.cases.suggestions.by_code import MAKERS
from baremo.cases.suggestions.material import Material
from baremo.domain.candidates import Candidate
from baremo.domain.cases import Case
from baremo.domain.text import folded


def offers(
    material: Material,
    written: Mapping[str, Sequence[Candidate]],
    kind: str,
    *,
    for_local_judge: bool,
) -> Iterator[Candidate]:
    """Those of one kind: first what the model has `written`, then what code makes."""
    for one in chain(written.get(kind, ()), MAKERS[kind](material)):
        if not for_local_judge:
            yield one
        # The local judge reads no criteria and needs a reference, or a run would refuse the case.
        elif one.case.expected:
            yield replace(one, case=replace(one.case, criteria=None))


def new_in_turn(
    offered: Sequence[Iterator[Candidate]], known: Sequence[Case], erased_ids: Collection[str]
) -> Iterator[Candidate]:
    taken = {*erased_ids, *(case.id for case in known), *(folded(case.question) for case in known)}
    turns = zip_longest(*(_new(some, taken) for some in offered))
    return (one for turn in turns for one in turn if one)


def _new(offered: Iterator[Candidate], taken: set[str]) -> Iterator[Candidate]:
    for one in offered:
        marks = {one.case.id, folded(one.case.question)}
        if taken.isdisjoint(marks):
            taken |= marks
            yield one
