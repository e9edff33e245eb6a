"""Reads HTML, Markdown and plain text as a flat list of headings and lines of text."""

import re
from dataclasses import dataclass
from html.parser import HTMLParser

from markdown_it import MarkdownIt

# Below h6 come a line that only looks like a heading, and then the question of a FAQ entry.
IMPLIED_HEADING, QUESTION = 7, 8

_LEVELS = {f"h{level}": level for level in range(1, 7)} | dict.fromkeys(
    ("dt", "summary", "caption"), IMPLIED_HEADING
)
_BLOCKS = {*_LEVELS, "p", "div", "li", "ul", "ol", "dd", "br", "tr", "table", "pre", "section"}
_EMPTY = {"br", "hr", "img", "input", "link", "meta"}
# The elements that a tag ends, since HTML lets their end tags be left out.
_ENDED_BY = {"p": {"p"}, "li": {"li", "p"}, "tr": {"td", "th", "tr"}}
_ENDED_BY |= {tag: pair for pair in ({"dt", "dd"}, {"td", "th"}) for tag in pair}
_NOT_CONTENT = {"script", "style", "title", "nav", "footer", "template", "svg", "select"}
_LONGEST_HEADING = 80
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.S)
_EMOJI = "\\u200d\\u2190-\\u2bff\\ufe0f\\U0001f000-\\U0001faff"
_TITLE = re.compile(r"[A-ZÁÉÍÓÚ][^\W\d]*(?:,? [^\W\d]+){0,6}")
_BULLETS = ("•", "·", "–", "✅", "✓", "✔")
# Bullets and emoji before a line, emoji after it, and emphasis that was never closed.
_DECORATION = re.compile(rf"^[•·–{_EMOJI} ]+|(?<![{_EMOJI} ])[{_EMOJI} ]+$|\*\*+")
_LABELLED = re.compile(r"(?:\S+ ){0,3}\S{3,}: .{1,60}(?<![.:])$")
_NUMBERING = re.compile(r"^(?:\d+(?:\.\d+)*[.)-]+\s*(?!\d)|\d+(?:\.\d+)+\s+(?=[¿A-Z]))")
_QUESTION = re.compile(
    r"(?:(?i:p|q|pregunta|question)\s?\d*\s?[:.)]\s*(?P<marked>[^?]{3,200}\?|[^?]{3,200}$)"
    r"|(?P<bare>(?:[^?.!]{3,200}\?\s*)+))(?P<rest>.*)"
)
_ANSWER_MARK = re.compile(r"^(?:(?i:r|a|respuesta|answer)\s?\d*\s?:|R[./]+-?)\s*")
# A long line was wrapped if it stops after a comma or a short word, or goes on in lower case.
_WRAPPED = re.compile(
    r"^([^#|\n].{39,})(?:(?<![.?!:])\n(?=[ \t]*[a-záéíóúñ(])|(?:(?<=,)|(?<= [a-z]{2}))\n(?=\w))",
    re.M,
)


@dataclass(frozen=True, slots=True)
class Line:
    """A heading has a `level`. An item is a list's entry, or a line such as `Monday: 9 to 5`."""

    text: str
    level: int = 0
    is_item: bool = False


def markdown_lines(text: str, *, html: bool = True) -> list[Line]:
    """Plain text is read this way too, so an indented line is not taken for code."""
    renderer = (
        MarkdownIt("commonmark", {"breaks": True, "html": html}).enable("table").disable("code")
    )
    return html_lines(renderer.render(_WRAPPED.sub(r"\1 ", _FRONT_MATTER.sub("", text))))


def html_lines(html: str) -> list[Line]:
    reader = _HtmlReader()
    reader.feed(html)
    reader.close()
    reader.end_line()
    lines = [Line("", 1), *reader.lines, Line("", 1)]
    return list(map(_with_neighbours, lines, lines[1:], lines[2:]))


def _with_neighbours(before: Line, line: Line, after: Line) -> Line:
    """A few words with no full stop, between two paragraphs, are a heading in plain text."""
    follows_text = before.text.endswith((".", "!")) or (before.level and "?" not in before.text)
    opens_text = not (after.level or after.is_item) and after.text.endswith((".", ":"))
    if follows_text and opens_text and not line.level and _TITLE.fullmatch(line.text):
        return Line(line.text, IMPLIED_HEADING)
    return line


class _HtmlReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Line] = []
        self._open: list[str] = []
        self._text = self._unlinked = self._plain = ""
        self._starts_item = self._is_header = False
        self._header: list[str] = []
        self._cells: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        while self._open and self._open[-1] in _ENDED_BY.get(tag, ()):
            self.handle_endtag(self._open[-1])
        if tag in _BLOCKS:
            self.end_line()
        if tag == "table":
            self._header = []
        if tag in ("li", "ul", "ol"):
            self._starts_item = tag == "li"
        if tag not in _EMPTY:
            self._open.append(tag)

    def handle_endtag(self, tag: str) -> None:
        """Close the element, and any inside it that was left open."""
        while tag in self._open:
            inner = self._open[-1]
            if inner in ("td", "th"):
                self._cells.append(self._take_text())
                self._is_header = inner == "th"
            elif inner == "tr":
                self._end_row()
            elif inner in _BLOCKS:
                self.end_line()
            if self._open.pop() == tag:
                break

    def handle_data(self, data: str) -> None:
        if _NOT_CONTENT.isdisjoint(self._open):
            self._text += data
            self._unlinked += "" if "a" in self._open else data
            self._plain += "" if "b" in self._open or "strong" in self._open else data

    def end_line(self) -> None:
        if "td" in self._open or "th" in self._open:
            self._text += " "
            return
        is_link, is_bold = (not re.search(r"[^\W\d]", t) for t in (self._unlinked, self._plain))
        level = next((_LEVELS[tag] for tag in self._open if tag in _LEVELS), 0)
        text = self._take_text()
        # A line of nothing but links is a menu or a table of contents.
        if re.search(r"\w", text) and (level or not is_link or re.search(r"://|@|\?$", text)):
            self.lines += _classified(text, level, is_bold, self._starts_item)
        self._starts_item &= not text

    def _end_row(self) -> None:
        cells, self._cells = self._cells, []
        if self._is_header and len(cells) > 1:
            self._header = cells
        elif len(cells) == 2 and cells[0].endswith("?"):
            self.lines += [Line(cells[0], QUESTION), Line(cells[1])]
        elif any(cells):
            names = self._header if len(self._header) == len(cells) else [""] * len(cells)
            self.lines.append(Line(row_text(list(zip(names, cells, strict=True)))))

    def _take_text(self) -> str:
        text = " ".join(self._text.split())
        self._text = self._unlinked = self._plain = ""
        return text


def row_text(cells: list[tuple[str, str]]) -> str:
    """A table's row as one sentence, with each value after its column's name."""
    return "; ".join(f"{name}: {value}" if name else value for name, value in cells if value)


def _classified(text: str, level: int, is_bold: bool, is_item: bool) -> list[Line]:
    """The line as a heading, a FAQ's question with any answer that follows it, or plain text."""
    is_item = is_item or text.startswith(_BULLETS) or bool(_LABELLED.match(text))
    text = _DECORATION.sub("", text)
    title = _NUMBERING.sub("", text)
    if asked := _QUESTION.fullmatch(title):
        answer = _ANSWER_MARK.sub("", asked["rest"].strip())
        question = Line((asked["marked"] or asked["bare"]).strip(), level or QUESTION)
        return [question, Line(answer)] if answer else [question]
    if level:
        return [Line(title, level)]
    is_short = len(text) <= _LONGEST_HEADING and not re.search(r"[.!]$|: \S|\$", text)
    if is_short and not is_item and (is_bold or text.isupper()) and not text.endswith(":"):
        return [Line(title, IMPLIED_HEADING)]
    return [Line(_ANSWER_MARK.sub("", text), is_item=is_item)]
