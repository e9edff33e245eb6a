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
GZIP_START = b"\x1f\x8b"
_START_BYTES = 4096
_PIECE = 64 * 1024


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
    return _gunzipped(chunks) if start.startswith(GZIP_START) else chunks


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


def without_blank_stretches(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Shortens each long chunk of blank lines to one, at the cost of later lines' numbers."""
    for chunk in chunks:
        yield b"\n" if len(chunk) >= _PIECE and chunk.isspace() and b"\n" in chunk else chunk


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
    """A stretch that packs like a bomb is held back until it ends, since parsing it is slow."""
    held: list[bytes] = []
    packed = size = 0
    try:
        for used, text in _unpacked(chunks):
            packed, size = packed + used, size + len(text)
            _refuse_bomb(packed, size)
            if 2 * len(text) > used * limits.UNPACKED_RATIO or (held and len(text) < _PIECE):
                held.append(zlib.compress(text, 1))
            else:
                yield from map(zlib.decompress, held)
                held.clear()
                yield text
    except Unfinished:
        yield from map(zlib.decompress, held)
        raise
    yield from map(zlib.decompress, held)


def _unpacked(chunks: Iterator[bytes]) -> Iterator[tuple[int, bytes]]:
    """Up to a megabyte of text at a time, each with the number of packed bytes that it took."""
    member = zlib.decompressobj(wbits=31)
    # zlib copies the rest of its input after each member, and a log may have one for each line.
    pieces = (chunk[at : at + _PIECE] for chunk in chunks for at in range(0, len(chunk), _PIECE))
    for piece in pieces:
        while piece := piece.lstrip(b"\0") if member.eof else piece:
            if member.eof:
                member = zlib.decompressobj(wbits=31)
            try:
                text = member.decompress(piece, MEGABYTE)
            except zlib.error:
                raise Unreadable("is a damaged gzip file.", "Copy or export it again.") from None
            rest = member.unused_data if member.eof else member.unconsumed_tail
            yield len(piece) - len(rest), text
            piece = rest
    if not member.eof:
        raise Unfinished


def _refuse_bomb(packed: int, size: int) -> None:
    if size > max(limits.UNPACKED_FREELY, packed * limits.UNPACKED_RATIO):
        raise Unreadable(
            f"unpacks to more than {limits.UNPACKED_RATIO} times its size.",
            "If it is a real log, unpack it yourself and ingest that.",
        )
