"""Finds the question, the expected answer and the bad one in a ticket's free text."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from baremo.cases.fields import ALIASES, by_spelling
from baremo.formats.rows import plain_name

_OWN_WORDS = {
    "input": "prompt, user, usuario, cliente, user question, user message, mensaje, "
    "mensaje del usuario, pregunta del cliente, what was asked",
    "expected": "expected output, expected behavior, expected behaviour, comportamiento esperado, "
    "what should happen, debería responder, se esperaba",
    "bad_answer": "actual, actual output, actual result, actual response, actual behavior, "
    "actual behaviour, bot, bot answer, bot response, assistant, asistente, obtenido, observed, "
    "got, resultado actual, respuesta actual, comportamiento actual, answer, "
    + ",".join(ALIASES["answer"]),
    "criteria": "",
    "critical": "",
    "": "steps, steps to reproduce, pasos, pasos para reproducir, environment, ambiente, entorno, "
    "notes, note, notas, nota, comments, comentarios, version, versión, description, descripción, "
    "reported by, reportado por, additional context, severity, severidad, prioridad, priority",
}
SECTIONS = by_spelling(
    {
        name: ",".join(filter(None, [name, words, *ALIASES.get(name, ())]))
        for name, words in _OWN_WORDS.items()
    }
)
_SPEAKER_LABELS = ("user", "usuario", "cliente")
_ROLES = {"input": "user", "bad_answer": "assistant"}
_HEADING = re.compile(r"(?:#{1,6}|h[1-6]\.)\s+(.*)")
_LABEL = re.compile(r"[-*•>\d.) ]{0,6}[*_]{0,2}([^:*\n]{1,40})(?:[*_]{0,2}:[*_]{0,2}|\*{1,2}$)(.*)")
_FENCE = re.compile(
    r"\{(?:quote|code|noformat|panel)(?::[^{}]{0,80})?\}|^```\w*$|^> ?", re.MULTILINE
)
_QUOTED_QUESTION = re.compile(r'["“«]([^"“”«»\n]{4,500}\?)["”»]')
_UNFILLED = "_No response_"


class _Section(NamedTuple):
    """A labelled part of a ticket. `field` is empty if the case has no use for it."""

    field: str
    label: str
    text: str


def sections_of(description: str) -> dict[str, Any]:
    """The case's fields, from the labels or headings in Markdown, Jira's markup or plain text."""
    sections = [one for one in _sections(description) if one.field and one.text]
    if any(one.field == "input" and one.label not in _SPEAKER_LABELS for one in sections):
        # Beside `Question:`, `Customer:` only says who asked it.
        sections = [one for one in sections if one.label not in _SPEAKER_LABELS]
    first = {one.field: one.text for one in reversed(sections)}
    return first | _conversation([one for one in sections if one.field in _ROLES])


def _conversation(turns: list[_Section]) -> dict[str, Any]:
    """In a pasted chat, the bug is in the answer to the user's last message."""
    asked = [at for at, turn in enumerate(turns) if turn.field == "input"]
    if len(asked) < 2:
        return {}
    said, later = turns[: asked[-1] + 1], turns[asked[-1] + 1 :]
    return {
        "input": [{"role": _ROLES[turn.field], "content": turn.text} for turn in said],
        "bad_answer": later[0].text if later else "",
    }


def _sections(description: str) -> Iterator[_Section]:
    parts: list[tuple[str, list[str]]] = [("", [])]
    for line in _without_comments(description).replace("\r\n", "\n").split("\n"):
        label, rest = _label(line.strip())
        if label is None:
            parts[-1][1].append(line)
        else:
            parts.append((label, [rest]))
    for label, lines in parts:
        text = _unwrapped("\n".join(lines))
        yield _Section(SECTIONS.get(label, ""), label, "" if text == _UNFILLED else text)


def quoted_question(text: str) -> str | None:
    match = _QUOTED_QUESTION.search(text)
    return match[1] if match else None


def _label(line: str) -> tuple[str | None, str]:
    """A known label or any heading, as a plain name, and the text after it."""
    heading = _HEADING.fullmatch(line)
    label = _LABEL.fullmatch(heading[1] if heading else line)
    if label and plain_name(label[1]) and plain_name(label[1]) in SECTIONS:
        return plain_name(label[1]), label[2]
    return (plain_name(heading[1][:100]) if heading else None), ""


def _without_comments(text: str) -> str:
    first, *rest = text.split("<!--")
    return first + "".join(part.partition("-->")[2] for part in rest)


def _unwrapped(text: str) -> str:
    text = _FENCE.sub("", text).strip()
    is_quoted = len(text) > 1 and text[0] + text[-1] in ('""', "“”", "«»", "``")
    return text[1:-1] if is_quoted and text[0] not in text[1:-1] else text
