"""What masking did to a case: the values that it hid, and whether the case still has a point."""

import re
from collections.abc import Sequence

from baremo.cases.document import case_document
from baremo.domain.cases import Case, Message
from baremo.domain.personal import Kind
from baremo.formats.values import as_text
from baremo.privacy.alignment import replacements, unmasked_parts
from baremo.privacy.fields import fields_of, map_data_text
from baremo.privacy.introductions import asks_for_a_name, count_content_words, doubtful_names
from baremo.privacy.placeholders import PLACEHOLDER, whole_of

# A question with more meaningful words than these keeps its point when one is masked.
_SHORT_QUESTION = 6
_SHORT_AFTER_AN_ARTICLE = 15
_LETTER = re.compile(r"[^\W\d_]")


class MaskedValue:
    """A hidden value, to show its author. It is no dataclass, so JSON and logs omit `value`."""

    __slots__ = ("field", "placeholder", "value")

    def __init__(self, field: str, placeholder: str, value: str | None) -> None:
        self.field = field
        self.placeholder = placeholder
        self.value = value

    def __repr__(self) -> str:
        return f"{self.placeholder} in {self.field}"


def masked_values(raw: Case, masked: Case) -> tuple[MaskedValue, ...]:
    """Each hidden value once, under the first field that holds it. A secret has no `value`."""
    before, after = case_document(raw), case_document(masked)
    found: dict[tuple[str, str], MaskedValue] = {}
    for field in (name for name in before if name != "id" and before[name] != after.get(name)):
        texts = (fields_of(side.get(field), map_data_text) for side in (before, after))
        for (text, _), (masked_text, _) in zip(*texts, strict=False):
            for value, placeholder in replacements(text, masked_text):
                is_secret = Kind.SECRET in placeholder or "${" in placeholder
                if len(unmasked_parts(placeholder)) > 1:
                    shown = MaskedValue(field, placeholder, None if is_secret else value)
                    found.setdefault((value, placeholder), shown)
    return tuple(found.values())


def lost_point(case: Case) -> str | None:
    """Why masking may have made the case pointless, as a sentence; None if it has not."""
    if case.synthetic:
        return None
    return lost_question(case.messages) or _lost_judgement(case)


def lost_question(messages: Sequence[Message]) -> str | None:
    """Why masking may have hidden what the last question is about; None if it has not."""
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
        if left <= (_SHORT_AFTER_AN_ARTICLE if doubt.follows_article else _SHORT_QUESTION)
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
    """Why masking left nothing to judge by: a check for a made-up value always ends the same."""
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


def stray_placeholders(case: Case) -> list[str]:
    """The placeholders in a reference or a check that are in nothing the target is given.

    A run fills them with made-up values, which no answer can hold.
    """
    wanted = " ".join([*case.expected, *(as_text(check.value) for check in case.checks)])
    if "[" not in wanted:
        return []
    given = [*(m.content for m in case.messages), *case.context]
    given += [as_text(case.vars), as_text(case.tool_results)]
    if user := case.simulated_user:
        given += [user.goal or "", *(reply.say for reply in user.replies)]
    wholes = {whole for text in given for whole in PLACEHOLDER.findall(text)}
    stray = (held[0] for held in PLACEHOLDER.finditer(wanted) if held.groups() not in wholes)
    return list(dict.fromkeys(stray))
