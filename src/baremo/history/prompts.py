"""Masks a prompt that is kept for its diff, and leaves the code in it readable."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import PurePath

from baremo.config.environment import without_secrets
from baremo.domain.personal import Kind, Span
from baremo.domain.text import folded
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.edits import EditedText, merge_overlapping
from baremo.privacy.numbering import Numbering
from baremo.privacy.placeholders import PLACEHOLDER

_PART = re.compile(r"[A-ZÁÉÍÓÚÑ]?[a-záéíóúüñ]+|[A-ZÁÉÍÓÚÜÑ]+(?![a-záéíóúüñ])")
_LONGEST_PARTICLE = 3
# Only languages in which a bare word is an identifier. In YAML or a shell it may be a value.
_LEXERS = {
    **dict.fromkeys(("py", "python"), "python"),
    **dict.fromkeys(("js", "mjs", "cjs", "javascript"), "javascript"),
    **dict.fromkeys(("ts", "mts", "typescript"), "typescript"),
    **dict.fromkeys(("cs", "csharp"), "csharp"),
    **dict.fromkeys(("kt", "kotlin"), "kotlin"),
    **dict.fromkeys(("rb", "ruby"), "ruby"),
    **dict.fromkeys(("rs", "rust"), "rust"),
    **{name: name for name in ("java", "go", "php")},
}
_FENCED = re.compile(r"^[ \t]*```(\w+)[^\n]*\n((?:(?![ \t]*```)[^\n]*\n)*)", re.MULTILINE)
# In any text: snake_case, CONSTANT_CASE, camelCase, an empty call, and a template's variable.
_SHAPED_AS_CODE = re.compile(
    r"(?<![\w@-])(?:[^\W_]++(?:_++[^\W_]++)++|[a-z]{2,}+[A-Z][a-z]\w*+|[a-z]\w*+(?=\(\)))"
    r"|(?:(?<=\{)|(?<=\{\{ ))[a-z_][a-z_.\d]*+(?= ?[}|])"
)
_IDENTIFIER = re.compile(r"[@$]?[^\W\d]\w*")
_USED_AS_CODE = re.compile(r"\b(?:class|import|new) (\w++)|\b(\w++)(?:\(|\.\w)")
_LOOK_UP = re.compile(r"[A-Za-z_]+(?:[.(\[]+[A-Za-z_]*[)\]]*)+")


class _Code:
    """Where a prompt is code and not prose. `identifiers` are in order, and do not overlap."""

    def __init__(self, file_name: str, text: str) -> None:
        self.text = text
        self._lexed = dict(_in_programs(file_name, text))
        shaped = (found.span() for found in _SHAPED_AS_CODE.finditer(text))
        placeholders = {
            (found.start() + 1, found.end() - 1) for found in PLACEHOLDER.finditer(text)
        }
        stretches = {*self._lexed.items(), *shaped} - placeholders
        self.identifiers = merge_overlapping(Span(start, end, "") for start, end in stretches)
        self._starts = [identifier.start for identifier in self.identifiers]

    def around(self, span: Span) -> Span | None:
        """The identifier that holds all of it."""
        at = bisect_right(self._starts, span.start) - 1
        return self.identifiers[at] if at >= 0 and span.end <= self.identifiers[at].end else None

    def is_code(self, span: Span) -> bool:
        """Whether it is a part of an identifier, a decorator, or code that looks a secret up."""
        if span.kind == Kind.NAME:
            return self.around(span) is not None
        if span.start not in self._lexed:
            return False
        if span.kind == Kind.HANDLE:
            line = self.text[self.text.rfind("\n", 0, span.start) + 1 : span.start + 1]
            return line.strip() == "@"
        looks_up = _LOOK_UP.fullmatch(self.text, span.start, span.end)
        is_called = self.text.startswith("(", span.end)
        return span.kind == Kind.SECRET and bool(looks_up or is_called)


def masked_prompt(anonymizer: Anonymizer, file_name: str, text: str) -> str:
    text = without_secrets(text)
    code, (found,) = _Code(file_name, text), anonymizer.spans([text])
    in_code = [span for span in found if span.kind == Kind.NAME and code.is_code(span)]
    spans = [span for span in found if not code.is_code(span)]
    if _words(text, in_code) & _words(text, spans):
        spans = _without_recurrences(anonymizer, code, spans, in_code)
    people = [*_known_people(anonymizer, code, spans), *_full_names(code, in_code)]
    personal = {code.around(span) for span in people}
    beside = [span for span in in_code if code.around(span) in personal]
    return Numbering().masked([text], [merge_overlapping([*spans, *people, *beside])])[0]


def _words(text: str, spans: Sequence[Span]) -> set[str]:
    names = (text[start:end] for start, end, kind in spans if kind == Kind.NAME)
    return {word for name in names for word in folded(name).split()}


def _without_recurrences(
    anonymizer: Anonymizer, code: _Code, spans: Sequence[Span], in_code: Sequence[Span]
) -> list[Span]:
    """A word once taken for a name is masked wherever it recurs, so the prose is read again."""
    blanks = [(start, end, "x" * (end - start)) for start, end, _ in in_code]
    (found,) = anonymizer.spans([EditedText(code.text, blanks).text])
    in_prose = _words(code.text, [span for span in found if not code.around(span)])
    only_in_code = _words(code.text, in_code) - in_prose
    return [s for s in spans if s.kind != Kind.NAME or not _words(code.text, [s]) <= only_in_code]


def _known_people(anonymizer: Anonymizer, code: _Code, spans: Sequence[Span]) -> Iterator[Span]:
    """The parts of identifiers that are names in the prose too, or in the lists of names."""
    proper = [span for span in spans if not code.text[span.start : span.end].islower()]
    in_prose = {word for word in _words(code.text, proper) if len(word) > _LONGEST_PARTICLE}
    parts = [list(_PART.finditer(code.text, start, end)) for start, end, _ in code.identifiers]
    spelt = [" ".join(part[0].lower() for part in own) for own in parts]
    for own, text, found in zip(parts, spelt, anonymizer.without_model().spans(spelt), strict=True):
        known = in_prose | _words(text, found)
        yield from (Span(*part.span(), Kind.NAME) for part in own if folded(part[0]) in known)


def _full_names(code: _Code, in_code: Sequence[Span]) -> Iterator[Span]:
    """Two names in a row are a person, even in an identifier: `cartola_yerko_paillalef`."""
    for first, second in pairwise(in_code):
        if code.text[first.end : second.start] == "_":
            yield first
    yield from (span for span in in_code if "_" in code.text[span.start : span.end])


def _in_programs(file_name: str, text: str) -> Iterator[tuple[int, int]]:
    if lexer := _LEXERS.get(PurePath(file_name).suffix.lower()[1:]):
        yield from _lexed(lexer, text, 0)
        return
    for block in _FENCED.finditer(text):
        if lexer := _LEXERS.get(block[1].lower()):
            yield from _lexed(lexer, block[2], block.start(2))


def _lexed(lexer: str, code: str, offset: int) -> Iterator[tuple[int, int]]:
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Keyword, Name

    # A lexer reads stray prose as identifiers too, so a capitalized word must be used as one.
    used = {declared or called for declared, called in _USED_AS_CODE.findall(code)}
    for start, kind, word in get_lexer_by_name(lexer).get_tokens_unprocessed(code):
        is_word = (kind in Name or kind in Keyword) and _IDENTIFIER.match(word)
        if is_word and (kind in Keyword or not word.istitle() or word in used):
            yield offset + start, offset + start + len(word)
