"""Tells which labels are of one case. A judge that learnt from one of them has seen them all."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from baremo.domain.cases import Case
from baremo.domain.errors import InputError
from baremo.domain.fingerprints import fingerprint
from baremo.domain.labels import Item, Label, Lesson
from baremo.domain.runs import Run
from baremo.domain.text import folded


@dataclass(frozen=True, slots=True)
class LabelledCase:
    """The labels on one case's answers, and the hashes by which the case is known."""

    labels: tuple[Label, ...]
    hashes: frozenset[str]


def by_case(labels: Sequence[Label]) -> list[LabelledCase]:
    """Labels are of one case if they share its id or its question.

    A question that every label has is a fixed instruction, and tells no case from another.
    """
    is_fixed = len({_question(label.item.case) for label in labels}) == 1
    cases: list[LabelledCase] = []
    for label in labels:
        item = label.item
        hashes = frozenset({*_id(item.case), _material(item) if is_fixed else _question(item.case)})
        same = [case for case in cases if case.hashes & hashes]
        joined = LabelledCase(
            (*(earlier for case in same for earlier in case.labels), label),
            hashes.union(*(case.hashes for case in same)),
        )
        cases = [*(case for case in cases if not case.hashes & hashes), joined]
    return cases


def with_learnt_cases(lesson: Lesson, cases: Iterable[LabelledCase]) -> Lesson:
    hashes = set(lesson.learnt_from.split()).union(*(case.hashes for case in cases))
    return replace(lesson, learnt_from=" ".join(sorted(hashes)))


def is_learnt(item: Item, lesson: Lesson) -> bool:
    return _is_learnt(item.case, lesson) or _material(item) in lesson.learnt_from


def without_learnt_cases(run: Run, lesson: Lesson) -> Run:
    cases = tuple(case for case in run.cases if not _is_learnt(case, lesson))
    if run.cases and not cases:
        raise InputError(
            f"The judge has learnt from every case of run {run.run_id}, so none can test it.",
            "Add new cases and `baremo run`, or label other questions in a file for "
            "`baremo calibrate FILE`.",
        )
    ids = {case.id for case in cases}
    return replace(run, cases=cases, answers=tuple(s for s in run.answers if s.case_id in ids))


def plain_words(text: str) -> str:
    """Padded, so that `in` matches whole words. A placeholder's number depends on its setting."""
    text = re.sub(r"_\d+\]", "]", text)
    letters = "".join(letter if letter.isalnum() else " " for letter in folded(text))
    return f" {' '.join(letters.split())} "


def _is_learnt(case: Case, lesson: Lesson) -> bool:
    return any(known in lesson.learnt_from for known in (*_id(case), _question(case)))


def _id(case: Case) -> set[str]:
    return {fingerprint(["id", case.id])} if case.id else set()


def _question(case: Case) -> str:
    return fingerprint([plain_words(m.content) for m in case.messages if m.role == "user"])


def _material(item: Item) -> str:
    """What a fixed instruction was applied to, or else the answer itself."""
    given = [*item.case.context, *item.case.expected] or [item.answer.text]
    return fingerprint(["material", *map(plain_words, given)])
