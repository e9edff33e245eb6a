"""Spanish and English text as sentences, clauses and the words that carry its meaning."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher, get_close_matches
from typing import Literal

from baremo.domain.text import folded

Language = Literal["es", "en"]


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SPANISH = word_set(
    "el la los las un una unos unas de del al en y o u e que se es son esta estan ser fue era hay "
    "por para con su sus mi mis tu tus te le les lo nos como cual cuales cuando cuanto cuanta "
    "cuantos cuantas donde quien quienes este esto estos estas ese esa eso si ya muy mas pero "
    "tambien ademas ha han he hemos puedo puede puedes pueden podemos tiene tienes tienen tengo "
    "tenemos yo usted ustedes nuestro nuestra nuestros nuestras hola gracias "
    "hace hacen hacemos"
)
_ENGLISH = word_set(
    "the an of in on at to for from by with and or is are was were be been being it its this that "
    "these those as do does did has have had can could will would you your we our i my they their "
    "she his her who whom what when where which how why there also but so yes please hello thanks s"
)
_NEGATIONS = word_set(
    "no not never nunca jamas ni tampoco ningun ninguna ninguno nadie nada neither nor none cannot"
)
SMALL_WORDS = _SPANISH | _ENGLISH | {"a", "me"}
_FUNCTION_WORDS = SMALL_WORDS | _NEGATIONS
_STEM = 5
_LONGEST_PHRASE = 6

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_MARKUP = re.compile(r"\*{1,3}(?=\S)|(?<=\S)\*{1,3}|`+|^[ \t]*(?:#+|[-*•>]|\d{1,2}[.)])\s+", re.M)
_MISREAD = re.compile(r"[ÂÃ][\xa0-\xbf]|(?<![A-Z])Â ")
_CITATION = re.compile(r"\[\^?\d{1,2}\^?\]")
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|(?<=[.!?][\"”»)])\s+")
_ABBREVIATION = re.compile(
    r"(?:(?<![\w'’])[A-ZÁÉÍÓÚÑ]|\b(?i:sra?|srta|dra?|mrs?|ms|st|jr|av|avda|aprox|approx|vs|nro|"
    r"dpto|depto|ej|e\.g|i\.e|[ap]|ee|prof|gen|mt))\.$"
)
_CONTRAST = (
    r"pero|aunque|sin embargo|no obstante|aun as[ií]|de todos modos|de todas formas|"
    r"but|although|though|however|nevertheless|anyway"
)
_CLAUSE_END = re.compile(rf";\s+|\s[—–]\s(?=\D)|,?\s+(?=(?:{_CONTRAST})\b)", re.I)
_OPENING_CONTRAST = re.compile(rf"^(?:{_CONTRAST}),?\s+", re.I)
_PART_END = re.compile(r"[,:]\s+|\s+(?:y|e|and|mientras que|while)\s+", re.I)


def plain(text: str) -> str:
    """The text without markup, citations and invisible characters."""
    text = unicodedata.normalize("NFKC", _MISREAD.sub(_reread, text)).replace("’", "'")
    if not text.isprintable():
        text = "".join(c for c in text if c.isspace() or unicodedata.category(c)[0] != "C")
    return _CITATION.sub("", _MARKUP.sub("", text)).strip()


def _reread(pair: re.Match[str]) -> str:
    """Repair UTF-8 that was read as Latin-1, so that `Ã±` becomes `ñ`."""
    return pair[0].replace(" ", "\xa0").encode("latin-1").decode()


def words(text: str) -> list[str]:
    return _WORD.findall(folded(text).replace("n't", " not"))


def stems(text: str) -> frozenset[str]:
    """The words that carry meaning, cut so that `despachos` meets `despachamos`."""
    return frozenset(_stem(word) for word in words(text) if word not in _FUNCTION_WORDS)


def _stem(word: str) -> str:
    if word[0].isdigit():
        return word.replace(".", "").replace(",", "")
    return (word.removesuffix("s") if len(word) > 3 else word)[:_STEM]


def share(part: frozenset[str], whole: frozenset[str]) -> float:
    return len(part & whole) / len(part) if part else 0.0


def share_by_spelling(part: str, whole: str, without: frozenset[str]) -> float:
    """The share of the words of `part` that `whole` has, be it as `Jimena` for `Ximena`."""
    named = [word for word in words(part) if word not in _FUNCTION_WORDS]
    wanted = [word for word in named if _stem(word) not in without] or named
    available, spellings = stems(whole), set(words(whole))
    found = [
        _stem(word) in available or (word.isalpha() and get_close_matches(word, spellings, 1, 0.8))
        for word in wanted
    ]
    return sum(map(bool, found)) / len(wanted) if wanted else 0.0


def bare(text: str) -> str:
    """The text without capitals, accents or the punctuation around it."""
    return folded(without_contrast(text)).strip(" .,¡!")


def likeness(one: str, other: str) -> SequenceMatcher[str]:
    return SequenceMatcher(None, words(one), words(other), autojunk=False)


def nearest(text: str, others: Sequence[str]) -> str:
    return max(others, key=lambda other: likeness(text, other).ratio())


def is_phrase(text: str) -> bool:
    """A name, a date or an amount, which means something only as a reply to the question."""
    length = len(words(text))
    return length <= 2 or (length <= _LONGEST_PHRASE and not text.endswith((".", "!")))


def is_negated(text: str) -> bool:
    return not _NEGATIONS.isdisjoint(words(text))


def language(*texts: str) -> Language:
    """The language of the first text whose language can be told."""
    for text in texts:
        found = words(text)
        spanish = sum(word in _SPANISH for word in found) + len(re.findall("[¿¡ñ]", text))
        english = sum(word in _ENGLISH for word in found)
        if spanish != english:
            return "es" if spanish > english else "en"
    return "en" if all(text.isascii() for text in texts) else "es"


def sentences(text: str) -> list[str]:
    found: list[str] = []
    for line in plain(text).splitlines():
        unfinished = False
        for piece in _SENTENCE_END.split(" ".join(line.split())):
            if unfinished:
                found[-1] += f" {piece}"
            else:
                found.append(piece)
            unfinished = bool(_ABBREVIATION.search(piece[-12:]))
    return [sentence for sentence in found if _WORD.search(sentence)]


def ends_a_sentence(text: str) -> bool:
    return text.endswith(".") and not _ABBREVIATION.search(text[-12:])


def clauses(text: str) -> list[str]:
    """Sentences, cut again at a semicolon or a `but`."""
    pieces = (piece for sentence in sentences(text) for piece in _CLAUSE_END.split(sentence))
    return [piece.strip() for piece in pieces if _WORD.search(piece)]


def without_contrast(clause: str) -> str:
    return _OPENING_CONTRAST.sub("", clause) or clause


def parts(clause: str) -> list[str]:
    """A clause, cut at its commas and its `and`s."""
    return [piece.strip() for piece in _PART_END.split(clause) if _WORD.search(piece)]


def is_a_list(text: str) -> bool:
    """Whether the text lists several things. `Ñuñoa, Santiago` is a single place."""
    return len(parts(text)) > (2 if text.count(",") == 1 else 1)


def joined(pieces: Sequence[str]) -> str:
    return " ".join(piece if piece[-1] in ".!?…:" else f"{piece}." for piece in pieces)


def passages(pieces: Sequence[str], size: Callable[[str], int], room: int) -> list[str]:
    """All the pieces, in runs of at most `room` tokens. Neighbours share a piece if it fits."""
    runs: list[list[tuple[str, int]]] = [[]]
    for piece in (small for whole in pieces for small in split_to_fit(whole, size, room)):
        tokens = size(piece)
        if runs[-1] and sum(count for _, count in runs[-1]) + tokens > room:
            last = runs[-1][-1]
            runs.append([last] if last[1] + tokens <= room else [])
        runs[-1].append((piece, tokens))
    return [joined([piece for piece, _ in run]) for run in runs if run]


def split_to_fit(text: str, size: Callable[[str], int], room: int) -> list[str]:
    """The text, halved until each piece has at most `room` tokens."""
    if len(text) < 2 or size(text) <= room:
        return [text]
    middle = len(text) // 2
    space = text.rfind(" ", middle // 2 + 1, middle + 1)
    cut = space if space > 0 else middle
    halves = (text[:cut].strip(), text[cut:].strip())
    return [piece for half in halves if half for piece in split_to_fit(half, size, room)]
