"""The diff of two masked prompts, without what only their masking changed."""

import re
from collections import Counter
from difflib import SequenceMatcher, unified_diff

from baremo.domain.personal import Kind
from baremo.privacy.alignment import fits, kept_parts, whole_of
from baremo.privacy.placeholders import PLACEHOLDER

# What one version may take for a name and another not. More than that is an edit.
_NAME = r"[^\W_]++|[A-ZÁÉÍÓÚÑ]\w++(?: [A-ZÁÉÍÓÚÑ]\w++){1,3}"
_MOST_NAMES = 6
_LINES_SOUGHT = 20


def prompt_diff(before: str | None, after: str | None) -> str | None:
    """An edit can change how other lines are masked; those are shown only if nothing else is."""
    new = (after or "").splitlines()
    old = _renumbered((before or "").splitlines(), new)
    evened = _evened(old, new)
    lines = unified_diff(old if evened == new else evened, new, lineterm="", n=2)
    return "\n".join(list(lines)[2:]) or None


def _renumbered(old: list[str], new: list[str]) -> list[str]:
    """Each old placeholder takes the number that it has in most of the lines that stayed."""
    votes: Counter[tuple[str, str]] = Counter()
    for kind, start, end, new_start, new_end in _opcodes(old, new):
        if kind == "equal":
            pairs = zip(_held(old[start:end]), _held(new[new_start:new_end]), strict=True)
            votes.update(pairs)
    becomes: dict[str, str] = {}
    for (was, now), _ in votes.most_common():
        if was not in becomes and now not in becomes.values():
            becomes[was] = now
    # One that is only in edited lines takes the next that is only in them, or else a free number.
    spare = [held for held in dict.fromkeys(_held(new)) if held not in becomes.values()]
    for was in (held for held in dict.fromkeys(_held(old)) if held not in becomes):
        kind = was.rpartition("_")[0]
        numbered = (f"{kind}_{number}]" for number in range(1, len(becomes) + len(spare) + 2))
        options = (*(held for held in spare if held.rpartition("_")[0] == kind), was, *numbered)
        becomes[was] = next(held for held in options if held not in becomes.values())
    return [PLACEHOLDER.sub(lambda held: _as(held, becomes[whole_of(held)]), line) for line in old]


def _as(held: re.Match[str], whole: str) -> str:
    """A part stays the same part."""
    return held.string[held.start() : held.start(1)] + whole[1:]


def _evened(old: list[str], new: list[str]) -> list[str]:
    """With the new line in place of each old one that is the same but for what was masked."""
    evened = list(old)
    for kind, start, end, at, new_end in _opcodes(old, new):
        for number in range(start, end) if kind == "replace" else ():
            ahead = range(at, min(new_end, at + _LINES_SOUGHT))
            same = next((n for n in ahead if _alike_but_for_masking(old[number], new[n])), None)
            if same is not None:
                evened[number], at = new[same], same + 1
    return evened


def _alike_but_for_masking(one: str, other: str) -> bool:
    return _hides_only_names_of(one, other) or _hides_only_names_of(other, one)


def _hides_only_names_of(masked: str, line: str) -> bool:
    names = [held for held in PLACEHOLDER.finditer(masked) if held[1] == Kind.NAME]
    if not (0 < len(names) <= _MOST_NAMES and fits(kept_parts(masked), line)):
        return False
    pattern, at = "", 0
    for held in names:
        pattern += f"{re.escape(masked[at : held.start()])}(?:{re.escape(held[0])}|{_NAME})"
        at = held.end()
    return re.fullmatch(pattern + re.escape(masked[at:]), line) is not None


def _held(lines: list[str]) -> list[str]:
    return [whole_of(held) for line in lines for held in PLACEHOLDER.finditer(line)]


def _opcodes(old: list[str], new: list[str]) -> list[tuple[str, int, int, int, int]]:
    unnumbered = ([PLACEHOLDER.sub(r"[\1_1]", line) for line in lines] for lines in (old, new))
    return list(SequenceMatcher(None, next(unnumbered), next(unnumbered)).get_opcodes())
