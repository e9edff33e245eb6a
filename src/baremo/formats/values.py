"""Reads a cell as the text, number or yes-or-no that a person meant by it."""

import json
import math
import re
from typing import Any

from baremo.domain.text import folded

_YES = {"true", "yes", "y", "si", "s", "sim", "verdadero", "verdadeiro", "v", "x", "1", "on"}
_NO = {"false", "no", "nao", "n", "falso", "f", "0", "off"}
_DECIMAL = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?", re.ASCII)
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_LONGEST_NUMBER = 40


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_flag(value: Any) -> bool | None:
    """Yes or no, in English, Spanish, Portuguese or signs; None if the value is neither."""
    if isinstance(value, bool):
        return value
    text = as_text(value).strip()
    if text in ("✓", "✔", "✅", "1.0"):
        return True
    if text in ("-", "–", "—", "0.0"):
        return False
    word = folded(text).strip(".!¡")
    return True if word in _YES else False if word in _NO else None


def as_number(value: Any) -> float | None:
    """A number with a decimal point or comma; None if it is none, or is ambiguous like `1.234`."""
    text = as_text(value).strip()
    if len(text) > _LONGEST_NUMBER or not _DECIMAL.fullmatch(text):
        return None
    if isinstance(value, str) and _THOUSANDS_OR_DECIMAL.fullmatch(text):
        return None
    return float(text.replace(",", "."))


def number_or_text(written: str) -> int | float | str:
    """A number only where it would be written back the same, so `0049` and `1.50` stay texts."""
    if len(written) > _LONGEST_NUMBER:
        return written
    try:
        number = float(written) if "." in written else int(written)
    except ValueError:
        return written
    exact = repr(number) == written and math.isfinite(number) and abs(number) < 2**63
    return number if exact else written
