"""Reads YAML as plain data, from the events of libyaml's parser.

PyYAML's loaders make `no` false and `0049` a number, let a repeated key win in silence, and refuse
an anchor that is defined again. With hooks to change that, they are also several times slower.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import yaml

from baremo.domain.errors import InputError
from baremo.formats import limits
from baremo.formats.json_text import is_too_deep
from baremo.formats.values import number_or_text

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_NUMBER_SIGN = re.compile(r" #\d")
_QUOTE_IT = "Put the text in quotes."
_NO_KEY: Any = object()


class YamlMapping(dict[str, Any]):
    """A mapping that knows the line on which it starts, and whether an alias repeats it."""

    line = 0
    is_aliased = False


@dataclass(slots=True)
class _Collection:
    """A list or mapping whose end has not come yet. `key` waits for its value."""

    value: Any
    start: Any
    size_before: tuple[int, int]
    key: Any = _NO_KEY
    is_template: bool = False


def parse_yaml(text: str, where: str) -> list[Any]:
    """Each document of the text."""
    try:
        return _Builder(text, where).documents()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        place = f"{where}, line {mark.line + 1}" if mark else where
        if "nesting depth" in (error.problem or ""):
            raise limits.too_deep(place) from None
        problem = re.sub(r"'.*'", "a character", error.problem or "")
        raise InputError(
            f"{place}: this is not valid YAML ({problem}).",
            "Indent with spaces, and put quotes around a text that holds ': ' or starts with "
            "a sign such as { [ * & @ or a quote.",
        ) from None
    except yaml.YAMLError:
        control = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, control.start() if control else 0) + 1
        raise InputError(
            f"{where}, line {line}: YAML does not allow control characters.",
            'Remove it, or write it as an escape in double quotes: "\\x1b".',
        ) from None


class _Builder:
    """Builds the documents, counting what their aliases would expand to."""

    def __init__(self, text: str, where: str) -> None:
        self._text = text
        self._where = where
        self._has_number_sign = bool(_NUMBER_SIGN.search(text))
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._values = self._characters = 0
        self._open = [_Collection([], None, (0, 0))]

    @cached_property
    def _lines(self) -> list[str]:
        return re.split("[\n\x85\u2028\u2029]", self._text)

    def documents(self) -> list[Any]:
        handlers = {
            yaml.ScalarEvent: self._scalar,
            yaml.MappingStartEvent: self._start,
            yaml.SequenceStartEvent: self._start,
            yaml.MappingEndEvent: self._end,
            yaml.SequenceEndEvent: self._end,
            yaml.AliasEvent: self._alias,
        }
        for event in iter(_Parser(self._text).get_event, None):
            if handler := handlers.get(type(event)):
                handler(event)
        documents = [document for document in self._open[0].value if document is not None]
        if self._anchors and is_too_deep(documents):
            raise limits.too_deep(self._where)
        return documents

    def _scalar(self, event: Any) -> None:
        value = written = event.value
        if event.tag:
            self._refuse_tag(event)
        elif not event.style:
            if self._has_number_sign:
                self._refuse_cut_text(event)
            value = _WORDS.get(written, written)
            if written[:1] in "-0123456789" and written:
                value = number_or_text(written)
        self._values += 1
        self._characters += len(written)
        if event.anchor:
            self._anchors[event.anchor] = (value, 1, len(written))
        top = self._open[-1]
        self._add(
            written if top.key is _NO_KEY and type(top.value) is YamlMapping else value, event
        )

    def _start(self, event: Any) -> None:
        if event.tag:
            self._refuse_tag(event)
        if len(self._open) > limits.NESTING:
            raise limits.too_deep(self._place(event))
        value: Any = []
        if type(event) is yaml.MappingStartEvent:
            value = YamlMapping()
            value.line = _line_of(event)
        self._open.append(_Collection(value, event, (self._values, self._characters)))
        self._values += 1

    def _end(self, event: Any) -> None:
        closed = self._open.pop()
        value = closed.value
        if closed.is_template:
            value = self._as_written(closed.start, event)
        elif type(value) is YamlMapping and "<<" in value:
            self._merge(value, closed.start)
        if anchor := closed.start.anchor:
            values, characters = closed.size_before
            self._anchors[anchor] = (value, self._values - values, self._characters - characters)
        self._add(value, closed.start)

    def _alias(self, event: Any) -> None:
        if event.anchor not in self._anchors:
            raise self._error(event, "a * starts an alias that is not defined above.", _QUOTE_IT)
        value, values, characters = self._anchors[event.anchor]
        self._values += values
        self._characters += characters
        if self._values > limits.EXPANDED_VALUES or self._characters > limits.EXPANDED_CHARACTERS:
            raise self._error(
                event,
                f"aliases expand to more than {limits.EXPANDED_VALUES:,} values or "
                f"{limits.EXPANDED_CHARACTERS:,} characters.",
                "Use fewer aliases, or split the file.",
            )
        for item in value if type(value) is list else [value]:
            if type(item) is YamlMapping:
                item.is_aliased = True
        self._add(value, event)

    def _add(self, value: Any, event: Any) -> None:
        top = self._open[-1]
        if type(top.value) is list:
            top.value.append(value)
        elif top.key is not _NO_KEY:
            top.value[top.key] = value
            top.key = _NO_KEY
        elif not isinstance(value, str):
            # `{{ name }}` is, to YAML, a mapping whose key is a mapping.
            top.is_template, top.key = True, ""
        elif value.strip() in top.value:
            raise self._error(
                event,
                f"the key '{value[:40]}' is given twice.",
                "Keep one; if a new item starts here, begin its line with '- '.",
            )
        else:
            top.key = value.strip()

    def _merge(self, mapping: YamlMapping, event: Any) -> None:
        merged = mapping.pop("<<")
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, dict):
                raise self._error(event, "'<<' merges only mappings.", "Give it a mapping's alias.")
            mapping.update({key: value for key, value in other.items() if key not in mapping})

    def _as_written(self, start: Any, end: Any) -> str:
        """The source text of an unquoted `{{ name }}`."""
        first, last = start.start_mark, end.end_mark
        if not start.flow_style or first.line != last.line:
            raise self._error(start, "a key must be a text.", _QUOTE_IT)
        line: str = self._lines[first.line]
        return line[first.column : last.column]

    def _refuse_cut_text(self, event: Any) -> None:
        """In `Mi pedido #123 no llega`, the writer meant no comment."""
        end = event.end_mark
        if end.line < len(self._lines) and _NUMBER_SIGN.match(self._lines[end.line], end.column):
            raise self._error(
                event,
                "YAML would drop the text from the # onward, as a comment.",
                "Put the text in quotes, or put a space after the # of a comment.",
            )

    def _refuse_tag(self, event: Any) -> None:
        if event.tag.removeprefix("tag:yaml.org,2002:") not in ("str", "seq", "map"):
            raise self._error(event, "a ! starts a YAML tag, and tags are not read.", _QUOTE_IT)

    def _place(self, event: Any) -> str:
        return f"{self._where}, line {_line_of(event)}"

    def _error(self, event: Any, cause: str, remedy: str) -> InputError:
        return InputError(f"{self._place(event)}: {cause}", remedy)


def _line_of(event: Any) -> int:
    return int(event.start_mark.line) + 1
