"""Builds an `http` target's request, escaping each value for the place where it goes."""

import html
import json
import string
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

from baremo.config.environment import resolve
from baremo.config.placeholders import PLACEHOLDER
from baremo.config.target import HttpTargetConfig
from baremo.formats.json_values import well_formed

Values = Mapping[str, Any]
_HEADER_SAFE = string.punctuation + " "


@dataclass(frozen=True, slots=True)
class FilledRequest:
    url: str
    headers: dict[str, str]
    params: dict[str, str]
    body: bytes | None


class TextTemplate:
    """A text with placeholders. It is split first, so a `${NAME}` value is never a template."""

    def __init__(self, written: str) -> None:
        parts = PLACEHOLDER.split(written)
        self._literals = [resolve(literal) for literal in parts[::2]]
        self._names = parts[1::2]

    def text(self, values: Values, escape: Callable[[str], str] = str) -> str:
        pieces = [self._literals[0]]
        for name, literal in zip(self._names, self._literals[1:], strict=True):
            pieces += escape(_as_text(values[name])), literal
        return "".join(pieces)

    def value(self, values: Values) -> Any:
        """The filled text, or the value itself, with its type, if the placeholder stands alone."""
        return values[self._names[0]] if self._literals == ["", ""] else self.text(values)


class RequestTemplate:
    """The URL, headers, parameters and body that the config describes."""

    def __init__(self, config: HttpTargetConfig) -> None:
        self.method = config.method or ("GET" if config.body is None else "POST")
        headers = {name.lower(): value for name, value in config.headers.items()}
        if config.auth and "token" not in config.placeholders:
            headers["authorization"] = "Bearer {token}"
        if isinstance(config.body, str):
            headers.setdefault("content-type", "text/plain; charset=utf-8")
        self._content_type = headers.get("content-type", "application/json").lower()
        self._url = TextTemplate(config.url)
        self._headers = {name: TextTemplate(value) for name, value in headers.items()}
        self._params = {name: TextTemplate(value) for name, value in config.params.items()}
        self._body = _compiled(config.body)

    def request(self, values: Values) -> FilledRequest:
        return FilledRequest(
            self._url.text(values, _for_url),
            {name: text.text(values, _for_header) for name, text in self._headers.items()},
            {name: text.text(values) for name, text in self._params.items()},
            None if self._body is None else self._content(values).encode(errors="replace"),
        )

    def _content(self, values: Values) -> str:
        is_form = "x-www-form-urlencoded" in self._content_type
        if isinstance(self._body, TextTemplate) and "json" not in self._content_type:
            escape = _for_url if is_form else html.escape if "xml" in self._content_type else str
            return self._body.text(values, escape)
        body = _filled(self._body, values)
        if is_form and isinstance(body, dict):
            return urlencode({name: _as_text(value) for name, value in body.items()})
        return _json(body)


def _compiled(written: Any) -> Any:
    if isinstance(written, dict):
        return {key: _compiled(inner) for key, inner in written.items()}
    if isinstance(written, list):
        return [_compiled(inner) for inner in written]
    return TextTemplate(written) if isinstance(written, str) else written


def _filled(template: Any, values: Values) -> Any:
    if isinstance(template, dict):
        return {key: _filled(inner, values) for key, inner in template.items()}
    if isinstance(template, list):
        return [_filled(inner, values) for inner in template]
    return template.value(values) if isinstance(template, TextTemplate) else template


_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str).encode


def _as_text(value: Any) -> str:
    is_json = value is None or isinstance(value, bool | dict | list)
    return well_formed(_json(value) if is_json else str(value))


def _for_url(text: str) -> str:
    return text.replace(".", "%2E") if text in (".", "..") else quote(text, safe="")


def _for_header(text: str) -> str:
    return quote(text, safe=_HEADER_SAFE)
