"""Keyword search over passages: BM25 on stems, with typos mended and common synonyms joined."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import get_close_matches

from baremo.cases.drafts.documents import Passage
from baremo.domain.text import folded
from baremo.privacy.names.lexicon import is_in_dictionary
from baremo.privacy.placeholders import PLACEHOLDER
from baremo.scoring.judges.embedded.prose import stems

_WORD = re.compile(r"[^\W\d_]+")
_SHORTEST_TYPO = 4
_RARE_SHARE = 0.1
_TYPO_LIKENESS = 0.82
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.6
_SHORTHAND = {
    short: word
    for word, shorts in {
        "que": "q k ke",
        "porque": "xq xk pq",
        "por": "x",
        "para": "pa xa",
        "de": "d",
        "dónde": "dnd",
        "cuándo": "cdo",
        "cómo": "cm",
        "también": "tb tmb",
    }.items()
    for short in shorts.split()
}
# Spanish letters that sound alike, which is how most words are misspelt.
_SOUNDS = {"(?<!c)h": "", "v": "b", "z|c(?=[ei])|^ps": "s", "qu|k": "c", "g(?=[ei])": "j"}
_COURTESY = re.compile(
    r"\b(?:hola+|buen[oa]s(?: (?:d[ií]as|tardes|noches))?|(?:muchas )?gracias|por ?fa(?:vor)?|"
    r"(?:una )?consulta[,:]|una (?:consulta|duda|pregunta)|disculp[ae]|oye|estimad[oa]s?|"
    r"(?:quiero|quisiera|quer[ií]a|necesito) saber|hi|hello|hey|please|thanks|thank you)\b[,.:!]*",
    re.I,
)
# Words that customers and documents use for the same thing, in any line of business.
_SYNONYMS = (
    "precio cuesta cuestan costo coste vale valor tarifa cobran cobro price cost fee charge",
    "plazo demora tarda tardan tiempo long take",
    "envio enviar envian despacho entrega mandan shipping ship delivery deliver",
    "devolver devolucion devuelven reembolso return refund",
    "cancelar anular anulacion cancel",
    "horario hora abren abre cierran abierto atienden hours open",
    "pagar pago pagan pay payment",
    "clave contrasena password",
    "pedido compra orden order purchase",
    "cambiar modificar actualizar change update edit",
    "direccion ubicacion ubicados queda address located location",
    "telefono fono llamar phone call",
    "correo mail email",
    "extranjero internacional exterior abroad international overseas",
    "perdi perdida extravio lost lose",
    "robaron robo stolen theft",
    "seguimiento rastrear rastreo track",
    "tienda local sucursal store shop branch",
    "requisitos necesito necesita need require",
    "solicitar pedir pido sacar saco obtener obtengo request get",
)
_MEANINGS = {stem: group.split()[0] for group in _SYNONYMS for stem in stems(group)}


def terms(text: str) -> set[str]:
    """The stems that carry a text's meaning, with one term for each group of synonyms."""
    return {_MEANINGS.get(stem, stem) for stem in stems(PLACEHOLDER.sub(" ", text))}


class Index:
    """The passages of all the documents, by their terms."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self._postings: defaultdict[str, dict[int, float]] = defaultdict(dict)
        counts = [_term_counts(passage) for passage in passages]
        usual_length = sum(count.total() for count in counts) / len(counts) or 1
        for number, count in enumerate(counts):
            length = 1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * count.total() / usual_length
            for term, times in count.items():
                self._postings[term][number] = times / (times + _SATURATION * length)
        written = Counter(word for one in passages for word in _WORD.findall(one.text.lower()))
        self._spellings = {folded(word): word for word, _ in reversed(written.most_common())}
        self._by_sound = {_sound(plain): word for plain, word in self._spellings.items()}

    def cleaned(self, question: str) -> str:
        """The question without courtesies and placeholders, spelt as the documents spell it."""
        bare = _COURTESY.sub(" ", PLACEHOLDER.sub(" ", question))
        return " ".join(_WORD.sub(lambda word: self._respelt(word[0]), bare).split()).lstrip(",.! ")

    def best(self, text: str, count: int) -> list[Passage]:
        """The passages that best match the text's terms. Those that match none come last."""
        scores = [0.0] * len(self.passages)
        for term in sorted(terms(text)):
            for number, weight in self._postings.get(term, {}).items():
                scores[number] += weight * self._rarity(term)
        ranked = sorted(range(len(scores)), key=lambda number: -scores[number])
        return [self.passages[number] for number in ranked[:count]]

    def coverage(self, question: str, text: str) -> float:
        """The share of the question's terms that the text has, the rare ones counting for more."""
        wanted = terms(question)
        found = math.fsum(map(self._rarity, wanted & terms(text)))
        return found / math.fsum(map(self._rarity, wanted)) if wanted else 0.0

    def rare_terms(self, text: str) -> set[str]:
        """The text's terms that few passages have."""
        most = max(len(self.passages) * _RARE_SHARE, 1)
        return {term for term in terms(text) if len(self._postings.get(term, ())) <= most}

    def _rarity(self, term: str) -> float:
        return math.log(1 + len(self.passages) / max(len(self._postings.get(term, ())), 1))

    def _respelt(self, word: str) -> str:
        plain = folded(word)
        if plain in _SHORTHAND and word.islower():
            return _SHORTHAND[plain]
        if len(plain) < _SHORTEST_TYPO or plain != word.lower():
            return word
        if plain not in self._spellings and not is_in_dictionary(plain):
            near = get_close_matches(_sound(plain), self._by_sound, 1, _TYPO_LIKENESS)
            return self._by_sound[near[0]] if near else word
        spelt = self._spellings.get(plain) or self._by_sound.get(_sound(plain), plain)
        return word if spelt == plain else spelt


def _sound(word: str) -> str:
    for letters, sound in _SOUNDS.items():
        word = re.sub(letters, sound, word)
    return word


def _term_counts(passage: Passage) -> Counter[str]:
    """The nearest heading counts twice."""
    texts = (*passage.headings, *passage.headings[-1:], *(line.text for line in passage.lines))
    return Counter(term for text in texts for term in terms(text))
