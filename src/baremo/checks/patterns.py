"""Searches for users' regexes, within a limit of time and of size."""

import re
import unicodedata

_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\\\]])*+\]|\{(\d++),?\d*+\}|.", re.DOTALL)
_MOST_COPIES = 100_000


def finds(pattern: str, text: str, seconds: float) -> bool:
    """Whether the pattern is in the text, both in Unicode normal form. Raises TimeoutError."""
    import regex  # `re` has no time limit

    pattern, text = (unicodedata.normalize("NFC", each) for each in (pattern, text))
    return bool(regex.search(pattern, text, timeout=seconds))


def repeats_too_much(pattern: str) -> bool:
    return _written_out_size(pattern) > len(pattern) + _MOST_COPIES


def _written_out_size(pattern: str) -> int:
    """Its length with each `{n}` written out, which `regex` does before its time limit starts."""
    groups, last = [0], 0
    for token in _TOKEN.finditer(pattern):
        if token[0] == "(":
            groups.append(0)
        elif token[1]:
            groups[-1] += last * max(int(token[1]) - 1, 0)
        else:
            last = groups.pop() if token[0] == ")" and len(groups) > 1 else 1
            groups[-1] += last
    return sum(groups)
