"""Bytes to text, for every file, log and reply that baremo reads."""

import codecs
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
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
_SAMPLE_BYTES = 16_384
_LEADING_ASCII = re.compile(rb"(?:[\t-\r -~]{1024})*+")
_UTF8_LETTER = re.compile(rb"\xc2[\xa0-\xbf]|\xc3[\x80-\xbf]|\xe2\x80[\x90-\xa6]|^\xef\xbb\xbf")
_OTHER_SCRIPT = re.compile(rb"[\x80-\x9f\xa2-\xbe\xc0-\xff]{4}")
_STRAY = re.compile("[\udc80-\udcff]")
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


def decode(content: bytes) -> str:
    """The text of a file's bytes, without a byte order mark. A damaged byte becomes U+FFFD."""
    return content.decode(detect_encoding(content), "replace")


def decode_reply(content: bytes, charset: str | None = None) -> str:
    """The text that a server or a process sent: Unicode, or the charset it named, or cp1252."""
    if b"\0" not in content:  # detection would double the cost of a request
        with suppress(UnicodeDecodeError):
            return content.decode("utf-8-sig")
    from chardet.registry import lookup_encoding

    named = lookup_encoding(charset or "")
    code_page = named if named and named not in UNICODE else USUAL_CODE_PAGE
    return content.decode(detect_encoding(content, (*UNICODE, code_page)), "replace")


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


class LogDecoder:
    """Decodes a streamed log, which has no one encoding if several programs wrote it.

    What is valid UTF-8 is read as such. The other bytes, the strays, are read in the code page
    that is detected from the lines that hold them.
    """

    def __init__(self) -> None:
        self.code_page = USUAL_CODE_PAGE
        self.is_utf8 = True
        self._sample = b""

    def watch(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        """The same chunks, each examined before it is passed on."""
        validator = codecs.getincrementaldecoder("utf-8")()
        for chunk in chunks:
            try:
                validator.decode(chunk)
            except UnicodeDecodeError:
                validator.reset()
                self._learn_from(chunk)
            yield chunk

    def decode(self, content: bytes) -> str:
        return read_strays(escape_strays(content), self.code_page)

    def _learn_from(self, chunk: bytes) -> None:
        self.is_utf8 = False
        if len(self._sample) < _SAMPLE_BYTES:
            lines = (line for line in chunk.splitlines(True) if has_strays(escape_strays(line)))
            self._sample += b"".join(lines)
            found = detect_encoding(self._sample, CODE_PAGES)
            self.code_page = found if found in CODE_PAGES else USUAL_CODE_PAGE


def escape_strays(content: bytes) -> str:
    """The bytes as UTF-8, with a lone surrogate for each stray, to be read by `read_strays`."""
    return content.decode("utf-8", "surrogateescape")


def has_strays(text: str) -> bool:
    return not text.isascii() and _STRAY.search(text) is not None


def read_strays(text: str, code_page: str = USUAL_CODE_PAGE) -> str:
    if text.isascii():
        return text
    letters = _upper_half(code_page)
    return _STRAY.sub(lambda stray: letters[ord(stray[0]) - 0xDC80], text)


@cache
def _upper_half(code_page: str) -> str:
    return bytes(range(128, 256)).decode(code_page, "replace")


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
