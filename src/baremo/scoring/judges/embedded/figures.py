"""The amounts, times and dates of a text, which rules tell apart better than the model does."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal

from baremo.scoring.judges.embedded.numerals import tokens
from baremo.scoring.judges.embedded.prose import Language

_MONTHS = (
    "enero|january|jan febrero|february|feb marzo|march abril|april|apr mayo|may junio|june|jun "
    "julio|july|jul agosto|august|aug septiembre|setiembre|september|sept?|sep octubre|october|oct "
    "noviembre|november|nov diciembre|december|dec|dic"
)
_MONTH = re.compile("|".join(f"({names})" for names in _MONTHS.split()))
# Each unit's kind, and its size in that kind's smallest unit.
_UNITS = {
    "minutos?|minutes?|mins?": ("time", 1),
    "horas?|hours?": ("time", 60),
    "dias?|days?": ("time", 1440),
    "semanas?|weeks?": ("time", 7 * 1440),
    "mes|meses|months?": ("time", 30 * 1440),
    "anos?|years?": ("time", 360 * 1440),
    "gramos?|grams?|g|gr": ("weight", 1),
    "kilos?|kilogramos?|kilograms?|kg": ("weight", 1000),
    "centimetros?|centimet(?:er|re)s?|cm": ("length", 1),
    "metros?|met(?:er|re)s?": ("length", 100),
    "kilometros?|kilomet(?:er|re)s?|km": ("length", 100_000),
    "%|percent": ("share", 1),
    "pesos?|clp|dolar(?:es)?|dollars?|usd|euros?|uf": ("money", 1),
}
_UNIT = re.compile("|".join(f"({names})" for names in _UNITS))
_VARIETIES = {
    word: variety
    for variety, names in {
        "working": "habil habiles laborales laborables business working",
        "calendar": "corridos calendario naturales calendar",
        "CLP": "peso pesos clp",
        "USD": "dolar dolares dollar dollars usd us",
        "EUR": "euro euros €",
        "UF": "uf",
    }.items()
    for word in names.split()
}
_NUMERIC_DATE = re.compile(r"\b(\d{1,2})[/.-](\d{1,2})[/.-](\d{4})\b|\b(\d{4})-(\d\d)-(\d\d)\b")
_CLOCK = re.compile(
    r"\b(?P<hour>\d{1,2})(?::(?P<minute>\d\d))?\s*(?P<half>[ap])\.?\s?m\b\.?"
    r"|\b(?P<hour24>\d{1,2}):(?P<minute24>\d\d)\b(?:\s*(?:horas|hrs?|h)\b)?",
    re.I,
)
_SHORT_YEARS = re.compile(r"\b((1[5-9]|20)\d\d)[-–](\d\d)\b(?![-–])")
_MINUS = re.compile(r"(?<!\S)(?<!\d\s)-(?=\d)")
_BEFORE_A_UNIT = ("-", "business", "working", "calendar")
_ABOUT = {"aproximadamente", "alrededor", "unos", "about", "around", "approximately", "roughly"}
_ROUGHLY = Decimal("0.05")
_AFTERNOON = (["de", "la", "tarde"], ["de", "la", "noche"], ["in", "the", "evening"])


@dataclass(frozen=True, slots=True)
class Figure:
    """`kind` is `month`, the kind of its unit, or empty. `unit` is that unit's size.

    `variety` is a currency, or whether days are working ones, where the text says so. A rough
    figure, such as `unos 200 gramos`, equals those within 5% of it.
    """

    value: Decimal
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
    text = _NUMERIC_DATE.sub(lambda date: _spelled_date(date, language), text)
    text = _SHORT_YEARS.sub(r"\1-\2\3", text)
    found = tokens(_CLOCK.sub(_hour_of_day, _MINUS.sub("−", text)), language, lenient=lenient)
    read = (_figure_at(found, place, language) for place in range(len(found)))
    return [
        replace(figure, is_rough=not _ABOUT.isdisjoint(found[max(place - 2, 0) : place]))
        for place, figure in enumerate(read)
        if figure is not None
    ]


def unmatched(wanted: Iterable[Figure], given: Iterable[Figure]) -> list[Figure]:
    """The wanted figures that equal none of those given."""
    available = set(given)
    return [figure for figure in wanted if not any(map(figure.equals, available))]


def _figure_at(found: list[str | Decimal], place: int, language: Language) -> Figure | None:
    token = found[place]
    before, after = found[max(place - 2, 0) : place], found[place + 1 : place + 4]
    if isinstance(token, str):
        month = _MONTH.fullmatch(token)
        # Julio is also a name and `may` a verb: a month stands by a number, or after `en`.
        dated = any(isinstance(near, Decimal) for near in (*before, *after[:2]))
        is_month = dated or before[-1:] in ([], ["en"], ["in"])
        return Figure(Decimal(month.lastindex or 0), "month") if month and is_month else None
    if before[-1:] in (["$"], ["€"], ["usd"], ["clp"], ["uf"]):
        currency = _variety([*before, *after[:1]]) or ("CLP" if language == "es" else "")
        return Figure(token, "money", variety=currency)
    if before[-1:] == ["−"]:
        return Figure(-token)
    if after in _AFTERNOON and token < 12:
        return Figure(token + 12)
    following = next((word for word in after if word not in _BEFORE_A_UNIT), "")
    if isinstance(following, str) and (unit := _UNIT.fullmatch(following)):
        kind, size = list(_UNITS.values())[(unit.lastindex or 1) - 1]
        return Figure(token, kind, size, _variety(after[:2]))
    return Figure(token)


def _variety(near: list[str | Decimal]) -> str:
    return next((_VARIETIES[str(word)] for word in near if word in _VARIETIES), "")


def _spelled_date(date: re.Match[str], language: Language) -> str:
    day, month, year = map(int, date.group(1, 2, 3) if date[1] else date.group(6, 5, 4))
    if month > 12 or (date[1] and language == "en" and day <= 12):
        day, month = month, day
    if not 1 <= month <= 12:
        return date[0]
    return f"{day} {_MONTHS.split()[month - 1].partition('|')[0]} {year}"


def _hour_of_day(clock: re.Match[str]) -> str:
    """`6:30 pm` and `18:30` are both 18.30, and `18:00` is 18."""
    hour = int(clock["hour"] or clock["hour24"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"].lower() == "p" else 0)
    return f" {hour}.{clock['minute'] or clock['minute24'] or 0} "
