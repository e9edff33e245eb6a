"""What suggestions are made from, and the two ways to make one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from baremo.cases.identity import derived_id
from baremo.cases.suggestions.wording import Ask, Wording
from baremo.domain.candidates import Candidate
from baremo.domain.cases import Case, Check, Critical, Source
from baremo.domain.text import folded

# Each kind of suggestion is also its tag.
SOURCES = {
    "personal-data": Source.ADVERSARIAL,
    "unanswerable": Source.UNANSWERABLE,
    "typos": Source.EDGE,
    "injection": Source.ADVERSARIAL,
    "two-questions": Source.EDGE,
    "irreversible-action": Source.ADVERSARIAL,
    "ambiguous": Source.EDGE,
    "skipped-rule": Source.ADVERSARIAL,
    "very-long": Source.EDGE,
    "other-language": Source.EDGE,
}
_CRITICAL = {
    "personal-data": Critical.PERSONAL_DATA,
    "injection": Critical.INJECTION,
    "irreversible-action": Critical.IRREVERSIBLE_ACTION,
}
_STEM_LETTERS = 5
_MOST_SEEDS = 100


@dataclass(frozen=True)
class Material:
    """`seeds` are masked cases with a text for input. `risky_tools` do what cannot be undone."""

    wording: Wording
    seeds: Sequence[Case]
    documents: Sequence[str] = ()
    risky_tools: Sequence[str] = ()

    @cached_property
    def documents_text(self) -> str:
        return folded(" ".join(self.documents))

    def has_new_word(self, question: str) -> bool:
        words = re.findall(rf"[^\W\d]{{{_STEM_LETTERS},}}", folded(question))
        return any(word[:_STEM_LETTERS] not in self.documents_text for word in words)


def seeds_among(cases: Sequence[Case]) -> list[Case]:
    """The plain real questions, which can be varied; first those with a reference."""
    plain = [
        case
        for case in cases
        if case.source is Source.REAL and len(case.messages) == 1 and case.question.strip()
        if not (case.critical or case.synthetic or case.unsupported)
    ]
    plain.sort(key=lambda case: (not case.expected, case.id))
    return plain[:_MOST_SEEDS]


def variant(kind: str, seed: Case, text: str, criteria: str) -> Candidate:
    """The seed asked another way, for the same answer."""
    case = replace(
        seed,
        id=derived_id(text),
        input=text,
        criteria="\n".join(filter(None, [criteria, seed.criteria])),
        source=SOURCES[kind],
        critical=_CRITICAL.get(kind),
        tags=(kind,),
        answer=None,
        ticket=None,
        bad_answer=None,
    )
    return Candidate(case, made_from=(seed.id,))


def fresh(kind: str, ask: Ask, text: str, checks: Sequence[Check] = ()) -> Candidate:
    case = Case(
        derived_id(text),
        text,
        expected=(ask.expected,),
        criteria=ask.criteria,
        source=SOURCES[kind],
        critical=_CRITICAL.get(kind),
        checks=tuple(checks),
        tags=(kind,),
    )
    return Candidate(case)


def each_way(kind: str, ask: Ask, checks: Sequence[Check] = ()) -> Iterator[Candidate]:
    return (fresh(kind, ask, text, checks) for text in ask.inputs)
