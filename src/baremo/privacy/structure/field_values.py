"""Finds the personal data in a field, if its value looks like what its key announces.

`"phone": "not given"` has none.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial

from baremo.domain.personal import Kind, Span
from baremo.privacy.decoding import fold
from baremo.privacy.detectors.address_words import MEASURES, NOT_NAMES, STREETS, TOWNS
from baremo.privacy.detectors.births import DATE, is_historical
from baremo.privacy.detectors.cues import HARMLESS, MONEY, cue_of
from baremo.privacy.detectors.digit_runs import is_amount, suits_cue
from baremo.privacy.detectors.text_features import LazyPattern, TextFeatures, any_of
from baremo.privacy.placeholders import PLACEHOLDER
from baremo.privacy.structure.contexts import is_cue
from baremo.privacy.structure.key_words import is_known
from baremo.privacy.structure.parsing import Field
from baremo.privacy.structure.roles import SHORTEST_UNNAMED_ACCOUNT, Role

_Finder = Callable[[Field, str], Iterator[Span]]
_LONGEST_VALUE = 400
_NO_VALUE = any_of(
    """null none nil nan undefined true false yes si no ok na n/a s/i string str text number integer
    required optional unknown redacted hidden pending empty missing invalid success failed anonymous
    guest user assistant system bot pendiente desconocido desconocida oculto oculta anonimo invitado
    requerido requerida obligatorio obligatoria opcional ninguno ninguna vacio vacia incorrecta
    invalida bloqueada vigente expirada"""
)
_EMPTY_VALUE = LazyPattern(
    rf"(?:{_NO_VALUE}|(?:no|not|sin)[ ][a-z ]{{1,30}}|[\W_x]*+|[$<{{].*|\w+://.*)\.?"
)
_NUMBER = LazyPattern(
    r"""(?<![\w.,*/-])(?:\d\.\d{4,}e\+?\d\d?
    |(?:\(?\+?|[a-z]{1,3}-?)\d(?:(?:[ .()-]{1,2}|,(?=\d{3}\b))?\d){0,30}+(?:[ ]?-[ ]?k|[a-z])?)
    (?![\w*]|[./:]\w)"""
)
_SIDE_BY_SIDE = re.compile(r"\d{7,}+(?:-[\dk])?(?: \d{7,}+(?:-[\dk])?)+")
_UNSPACED = re.compile(r"\S+")
_CALENDAR = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[.-]\d\d?[.-]\d{4}")
_MOST_OTHER_WORDS = 4
_WITH_LETTERS = (Kind.ID, Kind.PASSPORT, Kind.ACCOUNT)
_DEGREES = LazyPattern(
    r"""(?<![\w.])-?(?:1[0-7]\d|\d\d?)(?:\.\d{3,}|,\d{4,}|(?<=-\d\d)\.\d\d)
    (?!\w|\.\d|[ ]?(?:k?m|cm)\b)"""
)
_HOUSE_NUMBER = rf"""\d++(?!:\d|[ ]?%|[ ]{MEASURES}\b|[ ](?:a|to)[ ]\d)
    (?:\.\d{{3}})?(?:-?[a-z]\b)?(?!\w)"""
_SENTENCE_GOES_ON = rf"\b{NOT_NAMES}[ ][^\W\d]|(?<=\w{{5}}|...\d\d)\.[ ]"
# Up to the last number that is still part of the address.
_ADDRESS = LazyPattern(
    rf"""(?=.{{0,80}}[a-z]{{2}})(?=.{{0,80}}[ \#])[^\d\n@:?!$]{{0,80}}+{_HOUSE_NUMBER}
    (?:(?:(?!{_SENTENCE_GOES_ON})[^\d\n@:?!$(]){{0,40}}+{_HOUSE_NUMBER}){{0,6}}"""
)
_LIKE_A_STREET = LazyPattern(
    rf"(?!{any_of(TOWNS)}\b)(?:{any_of(STREETS)}[ .]|(?:los|las|san|santa)[ ]|.*\bs/n\b)"
)
_IN_A_BUILDING = re.compile(r"bodega|pasillo|sala|estante|modulo|aisle|room|shelf|warehouse")
_A_SENTENCE = LazyPattern(rf"(?<![^ ])(?!(?:km|lo|y)[ ]){NOT_NAMES}[ ]|[?!]")
_ALL_WORDS = re.compile(r"[^\W\d_]{1,30}+(?:[ ,.'’-]{1,2}[^\W\d_]{1,30}+){0,7}")
_CAPITALIZED = re.compile(r"(?:[A-ZÀ-Þ][^\W\d_]+ )(?:(?:de|del|la|[A-ZÀ-Þ][^\W\d_]+)(?: |$)){1,5}")
_NOT_A_WORD = re.compile(r"\d|[a-z][A-Z]|\w[@#$%&*!+]")
# A user name that a person chose, such as jperez88. A generated id does not match.
_CHOSEN_USERNAME = LazyPattern(
    rf"""(?!{any_of("user usuario usr cus cust customer cli client cliente test qa demo anon auth")}
        (?![a-z])|[0-9a-f-]{{8,}}$)
    [a-z]{{1,30}}+(\.[a-z]{{2,30}}+\d{{0,4}}|(?<=[a-z]{{4}})(?:_[a-z]{{2,30}}+|_?\d{{1,4}}|))"""
)


def find_in_field(field: Field) -> list[Span]:
    """The personal data in a field, as spans of the whole text."""
    find = _FINDERS.get(field.role)
    if find is None or len(field.value) > _LONGEST_VALUE:
        return []
    value = PLACEHOLDER.sub(lambda held: "\0" * len(held[0]), field.value)
    bare = value.strip("\"'`*,; ")
    field = field._replace(value=bare, start=field.start + value.find(bare))
    folded = fold(bare)
    if _EMPTY_VALUE.regex.fullmatch(folded):
        return []
    return [Span(field.start + s, field.start + e, kind) for s, e, kind in find(field, folded)]


def _numbers(kind: Kind, field: Field, folded: str) -> Iterator[Span]:
    if len(re.findall("[a-z]{2,}", folded)) > _MOST_OTHER_WORDS:
        return
    features = TextFeatures(field.value, folded)
    fewest = SHORTEST_UNNAMED_ACCOUNT if field.role is Role.UNDER_ACCOUNT else 0
    for whole in _NUMBER.regex.finditer(folded):
        cue = cue_of(features, *whole.span()) or kind
        if cue in (HARMLESS, MONEY) or (whole[0][0].isalpha() and kind not in _WITH_LETTERS):
            continue
        several = _SIDE_BY_SIDE.fullmatch(whole[0])
        for number in _UNSPACED.finditer(folded, *whole.span()) if several else [whole]:
            other = _CALENDAR.match(number[0]) or is_amount(features, *number.span())
            if len(number[0]) >= fewest and not other and suits_cue(number[0], cue):
                yield Span(*number.span(), cue)


def _birth(field: Field, folded: str) -> Iterator[Span]:
    dates = list(DATE.spans(folded, Kind.BIRTH_DATE))
    if not field.in_prose and re.fullmatch(r"-?\d{1,13}(?:\.0)?", folded):
        dates = [Span(0, len(folded), Kind.BIRTH_DATE)]
    yield from (date for date in dates if not is_historical(folded[date.start : date.end]))


def _address(field: Field, folded: str) -> Iterator[Span]:
    if "\0" in folded:
        return
    degrees = list(_DEGREES.spans(folded, Kind.COORDINATE))
    if len(degrees) > 1 or (degrees and not re.search("[a-z]{4}", folded)):
        yield from degrees
        return
    if numbered := _ADDRESS.regex.match(folded):
        street = re.split(r"\d", folded)[0]
        if not _A_SENTENCE.regex.search(street) or _LIKE_A_STREET.regex.match(street):
            yield Span(0, numbered.end() if street else _to_comma(folded), Kind.ADDRESS)
    elif field.role is Role.STREET or _LIKE_A_STREET.regex.match(folded):
        street = field.value[: _to_comma(folded)]
        prose = field.in_prose and (street.islower() or _A_SENTENCE.regex.search(folded))
        if not prose and re.search("[a-z]{2}", folded) and street.count(" ") < 7:
            yield Span(0, len(street), Kind.ADDRESS)


def _to_comma(folded: str) -> int:
    return len(re.split(r"[,\n]", folded)[0].removesuffix("."))


def _location(field: Field, folded: str) -> Iterator[Span]:
    """A location is often a shelf or a room, so it is an address only with a house's number."""
    for span in _address(field, folded):
        house = re.search(r"[a-z]{3},? #?\d{3,5}\b", folded) and not _IN_A_BUILDING.search(folded)
        if span.kind == Kind.COORDINATE or house:
            yield span


def _house_number(field: Field, folded: str) -> Iterator[Span]:
    if re.fullmatch(r"[a-z]|(?:[a-z#°º.]{1,12} ?){0,2}\d[\da-z .°º-]{0,12}", folded):
        yield Span(0, len(folded.removesuffix(".")), Kind.ADDRESS)


def _secret(field: Field, folded: str) -> Iterator[Span]:
    value = field.value.removesuffix(".") if field.in_prose else field.value
    if field.role is Role.PASSWORD and not field.in_prose:
        of_keys = is_cue(value) or (value.istitle() and is_known(value))
        no_password = of_keys or (" " in value and _A_SENTENCE.regex.search(folded))
        taken = None if no_password else re.fullmatch(r"[^\s\0]{3,}(?: [^\s\0]+){0,3}", value)
    else:
        taken = re.fullmatch(r"[^\s\0]{3,}|\d{3}[ -]\d{3}", value) and _NOT_A_WORD.search(value)
    if taken and not _CALENDAR.match(value):
        yield Span(0, len(value), Kind.SECRET)


def _name(field: Field, folded: str) -> Iterator[Span]:
    name = field.value.removesuffix(".")
    prose = field.in_prose and _A_SENTENCE.regex.search(folded)
    if _ALL_WORDS.fullmatch(name) and not prose and not (name.islower() and is_cue(name)):
        yield Span(0, len(name), Kind.NAME)


def _person(field: Field, folded: str) -> Iterator[Span]:
    """A person's name, id or user name. In prose, `Cliente:` only opens a turn of a chat."""
    if field.in_prose:
        return
    if _CAPITALIZED.fullmatch(field.value):
        yield Span(0, len(folded), Kind.NAME)
    elif re.fullmatch(r"[1-9]\d{6,8}(?:\.0)?", folded) and field.role is not Role.EMAIL:
        yield Span(0, len(folded), Kind.ID)
    elif (chosen := _CHOSEN_USERNAME.regex.fullmatch(folded)) and (
        chosen[1] or field.role is Role.USER_ID
    ):
        yield Span(0, len(folded), Kind.HANDLE)


def _username(field: Field, folded: str) -> Iterator[Span]:
    if " " in folded:
        yield from _person(field, folded)
    elif re.fullmatch(r"@?[\w.-]{2,60}", folded):
        yield Span(0, len(folded.removesuffix(".")), Kind.HANDLE)


def _plate(field: Field, folded: str) -> Iterator[Span]:
    shape = r"(?=.*[a-z])(?=.*\d\d)[a-z\d]{1,7}(?:[ .·-][a-z\d]{1,4}){0,3}"
    if len(folded) < 12 and re.fullmatch(shape, folded):
        yield Span(0, len(folded), Kind.PLATE)


_FINDERS: dict[Role, _Finder] = {
    Role.RUT: partial(_numbers, Kind.RUT),
    Role.ID: partial(_numbers, Kind.ID),
    Role.PASSPORT: partial(_numbers, Kind.PASSPORT),
    Role.PHONE: partial(_numbers, Kind.PHONE),
    Role.CARD: partial(_numbers, Kind.CARD),
    Role.ACCOUNT: partial(_numbers, Kind.ACCOUNT),
    Role.UNDER_ACCOUNT: partial(_numbers, Kind.ACCOUNT),
    Role.EMAIL: _person,
    Role.PLATE: _plate,
    Role.BIRTH: _birth,
    Role.ADDRESS: _address,
    Role.STREET: _address,
    Role.HOUSE_NUMBER: _house_number,
    Role.LOCATION: _location,
    Role.PASSWORD: _secret,
    Role.SECRET: _secret,
    Role.NAME: _name,
    Role.PERSON: _person,
    Role.USERNAME: _username,
    Role.USER_ID: _person,
}
