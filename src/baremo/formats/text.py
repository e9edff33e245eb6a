"""Bytes to text, for every file, log and reply that baremo reads."""

import re
from collections.abc import Sequence
from pathlib import Path

from baremo.domain.errors import InputError
from baremo.formats import limits

WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
UNICODE = ("ascii", "utf-8", "utf-8-sig", *WIDE)
# Excel's plain "CSV", "CSV (Macintosh)" and "CSV (MS-DOS)".
CODE_PAGES = ("cp1252", "mac-roman", "cp850")
USUAL_CODE_PAGE = "cp1252"
# How zip (xlsx too), xls, gzip, PDF and PNG files begin.
BINARY_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"%PDF-", b"\x89PNG")

# chardet tells code pages apart by the first 16 KB, which plain ASCII must not use up.
_LEADING_ASCII = re.compile(rb"(?:[\t-\r -~]{1024})*+")
_UTF8_LETTER = re.compile(rb"\xc2[\xa0-\xbf]|\xc3[\x80-\xbf]|\xe2\x80[\x90-\xa6]|^\xef\xbb\xbf")
_OTHER_SCRIPT = re.compile(rb"[\x80-\x9f\xa2-\xbe\xc0-\xff]{4}")
_DAMAGED = "the file is damaged, or mixes two encodings"
_SAVE_AS_UTF8 = "Save it as UTF-8 (in Excel: 'CSV UTF-8', or an .xlsx workbook)."


def detect_encoding(content: bytes, among: Sequence[str] = (*UNICODE, *CODE_PAGES)) -> str:
    """The codec that reads the bytes best; UTF-8 where none fits. A call takes about 0.4 ms."""
    import chardet

    sample = _LEADING_ASCII.sub(b"", content, count=1)
    found = chardet.detect(
        sample,
        include_encodings=among,
        max_bytes=len(sample) + 1,
        no_match_encoding=None,
        empty_input_encoding=None,
        compat_names=False,
    )
    return found["encoding"] or "utf-8"


def decode(content: bytes, code_pages: Sequence[str] = CODE_PAGES) -> str:
    """The text of the bytes, without a byte order mark. A damaged byte becomes U+FFFD."""
    return content.decode(detect_encoding(content, (*UNICODE, *code_pages)), "replace")


def decode_reply(content: bytes, charset: str | None = None) -> str:
    """The text that a server or a process sent: Unicode, or the charset it named, or cp1252."""
    from chardet.registry import lookup_encoding

    named = lookup_encoding(charset or "")
    return decode(content, [named if named and named not in UNICODE else USUAL_CODE_PAGE])


def read_text(path: Path, where: str = "") -> str:
    """The text of a file, with `\\n` for every line end. A file that would be garbled is refused.

    `where` is what messages call the file.
    """
    where = where or str(path)
    content = read_bytes(path, where)
    if content.startswith(BINARY_STARTS):
        raise InputError(
            f"{where} is not a text file, whatever its name says.",
            "If it is a workbook, save it as .xlsx.",
        )
    encoding = detect_encoding(content)
    if encoding in CODE_PAGES:
        _refuse_garbled(content, where)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        raise _encoding_error(content, where, _DAMAGED) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path, where: str = "") -> bytes:
    """The content of a file that is within the size limit."""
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


def _refuse_garbled(content: bytes, where: str) -> None:
    """Any bytes fit a code page, so it would read partial UTF-8, or Cyrillic, as nonsense."""
    if _UTF8_LETTER.search(content):
        raise _encoding_error(content, where, _DAMAGED)
    if _OTHER_SCRIPT.search(content):
        raise _encoding_error(content, where, "the file's encoding is unknown")


def _encoding_error(content: bytes, where: str, cause: str) -> InputError:
    before, _, _ = content.decode(errors="replace").partition("\ufffd")
    line = before.count("\n") + 1
    return InputError(f"{where}, line {line}: {cause}.", _SAVE_AS_UTF8)
