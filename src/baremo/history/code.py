"""Where a prompt is code and not prose: its identifiers, but not its strings or comments."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import PurePath

from baremo.domain.personal import Kind, Span
from baremo.privacy.placeholders import PLACEHOLDER
from baremo.privacy.rewriting import disjoint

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


class Code:
    """`identifiers` are in order, and do not overlap."""

    def __init__(self, file_name: str, text: str) -> None:
        self.text = text
        self._lexed = dict(_in_programs(file_name, text))
        shaped = (found.span() for found in _SHAPED_AS_CODE.finditer(text))
        held = {(found.start() + 1, found.end() - 1) for found in PLACEHOLDER.finditer(text)}
        stretches = {*self._lexed.items(), *shaped} - held
        self.identifiers = disjoint(Span(start, end, "") for start, end in stretches)
        self._starts = [identifier.start for identifier in self.identifiers]

    def around(self, span: Span) -> Span | None:
        """The identifier that holds all of it."""
        at = bisect_right(self._starts, span.start) - 1
        return self.identifiers[at] if at >= 0 and span.end <= self.identifiers[at].end else None

    def explains(self, span: Span) -> bool:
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
