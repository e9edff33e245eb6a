"""Finds long numbers: RUTs and other ids, phones, cards, accounts and IPv4 addresses.

Distinctive shapes are matched first, including harmless ones such as dates. digit_runs.py then
classifies the numbers that are left.
"""

import re
from collections.abc import Callable, Iterator

from baremo.domain.personal import Kind, Span
from baremo.privacy.detectors.checksums import digits_of, passes_luhn, rut_digit
from baremo.privacy.detectors.cues import HARMLESS, MONEY, cue_of
from baremo.privacy.detectors.digit_runs import find_in_runs, is_amount
from baremo.privacy.detectors.text_features import LazyPattern, TextFeatures

_LONG = re.compile(r"\d(?:\D{0,3}\d){4}")
_END = r"(?!\d|[.-]\d)"
_DASH = r"""[ ]{0,2}(?:\.?-{1,2}\.?|guion|raya
    |(?:,[ ])?(?:con[ ])?(?:dv|digito(?:[ ]verificador)?|verificador):?)[ ]{0,2}"""
_BETWEEN_GROUPS = r"(?:[ ]?(?:\.\.?|[·'])[ ]?|,?[ ]?|[-_/:;])"
_DIGIT_ALONE = r"\d(?!\d|\.\d{3})"
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_NOT_PERSONAL_IPS = ("127.", "0.", "255.")
# Each named group is one shape. `_CLASSIFIERS` has the function that decides a match of it.
_SHAPE = LazyPattern(
    rf"""(?=[\d(+-])(?:(?P<uuid>-(?<=[0-9a-f]{{8}}-)(?:[0-9a-f]{{4}}-){{3}}[0-9a-f]{{12}}\b)
    |(?P<international>(?<![\w+])(?:\(?\+[ ]?\(?[1-9]|569?\+\d)(?:[ .()-]{{0,3}}\d){{7,14}}(?!\d))
    |(?<!\d)(?<!\d\.)(?:
     (?P<cpf>\d{{3}}\.\d{{3}}\.\d{{3}}-\d\d|(?:2[0347]|3[034])-\d\d\.?\d{{3}}\.?\d{{3}}-\d)(?!\d)
    |(?P<rut>\d{{1,3}}(?:{_BETWEEN_GROUPS}\d{{3}}){{2}}
        (?:{_DASH}{_DIGIT_ALONE}|(?:{_DASH}|[ ._/]?)ka?(?![^\W_])))
    |(?<!\d-)(?P<ssn>\d{{3}}-\d\d-\d{{4}}){_END}
    |(?P<ip>{_OCTET}(?:\.{_OCTET}){{3}})(?!\d|\.\d|-[\dk]\b)
    |(?P<card>\d{{4}}(?P<gap>[ .,/-]|[ ]-[ ]|[ ,][ ])
        (?:\d{{4}}(?P=gap)\d{{4}}(?P=gap)\d{{4}}|\d{{6}}(?P=gap)\d{{4,5}})){_END}
    |(?P<date>(?:[0-3]?\d(?P<mark>[/.-])[0-3]?\d(?P=mark)(?:19|20)\d\d|[0-3]?\d/[0-3]?\d/\d\d
        |(?:19|20)\d\d[/.-][01]?\d[/.-][0-3]?\d){_END}|[0-2]?\d:[0-5]\d(?::[0-5]\d(?:[.,]\d+)?)?(?!\d))
    |(?<!\d[ ,_-])(?P<odd_rut>\d(?:[ ._-]?\d){{6,7}}
        (?:(?:{_DASH}|[ ]?[_=*(,]){_DIGIT_ALONE}(?![/:-]\d)|(?:{_DASH}|[ ]?[_=*(,]?)k(?![^\W_])))
    ))"""
)
_VERSION = re.compile(
    r"(?:\bv|\b(?:version|ver|build|release|firmware|app|seccion|section)\W{1,3})\Z"
)


def find_numbers(features: TextFeatures) -> list[Span]:
    if features.digits < 4 or not (_LONG.search(features.folded) or features.folded.count(".") > 2):
        return []
    spans = []
    undecided = []
    done = 0
    for start, end, kind in _shapes(features):
        if kind != HARMLESS:
            spans.append(Span(start, end, kind))
        undecided += [features.folded[done:start], "\0" * (end - max(start, done))]
        done = end
    return [*spans, *find_in_runs(features, "".join([*undecided, features.folded[done:]]))]


def _shapes(features: TextFeatures) -> Iterator[Span]:
    position = 0
    while shape := _SHAPE.regex.search(features.folded, position):
        span = _CLASSIFIERS[shape.lastgroup or ""](features, shape)
        if span:
            yield span
        position = span.end if span else shape.start() + 1


def _harmless(features: TextFeatures, shape: re.Match[str]) -> Span:
    return Span(*shape.span(), HARMLESS)


def _uuid(features: TextFeatures, shape: re.Match[str]) -> Span:
    return Span(shape.start() - 8, shape.end(), HARMLESS)


def _international(features: TextFeatures, shape: re.Match[str]) -> Span | None:
    start, end = shape.span()
    if re.fullmatch(r"\+ ?\d{1,3}(?:\.\d{3})+|\+\d+\.\d+", shape[0]):
        return None
    if chilean := re.match(r"\(?\+ ?\(?56(?:\D{0,3}\d){9}(?!\d)", shape[0]):
        end = start + chilean.end()
    if shape[0].startswith("(") and ")" not in features.folded[start:end]:
        start += 1
    return Span(start, end, Kind.PHONE)


def _national_id(features: TextFeatures, shape: re.Match[str]) -> Span | None:
    harmless = shape.lastgroup == "ssn" and cue_of(features, *shape.span()) == HARMLESS
    return Span(*shape.span(), HARMLESS if harmless else Kind.ID)


def _rut(features: TextFeatures, shape: re.Match[str]) -> Span | None:
    """A number shaped like a RUT is one, whatever its check digit, unless a price or an order."""
    written, cue = shape[0].removesuffix("a"), cue_of(features, *shape.span())
    body = digits_of(written[:-1])
    valid = rut_digit(body) == written[-1]
    tight = (written[-2] == "-" and written[-3].isdigit()) or "guion" in written
    if cue == Kind.RUT:
        taken = True
    elif cue == MONEY or is_amount(features, *shape.span()):
        taken = tight and valid and not body.endswith("000")
    elif body.endswith("000"):
        taken = tight and "," not in written
    elif cue == HARMLESS or re.search(r"\d-\Z", features.before(shape.start(), 2)):
        taken = (tight or written[-1] == "k") and (valid or "." in written)
    else:
        taken = valid or len(body) < 9 or "." in written
    kind = Kind.ID if cue == Kind.ID and (not valid or len(body) > 8) else Kind.RUT
    return Span(*shape.span(), kind) if taken else None


def _odd_rut(features: TextFeatures, shape: re.Match[str]) -> Span | None:
    """A RUT with unusual grouping counts only with a correct check digit or a K."""
    written = shape[0]
    body = digits_of(written[:-1])
    has_check_digit = written[-1] in (rut_digit(body), "k")
    if not has_check_digit or body.endswith(("000", "990")) or is_amount(features, *shape.span()):
        return None
    if written[-1] != "k" and cue_of(features, *shape.span()) not in (None, Kind.RUT):
        return None
    return Span(*shape.span(), Kind.RUT)


def _ip(features: TextFeatures, shape: re.Match[str]) -> Span | None:
    """Four dotted numbers are an IP address, unless they are a version, a RUT or an amount."""
    if _VERSION.search(features.before(shape.start(), 16)) or shape[0].startswith(
        _NOT_PERSONAL_IPS
    ):
        return _harmless(features, shape)
    named = re.search(r"\b(?:ips?|dns|host)\b", features.before(shape.start(), 30))
    if not named and re.fullmatch(r"\d{1,2}(?:\.\d{1,2}){3}", shape[0]) and shape[0][1] == ".":
        return _harmless(features, shape)
    cue = None if named else cue_of(features, *shape.span())
    if cue == Kind.RUT and re.fullmatch(r"\d\d?\.\d{3}\.\d{3}\.\d", shape[0]):
        return None
    if len(shape[0]) > 12 and (cue in (MONEY, Kind.ID) or is_amount(features, *shape.span())):
        return None
    return Span(*shape.span(), Kind.IP)


def _card(features: TextFeatures, shape: re.Match[str]) -> Span | None:
    """Digits grouped like a card are one, unless they look like years, an order or a list."""
    digits = digits_of(shape[0])
    years = all(group[:2] in ("19", "20") for group in re.findall("....", digits))
    doubtful = years or cue_of(features, *shape.span()) == HARMLESS
    valid = passes_luhn(digits) and not years
    earlier = features.before(shape.start(), 5).removesuffix(shape["gap"])
    goes_on = re.match(r" \d{3}", features.folded[shape.end() : shape.end() + 4])
    if shape["gap"][0] in ",/" and not (valid and digits[0] in "3456" and digits[-2:] != "00"):
        return None
    if not valid and (goes_on or re.fullmatch(r"\d{4}", earlier)):
        return None
    return Span(*shape.span(), HARMLESS if doubtful and not valid else Kind.CARD)


_CLASSIFIERS: dict[str, Callable[[TextFeatures, re.Match[str]], Span | None]] = {
    "uuid": _uuid,
    "international": _international,
    "cpf": _national_id,
    "rut": _rut,
    "odd_rut": _odd_rut,
    "ssn": _national_id,
    "ip": _ip,
    "card": _card,
    "date": _harmless,
}
