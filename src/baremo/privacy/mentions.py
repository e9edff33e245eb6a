"""Finds the other mentions of a value that is already known to be personal.

Once "me llamo Yasna" has been found, a plain "Yasna" in the same conversation is masked too.
"""

from collections.abc import Iterable, Iterator

from baremo.domain.personal import Kind, Span
from baremo.privacy.decoding import DecodedText
from baremo.privacy.detectors.digit_runs import as_whole_number
from baremo.privacy.detectors.text_features import vocabulary
from baremo.privacy.values import WORD, value_of, words

_SHORTEST_NAME = 3
_SHORTEST_VALUE = 6
_MOST_WORDS = 12
_PARTICLES = vocabulary("""del las los van von der den dos das san the and don dona mrs""")
# These names are also everyday words, so they count only with a capital letter: a customer called
# Luz may ask about "la cuenta de luz".
_EVERYDAY = vocabulary(
    """alba amparo angel aurora blanca blanco bravo calle campos cano carrera casas castillo
    clara consuelo cortes costa cruz cuevas delgado diaz dolores domingo esperanza estrella
    flor flores franco fuentes gloria guerra julio lagos leal leon luna luz mar marco marcos
    mayo mesa mora moreno nieves palma paloma parra paz pena perla pia pilar pinto plaza prado
    ramos real reyes rico rios roca rojas rosa rosas rubio salas santa santo santos serrano
    sierra sol soledad toro torres valle vega vera victoria villa abril april august bill black
    brown chase cook day drew faith frank grace grant green hall hill hope jack joy june king
    long mark may miles pat price ray rich rob rose sue white will wood young"""
)


class MentionFinder:
    """Holds the values found so far, indexed by their words."""

    def __init__(self, values: Iterable[tuple[str, str]]) -> None:
        self._kinds: dict[tuple[str, ...], str] = {}
        self._lengths: dict[str, set[int]] = {}
        for kind, written in values:
            self.add(kind, written)

    def add(self, kind: str, written: str) -> None:
        parts = words(as_whole_number(written))
        if kind == Kind.NAME:
            for part in parts:
                if len(part) >= _SHORTEST_NAME and part.isalpha() and part not in _PARTICLES:
                    self._add((part,), kind)
        if kind == Kind.ADDRESS and len(street := words(value_of(kind, written))) > 1:
            self._add(tuple(street[:_MOST_WORDS]), kind)
            if parts[0].isdigit() and parts[1:2] == street[:1]:
                self._add(tuple(parts[:2]), kind)
        if kind == Kind.RUT:
            # Programs keep a RUT as a number, without its check digit.
            rut = value_of(kind, written)
            if value_of(kind, rut[:-1]) == rut:
                self._add_whole([rut[:-7], rut[-7:-4], rut[-4:-1]], kind)
        self._add_whole(parts, kind)

    def _add_whole(self, parts: list[str], kind: str) -> None:
        whole = "".join(parts)
        if len(whole) >= _SHORTEST_VALUE and len(parts) <= _MOST_WORDS:
            self._add(tuple(parts), kind)
            self._add((whole,), kind)

    def _add(self, parts: tuple[str, ...], kind: str) -> None:
        self._kinds.setdefault(parts, kind)
        self._lengths.setdefault(parts[0], set()).add(len(parts))

    def find(self, decoded: DecodedText) -> list[Span]:
        """The mentions in a text. Neighbouring words of names are joined into one span."""
        if self._lengths.keys().isdisjoint(WORD.findall(decoded.folded)):
            return []
        spans: list[Span] = []
        for span in self._occurrences(decoded):
            last = spans[-1] if spans else None
            names = last and last.kind == span.kind == Kind.NAME
            if last and names and decoded.text[last.end : span.start] in (" ", "-"):
                spans[-1] = last._replace(end=span.end)
            else:
                spans.append(span)
        return spans

    def _occurrences(self, decoded: DecodedText) -> Iterator[Span]:
        found = list(WORD.finditer(decoded.folded))
        for index, first in enumerate(found):
            for length in sorted(self._lengths.get(first[0], ()), reverse=True):
                run = found[index : index + length]
                kind = self._kinds.get(tuple(word[0] for word in run))
                everyday = len(run) == 1 and first[0] in _EVERYDAY
                if kind and not (everyday and decoded.text[first.start()].islower()):
                    start = first.start()
                    signed = kind == Kind.COORDINATE and decoded.text.endswith("-", 0, start)
                    yield Span(start - signed, run[-1].end(), kind)
                    break
