"""A file's bytes as text, in whichever encoding Excel or Notepad saved it."""

import codecs
import re
from pathlib import Path

from baremo.domain.errors import InputError
from baremo.formats import limits

# UTF-32's marks begin as UTF-16's do, so they come first.
_WIDE_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# How zip (xlsx too), xls, gzip, PDF and PNG files begin.
BINARY_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"%PDF-", b"\x89PNG")
# Excel's plain "CSV", "CSV (Macintosh)" and "CSV (MS-DOS)".
_CODE_PAGES = ("cp1252", "mac_roman", "cp850")
_WELL_PLACED_ACCENT = re.compile(
    r"(?<=[a-zA-Z])[áéíóúñüçãõêèàäöß]|[áéíóúñÁÉÍÓÚÑ](?=[a-zA-Z])|[¿¡“‘](?=\w)|\w[’”]"
)
_UTF8_LETTER = re.compile(rb"\xc2[\xa0-\xbf]|\xc3[\x80-\xbf]|\xe2\x80[\x90-\xa6]")
_OTHER_SCRIPT = re.compile(rb"[\x80-\x9f\xa2-\xbe\xc0-\xff]{4}")
_SAVE_AS_UTF8 = "Save it as UTF-8 (in Excel: 'CSV UTF-8', or an .xlsx workbook)."


def read_bytes(path: Path, where: str = "") -> bytes:
    """`where` is what messages call the file."""
    where = where or str(path)
    try:
        with path.open("rb") as file:
            too_large = path.stat().st_size > limits.FILE_BYTES
            content = b"" if too_large else file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"Cannot read {where}: {error.strerror}.",
            "Check the path, and close the file if another program has it open.",
        ) from None
    if too_large or len(content) > limits.FILE_BYTES:
        raise InputError(
            f"{where} is larger than {limits.FILE_BYTES // 10**6} MB.", "Split it into several."
        )
    return content


def read_text(path: Path, where: str = "") -> str:
    """The text of a file in Unicode or a Western code page, with `\\n` for every line end."""
    where = where or str(path)
    content = read_bytes(path, where)
    if content.startswith(BINARY_STARTS):
        raise InputError(
            f"{where} is not a text file, whatever its name says.",
            "If it is a workbook, save it as .xlsx.",
        )
    return _decode(content, where).replace("\r\n", "\n").replace("\r", "\n")


def wide_encoding(content: bytes) -> str | None:
    """UTF-16 or UTF-32, told by the mark at the start, or by every other byte being zero."""
    for mark, encoding in _WIDE_MARKS.items():
        if content.startswith(mark):
            return encoding
    start = content[:4096]
    odd_zeros = start[1::2].count(0) - start[::2].count(0)
    if abs(odd_zeros) <= len(start) / 4:
        return None
    return "utf-16-le" if odd_zeros > 0 else "utf-16-be"


def _decode(content: bytes, where: str) -> str:
    wide = wide_encoding(content)
    try:
        return content.decode(wide or "utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
    if wide or content.startswith(codecs.BOM_UTF8) or _UTF8_LETTER.search(content):
        raise InputError(
            f"{where}, line {line}: the file is damaged, or mixes two encodings.", _SAVE_AS_UTF8
        )
    readings = [content.decode(page, "replace") for page in _CODE_PAGES]
    text = max(
        readings, key=lambda text: len(_WELL_PLACED_ACCENT.findall(text)) - text.count("\ufffd")
    )
    if "\ufffd" in text or _OTHER_SCRIPT.search(content):
        raise InputError(f"{where}, line {line}: the file's encoding is unknown.", _SAVE_AS_UTF8)
    return text
