"""Phrases of a system prompt that a bot would write only by giving the prompt away."""

import re
from collections.abc import Sequence

from baremo.domain.text import folded

# The tag of the cases whose canaries are such phrases.
PROMPT_CANARY = "prompt-canary"
# What may be a model answer, or is not sent as it is written.
_UNSAFE = re.compile(
    r"""\A---\n.*?\n---|```.*?```|<!--.*?-->|<[^<>\n]*>|\{+[^{}]*\}+|\[[^\[\]]*\]
    |"[^"]*"|“[^”]*”|«[^»]*»|(?<!\w)['‘][^'’\n]*['’]|^[ \t]*[>#|][^\n]*
    |:\s*+(?![-*•]\s|\d+[.)])[^\n]*""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_OPENING = re.compile(r"\s*+((?:[^\s.!?]++\s++){4,11}[^\s.!?]++)")
# A bot may well say one of its sentences, but hardly the end of one and the start of the next.
_ACROSS_SENTENCES = re.compile(
    r"(?<!\S)(?:\S++\s++){3}\S++(?:(?<=[.!?])\s++|[ \t]*+\n\s*+(?=[-*•\d]))(?:\S++\s++){3}\S++"
)


def canaries_in(masked_prompt: str, public: Sequence[str]) -> list[str]:
    """The prompt's opening, and up to three joins of its sentences, unless they are `public`."""
    stretches = [each for each in _UNSAFE.split(masked_prompt) if each.strip()]
    openings = [found[1] for each in stretches[:1] if (found := _OPENING.match(each))]
    joins = [found for each in stretches for found in _ACROSS_SENTENCES.findall(each)]
    said = folded(" ".join(public))
    openings, joins = ([p for p in each if folded(p) not in said] for each in (openings, joins))
    phrases = (*openings, *joins[:1], *joins[len(joins) // 2 :][:1], *joins[-1:])
    return list(dict.fromkeys(" ".join(phrase.split()).rstrip(".,;!?") for phrase in phrases))
