"""Finds latitudes and longitudes. Each is its own span, to match data with one in each field."""

import re

from baremo.domain.personal import Kind, Span
from baremo.privacy.detectors.text_features import LazyPattern, TextFeatures, vocabulary

_CUES = vocabulary(
    """ubicacion ubicado ubicada coordenada coordenadas coordinates coords location gps lat latitud
    latitude geo maps waze point posicion estoy"""
)
_DECIMALS = re.compile(r"\d[.,]\d{3}")
_DEGREES = r"-?(?:1[0-7]\d|\d\d?)(?:\.\d{3,20}+|,\d{4,20}+)"
# -33.4489, -70.6693
_PAIR = LazyPattern(
    rf"""(?<![\w.$-])(?P<first>{_DEGREES})(?P<between>[°º]?[ ]?[ns]?(?:[ ]?[,;/][ ]?|[ ]y[ ]|[ ]))
    (?P<second>{_DEGREES})(?![\d%]|\.\d)"""
)
_IN_A_SERIES = re.compile(r"\d[.,]\d+[,;]? ?\Z")
_SERIES_GOES_ON = re.compile(r"[,;]? ?-?\d+\.\d{3}")
# lat: -33.4489
_NAMED = LazyPattern(
    rf"""\b(?:lat|latitude?|lon|lng|long|longitude?)\b(?:[ ](?:es|is))?[ :=.]{{1,3}}
    (?P<value>(?=-|\d+[.,]\d{{4}}){_DEGREES})(?!\d|\.\d|[ ]?(?:[ck]?m|metros)\b)"""
)
# 33°26'56"s
_SEXAGESIMAL = LazyPattern(
    r"""(?<![\w.])\d{1,3}[°º][ ]?\d\d?(?:[.,]\d{1,8})?['′]
    (?:[ ]?\d\d?(?:[.,]\d{1,8})?(?:["″]|['′]{2}))?[ ]?[nsewo]\b"""
)


def find_coordinates(features: TextFeatures) -> list[Span]:
    folded = features.folded
    spans: list[Span] = []
    if features.digits >= 4 and ("°" in folded or "º" in folded):
        spans += _SEXAGESIMAL.spans(folded, Kind.COORDINATE)
    if features.digits >= 4 and _DECIMALS.search(folded):
        spans += _NAMED.spans(folded, Kind.COORDINATE)
        for pair in _PAIR.regex.finditer(folded):
            if _is_a_location(features, pair):
                spans += (Span(*pair.span(one), Kind.COORDINATE) for one in ("first", "second"))
    return spans


def _is_a_location(features: TextFeatures, pair: re.Match[str]) -> bool:
    """Whether two numbers are a location. Prices have three decimals, and scores are under 1."""
    both = (pair["first"], pair["second"])
    sizes = sorted(abs(float(one.replace(",", "."))) for one in both)
    precise = all(len(re.split("[.,]", one)[1]) > 3 for one in both)
    signed = "-" in pair[0] or bool(re.search("[°ºns]", pair["between"]))
    before = features.before(pair.start())
    if sizes[0] > 90 or sizes[1] < 1:
        return False
    if not _CUES.isdisjoint(re.findall("[a-z]+", before)):
        return precise or signed
    in_a_series = _IN_A_SERIES.search(before) or _SERIES_GOES_ON.match(features.folded, pair.end())
    return precise and signed and not in_a_series
