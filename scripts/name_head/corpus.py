"""Synthetic text with its names marked.

A template is a line of templates/KIND.LANGUAGE.txt. `{slot}` is filled, `(a|b)` is a choice,
`<Rosa>` is a name, `\\n` is a line break, and `{{` and `}}` are braces.
"""

import random
import re
import unicodedata
import zlib
from dataclasses import dataclass
from pathlib import Path

from scripts.name_head.fillers import NAME_MARKS, UNSCORED_MARKS, Fillers
from scripts.name_head.tally import Spans

_HELD_OUT_ONE_IN = 8
_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
_SLOT = re.compile(r"\{(\w+)\}")
_WRITTEN_NAME = re.compile(r"<([\w ]+)>")
_MARKED = re.compile("([{}{}{}{}])".format(*NAME_MARKS, *UNSCORED_MARKS))
_PLACEHOLDER = re.compile(r"\[\w+_1\]")


@dataclass(frozen=True)
class Example:
    text: str
    names: Spans
    unscored: Spans


def examples(count: int, seed: int, *, held_out: bool) -> list[Example]:
    """Held-out examples come from templates that the others never use."""
    chance = random.Random(seed)
    fillers = {language: Fillers(language, chance) for language in ("es", "en")}
    templates = {language: _templates(language, held_out) for language in fillers}
    made = []
    for language in chance.choices(["es", "en"], [3, 2], k=count):
        chosen = chance.choices(templates[language], k=chance.choice([1, 1, 1, 1, 1, 2, 3]))
        lines = [_filled(template, fillers[language], chance) for template in chosen]
        made.append(_unmarked(_as_typed(chance.choice([" ", ". ", "\n"]).join(lines), chance)))
    return made


def _templates(language: str, held_out: bool) -> list[str]:
    templates = []
    for path in sorted(Path(__file__).with_name("templates").glob(f"*.{language}.txt")):
        lines = path.read_text(encoding="utf-8").splitlines()
        if path.name.startswith("turns"):  # bare slots, with no wording to hold out
            templates += lines if held_out else lines * 3
        else:
            templates += [line for line in lines if _is_held_out(line) == held_out]
    return templates


def _is_held_out(template: str) -> bool:
    return zlib.crc32(template.encode()) % _HELD_OUT_ONE_IN == 0


def _filled(template: str, fillers: Fillers, chance: random.Random) -> str:
    text = _WRITTEN_NAME.sub(lambda match: match[1].join(NAME_MARKS), template)
    text = _CHOICE.sub(lambda match: chance.choice(match[1].split("|")), text)
    text = _SLOT.sub(lambda match: fillers.fill(match[1]), text)
    text = text.replace("{{", "{").replace("}}", "}").replace("\\n", "\n")
    return text[0].upper() + text[1:]


def _as_typed(text: str, chance: random.Random) -> str:
    """The text as people type it: in any case, and often without accents or punctuation."""
    if chance.random() < 0.2:
        text = re.sub("[\u0300\u0301\u0308]", "", unicodedata.normalize("NFD", text))
        text = unicodedata.normalize("NFC", text)
    if chance.random() < 0.15:
        text = re.sub(r"[¿¡]|[,.:;?!](?=\s|$)", "", text)
    if chance.random() < 0.15:
        text = re.sub("[a-z]{4,}", lambda match: _mistyped(match[0], chance), text)
    casings = [str, str.lower, str.upper, str.title, _names_lower, _names_upper]
    cased = chance.choices(casings, [42, 42, 5, 2, 6, 3])[0](text)
    return _PLACEHOLDER.sub(lambda match: match[0].upper(), cased)


def _mistyped(word: str, chance: random.Random) -> str:
    if chance.random() > 0.2:
        return word
    place = chance.randrange(1, len(word) - 1)
    one, other = word[place : place + 2]
    return word[:place] + chance.choice([one, other + one, one + one + other]) + word[place + 2 :]


def _names_lower(text: str) -> str:
    return re.sub(".*?".join(NAME_MARKS), lambda match: match[0].lower(), text)


def _names_upper(text: str) -> str:
    return re.sub(".*?".join(NAME_MARKS), lambda match: match[0].upper(), text)


def _unmarked(marked: str) -> Example:
    text, start = "", 0
    spans: dict[str, Spans] = {NAME_MARKS[1]: [], UNSCORED_MARKS[1]: []}
    for part in _MARKED.split(marked):
        if part in (NAME_MARKS[0], UNSCORED_MARKS[0]):
            start = len(text)
        elif part in spans:
            spans[part].append((start, len(text)))
        else:
            text += part
    return Example(text, *spans.values())
