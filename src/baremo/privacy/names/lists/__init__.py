"""Common names in Spanish and English, in lower case. Those that are also words are kept apart."""

from importlib.resources import files

GIVEN = "given"
SURNAMES = "surnames"
ALSO_WORDS = "also_words"
# Words that often follow a cue or a name, and are never part of it.
NOT_NAMES = "not_names"


def listed(kind: str) -> list[str]:
    return files(__name__).joinpath(f"{kind}.txt").read_text(encoding="utf-8").split()
