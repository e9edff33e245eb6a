"""The form of the ids that baremo makes: a prefix, perhaps some words, and a hash in letters."""

import re
from collections.abc import Sequence

HASH_LETTERS = 10
_HASH = f"[a-z]{{{HASH_LETTERS}}}"
_SHORT_ID = re.compile(f"(?:case|bug)-{_HASH}")
# The x tells a hash from the last word of a person's own id, such as `bug-doble-devolucion`.
_READABLE_ID = re.compile(rf"\b(case|bug)(?:-[a-z]+){{1,8}}-x({_HASH})\b")


def is_short_id(case_id: str) -> bool:
    return bool(_SHORT_ID.fullmatch(case_id))


def with_words(short: str, words: Sequence[str]) -> str:
    prefix, letters = short.split("-")
    return "-".join([prefix, *words, f"x{letters}"]) if words else short


def short_id(case_id: str) -> str:
    """The id without its words. Ids with the same short id name the same case."""
    return shorten_ids(case_id) if _READABLE_ID.fullmatch(case_id) else case_id


def shorten_ids(text: str) -> str:
    """The text without the words in its ids, which come from users' questions."""
    return _READABLE_ID.sub(r"\1-\2", text)
