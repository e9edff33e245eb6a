"""Ids that come from what a case says, never from its file, its row or its personal data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_lowercase
from typing import Any

from baremo.cases.document import case_document, input_document
from baremo.domain.cases import Case, Message
from baremo.domain.fingerprints import masked_fingerprint
from baremo.formats.values import as_text
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.numbering import NumberingForIds
from baremo.privacy.records import mask_data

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
    return _spelt(_as_texts([input_document(Case("", masked_input)), [], None]), prefix)


def with_ids(cases: Sequence[Case], anonymizer: Anonymizer) -> list[Case]:
    """The cases, those with an empty id given one.

    An id is stored beside the masked text, so a hash of anything that was masked could be reversed
    by trying every value. Names are found by rules, since the model may differ between machines.
    """
    anonymizer = anonymizer.without_model()
    unnamed = {at: case for at, case in enumerate(cases) if not case.id}
    contents = dict(zip(unnamed, _masked_contents(anonymizer, [*unnamed.values()]), strict=True))
    ids = {at: _spelt(content) for at, content in contents.items()}
    for fields in _DISTINCTIONS:
        sharing = _sharing(ids)
        more = [_as_texts([*map(case_document(cases[at]).get, fields)]) for at in sharing]
        for at, masked in zip(sharing, mask_data(anonymizer, more, NumberingForIds), strict=True):
            contents[at].append(masked)
            ids[at] = _spelt(contents[at])
    # What is left differs in personal data alone, or not at all: its sorted order tells it apart.
    taken = Counter(case.id for case in cases if case.id)
    twins = set(_sharing(ids))
    for at in sorted(ids, key=lambda at: repr(cases[at]) if at in twins else ""):
        taken[ids[at]] += 1
        if taken[ids[at]] > 1:
            ids[at] += f"-{taken[ids[at]]}"
    return [replace(case, id=ids[at]) if at in ids else case for at, case in enumerate(cases)]


def _masked_contents(anonymizer: Anonymizer, cases: Sequence[Case]) -> list[list[Any]]:
    """Each input, references and criteria, masked together: one turn may say what the next is."""
    written = [
        _as_texts([[turn.content for turn in case.messages], list(case.expected), case.criteria])
        for case in cases
    ]
    contents = []
    masked = mask_data(anonymizer, written, NumberingForIds)
    for case, (turns, *judged) in zip(cases, masked, strict=True):
        said = zip(case.messages, turns, strict=True)
        messages = [{"role": turn.role, "content": text} for turn, text in said]
        contents.append([turns[0] if isinstance(case.input, str) else messages, *judged])
    return contents


def _sharing(ids: dict[int, str]) -> list[int]:
    counts = Counter(ids.values())
    return [at for at, case_id in ids.items() if counts[case_id] > 1]


def _as_texts(value: Any) -> Any:
    """The value with trimmed texts for leaves, as it is alike in every format."""
    if isinstance(value, list):
        return [_as_texts(item) for item in value]
    if isinstance(value, dict):
        return {key: _as_texts(item) for key, item in value.items()}
    return None if value is None else as_text(value).strip()


def _spelt(content: Any, prefix: str = "case") -> str:
    """In letters, so that no spreadsheet reads it as a number, nor the anonymizer as a phone."""
    number = int(masked_fingerprint(content), 16)
    return f"{prefix}-" + "".join(ascii_lowercase[number // 26**n % 26] for n in range(_LETTERS))
