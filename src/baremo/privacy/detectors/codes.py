"""Finds identifiers that mix letters and digits: IBANs, national ids, passports and plates."""

import re
from collections.abc import Iterator

from baremo.domain.personal import Kind, Span
from baremo.privacy.detectors.checksums import digits_of, dni_letter, iban_remainder
from baremo.privacy.detectors.cues import HARMLESS, cue_of, words_for
from baremo.privacy.detectors.text_features import LazyPattern, TextFeatures, any_of, vocabulary

_LETTER_THEN_DIGITS = re.compile(r"[a-z][ .·-]?\d\d|\d\d[ -]?[a-z]\b|\d[a-z]\d")
_LONG = re.compile(r"\d(?:[ .-]?\d){6}")
_IBAN = LazyPattern(
    r"(?<![a-z0-9])[a-z]{2}[ ]?\d\d(?=[ -]?[a-z0-9]{4}[ -]?[a-z]?\d)(?:[ -]?[a-z0-9]){11,32}"
)
_IBAN_LENGTHS = range(15, 35)
_DNI = LazyPattern(
    r"(?<![^\W_])(?<![$.,])(?:[xyz][ -]?\d|\d\d)(\.?)\d{3}\1\d{3}[ -]?[a-z](?![^\W_])"
)
_DATE = r"\d\d(?:0[1-9]|1[0-2])[0-3]\d"
_MEXICAN = LazyPattern(
    rf"""(?<![^\W_])(?:[a-z][aeioux][a-z]{{2}}[ -]?{_DATE}[ -]?
        (?:[hmx][a-z]{{5}}[ -]?[a-z\d]\d|[a-z\d]{{2}}[\da])       # CURP, RFC
      |[a-z]{{6}}\d{{8}}[hm]\d{{3}})(?![^\W_])                    # voter's key"""
)
_CODE = LazyPattern(
    r"""(?<![^\W_])(?:[a-z]{1,3}[ -]?\d{5,12}[a-z]?|[a-z]\d{3}(?:[.-]\d{2,4}){2,4}
      |(?=[a-z\d]{0,12}\d[a-z\d]{0,3}\d[a-z\d]{0,3}\d)[a-z\d]{6,20})(?![^\W_])"""
)
_CUED_CODES = (Kind.ID, Kind.PASSPORT, Kind.RUT, Kind.ACCOUNT)
# Dotted and camel-case cues, such as d.n.i. and passportNumber, are not among a text's words.
_CODE_CUES = words_for(_CUED_CODES) | vocabulary("c n passportnumber passportno accountnumber")
_SHORT_WORDS = vocabulary(
    """es is de el la mi my al a y o e n no nr nro num id en con por del was
    rut run dni cc ci cta nit"""
)
_PLATE_CUES = vocabulary(
    "patente patentes placa placas matricula ppu plate plates chapa dominio reg"
)
_VEHICLES = vocabulary("auto autos camioneta camion furgon vehiculo moto pat pte")
_CONSONANT = "[bcdfghjklprstvwxyz]"
_PLATE_ENDING = re.compile(r"\d(?:\d(?<=[a-z]{2}\d\d)|\d(?<=[^aeiou ]{2}[ .·-]\d\d)|[a-z]\d\d)")
# Chile's four-letter plates need no cue: bcdf12
_PLATE = LazyPattern(
    rf"""(?<![^\W_])(?<![/.-])(?!https?|html|rtx|gtx|xps|[a-z]{{2}}[ ][a-z]{{2}}[ ])
    {_CONSONANT}{{2}}[ .·-]?{_CONSONANT}{{2}}[.·-]?\d\d(?![^\W_]|[.,-]\d)"""
)
# Mercosur's plates, and Chile's with spaces, need no cue in capitals: AB123CD
_CAPITAL_PLATE = LazyPattern(
    rf"""(?<![^\W_])(?<![/.\#-])(?:[A-Z]{{2}}\d{{3}}[A-Z]{{2}}|[A-Z]{{3}}\d[A-Z]\d\d
    |(?!HTTP|PCS){_CONSONANT.upper()}{{2}}[ ]?{_CONSONANT.upper()}{{2}}[ ]\d\d)(?![^\W_]|[.,-]\d)"""
)
# patente ab1234
_CUED_PLATE = LazyPattern(
    rf"""\b{any_of(_PLATE_CUES)}(?:[^\w\n]{{1,4}}[a-z]{{1,10}}){{0,5}}?[^\w\n]{{1,5}}
    (?!{any_of("es is de del en el la al por con son vence hasta desde ano para are was")}[ ])
    (?P<value>[a-z]{{2}}[ .·-]?[a-z]{{2}}[ .·-]{{0,3}}\d\d(?:-[\dk])?
      |[a-z]{{2}}[ -]?\d{{3}}[ -]?[a-z]{{2}}
      |[a-z]{{2,3}}[ .·-]{{0,3}}\d\d[ .·-]?\d{{1,2}}(?:-?[a-z]\b)?|[a-z]{{3}}[ .·-]?\d\d[a-z]?
      |\d{{4}}[ -]?{_CONSONANT[:-1]}mn]{{3}}|\d[a-z]{{3}}\d{{3}}|[a-z]{{2}}\d\d[ ]?[a-z]{{3}}
      |[a-z]\d[a-z][ -]?\d{{3}}|[a-z]{{3}}[ -]?\d[a-z]\d\d)(?![^\W_]|[.,]\d)"""
)
# auto bcdf 12. A car's model and year follow these words too, so few shapes are accepted.
_VEHICLES_PLATE = LazyPattern(
    rf"""\b{any_of(_VEHICLES)}(?:[ ](?:es|el|la)){{0,2}}[ .:,]{{1,3}}
    (?P<value>{_CONSONANT}{{2}}[ .·-]?{_CONSONANT}{{2}}[ .·-]?\d\d
      |(?!{any_of("es de en el la al un")}[ ])[a-z]{{2}}[ .·-]?(?!19|20)\d\d[.·-]?\d\d(?<!00|90))
    (?![^\W_]|[.,-]\d)"""
)


def find_codes(features: TextFeatures) -> list[Span]:
    if features.digits < 2 or not _LETTER_THEN_DIGITS.search(features.folded):
        return []
    spans = list(_plates(features))
    if features.digits >= 4:
        long = features.digits >= 7 and _LONG.search(features.folded)
        spans += [*_ibans(features), *_dnis(features)] if long else ()
        spans += _MEXICAN.spans(features.folded, Kind.ID) if features.digits >= 6 else ()
        spans += _cued_codes(features) if features.has_any(_CODE_CUES) else ()
    return spans


def _ibans(features: TextFeatures) -> Iterator[Span]:
    position = 0
    while match := _IBAN.regex.search(features.folded, position):
        end = _iban_end(features, match)
        if end:
            yield Span(match.start(), end, Kind.IBAN)
        position = end or match.start() + 1


def _iban_end(features: TextFeatures, match: re.Match[str]) -> int | None:
    """Where the IBAN in a match ends, or None if there is none.

    The match may run on into words, so the check digits decide. A mistyped IBAN counts if it is
    grouped like one or follows a cue.
    """
    characters, mistyped = "", None
    for group in re.finditer(r"[a-z0-9]+", match[0]):
        characters += group[0]
        if len(characters) in _IBAN_LENGTHS and not (group[0].isalpha() and len(group[0]) > 4):
            if iban_remainder(characters) == 1 and _suits_its_country(characters):
                return match.start() + group.end()
            if not group[0].isalpha():
                mistyped = match.start() + group.end()
    if not mistyped or match[0][2] == " ":
        return None
    grouped = re.match(r"[a-z]{2}\d\d(?: \d{4}){3}", match[0])
    return (
        mistyped
        if grouped or cue_of(features, *match.span()) in (Kind.IBAN, Kind.ACCOUNT)
        else None
    )


def _suits_its_country(characters: str) -> bool:
    from stdnum import iban

    return iban.is_valid(characters, check_country=False)


def _dnis(features: TextFeatures) -> Iterator[Span]:
    """Spanish DNIs and NIEs. One that ends in K is left to the RUT rules, unless a cue says DNI."""
    for match in _DNI.regex.finditer(features.folded):
        written, cue = match[0], cue_of(features, *match.span())
        number = digits_of(written.translate(str.maketrans("xyz", "012"))[:-1])
        valid = dni_letter(int(number)) == written[-1]
        apart = written[-2] == " "
        if written[-1] == "k" and cue != Kind.ID and written[0].isdigit():
            continue
        if written[1] == " " or (apart and written[-1] in "ayoeui"):
            taken = valid and cue == Kind.ID
        else:
            taken = valid or (not apart and cue != HARMLESS)
        if taken:
            yield Span(*match.span(), Kind.ID)


def _cued_codes(features: TextFeatures) -> Iterator[Span]:
    """Any code after a cue for an id, a passport or an account."""
    for match in _CODE.regex.finditer(features.folded):
        letters = re.match(r"[a-z]*", match[0])
        if match[0].isdigit() or (letters and _is_word(letters[0], match[0])):
            continue
        cue = cue_of(features, *match.span())
        if cue and cue in _CUED_CODES and not (cue == Kind.RUT and match[0][0].isdigit()):
            yield Span(*match.span(), Kind.ID if cue == Kind.RUT else cue)


def _is_word(letters: str, code: str) -> bool:
    """Whether the leading letters are a separate word, like `es` in `dni es 12345678`."""
    apart = code[len(letters) : len(letters) + 1] == " "
    return (apart and len(letters) > 1) or (letters in _SHORT_WORDS and (apart or len(letters) > 1))


def _plates(features: TextFeatures) -> Iterator[Span]:
    if features.has_any(_PLATE_CUES):
        yield from _CUED_PLATE.spans(features.folded, Kind.PLATE)
    if features.has_any(_VEHICLES):
        yield from _VEHICLES_PLATE.spans(features.folded, Kind.PLATE)
    if not _PLATE_ENDING.search(features.folded):
        return
    for pattern, text in ((_PLATE, features.folded), (_CAPITAL_PLATE, features.text)):
        for span in pattern.spans(text, Kind.PLATE):
            if features.before(span.start, 2) == ", " or cue_of(features, *span[:2]) != HARMLESS:
                yield span
