"""Text that arrives as a stream, perhaps from several writers, and so has no one encoding.

Read as a whole, one damaged byte would turn a UTF-8 log into cp1252, and masking would no longer
recognize "contraseña". So UTF-8 stays UTF-8, and only the other bytes, the strays, are read in a
code page.
"""

import codecs
import re
from collections.abc import Iterator
from functools import cache

from baremo.formats.text import CODE_PAGES, USUAL_CODE_PAGE, detect_encoding

_SAMPLE_BYTES = 16_384
_STRAY = re.compile("[\udc80-\udcff]")


class LogDecoder:
    """Decodes a log's lines, detecting the code page from the lines that hold strays."""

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
