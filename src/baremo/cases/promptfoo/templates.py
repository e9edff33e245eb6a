"""`{{ name }}` in a variable or an assertion. No other template is evaluated."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from baremo.cases.fields import HEADERS
from baremo.formats.limits import LINE_CHARACTERS, too_long
from baremo.formats.values import as_text

_PLAIN = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_NAMED = re.compile(r"\{\{\s*+([^\W\d]\w*+)[^{}\s|]*+\s*+(?:\|[^{}]++)?\}\}")
_WHOLE = re.compile(r"\{\{[^{}]*+\}\}|\{%[^%]*+%\}|\{#[^#]*+#\}")
_OPENING = re.compile(r"\{[{%#]")
# promptfoo follows variables within variables so far, and no further.
_DEEPEST = 5
_MOST_TEMPLATES = 10_000
_UNDEFINED: Any = object()


@dataclass(frozen=True)
class Scope:
    """In a sheet, a variable such as `question` has become one of our fields, among `cells`."""

    place: str
    variables: dict[str, Any]
    cells: dict[str, Any]
    columns: frozenset[str]

    def in_variable(self, text: str) -> str | None:
        """None where only a template engine could say. An unknown name leaves the rest as it is."""
        if not _OPENING.search(text):
            return text
        for _ in range(_DEEPEST):
            unknown = (m.start() for m in _PLAIN.finditer(text) if self._value(m[1]) is _UNDEFINED)
            end = next(unknown, len(text))
            text = self._filled(text[:end], lambda name: _printed(self._value(name))) + text[end:]
            if text.count("{{") > _MOST_TEMPLATES:
                return None
        if any(n != "env" and self._value(n) is _UNDEFINED for n in _NAMED.findall(text)):
            return text
        return None if _WHOLE.search(text) else text

    def in_assertion(self, text: str, *, for_judge: bool) -> str | None:
        """None also where a name is unknown. A judge is given a list or a mapping as JSON."""

        def printed(name: str) -> str | None:
            value = self._value(name)
            value = self.in_variable(value) if isinstance(value, str) else value
            if value is None or value is _UNDEFINED:
                return None
            return as_text(value) if for_judge else _printed(value)

        names = set(_PLAIN.findall(text))
        texts = {name: printed(name) for name in names}
        if None in texts.values() or _OPENING.search(_PLAIN.sub("_", text)):
            return None
        return self._filled(text, texts.__getitem__)

    def _value(self, name: str) -> Any:
        field = HEADERS.known(name)
        if name in self.variables and field not in self.columns:
            return self.variables[name]
        key = field or name
        return self.cells.get(key, "" if key in self.columns else _UNDEFINED)

    def _filled(self, text: str, printed: Callable[[str], str | None]) -> str:
        names = _PLAIN.findall(text)
        texts = {name: printed(name) for name in set(names)}
        if sum(len(texts[name] or "") for name in names) > LINE_CHARACTERS:
            raise too_long(self.place)
        return _PLAIN.sub(lambda m: m[0] if (known := texts[m[1]]) is None else known, text)


def _printed(value: Any) -> str | None:
    """As JavaScript prints it, for the values that print as what they hold."""
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str | int | float) for item in items):
        return None
    return value.removesuffix("\n") if isinstance(value, str) else ",".join(map(as_text, items))
