"""Finds street addresses. The town is not masked, unless a postcode follows it."""

import re

from baremo.domain.personal import Kind, Span
from baremo.privacy.detectors.address_words import (
    AVENUE_WORDS,
    AVENUES,
    CUES,
    DWELLINGS,
    ENGLISH_STREETS,
    MEASURES,
    NAMESAKE_WORDS,
    NAMESAKES,
    NOT_NAMES,
    POSTAL,
    RURAL,
    STREETS,
    TOWN_WORDS,
    TOWNS,
)
from baremo.privacy.detectors.text_features import LazyPattern, TextFeatures, any_of, vocabulary

# The pieces that the patterns below are built from.
_WORD = rf"""(?!{NOT_NAMES}\b(?!['´`]))[^\W\d_][^\W\d_]{{0,24}}+(?:['´`-][^\W\d_]{{1,20}}+)?
    (?:(?<!\w{{6}})\.)?"""
_NAME = rf"(?:\d{{1,3}}[a-z]?[ ]|lo[ ])?{_WORD}(?:[ ](?:y[ ]|[aou]\.[ ])?{_WORD}){{0,6}}"
_MARK = r"(?:\#|n[°º]|n\.[°º]|no\.?|nro\.?|num\.?|numero|n\.?|km\.?)"
_HOUSE = rf"""\d{{1,5}}+(?![ ]?(?:{MEASURES}\b|%)|[.,:/]\d\d)
    (?:-\d{{1,3}}\b|-?[a-z]\b|[ ]bis\b)?(?![^\W_])"""
_NUMBER = rf"(?:,?[ ]?{_MARK}[ ]?|,[ ]?|[ ]){_HOUSE}"
_DOOR = r"(?:(?:iz|dch|der|dr)[a-z]{0,7}\b|[b-df-j]\b|[ae](?![ ]?[a-z]))"
_DWELLING = rf"""(?:[\s,.-]{{1,3}}(?:
    (?:torre|block|bloque|edificio)[ ](?:[a-z]\d?|\d\d?|norte|sur|oriente|poniente),?[ ]
      \#?(?=\d\d){_HOUSE}(?<!990)(?<!000)(?![ ]\d)
    |(?:torre|block|edificio)[ ](?:[ae](?![ ]?[a-z])|norte|sur|oriente|poniente)\b
    |{any_of(DWELLINGS)}\.?[ ]?{_MARK}?[ ]?
      (?:\d{{1,5}}(?:-?[a-z])?|[b-df-h]\d{{0,4}}|[ae](?=,?[ ](?:de?pto|depa|of)))\b
    |\d{{1,2}}\.?[°ºª](?:[ ,-]{{0,2}}{_DOOR})?))"""
# Spain writes floor and door bare: "Mayor 12, 3 B".
_FLOOR = rf"""(?:[ ]?,[ ]?(?:\d{{1,2}}o?|bajo|atico|entresuelo)(?![ ]?{MEASURES}\b)
    (?:[ ,-]{{0,2}}{_DOOR}|(?:,[ ]\d)?(?=[ ]?(?:[.,\n]|$)))|[ ]\d{{1,2}}[ ]?[b-df-g]\b)"""
_POSTCODE = r"(?:[ ,.-]{1,3}(?:c\.?p\.?:?[ ]?)?\d{5}\b(?![.,]\d))"
_REST = rf"(?:{_DWELLING}|{_FLOOR}){{0,4}}{_POSTCODE}?"

# av. matta 120, depto 4
_SPANISH = LazyPattern(
    rf"""(?<!\w)(?<!(?<!\w{{4}})\.)(?<!en[ ](?=camino))(?<!mall[ ])(?!villa[ ]alemana)
    (?<!mi[ ](?=carrera))
    (?:{any_of(STREETS)}(?:[.:/][ ]?|[ ])|c/\.?[ ]?)
    (?:{_NAME}(?:{_NUMBER}|,?[ ]s/n\b)
      |\d{{1,3}}[ ]?[a-z]?(?:[ ](?:bis|sur|norte|este))?[ ]?{_MARK}[ ]?
        \d{{1,4}}[a-z]?(?:[ ]?-[ ]?\d{{1,3}})?
    ){_REST}"""
)
# 221 baker street
_ENGLISH = LazyPattern(
    rf"""(?<![\w$.,:/-])\d{{1,6}}[a-z]?,?[ ](?:(?:{_WORD}|\d{{1,3}}(?:st|nd|rd|th))[ ]){{1,4}}
    (?<!hard[ ])(?<!flash[ ])(?<!usb[ ])(?<!gb[ ])(?<!tb[ ])
    (?<!the[ ])(?<!different[ ])(?<!test[ ])
    {any_of(ENGLISH_STREETS)}\b(?:[ ](?:[ns][ew]|north|south|east|west)\b)?{_DWELLING}{{0,2}}"""
)
_NO_PRICE = r"(?<!990)(?<!000)"
_BARE_NAME = rf"(?:\d{{1,2}}[ ]|lo[ ])?{_WORD}(?:[ ]{_WORD}){{0,4}}"
# vivo en pocuro 2255
_AFTER_CUE = LazyPattern(
    rf"""\b(?:(?:viv(?:o|e|imos)|resid[oe]|domiciliad[oa]|ubicad[oa])[ ]en|lives?[ ]at
      |(?:direcc?ion|direc?|dir(?=:)|domicilio|address)(?:[ ](?:de[ ])?[a-z]{{4,12}})??
        (?:[ ](?:es|is|a|por|en|to):?|["']?[ ]?:)?
      |(?P<weak>{any_of(CUES)}(?:[ ][a-z]{{2,8}}){{0,2}}?[ ](?:a|en|to)))
    (?:[ ]{{1,2}}|(?<=:))["']?(?(weak)(?!{any_of(TOWNS)}[ ]\d))
    (?P<value>(?:{_BARE_NAME}{_NUMBER}(?(weak)(?<=\d{{3}}){_NO_PRICE})|(?(weak)(?!))
      {_HOUSE}[ ]{_WORD}(?:[ ]{_WORD}){{0,2}}){_REST})"""
)
# apoquindo 4500
_AVENUE = LazyPattern(
    rf"\b{any_of(AVENUES)}{_NUMBER}(?<=\d{{3}})(?<![ ]20[0-3]\d){_NO_PRICE}{_REST}"
)
_NO_YEAR = r"(?<![ ]1[89]\d\d)(?<![ ]20[0-3]\d)"
# arturo prat 350
_NAMESAKE = LazyPattern(
    rf"""(?<![\w'])(?<!para[ ])(?<!\ba[ ]){any_of(NAMESAKES)}{_NUMBER}(?<=\d{{3}}){_NO_YEAR}
    {_NO_PRICE}{_REST}"""
)
# The number and flat after a street that is already masked: en [name_1] 350
_AFTER_MASKED_STREET = LazyPattern(
    rf"""(?:(?P<lead>\b(?:en|hasta|desde|esquina)[ ]|\A)\[name_1\]|\[name_1\]
      |(?P<street>\[address_1\](?=[ ]\d)))(?:[ ]|(?P<mark>,?[ ]?(?:\#|n[°º]|nro\.?)[ ]?))
    (?P<value>(?=\d\d){_HOUSE}(?:{_DWELLING}{{1,3}}|{_NO_PRICE}{_NO_YEAR}(?![ .-]\d)
      (?:(?=,?[ ](?:en[ ])?{any_of(TOWNS)}\b)|(?<=\d{{3}})(?(lead)|(?(street)|(?(mark)|(?!)))))))"""
)
_ARTICLE = r"(?:los|las|el|la|lo|san|santa|general|pedro[ ]de|padre|gran|jose)"
# pocuro 2255, providencia
_BEFORE_FLAT_OR_TOWN = LazyPattern(
    rf"""(?<![^\W_])(?P<value>(?:{_ARTICLE}[ ])?{_WORD}(?:[ ]{_WORD}){{0,2}}{_NUMBER}(?<=\d\d)
    (?:{_DWELLING}{{1,3}}|(?<=\d{{3}})(?<![ ]20[0-3]\d)
        (?=(?:,[ ]?|{_NO_PRICE}(?:[ ]-[ ]|[ ]\(?))
           (?:{any_of(TOWNS)}|villa|poblacion|paradero)\b)))"""
)
# Many Chilean streets begin with Los or San, so these need only a weak cue: en los aromos 455
_PLURAL_OR_SAINT = LazyPattern(
    rf"""\b(?P<lead>(?:en|casa[ ]es)[ ])?(?!{any_of(TOWNS)}[ ]\d)
    (?P<value>(?:los|las|san|santa)[ ]{_WORD}(?:[ ]{_WORD})?
      (?:(?(lead)[ ]|(?!))(?!20[0-3]\d)(?=\d{{3,4}}\b){_HOUSE}{_NO_PRICE}
        |[ ]?(?:\#|n[°º])[ ]?(?=\d{{3,4}}\b){_HOUSE}
        |[ ](?=\d\d){_HOUSE}{_NO_PRICE}(?=(?:[,.][ ]?|(?<=\d{{3}})[ ]en[ ]){any_of(TOWNS)}\b))
    {_REST})"""
)
# 5 norte 1240, or parcela 12 lote b
_CHILEAN = LazyPattern(
    rf"""(?<![\w.])(?:(?:calle|pasaje|ps?je?\.?)[ ]\d{{1,2}}[ ]\d{{3,4}}{_NO_PRICE}
      |\d{{1,2}}[ ](?:norte|sur|oriente|poniente)[ ]\#?\d{{3,4}}{_NO_PRICE}
      |(?:av(?:da|enida)?\.?|calle)(?:[ ]{_WORD}){{1,4}}[ ]\#?\d\d?\.\d{{3}}{_NO_PRICE}
      |(?<!en[ ])camino[ ]a[ ]{_WORD}[ ](?:\#?\d{{3,5}}{_NO_PRICE}|km\.?[ ]?\d{{1,3}})
      |{any_of(RURAL)}[ ](?:\d{{1,3}}|[a-z]\d?),?[ ]{any_of(RURAL)}[ ](?:\d{{1,3}}|[a-z]\d?)
    )(?!\w|[.,]\d|[ ]{MEASURES}\b){_REST}"""
)
# 12 rue de rivoli
_ROMANCE_NUMBER_FIRST = LazyPattern(
    rf"""(?<![\w$.,:/-])\d{{1,4}},?[ ](?:rue|chemin|quai|piazza|rua)[ ]
    {_WORD}(?:[ ]{_WORD}){{0,3}}"""
)
_ENDINGS = vocabulary("strasse straße straat vej vegen veien gatan vagen gasse laan weg platz")
# hauptstrasse 15
_GERMANIC = LazyPattern(rf"\b[^\W\d_]{{3,24}}{any_of(_ENDINGS)}[ ]{_HOUSE}{_REST}")
# depto 402
_FLAT = LazyPattern(
    r"\b(?:depto|dpto|apto|apt|suite)\.?[ ]?(?:\#|n[°º])?[ ]?\d{2,4}[a-z]?\b(?![.,]\d)"
)
# apo ae 09012
_MILITARY = LazyPattern(
    r"\b(?:(?:psc|unit)[ ]\d{1,5},?[ ]box[ ]\d{1,5}\W{1,3})?[adf]po,?[ ]a[aep][ ]\d{5}\b"
)
_CAPITALIZED = r"[A-ZÀ-ÖØ-Þ][^\W\d_]{1,24}+"
_PROPER = rf"{_CAPITALIZED}(?:[ ](?:(?:de|del|la|las|los)[ ]){{0,2}}{_CAPITALIZED}){{0,3}}"
# Vivo en calle Los Aromos
_WITHOUT_NUMBER = LazyPattern(
    rf"""\b(?:[Vv]iv(?:o|e|imos)[ ]en(?:[ ](?:la|el))?|(?:Domicilio|Direcci[oó]n):?)[ ]{{1,2}}
    (?P<value>(?i:calle|pasaje|avenida|avda\.?|av\.?|c/)[ ]{_PROPER})"""
)
# Mayor 12, 28013 Madrid
_BEFORE_POSTCODE = LazyPattern(
    rf"""\b{_CAPITALIZED}(?:[ ]{_CAPITALIZED}){{0,2}},?[ ](?:\d{{1,3}}|s/n)[ ,.-]{{1,3}}\d{{5}}
    (?=[ ,-]{{1,3}}{_CAPITALIZED})"""
)
_TOWN_AND_POSTCODE = LazyPattern(
    r"""(?:[\s,]{1,4}(?![a-z]{4})[^\W\d_][^\W\d]{0,24}+(?:[-'][^\W\d]{1,24}+)?){1,8}[\s,]{1,4}
    (?:\d{5}(?:-\d{4})?|[A-Z]{1,2}\d[A-Z\d]?[ ]\d[A-Z]{2})\b(?![.,]\d)"""
)
_NUMBER_FIRST = re.compile(r"(?<![\w$.,:/-])(?:(?<!\d )\d{1,5},|\d{1,5}) \Z")
# codigo postal 7500000
_POSTAL_CODE = LazyPattern(
    r"""\b(?:(?:codigo[ ]postal|postal[ ]code|postcode|zip(?:[ ]?code)?|c\.?p\.?|cep)
        (?:[ ]es|[ ]is)?\W{1,4}
        (?=\w{0,2}\d)|(?=p\.?[ ]?o\.?[ ]box|casilla|apartado))
    (?P<value>\d{4,7}(?:-\d{3,4})?|[a-z]{1,2}\d[a-z\d]?[ ]?\d[a-z]{2}
        |(?:p\.?[ ]?o\.?[ ]box|casilla|apartado(?:[ ]postal|[ ]de[ ]correos))[ ]\d{2,6})\b"""
)
_FIVE_DIGITS = re.compile(r"\d{5}")
# A cheap first test: most numbers are too long for a house's, or count something.
_A_HOUSE = LazyPattern(rf"\d(?<![\d$]\d)(?<!\d[.,:]\d)\d{{0,4}}+(?!\d|[ ]{MEASURES}\b)")
# A pattern is tried only if the text has one of its words.
_PATTERNS_BY_TRIGGER = (
    (STREETS | {"c"}, _SPANISH),
    (ENGLISH_STREETS, _ENGLISH),
    (CUES, _AFTER_CUE),
    (AVENUE_WORDS, _AVENUE),
    (NAMESAKE_WORDS, _NAMESAKE),
    (vocabulary("name address"), _AFTER_MASKED_STREET),
    (
        DWELLINGS - {"of"} | TOWN_WORDS | {"edificio", "villa", "poblacion", "paradero"},
        _BEFORE_FLAT_OR_TOWN,
    ),
    (vocabulary("los las san santa"), _PLURAL_OR_SAINT),
    (STREETS | RURAL | vocabulary("norte sur oriente poniente"), _CHILEAN),
    (vocabulary("rue chemin quai piazza rua"), _ROMANCE_NUMBER_FIRST),
    (vocabulary("depto dpto apto apt suite"), _FLAT),
    (vocabulary("apo dpo fpo"), _MILITARY),
)


def find_addresses(features: TextFeatures) -> list[Span]:
    spans: list[Span] = []
    if features.has_any(STREETS):
        spans += _WITHOUT_NUMBER.spans(features.text, Kind.ADDRESS)
    if features.has_any(POSTAL):
        spans += _POSTAL_CODE.spans(features.folded, Kind.ADDRESS)
    if (features.digits and _A_HOUSE.regex.search(features.folded)) or "s/n" in features.folded:
        for words, pattern in _PATTERNS_BY_TRIGGER:
            if features.has_any(words):
                spans += pattern.spans(features.folded, Kind.ADDRESS)
        if any(map(features.folded.__contains__, _ENDINGS)):
            spans += _GERMANIC.spans(features.folded, Kind.ADDRESS)
        if features.digits >= 5 and _FIVE_DIGITS.search(features.folded):
            spans += _BEFORE_POSTCODE.spans(features.text, Kind.ADDRESS)
    return [_extended(features, span) for span in spans]


def _extended(features: TextFeatures, span: Span) -> Span:
    """The span with any house number before it, and any town and postcode after it."""
    number = _NUMBER_FIRST.search(features.before(span.start, 8))
    rest = _TOWN_AND_POSTCODE.regex.match(features.text, span.end)
    # In a text without capitals, or all in capitals, any words would pass for a town.
    town = rest and not rest[0].islower() and (not rest[0].isupper() or "," in rest[0])
    start = span.start - len(number[0]) if number else span.start
    return Span(start, rest.end() if rest and town else span.end, span.kind)
