"""The ids of documents: when two are the same, and when they only look it."""

import re
import unicodedata
from collections.abc import Iterable
from urllib.parse import unquote

from baremo.domain.text import folded

_WHOLE_NUMBER = re.compile(r"-?\d+\.0")
_ANCHOR_OR_EXTENSION = re.compile(r"(\.[a-z]\w{1,4})?/?(#.*)?$")


def source_id(value: object) -> str | None:
    """The text by which an id is compared, or None if the value is no id.

    pandas writes 12 as 12.0 in a column that has gaps, and macOS decomposes accents in file names.
    """
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    text = unicodedata.normalize("NFC", str(value)).strip()
    return text.removesuffix(".0") if _WHOLE_NUMBER.fullmatch(text) else text or None


def look_alike(expected: str, others: Iterable[str]) -> str | None:
    """The first of the others that may be this document under another spelling."""
    name = _bare_name(expected)
    for other in others:
        # An id that has a comma is cut in two, unless the case writes it in a list.
        if name and name in map(_bare_name, (other, *re.split("[,;|]", other))):
            return other
    return None


def _bare_name(source: str) -> str:
    """Without folder, extension, anchor, case, accents, punctuation or leading zeros."""
    path = _ANCHOR_OR_EXTENSION.sub("", folded(unquote(source)).replace("\\", "/"), count=1)
    return re.sub(r"[\W_]", "", path.rpartition("/")[2]).lstrip("0")
