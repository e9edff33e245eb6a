"""Matches a masked text against a text that it may have been made from."""

import re
from difflib import SequenceMatcher

from baremo.privacy.placeholders import PLACEHOLDER

_MASKED = re.compile(rf"{PLACEHOLDER.pattern}|\[SECRET\]|\$\{{\w{{1,64}}\}}")


def unmasked_parts(masked: str) -> list[str]:
    """The text before, between and after a masked text's placeholders."""
    return _MASKED.split(masked)[:: _MASKED.groups + 1]


def could_be_source(parts: list[str], text: str) -> bool:
    """Whether masking some of the text could leave exactly these `unmasked_parts`."""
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
    """Each run of words that masking changed, paired with what it became."""
    before, after = raw.split(), masked.split()
    steps = SequenceMatcher(None, before, after).get_opcodes()
    return [
        pair
        for kind, start, end, new_start, new_end in steps
        if kind == "replace"
        for pair in _split_by_placeholder(
            " ".join(before[start:end]), " ".join(after[new_start:new_end])
        )
    ]


def _split_by_placeholder(raw: str, masked: str) -> list[tuple[str, str]]:
    """A pair for each placeholder, or a single pair if it is unclear where one value ends."""
    parts = unmasked_parts(masked)
    if len(parts) == 1 or not could_be_source(parts, raw):
        return [(raw, masked)]
    rest = raw[len(parts[0]) : len(raw) - len(parts[-1])]
    between, values = parts[1:-1], []
    for at, part in enumerate(between):
        if not part or rest.count(part) != "\0".join(between[at:]).count(part):
            return [(raw, masked)]
        value, _, rest = rest.partition(part)
        values.append(value)
    return list(zip([*values, rest], (held[0] for held in _MASKED.finditer(masked)), strict=True))
