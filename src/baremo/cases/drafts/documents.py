"""Splits a document into passages: a few sentences, with the headings that they are under."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from baremo.cases.drafts.markup import QUESTION, Line, html_lines, markdown_lines, row_text
from baremo.formats.read import SHEETS, SUFFIXES, read_documents, read_rows
from baremo.formats.rows import Headers
from baremo.formats.text import read_text
from baremo.formats.values import as_text
from baremo.scoring.judges.embedded.prose import joined, sentences, split_to_fit, stems

_PASSAGE_CHARACTERS = 600
_WITH_A_LIST_CHARACTERS = 900
_ITEM_CHARACTERS = 250
_VAGUE_STEMS = 2
_HTML = (".html", ".htm", ".xhtml")
_PAGE_ASSETS = (".css", ".js", ".svg", ".ico", ".woff", ".woff2")
_FAQ_COLUMNS = {
    "question": (
        *("questions", "q", "title", "pregunta", "preguntas", "pregunta frecuente", "consulta"),
        *("pregunta del cliente", "pregunta del usuario", "preguntas frecuentes", "faq"),
        *("customer question", "user question", "título", "pergunta"),
    ),
    "answer": (
        *("answers", "a", "response", "content", "body", "text", "respuesta", "respuestas"),
        *("respuesta del bot", "respuesta sugerida", "respuesta esperada", "respuesta tipo"),
        *("respuesta oficial", "contenido", "texto", "resposta"),
    ),
}
_FAQ_HEADERS = Headers(_FAQ_COLUMNS)


@dataclass(frozen=True, slots=True)
class Passage:
    """Each of its `lines` is one sentence, one item of a list or one row of a table."""

    file: str
    headings: tuple[str, ...]
    lines: tuple[Line, ...]

    @property
    def body(self) -> str:
        return text_of(self.lines)

    @property
    def text(self) -> str:
        return self.under_headings(self.body)

    @property
    def question(self) -> str | None:
        """The question that it answers, if it is an entry of a FAQ."""
        return next((title for title in self.headings[-1:] if title.endswith("?")), None)

    def under_headings(self, text: str) -> str:
        return joined([*self.headings[-2:], text])


def text_of(lines: Sequence[Line]) -> str:
    return joined([line.text for line in lines])


def read_passages(path: Path, name: str) -> list[Passage]:
    """The passages of a file, which they call `name`. One that is no text is an InputError."""
    passages = []
    above: list[Line] = []
    section: list[Line] = []
    for line in (*_lines(path, name), Line("", 1)):
        if line.level:
            titles = tuple(heading.text for heading in above if heading.text)
            passages += [Passage(name, titles, run) for run in _runs(section)]
            if not section and _introduces(above, line):
                above[-1] = replace(above[-1], level=above[-2].level)
            above, section = [*(one for one in above if _is_under(line, one)), line], []
        else:
            section.append(line)
    return passages


def _introduces(above: Sequence[Line], heading: Line) -> bool:
    """Whether the last heading is a question that the subsections from this one on answer."""
    is_question = len(above) > 1 and above[-1].level == QUESTION
    return (
        is_question
        and above[-2].level < heading.level < QUESTION
        and not heading.text.endswith("?")
    )


def _is_under(heading: Line, earlier: Line) -> bool:
    """A question such as `Who can apply?` is about the heading before it, even at its level."""
    if not heading.text.endswith("?"):
        return earlier.level < heading.level
    is_vague = len(stems(heading.text)) <= _VAGUE_STEMS
    return not earlier.text.endswith("?") and earlier.level < heading.level + is_vague


def _lines(path: Path, name: str) -> list[Line]:
    suffix = path.suffix.lower()
    if suffix in SHEETS:
        return list(_data_lines([row.cells for row in read_rows(path, _FAQ_COLUMNS, where=name)]))
    if suffix in SUFFIXES:
        return list(_data_lines([document for _, document in read_documents(path, name)]))
    if suffix in _HTML:
        return html_lines(read_text(path, name))
    if suffix in _PAGE_ASSETS:
        return []
    return markdown_lines(read_text(path, name), html=suffix != ".txt")


def _data_lines(value: Any) -> Iterator[Line]:
    """The entries of a FAQ, at any depth of a sheet, JSON or YAML; any other record as a row."""
    if isinstance(value, list):
        for item in value:
            yield from _data_lines(item)
    elif isinstance(value, dict):
        known = {_FAQ_HEADERS.known(str(key)): cell for key, cell in value.items() if cell}
        if "question" in known and "answer" in known:
            yield Line(" ".join(as_text(known["question"]).split()), QUESTION)
            yield from _data_lines(known["answer"])
        elif not as_text(known.get("question", "")).endswith("?"):
            yield from _record_lines(value)
    elif value is not None:
        yield from markdown_lines(as_text(value))


def _record_lines(record: dict[Any, Any]) -> Iterator[Line]:
    cells = []
    for key, cell in record.items():
        if isinstance(cell, list | dict) or str(key).endswith("?"):
            yield Line(str(key), QUESTION)
            yield from _data_lines(cell)
        elif cell is not None:
            cells.append((str(key), as_text(cell)))
    if text := row_text(cells):
        yield from (Line("", QUESTION), Line(text))


def _runs(section: Sequence[Line]) -> Iterator[tuple[Line, ...]]:
    """The section's sentences, in runs that fit a passage. A paragraph or list is seldom cut."""
    run: list[Line] = []
    for line in section:
        is_item = line.is_item and len(line.text) <= _ITEM_CHARACTERS
        room = _WITH_A_LIST_CHARACTERS if is_item else _PASSAGE_CHARACTERS
        whole = [line.text] if is_item else sentences(line.text)
        pieces = [piece for text in whole for piece in split_to_fit(text, len, _PASSAGE_CHARACTERS)]
        for number, piece in enumerate(pieces):
            coming = len(piece if number else line.text)
            if run and sum(len(one.text) for one in run) + coming > room:
                yield tuple(run)
                run = []
            run.append(Line(piece, is_item=is_item))
    if run:
        yield tuple(run)
