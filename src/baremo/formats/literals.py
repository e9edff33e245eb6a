"""Lists and mappings that are written out in one text, as a cell of a sheet holds them."""

import ast
import re
import warnings
from typing import Any

from baremo.domain.errors import InputError
from baremo.formats.json_text import parse_json

_LONGEST_LITERAL = 200_000
_STRING = r"""(?:'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")"""
_PYTHON_TEXTS = re.compile(rf"\[\s*+(?:{_STRING}\s*+,\s*+)*+{_STRING}\s*+\]")


def unpacked(value: Any) -> Any:
    """The list or mapping that a text spells in JSON, or as pandas prints a list of texts."""
    if not isinstance(value, str) or not value.startswith(("[", "{")):
        return value
    try:
        return parse_json(value, "")
    except InputError:
        return _python_texts(value)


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
