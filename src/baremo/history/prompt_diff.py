"""The diff of two masked prompts, leaving out lines that differ only in how they were masked."""

import re
from collections import Counter
from difflib import SequenceMatcher, unified_diff

from baremo.domain.personal import Kind
from baremo.privacy.alignment import could_be_source, unmasked_parts
from baremo.privacy.placeholders import PLACEHOLDER, whole_of

# What one version may take for a name and another not. More than that is an edit.
_NAME = r"[^\W_]++|[A-ZÁÉÍÓÚÑ]\w++(?: [A-ZÁÉÍÓÚÑ]\w++){1,3}"
_MOST_NAMES = 6
_LINES_SOUGHT = 20


def prompt_diff(before: str | None, after: str | None) -> str | None:
    """An edit can change how other lines are masked; those are shown only if nothing else is."""
    new = (after or "").splitlines()
    old = _renumbered((before or "").splitlines(), new)
    equalized = _with_masking_equalized(old, new)
    lines = unified_diff(old if equalized == new else equalized, new, lineterm="", n=2)
    return "\n".join(list(lines)[2:]) or None


def _renumbered(old: list[str], new: list[str]) -> list[str]:
    """The old lines, with their placeholders numbered as in the new ones."""
    renamed = _matched_placeholders(old, new)
    # One that is only in edited lines takes the next that is only in them, or else a free number.
    spare = [name for name in dict.fromkeys(_placeholders(new)) if name not in renamed.values()]
    for was in _placeholders(old):
        if was not in renamed:
            kind = was.rpartition("_")[0]
            numbered = (f"{kind}_{number}]" for number in range(1, len(renamed) + len(spare) + 2))
            options = (*(name for name in spare if name.rpartition("_")[0] == kind), was, *numbered)
            renamed[was] = next(name for name in options if name not in renamed.values())

    def rename(found: re.Match[str]) -> str:
        # What comes before the kind says which part of a name it is, and stays.
        return found.string[found.start() : found.start(1)] + renamed[whole_of(found)][1:]

    return [PLACEHOLDER.sub(rename, line) for line in old]


def _matched_placeholders(old: list[str], new: list[str]) -> dict[str, str]:
    """For each old placeholder, the new one in its place in most of the unchanged lines."""
    votes: Counter[tuple[str, str]] = Counter()
    for kind, start, end, new_start, new_end in _opcodes(old, new):
        if kind == "equal":
            before, after = _placeholders(old[start:end]), _placeholders(new[new_start:new_end])
            votes.update(zip(before, after, strict=True))
    matched: dict[str, str] = {}
    for (was, now), _ in votes.most_common():
        if was not in matched and now not in matched.values():
            matched[was] = now
    return matched


def _with_masking_equalized(old: list[str], new: list[str]) -> list[str]:
    """The old lines, each replaced by its new one if only their masking differs."""
    equalized = list(old)
    for kind, start, end, at, new_end in _opcodes(old, new):
        for number in range(start, end) if kind == "replace" else ():
            ahead = range(at, min(new_end, at + _LINES_SOUGHT))
            same = next((n for n in ahead if _alike_but_for_masking(old[number], new[n])), None)
            if same is not None:
                equalized[number], at = new[same], same + 1
    return equalized


def _alike_but_for_masking(one: str, other: str) -> bool:
    return _hides_only_names_of(one, other) or _hides_only_names_of(other, one)


def _hides_only_names_of(masked: str, line: str) -> bool:
    names = [found for found in PLACEHOLDER.finditer(masked) if found[1] == Kind.NAME]
    if not (0 < len(names) <= _MOST_NAMES and could_be_source(unmasked_parts(masked), line)):
        return False
    pattern, at = "", 0
    for found in names:
        pattern += f"{re.escape(masked[at : found.start()])}(?:{re.escape(found[0])}|{_NAME})"
        at = found.end()
    return re.fullmatch(pattern + re.escape(masked[at:]), line) is not None


def _placeholders(lines: list[str]) -> list[str]:
    return [whole_of(found) for line in lines for found in PLACEHOLDER.finditer(line)]


def _opcodes(old: list[str], new: list[str]) -> list[tuple[str, int, int, int, int]]:
    unnumbered = ([PLACEHOLDER.sub(r"[\1_1]", line) for line in lines] for lines in (old, new))
    return list(SequenceMatcher(None, next(unnumbered), next(unnumbered)).get_opcodes())
