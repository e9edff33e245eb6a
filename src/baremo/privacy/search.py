"""Searches texts for personal data, and searches the masked result until nothing new is found.

The repetition is what makes masking twice change nothing, even with a model that reads context.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from baremo.config.privacy import PrivacyConfig
from baremo.domain.personal import Kind, Span
from baremo.privacy.allow_list import AllowList
from baremo.privacy.decoding import DecodedText
from baremo.privacy.detectors.address_words import TOWNS
from baremo.privacy.detectors.cues import HARMLESS, words_for
from baremo.privacy.edits import EditedText, merge_overlapping
from baremo.privacy.identifiers import IdentifierFinder
from baremo.privacy.mentions import MentionFinder
from baremo.privacy.names.pieces import Bounds, NameFinder
from baremo.privacy.placeholders import PLACEHOLDER
from baremo.privacy.structure.false_positives import drop_false_positives
from baremo.privacy.structure.parsing import read_fields

# Each round masks more, so only a text built for the purpose could need this many.
_ROUNDS = 8
_MASKED = re.compile(
    rf"{PLACEHOLDER.pattern}|\[(?:SECRET|LITERAL_[A-Z_]{{1,60}})\]|\$\{{\w{{1,64}}\}}"
)
_WITHOUT_OUTER_PUNCTUATION = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)

# For `_trim_name`.
_LAST_WORD = re.compile(r"[ ,]*(?<![^ ,])([^ ,]{2,20})\Z")
_AN_ID = re.compile(r"[ :#]{1,4}\[(?:rut|id)_1\]")
_A_NUMBER = re.compile(r"[ :#]{1,4}(?:n[°º] ?)?\d{4}")
_ID_LABELS = words_for([Kind.RUT, Kind.ID]) - {"nino", "col", "carne", "rol"}
_NUMBER_LABELS = words_for([HARMLESS])
_AFTER_AN_ADDRESS = re.compile(r"\[address_1\][ ,]{1,3}(?:(?:la|las|el|lo) )?\Z")
_TOWNS = {town.replace("_", " ") for town in TOWNS} | {town.split("_")[-1] for town in TOWNS}


class SearchedText:
    """A text and the spans found in it so far. `decoded` is the text with those masked."""

    __slots__ = ("_masking", "decoded", "spans", "text")

    def __init__(self, text: str, spans: Sequence[Span] = ()) -> None:
        self.text = text
        self._mask(list(spans))

    def _mask(self, spans: list[Span]) -> None:
        """Number every placeholder 1, so that no finding depends on the final numbering."""
        self.spans = spans
        edits = [(start, end, f"[{kind}_1]") for start, end, kind in spans]
        if "[" in self.text:
            edits += [(*held.span(), f"[{held[1]}_1]") for held in PLACEHOLDER.finditer(self.text)]
        self._masking = EditedText(self.text, sorted(edits)) if edits else None
        self.decoded = DecodedText(self._masking.text if self._masking else self.text)

    def add(self, found: list[Span]) -> bool:
        """Add spans that were found in `decoded`, and say whether any of them was new."""
        if not found:
            return False
        new = [self.decoded.in_source(span) for span in _unmasked(self.decoded.text, found)]
        if self._masking:
            new = [self._masking.in_source(span) for span in new]
        if new:
            self._mask(merge_overlapping([*self.spans, *new]))
        return bool(new)


def _unmasked(text: str, found: list[Span]) -> Iterator[Span]:
    """The parts of the spans that are not already placeholders."""
    blanked = _MASKED.sub(lambda masked: "\0" * len(masked[0]), text)
    for span in merge_overlapping(found):
        if blanked.find("\0", span.start, span.end) < 0:
            yield span
            continue
        start = span.start
        for piece in blanked[span.start : span.end].split("\0"):
            if left := _WITHOUT_OUTER_PUNCTUATION.search(piece):
                yield Span(start + left.start(), start + left.end(), span.kind)
            start += len(piece) + 1


def _names(searched: SearchedText, found: list[Bounds]) -> list[Span]:
    names = [
        name for start, end in found if (name := _trim_name(searched.decoded.folded, start, end))
    ]
    return drop_false_positives(names, read_fields(searched.decoded)) if names else names


class Search:
    """Runs the finders on texts, and adds to them whatever the allow list does not cover."""

    def __init__(self, config: PrivacyConfig, find_names: NameFinder, allowed: AllowList) -> None:
        self._identifiers = IdentifierFinder(config)
        self._allowed = allowed
        self._find_names = find_names

    def for_identifiers(self, searched: SearchedText) -> None:
        for _ in range(_ROUNDS):
            if not self._add(searched, self._identifiers.find(searched.decoded)):
                return

    def for_everything(self, texts: Sequence[SearchedText]) -> None:
        """Find identifiers and names."""
        for _ in range(_ROUNDS):
            if not texts:
                return
            for searched in texts:
                self.for_identifiers(searched)
            names = self._find_names([searched.decoded.text for searched in texts])
            texts = [
                searched
                for searched, found in zip(texts, names, strict=True)
                if self._add(searched, _names(searched, found))
            ]

    def for_mentions(
        self, conversations: Sequence[tuple[MentionFinder, Sequence[SearchedText]]]
    ) -> None:
        """Find the other mentions of each value in its conversation."""
        for _ in range(_ROUNDS):
            changed = [list(self._add_mentions(*conversation)) for conversation in conversations]
            self.for_everything([searched for texts in changed for searched in texts])
            conversations = [c for c, new in zip(conversations, changed, strict=True) if new]
            if not conversations:
                return

    def _add_mentions(
        self, finder: MentionFinder, texts: Sequence[SearchedText]
    ) -> Iterable[SearchedText]:
        for searched in texts:
            for start, end, kind in searched.spans:
                finder.add(kind, searched.text[start:end])
        return [
            searched for searched in texts if self._add(searched, finder.find(searched.decoded))
        ]

    def _add(self, searched: SearchedText, found: list[Span]) -> bool:
        left = (self._allowed.left_to_mask(searched.decoded, span) for span in found)
        return searched.add([span for spans in left for span in spans])


def _trim_name(folded: str, start: int, end: int) -> Span | None:
    """Drop a label or a town that the model took for a name because a placeholder is beside it.

    Of `Ana rut [RUT_1]`, only `Ana` is a name.
    """
    found = folded[start:end]
    if found in _TOWNS and _AFTER_AN_ADDRESS.search(folded, max(0, start - 20), start):
        return None
    if last := _LAST_WORD.search(found[-30:]):
        word = re.sub("[^a-z]", "", last[1])
        if (word in _ID_LABELS and _AN_ID.match(folded, end)) or (
            word in _NUMBER_LABELS and _A_NUMBER.match(folded, end)
        ):
            end -= len(last[0])
    return Span(start, end, Kind.NAME) if start < end else None
