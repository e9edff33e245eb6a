"""What a project's own texts use as an ordinary word is no name, unless its sentence says so."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from baremo.domain.personal import Kind
from baremo.privacy.decoding import Reading
from baremo.privacy.introductions import doubtful_names
from baremo.privacy.names import lexicon
from baremo.privacy.values import WORD, words

Bounds = tuple[int, int]
Finder = Callable[[Sequence[str]], list[list[Bounds]]]

# How many uses of a word are read, with a capital and without.
_USES = 8
_AROUND = 100
# Put in a word's place, these show what its sentence alone makes of it. The first is read as a name
# only where one is plainly meant. The second, wherever one could be: it stands for known names.
_THING, _EITHER = "brisa", "kelbor"
# Every other placeholder in a text being searched reads as number 1.
_HELD = f"[{Kind.NAME}_2]"
_WORD_BEFORE = re.compile(r"(?<![^\s(¿¡\"])[^\W\d_]+ \Z")
_WORD_AFTER = re.compile(r" [a-záéíóúñ]")
_INSIDE_A_CODE = re.compile(r"[@/_=]|[.-]\w")


class _Use(NamedTuple):
    text: str
    start: int
    end: int

    @classmethod
    def within(cls, text: str, start: int, end: int) -> "_Use":
        """With only the near part of its line."""
        before = text[max(start - _AROUND, 0) : start].rpartition("\n")[2]
        after = text[end : end + _AROUND].partition("\n")[0]
        return cls(before + text[start:end] + after, len(before), len(before) + end - start)

    @property
    def written(self) -> str:
        return self.text[self.start : self.end]

    @property
    def before(self) -> str:
        return self.text[: self.start]

    @property
    def after(self) -> str:
        return self.text[self.end :]

    @property
    def is_introduced(self) -> bool:
        doubts = doubtful_names(self.before + _HELD + self.after)
        return all(doubt.placeholder != _HELD for doubt in doubts)

    @property
    def touches_a_known_name(self) -> bool:
        beside = [*self.before.split()[-1:], *self.after.split()[:1]]
        capitalized = (word for word in beside if word.istitle())
        return any(_is_a_known_name(part) for word in capitalized for part in words(word))

    @property
    def follows_a_word(self) -> bool:
        return bool(_WORD_BEFORE.search(self.text, 0, self.start))

    @property
    def is_in_a_sentence(self) -> bool:
        """A cell, a heading or a part of an address does not show what a word is."""
        if _INSIDE_A_CODE.match(self.text, self.end):
            return False
        return self.follows_a_word or bool(_WORD_AFTER.match(self.text, self.end))


class OwnWords:
    """The texts are read only once a name has been found, and then only the lines that hold it."""

    def __init__(self, texts: Callable[[], Iterable[str]], find_names: Finder) -> None:
        self._texts = texts
        self._find_names = find_names
        self._ordinary: dict[tuple[str, ...], bool] = {}

    def find_names(self, texts: Sequence[str]) -> list[list[Bounds]]:
        return [
            [bounds for bounds in names if not self._stays(_Use.within(text, *bounds))]
            for text, names in zip(texts, self._find_names(texts), strict=True)
        ]

    def _stays(self, use: _Use) -> bool:
        if not (parts := tuple(words(use.written))):
            return False
        if not any(map(_is_a_known_name, parts)):
            is_own = all(self._is_ordinary((part,)) for part in parts)
        elif use.written.istitle() and use.follows_a_word:
            is_own = False
        else:
            # A florist's `rosa` and `flores` do not free `rosa flores`.
            is_own = all(map(lexicon.is_in_dictionary, parts)) and self._is_ordinary(parts)
        return is_own and not self._is_said_to_be_a_name(use)

    def _is_ordinary(self, parts: tuple[str, ...]) -> bool:
        if not all(_singular(part) in self._vocabulary for part in parts):
            return False
        if parts not in self._ordinary:
            self._ordinary[parts] = self._is_used_as_a_word(parts)
        return self._ordinary[parts]

    def _is_used_as_a_word(self, parts: tuple[str, ...]) -> bool:
        """One use as a person's name outweighs any number of others."""
        uses, needs_lower_case = self._uses(parts), any(map(_is_a_known_name, parts))
        ordinary = doubtful = 0
        for use, names in zip(uses, self._find_names([use.text for use in uses]), strict=True):
            over = [(start, end) for start, end in names if start < use.end and use.start < end]
            if not over:
                shows_it = use.is_in_a_sentence and not use.is_introduced
                ordinary += shows_it and (use.written.islower() or not needs_lower_case)
            elif needs_lower_case or over != [use[1:]] or self._is_said_to_be_a_name(use):
                return False
            elif self._reads_as_a_name(_EITHER, use):
                doubtful += use.is_in_a_sentence
            else:
                ordinary += use.is_in_a_sentence
        return ordinary > 0 and ordinary >= doubtful

    def _uses(self, parts: tuple[str, ...]) -> list[_Use]:
        text = self._reading.text
        phrase = " ".join(f"{re.escape(_singular(part))}(?:e|e?s)?" for part in parts)
        uses = dict.fromkeys(
            _Use.within(text, *match.span())
            for match in re.finditer(rf"{phrase}(?![^\W_])", self._reading.folded)
            if not text[match.start() - 1 : match.start()].isalnum()
        )
        # Those likeliest to be a person's are read first, so that no number of others hides one.
        ordered = sorted(uses, key=lambda use: not (use.is_introduced or use.touches_a_known_name))
        capitalized = (use for use in ordered if not use.written.islower())
        plain = (use for use in ordered if use.written.islower())
        return [*islice(capitalized, _USES), *islice(plain, _USES)]

    def _is_said_to_be_a_name(self, use: _Use) -> bool:
        if not WORD.search(use.before + use.after):
            return False
        if use.is_introduced:
            return True
        is_known = any(map(_is_a_known_name, words(use.written)))
        return self._reads_as_a_name(_EITHER if is_known else _THING, use)

    def _reads_as_a_name(self, stand_in: str, use: _Use) -> bool:
        if use.text.isupper():
            stand_in = stand_in.upper()
        elif stand_in == _EITHER and use.written.istitle():
            stand_in = stand_in.title()
        (names,) = self._find_names([use.before + stand_in + use.after])
        return any(start <= use.start < end for start, end in names)

    @cached_property
    def _reading(self) -> Reading:
        return Reading("\n".join(self._texts()))

    @cached_property
    def _vocabulary(self) -> set[str]:
        return set(map(_singular, set(WORD.findall(self._reading.folded))))


@lru_cache(maxsize=50_000)
def _is_a_known_name(word: str) -> bool:
    return lexicon.is_common_name(word) or lexicon.level(lexicon.GIVEN_NAMES, word) > 1


def _singular(word: str) -> str:
    """Enough to match a word with its plural. `Torres` and `Reyes` are not plurals."""
    if len(word) < 5 or (word[-1] in "es" and _is_a_known_name(word)):
        return word
    return word.removesuffix("s").removesuffix("e")
