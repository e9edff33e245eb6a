"""A text as people type it: in any case, with slips, and often without accents or punctuation."""

import random
import re
import unicodedata

from scripts.name_head.fillers import NAME_MARKS

_NAME = re.compile("({}.*?{})".format(*NAME_MARKS))
_PLACEHOLDER = re.compile(r"\[\w+_1\]")
_KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm"
_BY_EAR = [
    *(("qu", "k"), ("qu", "q"), ("ca", "ka"), ("co", "ko"), ("ce", "se"), ("ci", "si"), ("z", "s")),
    *(("v", "b"), ("b", "v"), ("ll", "y"), ("h", ""), ("ge", "je"), ("gi", "ji"), ("ch", "x")),
    *(("ado", "ao"), ("bue", "we"), ("s", "z"), ("s", "c"), ("rr", "r"), ("ñ", "n"), ("x", "s")),
]


def as_typed(text: str, chance: random.Random, *, in_haste: bool) -> str:
    if chance.random() < (0.55 if in_haste else 0.2):
        text = re.sub("[\u0300\u0301\u0308]", "", unicodedata.normalize("NFD", text))
        text = unicodedata.normalize("NFC", text)
    if chance.random() < (0.5 if in_haste else 0.15):
        text = re.sub(r"[¿¡]|[,.:;?!](?=\s|$)", "", text)
    if chance.random() < (0.25 if in_haste else 0.15):
        text = _with_slips(text, chance)
    casings = [str, str.lower, str.upper, str.title, _names_lower, _names_upper]
    cased = chance.choices(casings, [38, 46, 6, 2, 6, 2])[0](text)
    return _PLACEHOLDER.sub(lambda match: match[0].upper(), cased)


def _with_slips(text: str, chance: random.Random) -> str:
    """The text with typing errors, which are rarer in names."""

    def slipped(match: re.Match[str]) -> str:
        in_name = text.count(NAME_MARKS[0], 0, match.start()) > text.count(
            NAME_MARKS[1], 0, match.start()
        )
        slips = chance.random() < (0.05 if in_name else 0.35)
        return _mistyped(match[0], chance) if slips else match[0]

    return re.sub(r"[A-Z]?[a-zñáéíóú]{3,}", slipped, text)


def _mistyped(word: str, chance: random.Random) -> str:
    heard = [pair for pair in _BY_EAR if pair[0] in word]
    if heard and chance.random() < 0.4:
        return word.replace(*chance.choice(heard))
    if chance.random() < 0.1:
        return word + word[-1] * chance.randint(1, 3)
    place = chance.randrange(1, len(word) - 1)
    one, other = word[place : place + 2]
    key = _KEYBOARD.find(one)
    beside = chance.choice(_KEYBOARD[max(key - 1, 0) : key + 2]).strip()
    slip = chance.choice([one, other, other + one, one + one + other, beside + other])
    return word[:place] + slip + word[place + 2 :]


def _names_lower(text: str) -> str:
    return _NAME.sub(lambda match: match[0].lower(), text)


def _names_upper(text: str) -> str:
    return _NAME.sub(lambda match: match[0].upper(), text)
