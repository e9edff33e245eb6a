"""Finds dates of birth, which are dates next to a cue such as "nací"."""

import re

from baremo.domain.personal import Kind, Span
from baremo.privacy.detectors.text_features import LazyPattern, TextFeatures, any_of, vocabulary

_CUES = vocabulary(
    """naci nasi nacio naciste nacido nacida nacimiento nac fnac fdn fn cumplo
    cumpleanos cumple born birth
    birthday birthdate dateofbirth fechanacimiento dob bday nascimento"""
)
_MONTH_NAMES = (
    "enero january ene jan",
    "febrero february feb",
    "marzo march mar",
    "abril april abr apr",
    "mayo may",
    "junio june jun",
    "julio july jul",
    "agosto august ago aug",
    "septiembre setiembre september sep sept",
    "octubre october oct",
    "noviembre november nov",
    "diciembre december dic dec",
)
_MONTHS = {name: str(at) for at, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_MONTH = rf"{any_of(frozenset(_MONTHS))}\b\.?"
_DAY = r"(?:[0-3]?\d(?:st|nd|rd|th|ro|[°º])?|primero)"
_YEAR = r"(?:,?[ /-](?:del?[ ]|of[ ])?(?:ano[ ])?(?:\d{4}|'?\d\d(?![:\d])))"
_DATE = rf"""(?:[0-3]?\d[ ]?[ /.-][ ]?[0-3]?\d[ ]?[ /.-][ ]?(?:19|20)?\d\d
    |(?:19|20)\d\d[/.-][01]?\d[/.-][0-3]?\d|[0-3]\d[0-3]\d(?:19|20)\d\d|(?:19|20)\d\d[01]\d[0-3]\d
    |{_DAY}[ /-]?(?:de[ ]|of[ ])?{_MONTH}{_YEAR}?|{_MONTH}[ ](?:the[ ])?{_DAY}(?!\d){_YEAR}?
    |[0-3]?\d[ ]del[ ][01]?\d{_YEAR}|[0-3]?\d/[01]?\d)(?!\d)"""
# naci el 3 de mayo de 1990
_CUED = LazyPattern(
    rf"""(?<![a-z])(?:{any_of(_CUES - {"cumple"})}|d\.o\.b|(?<=mi[ ])cumple)(?![a-z])
    (?:[ _,:()/-]{{1,4}}[a-z]{{1,15}}+){{0,6}}?[\W_]{{0,6}}(?P<value>{_DATE})"""
)
# 03/05/1990 es mi fecha de nacimiento
_CUED_AFTERWARDS = LazyPattern(
    rf"""(?<!\d)(?P<value>{_DATE}),?[ ](?:es[ ]mi|is[ ]my)[ ]
    (?:\w{{4,5}}[ ](?:de|of)[ ])?{any_of(_CUES)}"""
)
DATE = LazyPattern(rf"(?<!\d){_DATE}")
_HISTORICAL = re.compile(r"\b(?:1[0-8]\d\d|190\d)\b")


def find_birth_dates(features: TextFeatures) -> list[Span]:
    if not features.digits or (not features.has_any(_CUES) and "d.o.b" not in features.folded):
        return []
    return [
        Span(start, end - (features.folded[end - 1] == "."), kind)
        for pattern in (_CUED, _CUED_AFTERWARDS)
        for start, end, kind in pattern.spans(features.folded, Kind.BIRTH_DATE)
        if not is_historical(features.folded[start:end])
    ]


def is_historical(date: str) -> bool:
    """Whether the year is before 1910, too early to be a customer's."""
    return bool(_HISTORICAL.search(date))


def day_month_year(folded: str) -> str:
    """Normalize a date: `3 de mayo de 1990`, `03/05/1990` and `1990-05-03` give `3/5/1990`."""
    compact = re.fullmatch(r"(19\d\d|20\d\d)([01]\d)([0-3]\d)|(\d\d)(\d\d)(\d{4})", folded)
    written = re.findall(r"\d+|[a-z]+", folded.replace("primero", "1"))
    if compact:
        written = list(filter(None, compact.groups()))
    numbers = [word.lstrip("0") or "0" for word in written if word.isdigit()]
    if len(numbers) > 1 and len(numbers[0]) == 4:
        numbers.reverse()
    numbers[1:1] = [_MONTHS[word] for word in written if word in _MONTHS]
    return "/".join(numbers)
