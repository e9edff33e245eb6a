"""A prompt as it is kept for its diff: masked, with its code left readable."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from baremo.config.environment import without_secrets
from baremo.domain.personal import Kind, Span
from baremo.domain.text import folded
from baremo.history.code import Code
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.numbering import Numbering
from baremo.privacy.rewriting import Rewriting, disjoint

_PART = re.compile(r"[A-ZÁÉÍÓÚÑ]?[a-záéíóúüñ]+|[A-ZÁÉÍÓÚÜÑ]+(?![a-záéíóúüñ])")
_LONGEST_PARTICLE = 3


def masked_prompt(anonymizer: Anonymizer, file_name: str, text: str) -> str:
    text = without_secrets(text)
    code, (found,) = Code(file_name, text), anonymizer.spans([text])
    doubted = [span for span in found if span.kind == Kind.NAME and code.explains(span)]
    spans = [span for span in found if not code.explains(span)]
    if _words(text, doubted) & _words(text, spans):
        spans = _without_echoes(anonymizer, code, spans, doubted)
    people = [*_known_people(anonymizer, code, spans), *_full_names(code, doubted)]
    personal = {code.around(span) for span in people}
    beside = [span for span in doubted if code.around(span) in personal]
    return Numbering().masked([text], [disjoint([*spans, *people, *beside])])[0]


def _words(text: str, spans: Sequence[Span]) -> set[str]:
    names = (text[start:end] for start, end, kind in spans if kind == Kind.NAME)
    return {word for name in names for word in folded(name).split()}


def _without_echoes(
    anonymizer: Anonymizer, code: Code, spans: Sequence[Span], doubted: Sequence[Span]
) -> list[Span]:
    """A word once taken for a name is masked wherever it recurs, so the prose is read again."""
    blanked = Rewriting(code.text, [(start, end, "x" * (end - start)) for start, end, _ in doubted])
    again = _words(
        code.text, [s for s in anonymizer.spans([blanked.text])[0] if not code.around(s)]
    )
    echoes = _words(code.text, doubted) - again
    return [s for s in spans if s.kind != Kind.NAME or not _words(code.text, [s]) <= echoes]


def _known_people(anonymizer: Anonymizer, code: Code, spans: Sequence[Span]) -> Iterator[Span]:
    """The parts of identifiers that are names in the prose too, or in the lists of names."""
    proper = [span for span in spans if not code.text[span.start : span.end].islower()]
    in_prose = {word for word in _words(code.text, proper) if len(word) > _LONGEST_PARTICLE}
    parts = [list(_PART.finditer(code.text, start, end)) for start, end, _ in code.identifiers]
    spelt = [" ".join(part[0].lower() for part in own) for own in parts]
    for own, text, found in zip(parts, spelt, anonymizer.without_model().spans(spelt), strict=True):
        known = in_prose | _words(text, found)
        yield from (Span(*part.span(), Kind.NAME) for part in own if folded(part[0]) in known)


def _full_names(code: Code, doubted: Sequence[Span]) -> Iterator[Span]:
    """Two names in a row are no slip: `cartola_yerko_paillalef`."""
    for first, second in pairwise(doubted):
        if code.text[first.end : second.start] == "_":
            yield first
    yield from (span for span in doubted if "_" in code.text[span.start : span.end])
