"""The text of an xlsx cell, from what the file stores."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta

BUILT_IN_FORMATS = {
    "9": "0%",
    "10": "0.00%",
    **dict.fromkeys(("14", "15", "16", "17", "22"), "yyyy-mm-dd"),
    **dict.fromkeys(("18", "19", "20", "21", "45", "47"), "hh:mm"),
}
_ESCAPE = re.compile(r"_x((?![Dd][89A-Fa-f])[0-9A-Fa-f]{4})_")
_NOT_FORMAT = re.compile(r'"[^"]*"|\[[^\[\]]*\]|[\\_*].|general')
_LONGEST_FORMAT = 255


def shown_text(stored: str) -> str:
    text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), stored)
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n"))


def shown_number(number: float, code: str, from_1904: bool) -> str:
    """Dates come out as ISO 8601, and a code such as `0000` keeps its leading zeros."""
    code = _NOT_FORMAT.sub("", code[:_LONGEST_FORMAT].lower())
    if re.search("[dyhs]", code) and 0 <= number < 2_900_000:
        return _moment(number, from_1904)
    if "%" in code:
        return f"{number * 100:.15g}%"
    return f"{number:.15g}".zfill(len(code) if set(code) == {"0"} else 0)


def _moment(days: float, from_1904: bool) -> str:
    start = datetime(1904, 1, 1, tzinfo=UTC) if from_1904 else datetime(1899, 12, 30, tzinfo=UTC)
    moment = start + timedelta(seconds=round(days * 86_400))
    time = f"{moment:%H:%M:%S}".removesuffix(":00")
    return time if days < 1 else f"{moment:%Y-%m-%d} {time}".removesuffix(" 00:00")
