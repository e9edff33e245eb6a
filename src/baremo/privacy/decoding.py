"""Decodes escapes, URL encoding, HTML entities and Unicode look-alikes before a search."""

import html
import re
import unicodedata
from functools import lru_cache

from baremo.domain.personal import Span
from baremo.privacy.edits import Edit, EditedText

# How many times over a text may have been encoded.
_LAYERS = 5
_ESCAPE = re.compile(
    r"""(?P<slashes>\\++)(?P<escaped>u[0-9a-fA-F]{4}|(?:x[0-9a-fA-F]{2})|[nrt"'/_.@+()-])?
    |(?P<bold>(?<!\*)\*\*(?!\*))
    |(?P<percent>%(?:25)*(?:[c-fC-F][0-9a-fA-F](?:%(?:25)*[89abAB][0-9a-fA-F]){1,3}
                            |[2-7][0-9a-fA-F]|0[9adAD]|[defDEF][0-9a-fA-F]))
    |&(?:amp;)*(?P<entity>\#[0-9]{1,6}|\#[xX][0-9a-fA-F]{1,5}|[A-Za-z]{2,8});""",
    re.VERBOSE,
)
_BYTE = re.compile(r"%(?:25)*([0-9a-fA-F]{2})")
_BLANKS = {"n": "\n", "r": "\r", "t": "\t"}
_UNUSUAL = re.compile(r"[^\t\n\r -~\xa1-\xac\xae-\xff]")
_ACCENT = re.compile(r"[\u0300-\u036f]{1,4}")
_LOOK_ALIKES = {
    "\u2212": "-",
    "\u2043": "-",
    "\u2018": "'",
    "\u2019": "'",
    "\u201c": '"',
    "\u201d": '"',
    "\u3002": ".",
    "\u2044": "/",
    "\u0130": "I",  # the one letter whose lower case is longer
    "\u3164": "",
    "\u2800": " ",
}
_UNACCENTED = str.maketrans("áàâäãåéèêëíìîïóòôöõúùûüñçý", "aaaaaaeeeeiiiiooooouuuuncy")
_UNACCENTED_BYTES = bytes(_UNACCENTED.get(code, code) for code in range(256))


class DecodedText:
    """A text as a person would read it, with a way back to positions in the original.

    `folded` is `text` in lower case without accents, and has the same length.
    """

    __slots__ = ("_steps", "folded", "text")

    def __init__(self, source: str) -> None:
        self._steps: list[EditedText] = []
        self.text = source
        for _ in range(_LAYERS):
            unescaped = self._rewrite(_unescaped(self.text))
            if not (self._rewrite(_normalized(self.text)) or unescaped):
                break
        self.folded = fold(self.text)

    def _rewrite(self, edits: list[Edit]) -> bool:
        if edits:
            self._steps.append(EditedText(self.text, edits))
            self.text = self._steps[-1].text
        return bool(edits)

    def in_source(self, span: Span) -> Span:
        for step in reversed(self._steps):
            span = step.in_source(span)
        return span


def fold(text: str) -> str:
    """The text in lower case without accents. Unlike `domain.text.folded`, it keeps positions."""
    lower = text.lower()
    if lower.isascii():
        return lower
    try:
        return lower.encode("latin-1").translate(_UNACCENTED_BYTES).decode("latin-1")
    except UnicodeEncodeError:
        return lower.translate(_UNACCENTED)


def _unescaped(text: str) -> list[Edit]:
    if "\\" not in text and "%" not in text and "&" not in text and "**" not in text:
        return []
    edits = [(*escape.span(), _meaning(escape)) for escape in _ESCAPE.finditer(text)]
    return [(start, end, meant) for start, end, meant in edits if meant != text[start:end]]


def _meaning(escape: re.Match[str]) -> str:
    """The text that an escape stands for."""
    if escaped := escape["escaped"]:
        return chr(int(escaped[1:], 16)) if len(escaped) > 1 else _BLANKS.get(escaped, escaped)
    if percent := escape["percent"]:
        encoded = bytes.fromhex("".join(_BYTE.findall(percent)))
        try:
            return encoded.decode()
        except UnicodeDecodeError:
            return encoded.decode("latin-1")
    if entity := escape["entity"]:
        return html.unescape(f"&{entity};")
    return "" if escape["bold"] else escape[0]


def _normalized(text: str) -> list[Edit]:
    """Edits that replace unusual characters with plain ones, and remove invisible ones."""
    edits: list[Edit] = []
    done = 0
    for unusual in _UNUSUAL.finditer(text):
        start, end = unusual.span()
        if start < done:
            continue
        if start > done and (accents := _ACCENT.match(text, start)):
            start, end = start - 1, accents.end()
            plain = _plain(unicodedata.normalize("NFC", text[start:end])[0])
        else:
            plain = _plain(unusual[0])
        if plain != text[start:end]:
            edits.append((start, end, plain))
            done = end
    return edits


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    if character.isspace():
        return " "
    category = unicodedata.category(character)
    if category in ("Cf", "Cc", "Cs", "Mn", "Me"):
        return ""
    if category == "Pd":
        return "-"
    if category == "Nd":
        return str(unicodedata.digit(character))
    compatible = unicodedata.normalize("NFKC", character)
    return compatible if compatible.isascii() else character
