"""Finds names with lists and cues. It is fast and needs no model, but finds far fewer."""

import re
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from baremo.domain.text import folded
from baremo.privacy.names.lists import ALSO_WORDS, GIVEN, NOT_NAMES, SURNAMES, listed
from baremo.privacy.names.pieces import ANY_PLACEHOLDER, LETTER, PARTICLES, Bounds

_WORD = re.compile(
    rf"({ANY_PLACEHOLDER}|(?:[ODod]['’])?[^\W\d_]{LETTER}{{0,39}}(?:-{LETTER}{{1,40}})?)"
)
_MOST_WORDS = 7
_LONGEST_CUE = 3
_FIELDS = (
    "nombre, nombres, nombre completo, apellido, apellidos, apellido paterno, apellido materno, "
    "first name, last name, full name, surname"
)
_OTHER_FIELDS = "name, paciente, patient, titular, cliente, customer, medico, firma, attn"
_INTRODUCTIONS = (
    "me llamo, mi nombre es, nombre completo es, apellido es, apellidos son, my name is, "
    "first name is, last name is, full name is, surname is, sra, srta, dra, mr, mrs"
)
_HINTS = (
    "soy, habla, se llama, me dicen, a nombre de, don, dona, sr, dr, senor, senora, senorita, "
    "doctor, doctora, estimado, estimada, atte, atentamente, dear, call me, name of, the name, "
    "ms, miss, prof, regards"
)
# Cues that a full stop or a comma may follow.
_PUNCTUATED = frozenset(
    {"sr", "sra", "srta", "dr", "dra", "mr", "mrs", "ms", "prof", "av", "avda"}
    | {"atte", "atentamente", "regards"}
)
_PLACES = (
    "san, santa, santo, saint, calle, avenida, av, avda, pasaje, plaza, puerto, villa, metro, "
    "hospital, clinica, universidad, colegio, liceo"
)


class _Kind(Enum):
    NAME = auto()
    ALSO_WORD = auto()
    PARTICLE = auto()
    NOT_NAME = auto()
    UNKNOWN = auto()


class _Cue(Enum):
    SURE = auto()  # a name follows, however it is typed
    HINT = auto()  # a name follows, if the word is capitalized or listed
    PLACE = auto()  # a place follows, even if named after someone


class _Word(NamedTuple):
    plain: str
    kind: _Kind
    capitalized: bool
    may_start: bool
    ends_cue: bool


_CUES = {
    phrase + ending: cue
    for phrases, ending, cue in [
        (_FIELDS, ":", _Cue.SURE),
        (_INTRODUCTIONS, "", _Cue.SURE),
        (_OTHER_FIELDS, ":", _Cue.HINT),
        (_HINTS, "", _Cue.HINT),
        (_PLACES, "", _Cue.PLACE),
    ]
    for phrase in phrases.split(", ")
}
_CUE_ENDINGS = frozenset(phrase.rstrip(":").split()[-1] for phrase in _CUES)


def find_names(text: str) -> list[Bounds]:
    parts = _WORD.split(text)
    gaps, words = parts[0::2], list(map(_word, parts[1::2]))
    names: list[Bounds] = []
    counted = offset = resume = 0
    after_cue = False
    for first, word in enumerate(words):
        if (word.may_start or after_cue) and first >= resume:
            cue = _cue_before(first, words, gaps) if after_cue else None
            last = _last_word(first, words, gaps, cue)
            if cue is _Cue.PLACE:
                resume = last + 1
            elif _is_name(words[first : last + 1], cue):
                start = offset + sum(map(len, parts[counted : 2 * first + 1]))
                counted, resume = 2 * last + 2, last + 1
                offset = start + sum(map(len, parts[2 * first + 1 : counted]))
                names.append((start, offset))
        after_cue = word.ends_cue
    return names


def _cue_before(first: int, words: list[_Word], gaps: list[str]) -> _Cue | None:
    punctuation = gaps[first].strip(" \"'*")
    if punctuation in (".", ",", ",\n") and words[first - 1].plain in _PUNCTUATED:
        punctuation = ""
    for start in range(max(first - _LONGEST_CUE, 0), first):
        phrase = " ".join(word.plain for word in words[start:first])
        if cue := _CUES.get(phrase + punctuation):
            return cue
    return None


def _last_word(first: int, words: list[_Word], gaps: list[str], cue: _Cue | None) -> int:
    """The index of the last word of a name that starts at `first`."""
    last = first
    for number in range(first + 1, min(first + _MOST_WORDS, len(words))):
        word, after_initial = words[number], len(words[number - 1].plain) == 1
        if gaps[number] not in ((" ", ". ", ".") if after_initial else (" ", "  ")):
            break
        if word.kind is _Kind.PARTICLE or (len(word.plain) == 1 and word.capitalized):
            continue
        adjacent = words[number - 1].kind is not _Kind.PARTICLE
        if not _continues_name(word, words[first], cue is _Cue.SURE, adjacent=adjacent):
            break
        last = number
    return last


def _continues_name(word: _Word, first: _Word, sure: bool, *, adjacent: bool) -> bool:
    if word.kind is _Kind.NAME:
        return True
    if word.kind is _Kind.ALSO_WORD:
        return word.capitalized or (adjacent and not first.capitalized)
    if word.kind is _Kind.UNKNOWN and adjacent:
        return word.capitalized or (sure and not first.capitalized)
    return False


def _is_name(words: list[_Word], cue: _Cue | None) -> bool:
    first = words[0]
    if first.kind in (_Kind.NOT_NAME, _Kind.PARTICLE):
        return False
    if first.kind is _Kind.UNKNOWN:
        return cue is _Cue.SURE or (cue is _Cue.HINT and first.capitalized)
    if cue or any(word.kind is _Kind.NAME for word in words[:2]):
        return True
    return len(words) > 1 and first.capitalized and words[1].kind is not _Kind.PARTICLE


@lru_cache(maxsize=50_000)
def _word(text: str) -> _Word:
    plain = folded(text).replace("’", "'")
    kinds = _kinds()
    if text.startswith("[") or (plain in _CUE_ENDINGS and plain not in kinds):
        kind = _Kind.NOT_NAME
    else:
        kind = kinds.get(plain) or _compound_kind(plain)
    capitalized = text[0].isupper() and (len(text) == 1 or not text.isupper())
    may_start = kind in (_Kind.NAME, _Kind.ALSO_WORD)
    return _Word(plain, kind, capitalized, may_start, plain in _CUE_ENDINGS)


def _compound_kind(plain: str) -> _Kind:
    has_name = any(_kinds().get(part) is _Kind.NAME for part in plain.split("-"))
    return _Kind.NAME if has_name else _Kind.UNKNOWN


@cache
def _kinds() -> dict[str, _Kind]:
    lists = {
        GIVEN: _Kind.NAME,
        SURNAMES: _Kind.NAME,
        ALSO_WORDS: _Kind.ALSO_WORD,
        NOT_NAMES: _Kind.NOT_NAME,
    }
    kinds = {folded(word): kind for name, kind in lists.items() for word in listed(name)}
    return kinds | dict.fromkeys(PARTICLES, _Kind.PARTICLE)
