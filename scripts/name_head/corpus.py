"""Synthetic text with its names marked.

A template is a line of templates/KIND.LANGUAGE.txt. `{slot}` is filled, `(a|b)` is a choice,
`<Rosa>` is a name, `\\n` is a line break, and `{{` and `}}` are braces.
"""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from scripts.name_head.counts import Spans
from scripts.name_head.fillers import NAME_MARKS, UNSCORED_MARKS, Fillers
from scripts.name_head.typing_habits import as_typed

_TEXTS_A_TEMPLATE = {
    "chat": 14,
    "forms": 16,
    "posts": 14,
    "prose": 20,
    "questions": 110,
    "short": 110,
    "turns": 110,
    "lookalikes": 120,
    "mentions": 60,
}
_TYPED_IN_HASTE = ("questions", "short", "turns", "lookalikes")
# Their lines would make the second sentence of a text far more often than they do in life.
_NEVER_APPENDED = ("lookalikes", "mentions")
_HELD_OUT = 1 / 8
_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
_SLOT = re.compile(r"\{(\w+)\}")
_WRITTEN_NAME = re.compile(r"<([\w ]+)>")
_MARKED = re.compile("([{}{}{}{}])".format(*NAME_MARKS, *UNSCORED_MARKS))


@dataclass(frozen=True)
class Example:
    text: str
    names: Spans
    unscored: Spans
    held_out: bool
    kind: str


def examples(share: float, seed: int) -> Iterator[Example]:
    """Each template has its own seed, so that a new one leaves the others' texts as they were."""
    chance = random.Random()
    for language in ("es", "en"):
        fillers, templates = Fillers(language, chance), list(_templates(language))
        appended = [template for kind, template in templates if kind not in _NEVER_APPENDED]
        for number, (kind, template) in enumerate(templates):
            chance.seed(f"{seed} {template} {templates[:number].count((kind, template))}")
            held_out = chance.random() < _HELD_OUT
            for _ in range(int(_TEXTS_A_TEMPLATE[kind] * share + chance.random())):
                lines = [_filled(template, fillers, chance)]
                while kind not in _TYPED_IN_HASTE and chance.random() < 0.15:
                    lines.append(_filled(chance.choice(appended), fillers, chance))
                text = chance.choice([" ", ". ", "\n"]).join(lines)
                typed = as_typed(text, chance, in_haste=kind in _TYPED_IN_HASTE)
                # Bare slots have no wording to hold out.
                yield _unmarked(
                    typed, chance.random() < _HELD_OUT if kind == "turns" else held_out, kind
                )


def _templates(language: str) -> Iterator[tuple[str, str]]:
    for kind in _TEXTS_A_TEMPLATE:
        path = Path(__file__).with_name("templates") / f"{kind}.{language}.txt"
        yield from ((kind, line) for line in path.read_text(encoding="utf-8").splitlines())


def _filled(template: str, fillers: Fillers, chance: random.Random) -> str:
    text = _WRITTEN_NAME.sub(lambda match: match[1].join(NAME_MARKS), template)
    while _CHOICE.search(text):
        text = _CHOICE.sub(lambda match: chance.choice(match[1].split("|")), text)
    text = _SLOT.sub(lambda match: fillers.fill(match[1]), text)
    text = text.replace("{{", "{").replace("}}", "}").replace("\\n", "\n")
    text = re.sub(" +", " ", text).strip(" ,")
    return re.sub(r"^¿?\w", lambda match: match[0].upper(), text)


def _unmarked(marked: str, held_out: bool, kind: str) -> Example:
    text, start = "", 0
    spans: dict[str, Spans] = {NAME_MARKS[1]: [], UNSCORED_MARKS[1]: []}
    for part in _MARKED.split(marked):
        if part in (NAME_MARKS[0], UNSCORED_MARKS[0]):
            start = len(text)
        elif part in spans:
            spans[part].append((start, len(text)))
        else:
            text += part
    return Example(text, spans[NAME_MARKS[1]], spans[UNSCORED_MARKS[1]], held_out, kind)
