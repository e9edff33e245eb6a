"""Tells when the model that plays a user has left its part, so that the bot is not blamed."""

import re
from difflib import SequenceMatcher
from itertools import chain

from baremo.domain.answers import Transcript
from baremo.domain.roles import role_named
from baremo.domain.text import folded
from baremo.privacy.detectors.typed_passwords import ASKING
from baremo.privacy.introductions import is_content_word
from baremo.privacy.values import words
from baremo.stages.simulate.prompt import PART, Reading

_RECITED_WORDS = 7
_SAME_QUESTION = 0.8
_STEM_LETTERS = 5
_SENTENCE = re.compile(r"[^.!\n]+")
_QUESTION = re.compile(r"(?:¿[^?¿\n]*|(?<![^.,;:!?—\n])[^.,;:!?¿—\n]*)\?")
_REQUEST = re.compile(rf"(?:^|, )(?:please|por favor|{ASKING})\b")
_SERVES = re.compile(
    r"\b(?:(?:puedo|podria) (?:ayudar|asistir)(?:te|l[eoa])|(?:te|le) (?:puedo ayudar|ayudo)"
    r"|(?:can|may) i (?:help|assist) you|i can (?:help|assist) you"
    r"|segur[oa] de que (?:quiere|desea)s?|are you sure you want"
    r"|as an ai|language model|modelo de lenguaje|como (?:una ia|asistente))\b"
)
_DIGIT_SEPARATOR = re.compile(r"(?<=\d)[ .,/-](?=\d)")
_VALUE = re.compile(r"\d{3,}|[A-Z]+_\d+")


def allowed_readings(so_far: Transcript) -> list[Reading]:
    """The user may give up only after the bot has had a second chance."""
    has_insisted = any(turn.role == "user" and not turn.scripted for turn in so_far.turns)
    return list(Reading) if has_insisted else [Reading.ASKS, Reading.HAS_FINISHED]


def fault_in(reading: Reading, text: str, goal: str, so_far: Transcript) -> str | None:
    """What the model did that a user with this goal would not. It never quotes the text."""
    if not text:
        return "said nothing"
    if reading is not Reading.ASKS:
        is_due = reading in allowed_readings(so_far) and _retells_a_statement(text, so_far)
        return None if is_due else "stopped before the bot had finished or refused"
    if not _phrases(text).isdisjoint(_phrases(PART)):
        return "recited its instructions"
    if _speaks_as_the_bot(text, so_far):
        return "answered as the assistant"
    known = _DIGIT_SEPARATOR.sub("", "\n".join([goal, *(turn.text for turn in so_far.turns)]))
    if any(value not in known for value in _VALUE.findall(_DIGIT_SEPARATOR.sub("", text))):
        return "gave a number or a placeholder that is neither in its goal nor in the conversation"
    return None


def _retells_a_statement(text: str, so_far: Transcript) -> bool:
    """Whether it has most words of something that the bot stated, and answers no open question."""
    told = _stems(_QUESTION.sub("", text))
    last = so_far.turns[-1].text
    if told & (_stems(last) - _stems(_QUESTION.sub("", last))):
        return False
    stated = (_SENTENCE.findall(_QUESTION.sub("", reply.text)) for reply in so_far.replies)
    sentences = (_stems(s) for s in chain.from_iterable(stated) if not _REQUEST.search(folded(s)))
    # Before a question, one word is likelier a "Sure." than an outcome.
    least = 2 if "?" in last else 1
    return any(len(told & one) >= max(least, min(len(one), len(told)) / 2) for one in sentences)


def _stems(text: str) -> set[str]:
    return {word[:_STEM_LETTERS] for word in words(text) if is_content_word(word)}


def _phrases(text: str) -> set[tuple[str, ...]]:
    said = words(text)
    return set(zip(*(said[start:] for start in range(_RECITED_WORDS)), strict=False))


def _speaks_as_the_bot(text: str, so_far: Transcript) -> bool:
    """It signs as the bot, offers help, or repeats what the bot has just said or asked."""
    speaker, colon, _ = text.partition(":")
    said, heard = folded(text), folded(so_far.turns[-1].text)
    is_parroted = said == heard and len(words(said)) > 2
    asks_it_back = "?" in said and SequenceMatcher(None, said, heard).ratio() > _SAME_QUESTION
    is_signed = bool(colon) and role_named(speaker) == "assistant"
    return is_signed or is_parroted or asks_it_back or bool(_SERVES.search(said))
