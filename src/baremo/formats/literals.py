"""Lists and mappings that are written out in one text, as a cell of a sheet holds them."""

import ast
import re
import warnings
from typing import Any

from baremo.domain.errors import InputError
from baremo.formats.json_text import parse_json
from baremo.formats.values import as_text

_LONGEST_LITERAL = 200_000
_STRING = r"""(?:'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")"""
_PYTHON_TEXTS = re.compile(rf"\[\s*+(?:{_STRING}\s*+,\s*+)*+{_STRING}\s*+\]")
_ITEM = rf"(?:np\.\w++\()?({_STRING}|-?\d++(?:\.\d*+)?)\)?"
_PRINTED_LIST = re.compile(rf"\[\s*+(?:{_ITEM}(?:[,\s]++|(?=\])))++\]")


def unpacked(value: Any) -> Any:
    """The list or mapping that a text spells in JSON, or as pandas prints a list of texts."""
    if not isinstance(value, str) or not value.startswith(("[", "{")):
        return value
    try:
        return parse_json(value, "")
    except InputError:
        return _python_texts(value)


def unpacked_texts(value: Any) -> Any:
    """The list of texts that one text spells, or else the value as it is."""
    items = unpacked(value)
    return items if isinstance(items, list) and all(isinstance(i, str) for i in items) else value


def texts_of(value: Any) -> tuple[str, ...]:
    """The texts in a list, in a text that spells a list, or in a single value."""
    return as_texts(unpacked_texts(value))


def as_texts(value: Any) -> tuple[str, ...]:
    """The filled items of a list, or a single value, as texts. No text is unpacked."""
    items = value if isinstance(value, list) else [value]
    return tuple(as_text(item) for item in items if item not in (None, ""))


def printed_list(text: str) -> list[str] | None:
    """The texts and numbers of a list as Python or NumPy prints it: `[1, 'a']`, `['a' 'b']`."""
    if not _PRINTED_LIST.fullmatch(text):
        return None
    items = re.findall(_ITEM, text)
    quoted = (item if item[0] in "'\"" else repr(item.removesuffix(".")) for item in items)
    texts = _python_texts(f"[{', '.join(quoted)}]")
    return texts if isinstance(texts, list) else None


def _python_texts(text: str) -> Any:
    if len(text) > _LONGEST_LITERAL or not _PYTHON_TEXTS.fullmatch(text):
        return text
    try:
        with warnings.catch_warnings(action="ignore"):
            return [item.encode().decode() for item in ast.literal_eval(text)]
    except (SyntaxError, ValueError):
        return text


def plain_copy(value: Any) -> Any:
    """A copy in plain types, which shares nothing with the other uses of a YAML alias."""
    if isinstance(value, dict):
        return {key: plain_copy(item) for key, item in value.items()}
    return [plain_copy(item) for item in value] if isinstance(value, list) else value
