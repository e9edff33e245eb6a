"""Features of a word apart from its sentence: the lists that have it, typos and rarity."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from string import ascii_lowercase

import numpy as np

from baremo.domain.text import folded
from baremo.local_model.architecture import Floats
from baremo.local_model.runtime import tokenizer
from baremo.privacy.names import lexicon
from baremo.privacy.names.pieces import Piece

_STARTS = list(accumulate(lexicon.LEVELS.values(), initial=0))
# A list has a column for each of its levels, and a word fills them up to its own.
COLUMNS = {kind: slice(*_STARTS[at : at + 2]) for at, kind in enumerate(lexicon.LEVELS)}
_MISTYPED, _RARITY, _IN_A_PLACE = _STARTS[-1], _STARTS[-1] + 2, _STARTS[-1] + 5
WORD_FEATURES = _IN_A_PLACE + 1

_MOST_WORDS_OF_A_PLACE = 4
_LONGEST_MISTYPED = 16
_WITH_PRONOUNS = re.compile(r"(.{3,}?[aenr])(?:(?:me|te|se|nos)(?:l[ao]s?)?|l[aeo]s?)")
# Common phonetic misspellings in Spanish, each with what may have been meant.
_PHONETIC_SPELLINGS = [
    ("k", "qu"),
    ("k", "c"),
    ("s", "c"),
    ("b", "v"),
    ("v", "b"),
    ("y", "ll"),
    ("w", "gu"),
]


def word_features(pieces: Sequence[Piece], folder: Path | None) -> Floats:
    rows = np.zeros((len(pieces), WORD_FEATURES), np.float32)
    words = [folded(piece.text) if piece.is_word else "" for piece in pieces]
    for number, piece in enumerate(pieces):
        if piece.is_word:
            rows[number] = _features_of_word(piece.text.lower(), folder)
    for start, word in enumerate(words):
        if word in _first_words_of_places():
            for end in range(start + 2, min(start + _MOST_WORDS_OF_A_PLACE, len(words)) + 1):
                if lexicon.JOINT.join(words[start:end]) in _places_of_several_words():
                    rows[start:end, _IN_A_PLACE] = 1
    return rows


@lru_cache(maxsize=50_000)
def _features_of_word(lowered: str, folder: Path | None) -> Floats:
    row, word = np.zeros(WORD_FEATURES, np.float32), folded(lowered)
    for kind, columns in COLUMNS.items():
        row[columns][: lexicon.level(kind, word)] = 1
    if 3 < len(word) <= _LONGEST_MISTYPED and not lexicon.is_in_dictionary(word):
        meant = _corrections(word)
        common = (lexicon.from_level(kind, 2) for kind in (lexicon.SPANISH, lexicon.ENGLISH))
        is_near_a_word = any(not words.isdisjoint(meant) for words in common)
        row[_MISTYPED] = is_near_a_word or _is_a_verb_with_pronouns(word)
        row[_MISTYPED + 1] = not lexicon.from_level(lexicon.GIVEN_NAMES, 3).isdisjoint(meant)
    plain, capitalized = _rarity(lowered, folder), _rarity(lowered.title(), folder)
    row[_RARITY:_IN_A_PLACE] = plain, capitalized, 3 * (plain - capitalized)
    return row


def _is_a_verb_with_pronouns(word: str) -> bool:
    """Whether it is a form such as `bloquéamela`, which the dictionary has only as `bloquea`."""
    verb = _WITH_PRONOUNS.fullmatch(word)
    return bool(verb and lexicon.level(lexicon.SPANISH, verb[1]))


def _corrections(word: str) -> list[str]:
    """The spellings that are one typo away, or that sound the same."""
    meant = [re.sub(r"(.)\1+", r"\1", word), *(word.replace(*pair) for pair in _PHONETIC_SPELLINGS)]
    for at in range(len(word) + 1):
        before, after = word[:at], word[at:]
        meant += [before + after[1:], before + after[1:2] + after[:1] + after[2:]]
        for rest in (after, after[1:]):
            meant += [before + letter + rest for letter in ascii_lowercase]
    return [other for other in meant if other != word]


def _rarity(word: str, folder: Path | None) -> float:
    """A word's rarity, from its token ids, which the tokenizer numbers from the commonest."""
    tokens = tokenizer(folder).model.tokenize(f"▁{word}")
    return min(sum(math.log(token.id + 1) for token in tokens) / 20, 2) - 1


@lru_cache(maxsize=1)
def _places_of_several_words() -> frozenset[str]:
    indexes = (place.decode() for level in lexicon.levels(lexicon.PLACES) for place in level)
    return frozenset(place for place in indexes if lexicon.JOINT in place)


@lru_cache(maxsize=1)
def _first_words_of_places() -> frozenset[str]:
    return frozenset(place.split(lexicon.JOINT)[0] for place in _places_of_several_words())
