"""A masked text beside the text that it may have come from."""

import re
from difflib import SequenceMatcher

from baremo.privacy.placeholders import PLACEHOLDER

_HIDDEN = re.compile(rf"{PLACEHOLDER.pattern}|\[SECRET\]|\$\{{\w{{1,64}}\}}")


def whole_of(placeholder: re.Match[str]) -> str:
    """`[NAME_1]`, for itself and for any part of it."""
    return f"[{placeholder[1]}_{placeholder[2]}]"


def kept_parts(masked: str) -> list[str]:
    """What stands before, between and after its placeholders."""
    return _HIDDEN.split(masked)[:: _HIDDEN.groups + 1]


def fits(parts: list[str], text: str) -> bool:
    """Whether masking some stretches of the text would leave just these `kept_parts`."""
    if len(parts) == 1:
        return parts[0] == text
    first, *middle, last = parts
    if not (text.startswith(first) and text.endswith(last)):
        return False
    at = len(first)
    for part in middle:
        if (at := text.find(part, at + 1)) < 0:
            return False
        at += len(part)
    return at < len(text) - len(last)


def replacements(raw: str, masked: str) -> list[tuple[str, str]]:
    """Each stretch of words that masking changed, with what it became."""
    before, after = raw.split(), masked.split()
    steps = SequenceMatcher(None, before, after).get_opcodes()
    return [
        pair
        for kind, start, end, new_start, new_end in steps
        if kind == "replace"
        for pair in _apart(" ".join(before[start:end]), " ".join(after[new_start:new_end]))
    ]


def _apart(raw: str, masked: str) -> list[tuple[str, str]]:
    """A value for each placeholder, unless it is unclear where one ends and the next begins."""
    parts = kept_parts(masked)
    if len(parts) == 1 or not fits(parts, raw):
        return [(raw, masked)]
    rest = raw[len(parts[0]) : len(raw) - len(parts[-1])]
    between, values = parts[1:-1], []
    for at, part in enumerate(between):
        if not part or rest.count(part) != "\0".join(between[at:]).count(part):
            return [(raw, masked)]
        value, _, rest = rest.partition(part)
        values.append(value)
    return list(zip([*values, rest], (held[0] for held in _HIDDEN.finditer(masked)), strict=True))
