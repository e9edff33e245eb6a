"""A masked text beside the text that it may have come from."""

import re
from difflib import SequenceMatcher
from os.path import commonprefix

from baremo.privacy.placeholders import PLACEHOLDER

_HIDDEN = re.compile(rf"{PLACEHOLDER.pattern}|\[SECRET\]|\$\{{\w{{1,64}}\}}")
_PUNCTUATION = re.compile(r"[^\w\[\]]*")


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
    return [
        _bare(" ".join(before[start:end]), " ".join(after[new_start:new_end]))
        for kind, start, end, new_start, new_end in SequenceMatcher(
            None, before, after
        ).get_opcodes()
        if kind == "replace"
    ]


def _bare(value: str, placeholder: str) -> tuple[str, str]:
    """Without the punctuation that both have around them."""
    for _ in ("start", "end"):
        shared = _PUNCTUATION.match(commonprefix([value, placeholder]))  # noqa: RUF071
        cut = shared.end() if shared else 0
        value, placeholder = value[cut:][::-1], placeholder[cut:][::-1]
    return value, placeholder
