"""Numbers as Chileans and English speakers write them, turned into plain digits."""

import re
from collections.abc import Iterator
from decimal import Decimal


def _counting(names: str, start: int, step: int = 1) -> dict[str, int]:
    return {
        name: start + place * step
        for place, spellings in enumerate(names.split())
        for name in spellings.split("/")
    }


_CARDINALS = {
    **_counting(
        "cero uno/un/una dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce "
        "quince dieciseis diecisiete dieciocho diecinueve veinte veintiuno/veintiun/veintiuna "
        "veintidos veintitres veinticuatro veinticinco veintiseis veintisiete veintiocho "
        "veintinueve",
        0,
    ),
    **_counting("treinta cuarenta cincuenta sesenta setenta ochenta noventa", 30, 10),
    **_counting(
        "cien/ciento doscientos/doscientas trescientos/trescientas cuatrocientos/cuatrocientas "
        "quinientos/quinientas seiscientos/seiscientas setecientos/setecientas "
        "ochocientos/ochocientas novecientos/novecientas",
        100,
        100,
    ),
    **_counting(
        "zero one/a/an two three four five six seven eight nine ten eleven twelve thirteen "
        "fourteen fifteen sixteen seventeen eighteen nineteen",
        0,
    ),
    **dict.fromkeys(("mediodia", "noon"), 12),
    **_counting("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
}
_ORDINALS = {
    **_counting(
        "primero/primer/primera segunda tercero/tercer/tercera cuarto/cuarta quinto/quinta "
        "sexto/sexta septimo/septima octavo/octava noveno/novena decimo/decima",
        1,
    ),
    **_counting(
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
        "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
        1,
    ),
}
_SCALES = {
    "hundred": 100,
    **dict.fromkeys(("mil", "thousand", "luca", "lucas"), 10**3),
    **dict.fromkeys(("millon", "millones", "million"), 10**6),
    "billion": 10**9,
}
# Mostly articles: they are numbers only before a scale or a span of time.
_ARTICLES = {"un", "una", "uno", "a", "an", "one"}
_AMBIGUOUS = _ORDINALS | dict.fromkeys(_ARTICLES - {"a", "an"}, 1)
_HALVES = ("medio", "media")
_COUNTED = re.compile(r"(minut[oe]|hora|hour|dia|day|semana|week|mes|month|ano|year)$")
_TOKEN = re.compile(r"\d{1,2}:\d\d\b|\d+(?:[.,]\d+)*|[^\W\d_]+|\S")
_GROUPED = re.compile(r"([1-9]\d{0,2}(?:([.,])\d{3})(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")


def numbers(text: str, language: str, *, lenient: bool) -> Iterator[tuple[Decimal, int, int]]:
    """Each number of a folded text, with where it starts and ends.

    `primero` and `una` are seldom meant as numbers, so only a lenient reading takes them so.
    """
    tokens = list(_TOKEN.finditer(text))
    raw = [token[0] for token in tokens]
    place = 0
    while place < len(raw):
        value, end = _number_at(raw, place, language)
        end = max(end, place + 1)
        if value is None and lenient and raw[place] in _AMBIGUOUS:
            value = Decimal(_AMBIGUOUS[raw[place]])
        if value is not None:
            yield value, tokens[place].start(), tokens[end - 1].end()
        place = end


def _number_at(raw: list[str], start: int, language: str) -> tuple[Decimal | None, int]:
    word, following = raw[start], "".join(raw[start + 1 : start + 2])
    if word in _HALVES and _COUNTED.match(following):
        return Decimal("0.5"), start + 1
    if word[0].isdecimal():
        value = _digits(word)
        return (None, start) if value is None else _continued(raw, start + 1, value, room=0)
    if word in _SCALES:
        return _continued(raw, start, Decimal(1), room=0)
    is_article = word in _ARTICLES and not (following in _SCALES or _COUNTED.match(following))
    is_foreign = (word, language) in {("once", "en"), ("ten", "es"), ("a", "es")}
    if word not in _CARDINALS or is_foreign or is_article:
        return None, start
    return _continued(raw, start + 1, Decimal(_CARDINALS[word]), _room(_CARDINALS[word]))


def _continued(raw: list[str], place: int, group: Decimal, room: int) -> tuple[Decimal, int]:
    """Reads on through `tres mil novecientos noventa`. Only a word below `room` may be added."""
    total = Decimal(0)
    while place < len(raw):
        joins = raw[place] in ("y", "and", "-") and room in (10, 100)
        word = "".join(raw[place + joins : place + joins + 1])
        if raw[place : place + 2] == ["y", "medio"] and raw[place - 1] in _SCALES:
            return total + _SCALES[raw[place - 1]] // 2, place + 2
        if word == "hundred" and not joins:
            group, room = group * 100, 100
        elif word in _SCALES and not joins:
            scale = _SCALES[word]
            total = (total + group) * scale if total < scale else total + group * scale
            group, room = Decimal(0), 1000
        elif word not in ("a", "an") and 0 < _CARDINALS.get(word, 0) < room:
            group, room = group + _CARDINALS[word], _room(_CARDINALS[word])
        else:
            break
        place += 1 + joins
    return total + group, place


def _room(value: int) -> int:
    return 100 if value >= 100 else 10 if value >= 20 and value % 10 == 0 else 0


def _digits(written: str) -> Decimal | None:
    """`3.990` and `3,990` are thousands; `3,5` and `18:30` are decimals; `1.2.3` is no number."""
    if grouped := _GROUPED.fullmatch(written):
        return Decimal(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    pointed = written.replace(",", ".").replace(":", ".")
    return Decimal(pointed) if pointed.count(".") <= 1 else None
