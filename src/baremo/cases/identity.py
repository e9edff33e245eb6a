"""Ids that come from what a case says, never from its file, its row or its personal data."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from string import ascii_lowercase
from typing import Any

from baremo.cases.document import case_document, input_document
from baremo.domain.cases import Case, Message
from baremo.domain.fingerprints import fingerprint
from baremo.tables.values import as_text

Mask = Callable[[str], str]
_LETTERS = 10
# What tells apart cases that are alike so far, in the order in which it is tried.
_DISTINCTIONS = (
    ("vars", "checks", "tool_results"),
    ("context",),
    ("answer",),
    ("source", "critical", "tags", "ticket", "bad_answer", "repeats"),
)


def derived_id(masked_input: str | tuple[Message, ...], prefix: str = "case") -> str:
    """The id of a case that has this input and, as yet, no reference."""
    return _spelt(_shape([input_document(Case("", masked_input)), [], None], str), prefix)


def with_ids(cases: Sequence[Case], mask: Mask) -> list[Case]:
    """The cases, those with an empty id given one. `mask` takes the identifiers out of a text."""
    mask = cache(mask)
    contents = {
        at: _shape([input_document(case), list(case.expected), case.criteria], mask)
        for at, case in enumerate(cases)
        if not case.id
    }
    ids = {at: _spelt(content) for at, content in contents.items()}
    for fields in _DISTINCTIONS:
        for at in _sharing(ids):
            document = case_document(cases[at])
            contents[at].append(_shape([document.get(name) for name in fields], mask))
            ids[at] = _spelt(contents[at])
    # What is left differs in identifiers alone, or not at all: its sorted order tells it apart.
    taken = Counter(case.id for case in cases if case.id)
    twins = set(_sharing(ids))
    for at in sorted(ids, key=lambda at: repr(cases[at]) if at in twins else ""):
        taken[ids[at]] += 1
        if taken[ids[at]] > 1:
            ids[at] += f"-{taken[ids[at]]}"
    return [replace(case, id=ids[at]) if at in ids else case for at, case in enumerate(cases)]


def _sharing(ids: dict[int, str]) -> list[int]:
    counts = Counter(ids.values())
    return [at for at, case_id in ids.items() if counts[case_id] > 1]


def _shape(value: Any, mask: Mask) -> Any:
    """The value with masked, trimmed texts for leaves, as it is alike in every format."""
    if isinstance(value, list):
        return [_shape(item, mask) for item in value]
    if isinstance(value, dict):
        return {mask(key): _shape(item, mask) for key, item in value.items()}
    return None if value is None else mask(as_text(value).strip())


def _spelt(content: Any, prefix: str = "case") -> str:
    """In letters, so that no spreadsheet reads it as a number, nor the anonymizer as a phone."""
    number = int(fingerprint(content), 16)
    return f"{prefix}-" + "".join(ascii_lowercase[number // 26**n % 26] for n in range(_LETTERS))
