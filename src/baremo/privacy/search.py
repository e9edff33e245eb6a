"""The search for personal data, repeated on the masked text until it finds nothing new.

That is why masking twice changes nothing, even with a model that reads context.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from baremo.config.privacy import PrivacyConfig
from baremo.domain.personal import Span
from baremo.privacy.allowed import AllowList
from baremo.privacy.decoding import Reading
from baremo.privacy.identifiers import Identifiers
from baremo.privacy.not_names import name_in
from baremo.privacy.placeholders import PLACEHOLDER
from baremo.privacy.recurrence import Known
from baremo.privacy.rewriting import Rewriting, disjoint
from baremo.privacy.structure.reading import read_fields
from baremo.privacy.structure.sparing import not_spared

NameFinder = Callable[[Sequence[str]], list[list[tuple[int, int]]]]
# Each round masks more, so only a text built for the purpose could need this many.
_ROUNDS = 8
_MASKED = re.compile(
    rf"{PLACEHOLDER.pattern}|\[(?:SECRET|LITERAL_[A-Z_]{{1,60}})\]|\$\{{\w{{1,64}}\}}"
)
_SUBSTANCE = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)


class Subject:
    """One text, what has been found in it, and how it reads with that masked."""

    __slots__ = ("_masking", "reading", "spans", "text")

    def __init__(self, text: str, spans: Sequence[Span] = ()) -> None:
        self.text = text
        self._mask(list(spans))

    def _mask(self, spans: list[Span]) -> None:
        """Every placeholder reads as number 1, so that no finding depends on the numbering."""
        self.spans = spans
        edits = [(start, end, f"[{kind}_1]") for start, end, kind in spans]
        if "[" in self.text:
            edits += [(*held.span(), f"[{held[1]}_1]") for held in PLACEHOLDER.finditer(self.text)]
        self._masking = Rewriting(self.text, sorted(edits)) if edits else None
        self.reading = Reading(self._masking.text if self._masking else self.text)

    def add(self, found: list[Span]) -> bool:
        """Mask these spans of `reading` too. False if they hold nothing that is still unmasked."""
        if not found:
            return False
        new = [self.reading.in_source(span) for span in _unmasked(self.reading.text, found)]
        if self._masking:
            new = [self._masking.in_source(span) for span in new]
        if new:
            self._mask(disjoint([*self.spans, *new]))
        return bool(new)


def _unmasked(text: str, found: list[Span]) -> Iterator[Span]:
    """The spans without the placeholders that they touch."""
    blanked = _MASKED.sub(lambda masked: "\0" * len(masked[0]), text)
    for span in disjoint(found):
        if blanked.find("\0", span.start, span.end) < 0:
            yield span
            continue
        start = span.start
        for piece in blanked[span.start : span.end].split("\0"):
            if left := _SUBSTANCE.search(piece):
                yield Span(start + left.start(), start + left.end(), span.kind)
            start += len(piece) + 1


def _names(subject: Subject, found: list[tuple[int, int]]) -> list[Span]:
    names = [name for start, end in found if (name := name_in(subject.reading.folded, start, end))]
    return not_spared(names, read_fields(subject.reading)) if names else names


class Search:
    def __init__(self, config: PrivacyConfig, find_names: NameFinder, allowed: AllowList) -> None:
        self._identifiers = Identifiers(config)
        self._allowed = allowed
        self._find_names = find_names

    def for_identifiers(self, subject: Subject) -> None:
        for _ in range(_ROUNDS):
            if not self._add(subject, self._identifiers.find(subject.reading)):
                return

    def for_everything(self, subjects: Sequence[Subject]) -> None:
        for _ in range(_ROUNDS):
            if not subjects:
                return
            for subject in subjects:
                self.for_identifiers(subject)
            names = self._find_names([subject.reading.text for subject in subjects])
            subjects = [
                subject
                for subject, found in zip(subjects, names, strict=True)
                if self._add(subject, _names(subject, found))
            ]

    def for_recurrences(self, conversations: Sequence[tuple[Known, Sequence[Subject]]]) -> None:
        for _ in range(_ROUNDS):
            changed = [list(self._recurring(*conversation)) for conversation in conversations]
            self.for_everything([subject for subjects in changed for subject in subjects])
            conversations = [c for c, new in zip(conversations, changed, strict=True) if new]
            if not conversations:
                return

    def _recurring(self, known: Known, subjects: Sequence[Subject]) -> Iterable[Subject]:
        for subject in subjects:
            for start, end, kind in subject.spans:
                known.add(kind, subject.text[start:end])
        return [subject for subject in subjects if self._add(subject, known.find(subject.reading))]

    def _add(self, subject: Subject, found: list[Span]) -> bool:
        left = (self._allowed.left_to_mask(subject.reading, span) for span in found)
        return subject.add([span for spans in left for span in spans])
