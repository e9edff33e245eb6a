"""Bytes to lines, in bounded memory and with no temporary file."""

import codecs
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import Never

from baremo.formats.text import WIDE, detect_encoding
from baremo.stages.ingest import limits
from baremo.stages.ingest.faults import Unfinished, Unreadable
from baremo.stages.ingest.limits import MEGABYTE

_GZIP = b"\x1f\x8b"
_ENOUGH_TO_TELL = 4096


def peek(chunks: Iterator[bytes], size: int = _ENOUGH_TO_TELL) -> tuple[bytes, Iterator[bytes]]:
    """At least the first `size` bytes, if there are so many, and the whole stream again."""
    start = bytearray()
    try:
        while len(start) < size and (chunk := next(chunks, None)) is not None:
            start += chunk
    except Unfinished:
        chunks = unfinished()
    return bytes(start), chain([bytes(start)], chunks)


def unfinished() -> Iterator[Never]:
    """The end of a stream that was found unfinished while looking ahead."""
    yield from ()
    raise Unfinished


def unpacked(chunks: Iterator[bytes]) -> Iterator[bytes]:
    start, chunks = peek(chunks)
    return _gunzipped(chunks) if start.startswith(_GZIP) else chunks


def _gunzipped(chunks: Iterator[bytes]) -> Iterator[bytes]:
    member = zlib.decompressobj(wbits=31)
    packed = size = 0
    for chunk in chunks:
        packed += len(chunk)
        while chunk := chunk.lstrip(b"\0") if member.eof else chunk:
            if member.eof:
                member = zlib.decompressobj(wbits=31)
            try:
                text = member.decompress(chunk, MEGABYTE)
            except zlib.error:
                raise Unreadable("is a damaged gzip file.", "Copy or export it again.") from None
            chunk = member.unused_data if member.eof else member.unconsumed_tail
            size += len(text)
            _refuse_bomb(packed - len(chunk), size)
            yield text
    if not member.eof:
        raise Unfinished


def _refuse_bomb(packed: int, size: int) -> None:
    if size > max(limits.UNPACKED_FREELY, packed * limits.UNPACKED_RATIO):
        raise Unreadable(
            f"unpacks to more than {limits.UNPACKED_RATIO} times its size.",
            "If it is a real log, unpack it yourself and ingest that.",
        )


def as_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Without a byte order mark, and with lines that end in a line feed."""
    start, chunks = peek(chunks)
    if (encoding := detect_encoding(start[:_ENOUGH_TO_TELL])) in WIDE:
        decoder = codecs.getincrementaldecoder(encoding)("replace")
        start, chunks = peek(decoder.decode(chunk).encode() for chunk in chunks)
    chunks = chain([next(chunks).removeprefix(codecs.BOM_UTF8)], chunks)
    if b"\r" in start[:-1] and b"\n" not in start:
        return (chunk.replace(b"\r", b"\n") for chunk in chunks)
    return chunks


def lines(chunks: Iterator[bytes]) -> Iterator[bytes | None]:
    """Each line with its end, which the last may lack. None stands for one that is too long."""
    rest = bytearray()
    too_long = False
    for chunk in chunks:
        *whole, last = chunk.split(b"\n")
        if whole:
            yield None if too_long else bytes(rest) + whole[0] + b"\n"
            yield from (line + b"\n" for line in whole[1:])
            rest, too_long = bytearray(), False
        rest += last
        if len(rest) > limits.LINE_BYTES:
            rest, too_long = bytearray(), True
    if rest or too_long:
        yield None if too_long else bytes(rest)


def whole(chunks: Iterator[bytes]) -> bytes:
    content = bytearray()
    for chunk in chunks:
        content += chunk
        if len(content) > limits.DOCUMENT_BYTES:
            raise Unreadable(
                f"must be read whole, and is over {limits.DOCUMENT_BYTES // MEGABYTE} MB.",
                "Write it as JSONL, one record a line, or split it.",
            )
    return bytes(content)


def decode(content: bytes) -> str:
    """As UTF-8, and any byte that is not, as cp1252: a log may have several writers."""
    try:
        return content.decode()
    except UnicodeDecodeError:
        return content.decode("utf-8", "baremo.cp1252")


def _as_cp1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("baremo.cp1252", _as_cp1252)
