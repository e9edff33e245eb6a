"""Texts that only stand where an answer should be. They would pass every forbidding check."""

import re
from http import HTTPStatus

from baremo.domain.answers import Answer, Missing
from baremo.domain.cases import Case, CheckKind
from baremo.transport.text import excerpt

_NOTHING = re.compile(r'\{\s*\}|\[\s*\]|""|false|False|null|None|undefined|NaN|\[object Object\]')
_INVISIBLE = re.compile(r"[\x00-\x08\u00ad\u200b-\u200f\u2060\ufeff]")
_STATUSES = "|".join(re.escape(s.phrase) for s in HTTPStatus if s >= 400 or s == 202)
_ERROR = re.compile(
    rf"(?:HTTP\S* )?(?:\d{{3}}\W+)?(?:{_STATUSES})\W*(?:$|\n)"
    r"|\W*(?:(?:internal|server|unknown|unexpected|fatal|api|http|an?|un) )*"
    r"(?:[\w.]*(?:error|exception)|fatal|panic)(?: code:?)?(?: \d+)?"
    r"(?: interno(?: del servidor)?| inesperado| desconocido| (?:has )?occurred)?"
    r"\s*(?:[:\]\n(]|- |[.!]?$)"
    r"|traceback \(most recent call last\)|upstream (?:connect error|request timeout)"
    r"|no healthy upstream|something went wrong\W*$|(?:ha ocurrido|ocurrió) un error\W*$"
    r"|(?:\w+ ){0,3}(?:overloaded|timed out|timeout|unavailable|limit exceeded)\W*$",
    re.IGNORECASE,
)
_LOOKED_AT = 300


def unless_empty(answer: Answer, case: Case) -> Answer | Missing:
    """A tool call alone is an answer, and so is a `false` or a `[]` that the case expects."""
    text = _INVISIBLE.sub("", answer.text).strip()
    if answer.tool_calls or (text and (not _NOTHING.fullmatch(text) or _is_expected(text, case))):
        return answer
    return Missing(f"the answer is empty: {text}".removesuffix(": "), usage=answer.usage)


def error_text(text: str) -> Missing | None:
    """For a text that no path vouches for."""
    if not _ERROR.match(text.strip()[:_LOOKED_AT]):
        return None
    return Missing(f"the reply is an error's text, and no `answer` path is set: {excerpt(text)}")


def _is_expected(text: str, case: Case) -> bool:
    wanted = [str(check.value) for check in case.checks if check.kind is CheckKind.CONTAINS]
    return text.lower() in (each.strip().lower() for each in (*case.expected, *wanted))
