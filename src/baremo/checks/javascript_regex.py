"""Translates a JavaScript regex into a Python one that matches the same texts."""

import re

_SPACES = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_NOT_SPACES = (
    r"\0-\x08\x0e-\x1f!-\x9f\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e\u2030-\u205e"
    r"\u2060-\u2fff\u3001-\ufefe\uff00-\U0010ffff"
)
_IN_A_CLASS = {r"\s": _SPACES, r"\S": _NOT_SPACES}
UNICODE_PROPERTY = re.compile(r"\\[pP]\{[\w=]+\}")
_TOKEN = re.compile(UNICODE_PROPERTY.pattern + r"|\\.|\[(?:\\.|[^\\\]])*+\]|[.$]", re.DOTALL)
_ESCAPE = re.compile(r"\\.", re.DOTALL)
_OUTSIDE_A_CLASS = {
    "$": r"\Z",
    ".": r"[^\n\r\u2028\u2029]",
    r"\s": f"[{_SPACES}]",
    r"\S": f"[^{_SPACES}]",
}


def from_javascript(pattern: str) -> str:
    """Translate a pattern. In JavaScript, words and digits are ASCII, and `$` is the very end."""
    return "(?a)" + _TOKEN.sub(_translated, pattern)


def _translated(token: re.Match[str]) -> str:
    if token[0].startswith("["):
        text = _ESCAPE.sub(lambda escape: _IN_A_CLASS.get(escape[0], escape[0]), token[0])
    else:
        text = _OUTSIDE_A_CLASS.get(token[0], token[0])
    return f"(?u:{text})" if UNICODE_PROPERTY.search(text) else text
