"""A short excerpt of what a server or a process sent, for an error's cause."""

from baremo.config.environment import without_secrets
from baremo.domain.text import printable

_CHARACTERS = 300


def excerpt(text: str) -> str:
    """The start of an error's text, for a cause.

    It is cut after a plain word, since the masking would not recognize half of a RUT or a name.
    """
    line = " ".join(printable(without_secrets(text[: 20 * _CHARACTERS])).split())
    if len(line) <= _CHARACTERS:
        return line
    words = line[:_CHARACTERS].split(" ")[:-1]
    while words and not (words[-1].isalpha() and words[-1].islower()):
        words.pop()
    return " ".join([*words, "…"])
