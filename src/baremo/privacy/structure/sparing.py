"""What looks personal by itself, and is not where it stands: a sofa called Valentina, a price."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache

from baremo.domain.personal import Kind, Span
from baremo.privacy.decoding import fold
from baremo.privacy.detectors.text_features import Pattern, any_of
from baremo.privacy.names.lists import GIVEN, SURNAMES, listed
from baremo.privacy.structure.key_words import ACCOUNTS, CARDS, THINGS, is_known
from baremo.privacy.structure.reading import Field
from baremo.privacy.structure.roles import SHORTEST_UNNAMED_ACCOUNT, Role

_IDENTIFIER = re.compile(r"[a-z_][A-Za-z_./-]*|[A-Za-z]+(?:_[A-Za-z]+)+")
_FIGURE = re.compile(r"-?\d+(?:\.\d+)?")
_BY_DIGITS_ALONE = (Kind.RUT, Kind.ID, Kind.PHONE, Kind.ACCOUNT)
_BEFORE_SOMEONE = Pattern(
    rf"""\b{any_of("para por a con for by to with from dr dra sr sra don dona mr mrs ms")}\b"""
)
_MOST_WORDS = 8


def not_spared(spans: Sequence[Span], fields: Sequence[Field]) -> list[Span]:
    """Two readers may see one value, and it is spared only if neither takes it for personal."""
    ordered = sorted(fields, key=lambda field: field.start)
    starts = [field.start for field in ordered]

    def is_spared(span: Span) -> bool:
        last = bisect_right(starts, span.start)
        around = [field for field in ordered[max(0, last - 4) : last] if span.end <= field.end]
        sparing = [_spares(field, span) for field in around if _has_a_say(field, span)]
        return bool(sparing) and all(sparing)

    return [span for span in spans if not is_spared(span)]


def _has_a_say(field: Field, span: Span) -> bool:
    return field.start == span.start if field.role.is_personal else _spares(field, span)


def _spares(field: Field, span: Span) -> bool:
    value = field.value
    if field.role is Role.LABEL:
        a_key = is_known(value) or (not field.loose and _IDENTIFIER.fullmatch(value))
        return span.kind in (Kind.NAME, Kind.SECRET) and bool(a_key)
    if field.role is Role.FIGURE:
        return span.kind in _BY_DIGITS_ALONE and not field.loose and bool(_FIGURE.fullmatch(value))
    if field.role is Role.OF_AN_ACCOUNT:
        return span.kind == Kind.ACCOUNT and len(value) < SHORTEST_UNNAMED_ACCOUNT
    if span.kind != Kind.NAME or value.count(" ") >= _MOST_WORDS or "\n" in value:
        return False
    before, name = value[: span.start - field.start], value[span.start - field.start :]
    if _BEFORE_SOMEONE.regex.search(fold(before)):
        return False
    one_word = " " not in name[: span.end - span.start]
    spared = {
        Role.THING: True,
        Role.PRICED: bool(before) or _is_a_model(name),
        Role.STATE: one_word,
    }
    return spared.get(field.role, False)


def _is_a_model(name: str) -> bool:
    """`Cama Martina`: a given name after a word that is none, and no surname. Or `Plan Hogar`."""
    first, *others = fold(name).split()
    given, surnames = _listed(GIVEN), _listed(SURNAMES)
    named_after = not given.isdisjoint(others[:1]) and surnames.isdisjoint(others)
    return (named_after or first in THINGS | ACCOUNTS | CARDS) and first not in given | surnames


@cache
def _listed(names: str) -> frozenset[str]:
    return frozenset(map(fold, listed(names)))
