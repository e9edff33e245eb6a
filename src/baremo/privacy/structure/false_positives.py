"""Drops the spans that their key shows to be harmless, such as a sofa called Valentina."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache

from baremo.domain.personal import Kind, Span
from baremo.privacy.decoding import fold
from baremo.privacy.detectors.text_features import LazyPattern, any_of
from baremo.privacy.names.lists import GIVEN, SURNAMES, listed
from baremo.privacy.structure.key_words import ACCOUNTS, CARDS, THINGS, is_known
from baremo.privacy.structure.parsing import Field
from baremo.privacy.structure.roles import SHORTEST_UNNAMED_ACCOUNT, Role

_IDENTIFIER = re.compile(r"[a-z_][A-Za-z_./-]*|[A-Za-z]+(?:_[A-Za-z]+)+")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_BY_DIGITS_ALONE = (Kind.RUT, Kind.ID, Kind.PHONE, Kind.ACCOUNT)
_BEFORE_SOMEONE = LazyPattern(
    rf"""\b{any_of("para por a con for by to with from dr dra sr sra don dona mr mrs ms")}\b"""
)
_MOST_WORDS = 8


def drop_false_positives(spans: Sequence[Span], fields: Sequence[Field]) -> list[Span]:
    """The spans to keep. If several fields cover a span, all must agree to drop it."""
    ordered = sorted(fields, key=lambda field: field.start)
    starts = [field.start for field in ordered]

    def is_false_positive(span: Span) -> bool:
        last = bisect_right(starts, span.start)
        around = [field for field in ordered[max(0, last - 4) : last] if span.end <= field.end]
        votes = [_rules_out(field, span) for field in around if _has_a_vote(field, span)]
        return bool(votes) and all(votes)

    return [span for span in spans if not is_false_positive(span)]


def _has_a_vote(field: Field, span: Span) -> bool:
    return field.start == span.start if field.role.is_personal else _rules_out(field, span)


def _rules_out(field: Field, span: Span) -> bool:
    """Whether the field's role shows that the span is not personal."""
    value = field.value
    if field.role is Role.LABEL:
        a_key = is_known(value) or (not field.in_prose and _IDENTIFIER.fullmatch(value))
        return span.kind in (Kind.NAME, Kind.SECRET) and bool(a_key)
    if field.role is Role.PLAIN_NUMBER:
        return (
            span.kind in _BY_DIGITS_ALONE and not field.in_prose and bool(_NUMBER.fullmatch(value))
        )
    if field.role is Role.UNDER_ACCOUNT:
        return span.kind == Kind.ACCOUNT and len(value) < SHORTEST_UNNAMED_ACCOUNT
    if span.kind != Kind.NAME or value.count(" ") >= _MOST_WORDS or "\n" in value:
        return False
    before, name = value[: span.start - field.start], value[span.start - field.start :]
    if _BEFORE_SOMEONE.regex.search(fold(before)):
        return False
    one_word = " " not in name[: span.end - span.start]
    by_role = {
        Role.THING_NAME: True,
        Role.PRICED_NAME: bool(before) or _is_product_name(name),
        Role.STATUS: one_word,
    }
    return by_role.get(field.role, False)


def _is_product_name(name: str) -> bool:
    """Whether a name looks like a product, as `Cama Martina` and `Plan Hogar` do."""
    first, *others = fold(name).split()
    given, surnames = _listed(GIVEN), _listed(SURNAMES)
    named_after = not given.isdisjoint(others[:1]) and surnames.isdisjoint(others)
    return (named_after or first in THINGS | ACCOUNTS | CARDS) and first not in given | surnames


@cache
def _listed(names: str) -> frozenset[str]:
    return frozenset(map(fold, listed(names)))
