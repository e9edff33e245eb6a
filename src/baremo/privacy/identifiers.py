"""Every kind of personal data but names: what rules can find without a model."""

import re
from collections.abc import Iterator
from functools import lru_cache

from baremo.config.privacy import PrivacyConfig, linear_pattern
from baremo.domain.personal import Kind, Span
from baremo.privacy.decoding import Reading
from baremo.privacy.detectors.addresses import find_addresses
from baremo.privacy.detectors.births import find_birth_dates
from baremo.privacy.detectors.codes import find_codes
from baremo.privacy.detectors.coordinates import find_coordinates
from baremo.privacy.detectors.emails import find_emails
from baremo.privacy.detectors.numbers import find_numbers
from baremo.privacy.detectors.one_time_codes import find_one_time_codes
from baremo.privacy.detectors.online import find_online
from baremo.privacy.detectors.secrets import find_secrets
from baremo.privacy.detectors.text_features import TextFeatures
from baremo.privacy.structure.contents import personal_in
from baremo.privacy.structure.reading import Field, read_fields
from baremo.privacy.structure.sparing import not_spared

# Where two find the very same stretch, the earlier gives the kind.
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
_LONGEST_REMEMBERED = 400
_LOOK_ALIKE = (Kind.RUT, Kind.PHONE, Kind.ACCOUNT)
_BARE_NUMBER = re.compile(r"[\d\s]+(?:\.0)?")


def _detected(text: str, folded: str) -> tuple[Span, ...]:
    features = TextFeatures(text, folded)
    found: list[Span] = []
    for detector in _DETECTORS:
        found += detector(features)
    return tuple(found)


# A run searches each case for its id, for the guard and for the store.
_remembered = lru_cache(maxsize=2**15)(_detected)


def _with_fields(text: str, by_shape: tuple[Span, ...], fields: list[Field]) -> tuple[Span, ...]:
    """Of a bare number, its own key knows the kind better than the words that come before it."""
    by_key = [span for field in fields for span in personal_in(field)]
    starts = {span.end: span.start for span in by_key if span.kind in _LOOK_ALIKE}
    others = [
        span
        for span in not_spared(by_shape, fields)
        if not (
            span.end in starts
            and not text[span.start : starts[span.end]].strip("0 ")
            and span.kind in (*_LOOK_ALIKE, Kind.ID)
            and _BARE_NUMBER.fullmatch(text, span.start, span.end)
        )
    ]
    return (*others, *by_key)


class Identifiers:
    def __init__(self, config: PrivacyConfig) -> None:
        self._patterns = {kind: linear_pattern(text) for kind, text in config.patterns.items()}

    def find(self, reading: Reading) -> list[Span]:
        """In no order, and perhaps overlapping."""
        detect = _remembered if len(reading.text) <= _LONGEST_REMEMBERED else _detected
        built_in = detect(reading.text, reading.folded)
        if fields := read_fields(reading):
            built_in = _with_fields(reading.text, built_in, fields)
        return [*self._by_users_patterns(reading.text), *built_in]

    def _by_users_patterns(self, text: str) -> Iterator[Span]:
        for kind, pattern in self._patterns.items():
            part = pattern.groupindex.get("value", 0)
            for match in pattern.finditer(text):
                start, end = match.span(part)
                if start < end:
                    yield Span(start, end, kind)
