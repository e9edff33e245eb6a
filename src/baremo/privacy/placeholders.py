"""The syntax of placeholders such as `[NAME_1]` and `[PART_A_OF_NAME_1]`."""

import re
from collections.abc import Collection, Iterable, Sequence
from string import ascii_uppercase

from baremo.domain.personal import PART

# The groups are the kind and the number. A part has the same ones as its whole value.
PLACEHOLDER = re.compile(rf"\[(?:{PART})?([A-Z]++(?:_[A-Z]++)*+)_([1-9][0-9]{{0,5}})\]")
MOST_PARTS = 8
# A placeholder as a bot may write it: in any case, and perhaps escaped for Markdown.
_LOOK_ALIKE = re.compile(r"\\?\[((?:[A-Za-z]{1,30}+\\?_){1,8}+[0-9]{1,6}+)\\?\]")


def whole_of(placeholder: re.Match[str]) -> str:
    """The placeholder of the whole value: `[NAME_1]` for itself and for each of its parts."""
    return f"[{placeholder[1]}_{placeholder[2]}]"


def placeholders_in(texts: Iterable[str]) -> set[tuple[str, int]]:
    """The kind and the number of each placeholder."""
    return {(kind, int(number)) for text in texts for kind, number in PLACEHOLDER.findall(text)}


def unnumbered(text: str) -> str:
    """The text with only the kind of each placeholder: `[NAME]`."""
    return PLACEHOLDER.sub(r"[\1]", text)


def renumbered(
    texts: Sequence[str], moved: set[tuple[str, int]], avoiding: set[tuple[str, int]]
) -> list[str]:
    """The texts with new numbers for the `moved` placeholders, past theirs and those to avoid."""
    own = placeholders_in(texts)
    used, numbers = own | avoiding, {}
    for kind, number in sorted(own & moved):
        numbers[kind, str(number)] = new = 1 + max(n for other, n in used if other == kind)
        used.add((kind, new))

    def moved_one(held: re.Match[str]) -> str:
        return f"{held[0].rpartition('_')[0]}_{numbers.get((held[1], held[2]), held[2])}]"

    return [PLACEHOLDER.sub(moved_one, text) for text in texts]


def part_of(whole: str, indexes: Sequence[int]) -> str:
    """The placeholder for some parts of a value. Parts 0 and 2 give `[PART_AC_OF_NAME_1]`."""
    return f"[PART_{''.join(ascii_uppercase[index] for index in indexes)}_OF_{whole[1:]}"


def part_indexes(placeholder: str) -> list[int]:
    """The parts of its value that a placeholder stands for, or none if it is the whole value."""
    part = re.match(PART, placeholder[1:])
    return [ascii_uppercase.index(letter) for letter in part[0].split("_")[1]] if part else []


def marked_as_literal(text: str, kinds: Collection[str], given: Collection[str]) -> str:
    """Rewrite `[NAME_1]` as `[LITERAL_NAME]`, unless it is among the `given` placeholders.

    The number is dropped because the local judge would match it with the one in the reference.
    """

    def marked(written: re.Match[str]) -> str:
        plain = written[1].replace("\\", "").upper()
        held = PLACEHOLDER.fullmatch(f"[{plain}]")
        if held and held[1] in kinds and held[0] not in given:
            return f"[LITERAL_{held[1]}]"
        return written[0]

    return _LOOK_ALIKE.sub(marked, text) if "[" in text else text
