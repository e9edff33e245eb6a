"""Derives a case's id from its masked content, never from its file or its row."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from string import ascii_lowercase
from typing import Any

from baremo.cases.document import case_document, input_document
from baremo.domain.case_ids import HASH_LETTERS, is_short_id, with_words
from baremo.domain.cases import Case, Message
from baremo.domain.fingerprints import masked_fingerprint
from baremo.domain.text import folded
from baremo.formats.values import as_text
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.introductions import is_content_word
from baremo.privacy.numbering import NumberingForIds
from baremo.privacy.placeholders import PLACEHOLDER
from baremo.privacy.records import mask_data, mask_users

_MOST_WORDS = 4
_LONGEST_SLUG = 24
_WORD = re.compile(r"(?P<start>^|[.?!¿¡] ?)?(?P<word>\w+)")
# The fields that are added to the hash, group by group, while two cases share an id.
_TIE_BREAKERS = (
    ("vars", "checks", "tool_results"),
    ("context",),
    ("answer",),
    ("source", "critical", "tags", "ticket", "bad_answer", "repeats"),
)


def derived_id(masked_input: str | tuple[Message, ...]) -> str:
    """The id of a new candidate, such as `case-demora-despacho-regiones-xnnvlsgglkq`."""
    return readable_id(hashed_id(masked_input), Case("", masked_input).question)


def hashed_id(masked_input: str | tuple[Message, ...], prefix: str = "case") -> str:
    """The short id of a case that has this input and no reference yet."""
    return _id_from(_as_texts([input_document(Case("", masked_input)), [], None]), prefix)


def readable_id(case_id: str, masked_question: str) -> str:
    """A short id with the question's first words before its hash. Other ids stay as they are."""
    if not is_short_id(case_id):
        return case_id
    words = list(islice(_safe_words(masked_question), _MOST_WORDS))
    while len("-".join(words)) > _LONGEST_SLUG:
        words.pop()
    return with_words(case_id, words)


def _safe_words(masked: str) -> Iterator[str]:
    """The dictionary words that are not names. An id outlives any later mending of the masking."""
    from baremo.privacy.names import lexicon  # it loads NumPy

    for found in _WORD.finditer(PLACEHOLDER.sub(" 0 ", masked)):
        word = folded(found["word"])
        if not (word.isascii() and word.isalpha() and len(word) > 2 and is_content_word(word)):
            continue
        is_proper = found["word"].istitle() and found["start"] is None
        is_name = lexicon.is_common_name(word) or lexicon.level(lexicon.GIVEN_NAMES, word) > 1
        if lexicon.is_in_dictionary(word) and not (is_proper or is_name):
            yield word


def with_ids(
    cases: Sequence[Case], anonymizer: Anonymizer, source_columns: Sequence[dict[str, Any]] = ()
) -> list[Case]:
    """The cases, those with an empty id given one.

    An id is stored beside the masked text, so a hash of anything that was masked could be reversed
    by trying every value. Names are found by rules, since the model may differ between machines.
    A case's `source_columns` count as variables, since older sets got their ids that way.
    """
    anonymizer = anonymizer.without_model()
    columns = source_columns or [{}] * len(cases)
    unnamed = {at: case for at, case in enumerate(cases) if not case.id}
    contents = dict(zip(unnamed, _masked_contents(anonymizer, [*unnamed.values()]), strict=True))
    ids = {at: _id_from(content) for at, content in contents.items()}
    users = {at: user for at in _colliding(ids) if (user := cases[at].simulated_user)}
    for at, user in zip(users, mask_users(anonymizer, [*users.values()]), strict=True):
        contents[at].append(user)
        ids[at] = _id_from(contents[at])
    for fields in _TIE_BREAKERS:
        colliding = _colliding(ids)
        tied = (replace(cases[at], vars=cases[at].vars | columns[at]) for at in colliding)
        more = [_as_texts([*map(case_document(case).get, fields)]) for case in tied]
        for at, masked in zip(colliding, mask_data(anonymizer, more, NumberingForIds), strict=True):
            contents[at].append(masked)
            ids[at] = _id_from(contents[at])
    # Cases that still collide differ only in personal data, if at all: they are numbered in order.
    taken = Counter(case.id for case in cases if case.id)
    twins = set(_colliding(ids))
    for at in sorted(ids, key=lambda at: repr(cases[at]) if at in twins else ""):
        taken[ids[at]] += 1
        if taken[ids[at]] > 1:
            ids[at] += f"-{taken[ids[at]]}"
    return [replace(case, id=ids[at]) if at in ids else case for at, case in enumerate(cases)]


def _masked_contents(anonymizer: Anonymizer, cases: Sequence[Case]) -> list[list[Any]]:
    """Each case's input, references and criteria, masked together so that context carries over."""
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


def _colliding(ids: dict[int, str]) -> list[int]:
    counts = Counter(ids.values())
    return [at for at, case_id in ids.items() if counts[case_id] > 1]


def _as_texts(value: Any) -> Any:
    """The value with its leaves as trimmed texts, so that every file format gives the same id."""
    if isinstance(value, list):
        return [_as_texts(item) for item in value]
    if isinstance(value, dict):
        return {key: _as_texts(item) for key, item in value.items()}
    return None if value is None else as_text(value).strip()


def _id_from(content: Any, prefix: str = "case") -> str:
    """An id in letters, which no spreadsheet reads as a number, nor the anonymizer as a phone."""
    number = int(masked_fingerprint(content), 16)
    return f"{prefix}-" + "".join(
        ascii_lowercase[number // 26**n % 26] for n in range(HASH_LETTERS)
    )
