"""Runs every rule-based detector on a text: the built-in ones and the user's patterns."""

import re
from collections.abc import Iterator
from functools import lru_cache

from baremo.config.privacy import PrivacyConfig, linear_pattern
from baremo.domain.personal import Kind, Span
from baremo.privacy.decoding import DecodedText
from baremo.privacy.detectors.addresses import find_addresses
from baremo.privacy.detectors.births import find_birth_dates
from baremo.privacy.detectors.codes import find_codes
from baremo.privacy.detectors.coordinates import find_coordinates
from baremo.privacy.detectors.emails import find_emails
from baremo.privacy.detectors.numbers import find_numbers
from baremo.privacy.detectors.online import find_online
from baremo.privacy.detectors.secrets import find_one_time_codes, find_secrets
from baremo.privacy.detectors.text_features import TextFeatures
from baremo.privacy.structure.false_positives import drop_false_positives
from baremo.privacy.structure.field_values import find_in_field
from baremo.privacy.structure.parsing import Field, read_fields

# If two detectors find the same span, the earlier one decides its kind.
_DETECTORS = (
    find_emails,
    find_birth_dates,
    find_coordinates,
    find_codes,
    find_one_time_codes,
    find_numbers,
    find_secrets,
    find_addresses,
    find_online,
)
_LONGEST_CACHED = 400
# Kinds that a bare number could be any of.
_LOOK_ALIKE = (Kind.RUT, Kind.PHONE, Kind.ACCOUNT)
_BARE_NUMBER = re.compile(r"[\d\s]+(?:\.0)?")


def _detect(text: str, folded: str) -> tuple[Span, ...]:
    features = TextFeatures(text, folded)
    found: list[Span] = []
    for detector in _DETECTORS:
        found += detector(features)
    return tuple(found)


# A run searches each case three times: for its id, for the guard and for the store.
_detect_cached = lru_cache(maxsize=2**15)(_detect)


def _with_fields(text: str, by_shape: tuple[Span, ...], fields: list[Field]) -> tuple[Span, ...]:
    """Combine what the detectors found with what the text's keys announce.

    Where both found the same bare number, the key decides its kind.
    """
    by_key = [span for field in fields for span in find_in_field(field)]
    starts = {span.end: span.start for span in by_key if span.kind in _LOOK_ALIKE}
    others = [
        span
        for span in drop_false_positives(by_shape, fields)
        if not (
            span.end in starts
            and not text[span.start : starts[span.end]].strip("0 ")
            and span.kind in (*_LOOK_ALIKE, Kind.ID)
            and _BARE_NUMBER.fullmatch(text, span.start, span.end)
        )
    ]
    return (*others, *by_key)


class IdentifierFinder:
    def __init__(self, config: PrivacyConfig) -> None:
        self._patterns = {kind: linear_pattern(text) for kind, text in config.patterns.items()}

    def find(self, decoded: DecodedText) -> list[Span]:
        """The spans found, in no order and possibly overlapping."""
        detect = _detect_cached if len(decoded.text) <= _LONGEST_CACHED else _detect
        built_in = detect(decoded.text, decoded.folded)
        if fields := read_fields(decoded):
            built_in = _with_fields(decoded.text, built_in, fields)
        return [*self._by_users_patterns(decoded.text), *built_in]

    def _by_users_patterns(self, text: str) -> Iterator[Span]:
        for kind, pattern in self._patterns.items():
            part = pattern.groupindex.get("value", 0)
            for match in pattern.finditer(text):
                start, end = match.span(part)
                if start < end:
                    yield Span(start, end, kind)
