"""Spares the name model most of a long text: it reads a sentence once, if it may hold a name."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from baremo.domain.text import folded
from baremo.privacy.detectors.text_features import vocabulary
from baremo.privacy.names import lexicon
from baremo.privacy.names.pieces import ANY_PLACEHOLDER, LETTER, Bounds, NameFinder

# A shorter text, such as a customer's message, is always read whole.
_LONG_TEXT = 300
# A shorter sentence is read with the one before, which may have asked for a name.
_SHORTEST_SENTENCE = 40
_MOST_KEPT = 100_000
# An initial or a title such as `Sra.` ends no sentence.
_END = re.compile(r"(?:[a-záéíóúñ]{5}|[\d%)\]])[.!]\s+")
_WORD = re.compile(rf"{ANY_PLACEHOLDER}|{LETTER}+")
_BEFORE_A_FIRST_WORD = re.compile(r"(?:\A|[.!?]\s|[¿¡])[\s\"«(*#-]*\Z")
# The lists of names have most of these, since somebody somewhere is called so.
_FUNCTION_WORDS = vocabulary(
    """a al con de del desde e el ella en entre era es esta estas este esto ha han hay la las le les
    lo los mas me mi mis nada ni no nos o para pero por que se si sin solo son su sus te tu tus u un
    una uno y ya
    an and are as at be but by can do for from had has he her his i if in is it my not of on or our
    she so the to was we you your"""
)
# After one of these, the model may take any word for a name.
_INTRODUCING = vocabulary(
    """llamo llama llamado llamada llaman llamarse soy habla nombre nombres apellido apellidos
    apodo alias don dona senor senora senorita sr sra srta dr dra doctor doctora hola estimado
    estimada querido querida saludos atentamente atte firma firmado
    hijo hija hermano hermana esposo esposa marido pololo polola novio novia mama papa madre padre
    tio tia primo prima sobrino sobrina nieto nieta abuelo abuela suegro suegra cunado cunada amigo
    amiga vecino vecina jefe jefa paciente
    name names named surname called call am im mr mrs ms miss dear hi hello regards signed
    daughter brother sister husband wife mother father friend neighbor neighbour boss patient"""
)
# What follows a verb that starts a sentence, and seldom a name that does.
_AFTER_A_VERB = re.compile(
    r" (?:el|la|los|las|una?|[mts]us?|mis?|que|al?|del?|en|con|por|para|si|the|an|your|to|of)\b"
)


class SentenceReader:
    """Wraps a name finder. Several threads may share one.

    What was found is kept by a key of the text, the least recently used first.
    """

    def __init__(self, find_names: NameFinder) -> None:
        self._find_names = find_names
        self._key: Callable[[str], str] = str
        self._found: dict[str, list[Bounds]] = {}
        self._lock = threading.Lock()

    def start_from(self, found: dict[str, list[Bounds]], key: Callable[[str], str]) -> None:
        """Take what an earlier run found, under the keys that `key` gives."""
        with self._lock:
            self._found, self._key = found, key

    def found(self) -> dict[str, list[Bounds]]:
        with self._lock:
            return dict(self._found)

    def find_names(self, texts: Sequence[str]) -> list[list[Bounds]]:
        parts = [list(_parts_to_read(text)) for text in texts]
        found = self._read({part: self._key(part) for of in parts for _, part in of})
        return [
            [(at + start, at + end) for at, part in of for start, end in found[part]]
            for of in parts
        ]

    def _read(self, keys: dict[str, str]) -> dict[str, list[Bounds]]:
        with self._lock:
            found = {part: self._found[key] for part, key in keys.items() if key in self._found}
        if unread := [part for part in keys if part not in found]:
            found.update(zip(unread, self._find_names(unread), strict=True))
        with self._lock:
            for part, key in keys.items():
                self._found.pop(key, None)
                self._found[key] = found[part]
            for key in list(islice(self._found, max(len(self._found) - _MOST_KEPT, 0))):
                del self._found[key]
        return found


def _parts_to_read(text: str) -> Iterator[tuple[int, str]]:
    """Each part, with where it starts."""
    if len(text) <= _LONG_TEXT:
        yield 0, text
        return
    # Only in a text that uses capitals does the lack of one say anything.
    may_skip = not text.islower()
    starts = [0]
    ends = [end.end() for end in _END.finditer(text)]
    for start, end in zip(ends, [*ends[1:], len(text)], strict=False):
        if min(start - starts[-1], end - start) >= _SHORTEST_SENTENCE:
            starts.append(start)
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        if not may_skip or _may_hold_a_name(text[start:end]):
            yield start, text[start:end].rstrip()


def _may_hold_a_name(sentence: str) -> bool:
    """It cannot if every word is an ordinary one, with a capital only where a sentence starts."""
    for word in _WORD.finditer(sentence):
        written = word[0]
        if written.startswith("[NAME") or not (written[0] == "[" or _is_ordinary(written.lower())):
            return True
        if written[0].isupper():
            is_first = _BEFORE_A_FIRST_WORD.search(sentence, max(word.start() - 8, 0), word.start())
            if not (is_first and _opens_without_a_name(written.lower(), sentence[word.end() :])):
                return True
    return False


def _opens_without_a_name(first: str, rest: str) -> bool:
    """No list has a nickname such as `Pato`, which only the words after it tell from a noun."""
    if folded(first) in _FUNCTION_WORDS:
        return not rest.startswith((" y ", " and "))
    is_no_nickname = first.endswith(("s", "mente")) or bool(_AFTER_A_VERB.match(rest))
    return is_no_nickname and _is_no_name_at_all(first)


@lru_cache(maxsize=50_000)
def _is_ordinary(lowered: str) -> bool:
    word = folded(lowered)
    if word in _FUNCTION_WORDS:
        return True
    is_a_name = lexicon.is_common_name(word) or lexicon.level(lexicon.GIVEN_NAMES, word) > 1
    return lexicon.is_in_dictionary(word) and not is_a_name and word not in _INTRODUCING


@lru_cache(maxsize=50_000)
def _is_no_name_at_all(lowered: str) -> bool:
    """The rarest surnames are let pass, since many an everyday word is one."""
    word = folded(lowered)
    is_listed = (
        lexicon.level(lexicon.GIVEN_NAMES, word) or lexicon.level(lexicon.SURNAMES, word) > 1
    )
    return not is_listed
