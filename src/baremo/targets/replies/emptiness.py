"""Replies that only look like an answer, such as `null`. They would pass a forbidding check."""

import re
from http import HTTPStatus
from typing import Any

from baremo.domain.answers import Answer, Missing
from baremo.domain.cases import Case, CheckKind
from baremo.formats.json_values import json_in
from baremo.runtime.excerpt import excerpt

_NOTHING = re.compile(r'\{\s*\}|\[\s*\]|""|false|False|null|None|undefined|NaN|\[object Object\]')
_INVISIBLE = re.compile(r"[\x00-\x08\u00ad\u200b-\u200f\u2060\ufeff]")
_STATUSES = "|".join(re.escape(s.phrase) for s in HTTPStatus if s >= 400 or s == 202)
_PARTS = "service|server|model|backend|upstream|api|request|connection|gateway|rate|quota|llm"
_ERROR = re.compile(
    rf"(?:HTTP\S* )?(?:\d{{3}}\W+)?(?:{_STATUSES})\W*(?:$|\n)"
    rf"|\W*(?:(?:internal|unknown|unexpected|fatal|http|an?|un|{_PARTS}) )*"
    r"(?:[\w.]*(?:error|exception)|fatal|panic)(?: code:?)?(?: \d+)?"
    r"(?: interno(?: del servidor)?| inesperado| desconocido| (?:has )?occurred)?"
    r"\s*(?:[:\]\n(.!]|- |$)"
    r"|traceback \(most recent call last\)|upstream connect error|no healthy upstream"
    r"|(?:(?:sorry|oops|ups|lo sentimos|lo siento)\W+)?"
    r"(?:something went wrong|an error (?:has )?occurred|(?:ha ocurrido|ocurrió|hubo) un error)"
    r"(?: \w+)?\s*(?:[.!:,]|$)"
    rf"|(?:the )?(?:(?:{_PARTS}) (?:\w+ ){{0,2}})?"
    r"(?:overloaded|timed out|timeout|unavailable|(?:limit )?exceeded|refused)\s*(?:[.!:,]|$)",
    re.IGNORECASE,
)
_TEXT_FIELDS = ("answer", "respuesta", "response", "reply", "content", "text", "texto", "message")
_METADATA_FIELDS = ("id", "role", "type", "model", "status", "session_id")
_CHARACTERS_READ = 300


def unless_empty(answer: Answer, case: Case) -> Answer | Missing:
    """A tool call alone is an answer, and so is a `false` or a `[]` that the case expects."""
    text = _INVISIBLE.sub("", answer.text).strip()
    if answer.tool_calls or (text and (not _says_nothing(text) or _is_expected(text, case))):
        return answer
    return Missing(f"the answer is empty: {text}".removesuffix(": "), usage=answer.usage)


def error_text(text: str) -> str | None:
    """The cause to give if a plain-text reply reads like an error message."""
    if not _ERROR.match(text.strip()[:_CHARACTERS_READ]):
        return None
    return f"the reply is an error's text, and no `answer` path is set: {excerpt(text)}"


def _says_nothing(text: str) -> bool:
    return bool(_NOTHING.fullmatch(text)) or (
        text[0] in "[{" and len(text) < _CHARACTERS_READ and _is_hollow(json_in(text))
    )


def _is_hollow(value: Any) -> bool:
    """True for {"answer": ""}, but not for {"items": []}, which may be what was asked for."""
    if isinstance(value, dict):
        said = (inner for key, inner in value.items() if key not in _METADATA_FIELDS)
        return (not value or any(key in value for key in _TEXT_FIELDS)) and _is_hollow([*said])
    if isinstance(value, list):
        return all(map(_is_hollow, value))
    return value is None or (isinstance(value, str) and not value.strip())


def _is_expected(text: str, case: Case) -> bool:
    wanted = [str(check.value) for check in case.checks if check.kind == CheckKind.CONTAINS]
    return text.lower() in (each.strip().lower() for each in (*case.expected, *wanted))
