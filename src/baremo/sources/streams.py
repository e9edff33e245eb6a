"""Turns a log's chunks of bytes into lines, in bounded memory and with no temporary file."""

import codecs
import zlib
from collections.abc import Iterator
from itertools import chain

from baremo.formats import limits
from baremo.formats.limits import MEGABYTE
from baremo.formats.mixed_text import LogDecoder
from baremo.formats.text import BINARY_STARTS, WIDE, detect_encoding
from baremo.sources.base import Unfinished, Unreadable, unfinished

PARQUET_START = b"PAR1"
_GZIP_START = b"\x1f\x8b"
_START_BYTES = 4096


def peek(chunks: Iterator[bytes], size: int = _START_BYTES) -> tuple[bytes, Iterator[bytes]]:
    """At least the first `size` bytes, if there are so many, and the whole stream again."""
    start = bytearray()
    try:
        while len(start) < size and (chunk := next(chunks, None)) is not None:
            start += chunk
    except Unfinished:
        chunks = unfinished()
    return bytes(start), chain([bytes(start)], chunks)


def decompressed(chunks: Iterator[bytes]) -> Iterator[bytes]:
    start, chunks = peek(chunks)
    return _gunzipped(chunks) if start.startswith(_GZIP_START) else chunks


def normalized(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """UTF-16 and UTF-32 as UTF-8, with no byte order mark, and lines that end in a line feed."""
    start, chunks = peek(chunks)
    if (encoding := detect_encoding(start[:_START_BYTES])) in WIDE:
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


def text_lines(chunks: Iterator[bytes]) -> Iterator[str]:
    """The lines of a plain text file without their ends, in any encoding that a log may have."""
    start, chunks = peek(chunks)
    if start.startswith((*BINARY_STARTS, PARQUET_START)) or (
        b"\0" in start[:4] and detect_encoding(start[:_START_BYTES]) not in WIDE
    ):
        raise Unreadable("is not a text file.", "Unpack it, or export it as UTF-8 text.")
    decoder = LogDecoder()
    for number, line in enumerate(lines(decoder.watch(normalized(chunks))), 1):
        if line is None:
            size = limits.LINE_BYTES // MEGABYTE
            raise Unreadable(f"has a line of over {size} MB: line {number}.", "Split it.")
        yield decoder.decode(line.removesuffix(b"\n").removesuffix(b"\r"))


def read_whole(chunks: Iterator[bytes]) -> bytes:
    content = bytearray()
    for chunk in chunks:
        content += chunk
        if len(content) > limits.DOCUMENT_BYTES:
            raise Unreadable(
                f"must be read whole, and is over {limits.DOCUMENT_BYTES // MEGABYTE} MB.",
                "Write it as JSONL, one record a line, or split it.",
            )
    return bytes(content)


def _gunzipped(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """With zlib, which says how much it has consumed: that is how a bomb is noticed."""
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
