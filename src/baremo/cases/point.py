"""Whether masking has left a case with no point. It is told from the masked case alone."""

import re
from collections.abc import Sequence

from baremo.cases.placeholders import stray_placeholders
from baremo.domain.cases import Case, Message
from baremo.domain.personal import Kind
from baremo.formats.values import as_text
from baremo.privacy.introductions import asks_for_a_name, count_content_words, doubtful_names
from baremo.privacy.placeholders import PLACEHOLDER, whole_of

# With more telling words than these, a question outlives the loss of one.
_SHORT = 6
_SHORT_AROUND_A_THING = 15
_LETTER = re.compile(r"[^\W\d_]")


def lost_point(case: Case) -> str | None:
    """Why a person should look at the case before it joins the set, as a sentence."""
    if case.synthetic:
        return None
    return lost_question(case.messages) or _lost_judgement(case)


def lost_question(messages: Sequence[Message]) -> str | None:
    asked = max((at for at, turn in enumerate(messages) if turn.role == "user"), default=None)
    if asked is None or not PLACEHOLDER.search(question := messages[asked].content):
        return None
    earlier = [turn.content for turn in messages[:asked] if turn.role != "system"]
    if not earlier and _is_all_masked(question):
        return "Masking left no word of the question."
    if earlier and asks_for_a_name(earlier[-1]):
        return None
    left = count_content_words(question)
    doubts = [
        doubt.placeholder
        for doubt in doubtful_names(question)
        if left <= (_SHORT_AROUND_A_THING if doubt.follows_article else _SHORT)
        and not any(_introduces(turn, doubt.placeholder) for turn in earlier)
    ]
    if doubts:
        hidden = " and ".join(dict.fromkeys(doubts))
        return f"{hidden} may hide what the question is about, and not a person."
    return None


def _introduces(turn: str, placeholder: str) -> bool:
    doubtful = (doubt.placeholder for doubt in doubtful_names(turn))
    return placeholder in map(whole_of, PLACEHOLDER.finditer(turn)) and placeholder not in doubtful


def _lost_judgement(case: Case) -> str | None:
    """A check for a made-up value that the target is never given has the same result for ever."""
    stray = stray_placeholders(case)
    if not stray or case.criteria:
        return None
    values = [as_text(check.value) for check in case.all_checks]
    checks_lost = all(any(held in value for held in stray) for value in values)
    if checks_lost and all(map(_is_all_masked, case.expected)):
        return f"Nothing is left to judge an answer by but {' and '.join(stray)}."
    if any(_is_all_masked(text) and f"{Kind.NAME}_" in text for text in case.expected):
        return "Masking left no word of the reference."
    return None


def _is_all_masked(text: str) -> bool:
    return bool(PLACEHOLDER.search(text)) and not _LETTER.search(PLACEHOLDER.sub("", text))
