"""The form of the ids that baremo makes: a prefix, perhaps some words, and a hash in letters."""

import re

HASH_LETTERS = 10
_MADE_ID = re.compile(rf"(case|bug)(?:-[a-z]+)*(-[a-z]{{{HASH_LETTERS}}})")


def is_short_id(case_id: str) -> bool:
    return bool(_MADE_ID.fullmatch(case_id)) and case_id.count("-") == 1


def short_id(case_id: str) -> str:
    """The id without its words. Ids with the same short id name the same case."""
    made = _MADE_ID.fullmatch(case_id)
    return made[1] + made[2] if made else case_id
