"""What every detector shares: the text to search, and helpers for writing patterns."""

import re
from collections.abc import Iterator
from functools import cached_property

from baremo.domain.personal import Span

_ASCII_LETTERS_ONLY = bytes(code if 97 <= code <= 122 else 32 for code in range(256))
_NOT_DIGITS = bytes(code for code in range(256) if not 48 <= code <= 57)


class TextFeatures:
    """A text with its words and its count of digits, by which a detector can skip it cheaply."""

    __slots__ = ("digits", "folded", "text", "words")

    def __init__(self, text: str, folded: str) -> None:
        self.text = text
        self.folded = folded
        plain = folded.encode("ascii", "replace")
        self.words = set(plain.translate(_ASCII_LETTERS_ONLY).decode().split())
        self.digits = len(plain.translate(None, _NOT_DIGITS))

    def has_any(self, words: frozenset[str]) -> bool:
        return not words.isdisjoint(self.words)

    def before(self, position: int, width: int = 60) -> str:
        """The folded text just before a position."""
        return self.folded[max(0, position - width) : position]


class LazyPattern:
    """A verbose regular expression that is compiled on first use, since most runs need few."""

    def __init__(self, source: str) -> None:
        self._source = source

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self._source, re.VERBOSE)

    def spans(self, text: str, kind: str) -> Iterator[Span]:
        """A span for each match, or for its group `value` if the pattern has one."""
        part = self.regex.groupindex.get("value", 0)
        return (Span(*match.span(part), kind) for match in self.regex.finditer(text))


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


def any_of(words: frozenset[str] | str) -> str:
    """A regular expression for any of these words, in which _ stands for a space."""
    listed = words.split() if isinstance(words, str) else words
    longest_first = sorted(listed, key=lambda word: (-len(word), word))
    return "(?:" + "|".join(word.replace("_", "[ ]") for word in longest_first) + ")"
