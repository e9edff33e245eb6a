import re
from collections.abc import Collection, Sequence
from string import ascii_uppercase

from baremo.domain.personal import PART

# Its groups are the kind and the number, which a part shares with its whole.
PLACEHOLDER = re.compile(rf"\[(?:{PART})?([A-Z]++(?:_[A-Z]++)*+)_([1-9][0-9]{{0,5}})\]")
MOST_PARTS = 8
# As a target may write one: in any case, and escaped for Markdown.
_LOOK_ALIKE = re.compile(r"\\?\[((?:[A-Za-z]{1,30}+\\?_){1,8}+[0-9]{1,6}+)\\?\]")


def part_of(whole: str, places: Sequence[int]) -> str:
    """The first and the third word of `[NAME_1]` are `[PART_AC_OF_NAME_1]`."""
    return f"[PART_{''.join(ascii_uppercase[place] for place in places)}_OF_{whole[1:]}"


def places_in(placeholder: str) -> list[int]:
    """Which parts of its whole a placeholder stands for; none if it is the whole."""
    part = re.match(PART, placeholder[1:])
    return [ascii_uppercase.index(letter) for letter in part[0].split("_")[1]] if part else []


def marked_as_literal(text: str, kinds: Collection[str], given: Collection[str]) -> str:
    """`[NAME_1]` becomes `[LITERAL_NAME]`, unless the text's author was given it.

    The number goes because the local judge would take it for the reference's.
    """

    def marked(written: re.Match[str]) -> str:
        plain = written[1].replace("\\", "").upper()
        held = PLACEHOLDER.fullmatch(f"[{plain}]")
        if held and held[1] in kinds and held[0] not in given:
            return f"[LITERAL_{held[1]}]"
        return written[0]

    return _LOOK_ALIKE.sub(marked, text) if "[" in text else text
