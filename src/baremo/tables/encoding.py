import codecs
import re
from pathlib import Path

from baremo.domain.errors import InputError
from baremo.tables import limits

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# Excel's plain "CSV", "CSV (Macintosh)" and "CSV (MS-DOS)".
_CODE_PAGES = ("cp1252", "mac_roman", "cp850")
_LIKELY = re.compile(
    r"(?<=[a-zA-Z])[áéíóúñüçãõêèàäöß]|[áéíóúñÁÉÍÓÚÑ](?=[a-zA-Z])|[¿¡“‘](?=\w)|\w[’”]"
)
_UTF8_LETTER = re.compile(rb"\xc2[\xa0-\xbf]|\xc3[\x80-\xbf]|\xe2\x80[\x90-\xa6]")
_OTHER_SCRIPT = re.compile(rb"[\x80-\x9f\xa2-\xbe\xc0-\xff]{4}")
_SAVE_AS_UTF8 = "Save it as UTF-8 (in Excel: 'CSV UTF-8', or an .xlsx workbook)."


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            too_large = path.stat().st_size > limits.FILE_BYTES
            content = b"" if too_large else file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}.",
            "Check the path, and close the file if another program has it open.",
        ) from None
    if too_large or len(content) > limits.FILE_BYTES:
        raise InputError(
            f"{path} is larger than {limits.FILE_BYTES // 10**6} MB.", "Split it into several."
        )
    return content


def read_text(path: Path) -> str:
    """The text of a file in Unicode or a Western code page, with `\\n` for every line end."""
    content = read_bytes(path)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"%PDF-")):
        raise InputError(
            f"{path} is not a text file, whatever its name says.",
            "If it is a workbook, save it as .xlsx.",
        )
    return _decode(content, path).replace("\r\n", "\n").replace("\r", "\n")


def _decode(content: bytes, path: Path) -> str:
    declared = next((name for mark, name in _MARKS if content.startswith(mark)), None)
    declared = declared or _unmarked_utf16(content[:400])
    try:
        return content.decode(declared or "utf-8")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
    if declared or _UTF8_LETTER.search(content):
        raise InputError(
            f"{path}, line {line}: the file is damaged, or mixes two encodings.", _SAVE_AS_UTF8
        )
    readings = [content.decode(page, "replace") for page in _CODE_PAGES]
    text = max(readings, key=lambda text: len(_LIKELY.findall(text)) - text.count("\ufffd"))
    if "\ufffd" in text or _OTHER_SCRIPT.search(content):
        raise InputError(f"{path}, line {line}: the file's encoding is unknown.", _SAVE_AS_UTF8)
    return text


def _unmarked_utf16(start: bytes) -> str | None:
    if start[1::2].count(0) > len(start) / 4:
        return "utf-16-le"
    return "utf-16-be" if start[::2].count(0) > len(start) / 4 else None
