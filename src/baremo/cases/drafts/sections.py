"""The sections of the documents, a case for each, and which of them no case touches."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import PurePath

from baremo.cases.drafts.documents import Passage
from baremo.cases.drafts.search import Index, terms
from baremo.cases.identity import derived_id
from baremo.domain.cases import Case, Source
from baremo.privacy.anonymizer import Anonymizer
from baremo.scoring.judges.embedded.prose import language

FROM_DOCUMENTS = "from-documents"

_TOUCHED = 0.6
_LEAST_TERMS = 3
_ABOUT = {"es": "{}: ¿qué debo saber?", "en": "{}: what should I know?"}
_ASKS_THE_READER = re.compile(
    r"¿(?:tienes|quieres|necesitas)|(?:do you (?:need|want)|still|need) ", re.I
)


@dataclass(frozen=True, slots=True)
class Section:
    """The first passage under a heading, and the masked case that asks about it."""

    passage: Passage
    case: Case


def sections_of(index: Index, anonymizer: Anonymizer) -> list[Section]:
    """One from each file in turn, a FAQ's entries first. No two have the same question."""
    by_file: defaultdict[str, dict[tuple[str, ...], Passage]] = defaultdict(dict)
    titles = {(one.file, one.headings[:1]) for one in index.passages if len(one.headings) > 1}
    for passage in index.passages:
        is_preamble = (passage.file, passage.headings) in titles
        if _is_worth_a_case(passage) and not is_preamble:
            by_file[passage.file].setdefault(passage.headings, passage)
    rounds = zip_longest(*(of_file.values() for of_file in by_file.values()))
    passages = sorted(filter(None, chain.from_iterable(rounds)), key=lambda one: not one.question)
    questions = anonymizer.mask_groups([[_question_for(passage)] for passage in passages])
    sections: dict[str, Section] = {}
    for passage, (question,) in zip(passages, questions, strict=True):
        case = Case(derived_id(question), question, tags=(FROM_DOCUMENTS,))
        sections.setdefault(case.id, Section(passage, case))
    return list(sections.values())


def untouched(index: Index, sections: Sequence[Section], cases: Iterable[Case]) -> list[Section]:
    """The sections that hold no case's reference, and that answer no case's question."""
    touched = set()
    for case in (case for case in cases if case.source is not Source.UNANSWERABLE):
        for text in (index.cleaned(case.question), *case.expected):
            (best,) = index.best(text, 1)
            if index.coverage(text, best.text) >= _TOUCHED:
                touched.add((best.file, best.headings))
    return [one for one in sections if (one.passage.file, one.passage.headings) not in touched]


def _is_worth_a_case(passage: Passage) -> bool:
    if passage.body.endswith(":"):
        return False
    if passage.question:
        return not _ASKS_THE_READER.match(passage.question)
    return len(terms(passage.body)) >= _LEAST_TERMS


def _question_for(passage: Passage) -> str:
    """A FAQ's own question, or one about the heading. A short one names the heading above it."""
    *above, title = passage.headings or [PurePath(passage.file).stem.replace("_", " ")]
    parent = next((one for one in reversed(above) if not one.endswith("?")), None)
    is_vague = parent and len(terms(title)) < _LEAST_TERMS and not terms(title) & terms(parent)
    if passage.question:
        return f"{parent}: {title}" if is_vague else title
    subject = f"{parent}, {title}" if is_vague else title
    return _ABOUT[language(passage.body)].format(subject.rstrip(".:"))
