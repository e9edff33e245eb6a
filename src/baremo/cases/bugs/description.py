"""The question, the expected answer and the bad one, from a ticket's free text."""

import re

from baremo.cases.fields import ALIASES
from baremo.cases.words import meanings
from baremo.tables.rows import plain_name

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
SECTIONS = meanings(
    {
        name: ",".join(filter(None, [name, words, *ALIASES.get(name, ())]))
        for name, words in _OWN_WORDS.items()
    }
)
_HEADING = re.compile(r"(?:#{1,6}|h[1-6]\.)\s+(.*)")
_LABEL = re.compile(r"[-*•>\d.) ]{0,6}[*_]{0,2}([^:*\n]{1,40})(?:[*_]{0,2}:[*_]{0,2}|\*{1,2}$)(.*)")
_FENCE = re.compile(
    r"\{(?:quote|code|noformat|panel)(?::[^{}]{0,80})?\}|^```\w*$|^> ?", re.MULTILINE
)
_QUOTED_QUESTION = re.compile(r'["“«]([^"“”«»\n]{4,500}\?)["”»]')
_UNFILLED = "_No response_"


def sections_of(description: str) -> dict[str, str]:
    """The text under each known label or heading, in Markdown, Jira's markup or plain text."""
    sections: dict[str, list[str]] = {}
    current: list[str] = []
    for line in _without_comments(description).replace("\r\n", "\n").split("\n"):
        name, rest = _label(line.strip())
        if name is None:
            current.append(line)
        else:
            current = [rest]
            sections.setdefault(name, current)
    texts = {name: _unwrapped("\n".join(lines)) for name, lines in sections.items() if name}
    return {name: text for name, text in texts.items() if text and text != _UNFILLED}


def quoted_question(text: str) -> str | None:
    match = _QUOTED_QUESTION.search(text)
    return match[1] if match else None


def _label(line: str) -> tuple[str | None, str]:
    """A heading that we do not know has an empty name: it only ends the section before it."""
    heading = _HEADING.fullmatch(line)
    label = _LABEL.fullmatch(heading[1] if heading else line)
    if label and plain_name(label[1]) and plain_name(label[1]) in SECTIONS:
        return SECTIONS[plain_name(label[1])], label[2]
    return (SECTIONS.get(plain_name(heading[1][:100]), "") if heading else None), ""


def _without_comments(text: str) -> str:
    first, *rest = text.split("<!--")
    return first + "".join(part.partition("-->")[2] for part in rest)


def _unwrapped(text: str) -> str:
    text = _FENCE.sub("", text).strip()
    is_quoted = len(text) > 1 and text[0] + text[-1] in ('""', "“”", "«»", "``")
    return text[1:-1] if is_quoted and text[0] not in text[1:-1] else text
