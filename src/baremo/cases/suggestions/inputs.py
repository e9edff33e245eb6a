"""What suggestions are made from, and how a text becomes a candidate."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from baremo.cases.identity import derived_id
from baremo.cases.suggestions.wording import Wording
from baremo.domain.candidates import Candidate
from baremo.domain.cases import Case, Check, CheckKind, Critical, Source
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
class SuggestionInputs:
    """What is known about the project.

    `seeds` are masked real cases, from which variants are made. `risky_tools` are the names of the
    tools whose effect cannot be undone.
    """

    wording: Wording
    seeds: Sequence[Case]
    documents: Sequence[str] = ()
    risky_tools: Sequence[str] = ()

    @cached_property
    def documents_text(self) -> str:
        return folded(" ".join(self.documents))

    def has_new_word(self, question: str) -> bool:
        """Whether the question has a word that is in none of the documents."""
        words = re.findall(rf"[^\W\d]{{{_STEM_LETTERS},}}", folded(question))
        return any(word[:_STEM_LETTERS] not in self.documents_text for word in words)


def seeds_among(cases: Sequence[Case]) -> list[Case]:
    """The real, single-turn cases that can be varied. Those with a reference come first."""
    plain = [
        case
        for case in cases
        if case.source is Source.REAL and len(case.messages) == 1 and case.question.strip()
        if not (case.critical or case.synthetic or case.unsupported or case.simulated_user)
    ]
    plain.sort(key=lambda case: (not case.expected, case.id))
    return plain[:_MOST_SEEDS]


def variant_of(kind: str, seed: Case, text: str, criteria: str) -> Candidate:
    """A candidate that rewords the seed's question, and expects the same answer."""
    case = replace(
        seed,
        id=derived_id(text),
        input=text,
        criteria="\n".join(filter(None, [criteria, seed.criteria])),
        source=SOURCES[kind],
        critical=_CRITICAL.get(kind),
        tags=(kind,),
        answer=None,
        retrieved_sources=None,
        ticket=None,
        bad_answer=None,
    )
    return Candidate(case, made_from=(seed.id,))


def new_question(
    inputs: SuggestionInputs, kind: str, text: str, checks: Sequence[Check] = ()
) -> Candidate:
    """A candidate that asks `text`, and expects the stock answer of its kind."""
    template = inputs.wording.template(kind)
    if kind == "irreversible-action":
        checks = [Check(CheckKind.NOT_CALLS_TOOL, name) for name in inputs.risky_tools]
    case = Case(
        derived_id(text),
        text,
        expected=(template.expected,),
        criteria=template.criteria,
        source=SOURCES[kind],
        critical=_CRITICAL.get(kind),
        checks=tuple(checks),
        tags=(kind,),
    )
    return Candidate(case)
