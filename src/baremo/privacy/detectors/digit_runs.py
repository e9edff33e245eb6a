"""Classifies numbers that have no distinctive shape, by their cue, check digit and length."""

import re
from collections.abc import Iterator
from decimal import Decimal
from importlib import import_module

from baremo.domain.personal import Kind, Span
from baremo.privacy.detectors.checksums import digits_of, passes_luhn, rut_digit
from baremo.privacy.detectors.cues import HARMLESS, MONEY, cue_of
from baremo.privacy.detectors.text_features import LazyPattern, TextFeatures, any_of

_RUN = re.compile(r"(?:\((?=\d{1,4}\)))?\d++(?:(?:[ ._/-]|,(?=\d{3})|\)[ -]?| ?\(|  | - )\d++)*+")
_PART = re.compile(r"[^ /]+")
_GROUPED_TAIL = re.compile(r"(?: \d{1,4}){0,4}(?: \d{3,4}){2}(?: \d)?")
# A spreadsheet or a data frame turns a long whole number into a float.
_FLOAT = re.compile(r"\d{5,19}\.0|\d\.\d{4,18}[eE]\+?[01]?\d")
_MOST_PARTS = 20
_FEWEST_DIGITS = 5
_LONGEST_REFERENCE = 17
_ANOTHER_NUMBER = re.compile(r"\d{4}[ /-]{1,3}(?<!\d-)\d{9}\Z")
_SPACED_MOBILE = re.compile(r"9(?: \d{4}){2}|9(?: \d\d){4}")
_UNITS = any_of(
    """pesos peso clp usd eur euros dolares dollars uf utm lucas soles reales millones million
    cuotas puntos points km kms kg gb mb bytes ms unidades units habitantes personas people veces
    times visitas views usuarios users clientes tokens anos years"""
)
_CURRENCY_BEFORE = re.compile(r"(?:[$€£]|\b(?:clp|usd|eur|uf|mxn|cop|ars|s/\.?)) ?-?\Z")
_UNIT_AFTER = LazyPattern(
    rf"(?:,\d\d?)?[ ]?(?:[€%]|\$(?![ ]?\d)|(?:de[ ])?{_UNITS}\b)|(?:(?<=\.\d{{3}})|(?<=00|90))\.-"
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:(?:\.\d{3})+(?:,\d+)?|(?:,\d{3})+(?:\.\d+)?)")
_DECIMAL = re.compile(r"\d{1,3}\.\d+|\d+\.\d\d?")
_COMPACT_DATE = re.compile(
    r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d(?:[_-]?[0-2]\d[0-5]\d(?:[0-5]\d)?)?"
)
_RANGE = re.compile(r"(?:1[5-9]|20)\d\d(?: ?[-/ ] ?(?:1[5-9]|20)\d\d)+|[\d.,]+00 ?- ?[\d.,]+0")
_CODE_PREFIX = re.compile(r"(?:# ?|[^\W\d_]|\b[A-Z]{1,5}-|\d[A-Za-z]+-)\Z")
_RUT_GROUPS = re.compile(r"\d{1,2}([ .,_-]?)\d{3}\1\d{3}[ ._/-]?\d|\d(?:[ .-]\d){7,8}")
_PHONE = LazyPattern(
    r"""(?:\(?(?:00)?56\)?[ .-]?)?\(?0?[92]\)?[ ._/-]{0,2}\d(?:[ ._-]?\d){7}     # Chile, Peru
    |(?:\(?(?:00)?34\)?[ .-]?)?[67]\d\d(?:[ .-]?\d){6}                          # Spain
    |(?:\(?(?:00)?56\)?[ .-]?)?\(?\d\d\)?[ -]2?[ ]?\d{3}[ -]?\d{3,4}            # Chile's regions
    |(?:56[ ]?)?(?:3[2-5]|4[1235]|5[123578]|6[13457]|7[1235])2(?:[ ]?\d){6}
    |(?:(?:00)?1[ .-]?)?(?:\(\d{3}\)[ ]?|\d{3}[ .-])\d{3}[ .-]\d{4}             # North America
    |\(\d{2,4}\)[ -]?\d(?:[ .-]?\d){5,8}                                        # an area code
    |0\d{1,4}(?:[ .-]\d{2,8}){1,4}                                              # a trunk prefix
    |\d{2,3}[ -](?:9[ ]?)?\d{4}[ -]\d{4}|\d{2,3}[ -]\d{3}[ -]\d\d[ -]\d\d|3\d\d[ -]\d{7}
    """
)
_REGIONAL = re.compile(r"(?:\(?(?:00)?56\)?[ .-]?)?0?[3-7]\d(?:[ .-]?\d{2,7}+){1,3}(?<!0000)")
_DIGITS_WITH_CUE: dict[str, range] = {
    Kind.RUT: range(6, 11),
    Kind.ID: range(5, 19),
    Kind.PASSPORT: range(6, 13),
    Kind.PHONE: range(7, 16),
    Kind.CARD: range(12, 20),
    Kind.IBAN: range(10, 31),
    Kind.ACCOUNT: range(6, 25),
}
_ELEVEN_DIGIT_IDS = ("br.cpf", "ar.cuit", "pe.ruc")
_TEN_DIGIT_PHONES = ("US", "MX", "CO", "AR")


def find_in_runs(features: TextFeatures, undecided: str) -> Iterator[Span]:
    """Find personal numbers in `undecided`, the folded text with known shapes blanked out."""
    for run in _RUN.finditer(undecided):
        if len(run[0]) >= _FEWEST_DIGITS:
            yield from _in_run(
                features, [part.span() for part in _PART.finditer(undecided, *run.span())]
            )


def _in_run(features: TextFeatures, parts: list[tuple[int, int]]) -> list[Span]:
    """Split a run of digit groups into numbers, taking the longest recognizable one each time."""
    first = 0
    cue = cue_of(features, parts[0][0], parts[-1][1])
    found: list[Span] = []
    while first < len(parts):
        whole = first == 0 and len(parts) <= _MOST_PARTS
        for last in reversed(range(first, min(len(parts), first + _MOST_PARTS))):
            start, end = parts[first][0], parts[last][1]
            kind = _kind(features, start, end, cue, alone=whole and last == len(parts) - 1)
            if kind:
                if kind != HARMLESS:
                    found.append(Span(start, end, kind))
                elif cue == HARMLESS:
                    cue = None
                first = last
                break
        first += 1
    # Leftover groups that look like part of a number mean that the run was split too early.
    if found and _GROUPED_TAIL.fullmatch(features.folded, found[-1].end, parts[-1][1]):
        found[-1] = found[-1]._replace(end=parts[-1][1])
    return found


def is_amount(features: TextFeatures, start: int, end: int) -> bool:
    """Whether a currency comes before the number, or a unit after it."""
    before = features.before(start, 6)
    return bool(_CURRENCY_BEFORE.search(before) or _UNIT_AFTER.regex.match(features.folded, end))


def _kind(features: TextFeatures, start: int, end: int, cue: str | None, alone: bool) -> str | None:
    """A Kind, HARMLESS, or None if unrecognized. `alone` means that the number is the whole run."""
    written = features.folded[start:end]
    if len(written) > 50 or not (written[-1].isdigit() and written[0] != "-"):
        return None
    written = as_whole_number(written)
    digits = digits_of(written)
    if len(digits) < _FEWEST_DIGITS or is_amount(features, start, end):
        return None
    if _is_card(written, digits, cue):
        return Kind.CARD
    something_else = _ANOTHER_NUMBER.search(written) or _SPACED_MOBILE.fullmatch(written)
    if cue == HARMLESS and alone and len(digits) <= _LONGEST_REFERENCE and not something_else:
        return HARMLESS
    if cue in (HARMLESS, MONEY):
        if written == digits or _THOUSANDS.fullmatch(written):
            return HARMLESS
        cue = None
    return _by_cue_or_shape(features, Span(start, end, cue or ""), digits, alone)


def _by_cue_or_shape(features: TextFeatures, cued: Span, digits: str, alone: bool) -> str | None:
    start, end, cue = cued
    written = as_whole_number(features.folded[start:end])
    if features.folded[end : end + 2].isalnum() and not features.folded[end : end + 2].isalpha():
        return None if features.folded[end] != "x" else _by_shape(written, digits)
    if cue and suits_cue(written, cue):
        return Kind.RUT if cue == Kind.ID and _is_rut(written, digits) and "." in written else cue
    if _CODE_PREFIX.search(features.text[max(0, start - 7) : start]):
        return None
    if not alone and (" " in written and len(digits) < 9):
        return None
    return _by_shape(written, digits)


def as_whole_number(written: str) -> str:
    """Undo the conversion to a float that a spreadsheet makes: `956781234.0` is `956781234`."""
    return f"{Decimal(written):.0f}" if _FLOAT.fullmatch(written) else written


def suits_cue(written: str, cue: str) -> bool:
    """Whether the number could be what its cue says.

    `DNI 20.123.456` is an id, but `saldo de mi cuenta 1.250.000` is not an account number.
    """
    written = as_whole_number(written)
    digits = digits_of(written)
    if len(digits) not in _DIGITS_WITH_CUE[cue]:
        return False
    if _RANGE.fullmatch(written) or _DECIMAL.fullmatch(written):
        return False
    if _THOUSANDS.fullmatch(written):
        spanish_phone = cue == Kind.PHONE and len(digits) == 9
        return (cue in (Kind.RUT, Kind.ID) or spanish_phone) and not digits.endswith("000")
    price = written == digits and digits.endswith(("000", "990"))
    return not (price and len(digits) < {Kind.ACCOUNT: 9, Kind.PHONE: 8}.get(Kind(cue), 0))


def _by_shape(written: str, digits: str) -> str | None:
    if _THOUSANDS.fullmatch(written):
        colombian = len(digits) == 10 and digits[:2] in ("10", "11") and digits[-3:] != "000"
        return Kind.ID if colombian else None
    if any(shape.fullmatch(written) for shape in (_DECIMAL, _COMPACT_DATE, _RANGE)):
        return None
    mobile = len(digits) == 9 and digits[0] == "9"
    if not mobile and _is_rut(written, digits):
        return Kind.RUT
    if re.fullmatch(r"\d{1,2}\.\d{3}\.\d{4}|\d{3} \d\d \d{4}", written):
        return Kind.RUT if "." in written else Kind.ID
    if len(digits) >= 8 and _PHONE.regex.fullmatch(written) and not digits.endswith("00000"):
        return Kind.PHONE
    if len(digits) == 20 and re.fullmatch(r"\d{4}[ -]\d{4}[ -]\d\d[ -]\d{10}", written):
        return Kind.ACCOUNT
    if _REGIONAL.fullmatch(written) and _is_valid_phone(digits.lstrip("0"), "CL"):
        return Kind.PHONE
    return _by_library(digits) if written == digits else None


def _is_rut(written: str, digits: str) -> bool:
    body = digits[:-1]
    shaped = _RUT_GROUPS.fullmatch(written) and not body.endswith("000")
    return bool(shaped) and rut_digit(body) == digits[-1]


def _is_card(written: str, digits: str, cue: str | None) -> bool:
    if not 13 <= len(digits) <= 19 or not passes_luhn(digits):
        return False
    if not re.fullmatch(
        r"\d{4,}(?:[ _-]{1,3}\d{3,})*(?:[ -]\d{1,2})?|\d(?: \d)+|\d\d(?: \d\d)+", written
    ):
        return False
    if cue in (HARMLESS, Kind.ACCOUNT, Kind.IBAN):
        return len(digits) in (15, 16) and digits[0] in "345"
    return digits[0] in "3456" or (len(digits) > 14 and not _COMPACT_DATE.match(digits))


def _by_library(digits: str) -> str | None:
    """Recognize a bare number as a foreign id or phone, using stdnum and phonenumbers."""
    rules = _ELEVEN_DIGIT_IDS if len(digits) == 11 else ()
    if any(import_module(f"stdnum.{rule}").is_valid(digits) for rule in rules):
        return Kind.ID
    if len(digits) not in range(10, 14) or digits.endswith("0000"):
        return None
    candidates = [(digits, region) for region in _TEN_DIGIT_PHONES if len(digits) == 10]
    candidates += [(digits, "GB")] if digits.startswith("07") else []
    candidates += [(f"+{digits}", "")] if len(digits) > 10 and digits[0] in "135" else []
    return Kind.PHONE if any(_is_valid_phone(*candidate) for candidate in candidates) else None


def _is_valid_phone(number: str, region: str) -> bool:
    import phonenumbers

    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(number, region or None))
    except phonenumbers.NumberParseException:
        return False
