"""The amounts, times and dates of a text, which rules tell apart better than the model does."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from baremo.domain.text import folded
from baremo.scoring.judges.embedded.numerals import numbers
from baremo.scoring.judges.embedded.prose import Language

_MONTHS = (
    "enero|january|jan febrero|february|feb marzo|march abril|april|apr mayo|may junio|june|jun "
    "julio|july|jul agosto|august|aug septiembre|setiembre|september|sept? octubre|october|oct "
    "noviembre|november|nov diciembre|december|dec|dic"
)
_MONTH = re.compile(r"\b(?:" + "|".join(f"({names})" for names in _MONTHS.split()) + r")\b")
# Each unit's kind, and its size in that kind's smallest unit.
_UNITS = {
    "minutos?|minutes?|mins?": ("time", 1),
    "horas?|hours?|hrs?": ("time", 60),
    "dias?|days?": ("time", 1440),
    "semanas?|weeks?": ("time", 7 * 1440),
    "mes|meses|months?": ("time", 30 * 1440),
    "anos?|years?": ("time", 360 * 1440),
    "gramos?|grams?|g|gr": ("weight", 1),
    "kilos?|kilogramos?|kilograms?|kg": ("weight", 1000),
    "centimetros?|centimet(?:er|re)s?|cm": ("length", 1),
    "metros?|met(?:er|re)s?": ("length", 100),
    "kilometros?|kilomet(?:er|re)s?|km": ("length", 100_000),
    "%|por ciento|percent": ("share", 1),
    "pesos?|clp|dolar(?:es)?|dollars?|usd|euros?|uf|utm": ("money", 1),
}
_UNIT = re.compile(
    r"[ -]?(?:de (?=peso|dolar|euro)|business |working |calendar )?(?:"
    + "|".join(f"({names})" for names in _UNITS)
    + r")(?!\w)"
)
_VARIETIES = {
    word: variety
    for variety, names in {
        "working": "habil habiles laborales laborables business working",
        "calendar": "corridos calendario naturales calendar",
        "CLP": "peso pesos clp",
        "USD": "dolar dolares dollar dollars usd us",
        "EUR": "euro euros €",
        "UF": "uf",
        "UTM": "utm",
    }.items()
    for word in names.split()
}
_CURRENCY = re.compile(r"(?:(?:\b(?:usd?|clp) ?)?\$|€|\b(?:usd|clp|uf)) ?$")
_TIME_OF_DAY = re.compile(
    r" ?(?:(p\.? ?m|de la tarde|de la noche|in the evening)|a\.? ?m|de la manana)\b"
    r"|(?<=:\d\d) ?(?:horas|hrs?|h)\b"
)
_MINUS = re.compile(r"(?<!\S)(?<!\d\s)-$|−$")
_NUMERIC_DATE = re.compile(
    r"\b(\d{1,2}) ?[/.-] ?(\d{1,2}) ?[/.-] ?(\d{4})\b|\b(\d{4})-(\d\d)-(\d\d)\b"
    r"|\b(\d\d)/(\d\d)(?:/(\d\d))?\b"
)
_SHORT_YEARS = re.compile(r"\b((1[5-9]|20)\d\d)[-–](\d\d)\b(?![-–])")
_ABOUT = re.compile(r"\b(?:aproximadamente|alrededor de|unos|about|around|approximately) \$?$")
_ROUGHLY = Decimal("0.05")
_NEAR = 20


@dataclass(frozen=True, slots=True)
class Figure:
    """`kind` is `month`, the kind of its unit, or empty. `unit` is that unit's size.

    `variety` is a currency, or whether days are working ones, where the text says so. A rough
    figure, such as `unos 200 gramos`, equals those within 5% of it.
    """

    value: Decimal
    place: slice = field(compare=False)
    kind: str = ""
    unit: int = 1
    variety: str = ""
    is_rough: bool = False

    def equals(self, other: "Figure") -> bool:
        if self.variety and other.variety and self.variety != other.variety:
            return False
        slack = abs(self.value) * _ROUGHLY if self.is_rough and not self._is_year else 0
        if self.kind and other.kind:
            apart = abs(self.value * self.unit - other.value * other.unit)
            return self.kind == other.kind and apart <= slack * self.unit
        return abs(self.value - other.value) <= slack and "month" not in (self.kind, other.kind)

    def is_alternative_to(self, other: "Figure") -> bool:
        """Whether both measure the same kind of thing, so that one could replace the other."""
        if "month" in (self.kind, other.kind) or (self.kind and other.kind):
            return self.kind == other.kind
        return self._is_year == other._is_year

    @property
    def _is_year(self) -> bool:
        return not self.kind and 1000 <= self.value <= 2100


def figures(text: str, language: Language, *, lenient: bool = False) -> list[Figure]:
    # Folded letter by letter, so that a figure's place is also its place in the text.
    letters = "".join((folded(letter) or " ")[0] for letter in _with_dates_spelled(text, language))
    found = [
        _figure(letters, *number, language)
        for number in numbers(letters, language, lenient=lenient)
    ]
    return [*found, *_months(letters, found)]


def unmatched(wanted: Iterable[Figure], given: Iterable[Figure]) -> list[Figure]:
    """The wanted figures that equal none of those given."""
    available = set(given)
    return [figure for figure in wanted if not any(map(figure.equals, available))]


def respelled(text: str, like: str, language: Language) -> str:
    """The text with its figures as `like` writes them: the model cannot tell 48 hours is 2 days."""
    text, like = _with_dates_spelled(text, language), _with_dates_spelled(like, language)
    models = figures(like, language)
    pieces, end = [], 0
    for figure in figures(text, language):
        same = [m for m in models if m.kind == figure.kind != "month" and m.equals(figure)]
        if same and figure.place.start >= end:
            pieces += [text[end : figure.place.start], like[same[0].place]]
            end = figure.place.stop
    return "".join(pieces) + text[end:]


def is_a_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(folded(text)))


def _with_dates_spelled(text: str, language: Language) -> str:
    text = _SHORT_YEARS.sub(r"\1-\2\3", text)
    return _NUMERIC_DATE.sub(lambda date: _spelled_date(date, language), text)


def _figure(text: str, value: Decimal, start: int, end: int, language: Language) -> Figure:
    before = text[max(start - _NEAR, 0) : start]
    if clock := _TIME_OF_DAY.match(text, end):
        return Figure(value + 12 if clock[1] and value < 12 else value, slice(start, clock.end()))
    kind, size = "", 1
    if unit := _UNIT.match(text, end):
        (kind, size), end = list(_UNITS.values())[(unit.lastindex or 1) - 1], unit.end()
    if kind == "time" and text.startswith((" y medio", " y media"), end):
        value, end = value + Decimal("0.5"), end + len(" y medio")
    if currency := _CURRENCY.search(before):
        kind, size, start = "money", 1, start - len(currency[0])
    elif _MINUS.search(before):
        value, start = -value, start - 1
    near = re.findall(r"[a-z]+|€", text[start:end]) + re.findall(r"^ ([a-z]+)", text[end:][:_NEAR])
    default = "CLP" if currency and language == "es" else ""
    variety = next((_VARIETIES[word] for word in near if word in _VARIETIES), default)
    return Figure(value, slice(start, end), kind, size, variety, bool(_ABOUT.search(before)))


def _months(text: str, others: list[Figure]) -> Iterator[Figure]:
    """Julio is also a name and `may` a verb, so a month must stand by a number or after `en`."""
    for month in _MONTH.finditer(text):
        start, end = month.span()
        is_dated = any(o.place.start - end < 6 and start - o.place.stop < 6 for o in others)
        if is_dated or text[max(start - 4, 0) : start].strip() in ("", "en", "in"):
            yield Figure(Decimal(month.lastindex or 0), slice(start, end), "month")


def _spelled_date(date: re.Match[str], language: Language) -> str:
    parts = [int(part) for part in date.groups() if part]
    day, month, *year = reversed(parts) if date[4] else parts
    if month > 12 or (not date[4] and language == "en" and day <= 12):
        day, month = month, day
    if not (1 <= month <= 12 and day <= 31):
        return date[0]
    name = _MONTHS.split()[month - 1].split("|")[language == "en"]
    spelled = [str(day), name, *(str(y + 2000 if y < 100 else y) for y in year)]
    return (" de " if language == "es" else " ").join(spelled)
