"""Finds the values of a case that only the bot's request shows to be personal."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from baremo.domain.answers import Turn
from baremo.domain.cases import Case, SimulatedUser
from baremo.privacy.alignment import could_be_source, unmasked_parts
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.detectors.cues import cue_for
from baremo.privacy.edits import after_cue

_WORD_WITH_A_DIGIT = re.compile(r"(?<![\w\[])[^\W\d]*\d[^\s,;\"']*?(?=[.)]*(?:[\s,;\"']|\Z))")


def requested_values(
    anonymizer: Anonymizer, case: Case, turns: Sequence[Turn]
) -> Iterator[tuple[str, str]]:
    """Each (kind, value) of the case that answers a request in the bot's reply before it."""
    replies = (turn.text for turn in turns if turn.is_reply)
    messages = [message.content for message in case.messages if message.role == "user"]
    exchanges = list(zip(replies, messages[1:], strict=False))
    if case.simulated_user:
        exchanges += _simulated_exchanges(case.simulated_user, turns)
    for reply, message in exchanges:
        if cue := cue_for(message, reply):
            spans = after_cue(anonymizer.identifiers(cue + message), len(cue))
            yield from ((kind, message[start:end]) for start, end, kind in spans)


def _simulated_exchanges(user: SimulatedUser, turns: Sequence[Turn]) -> Iterator[tuple[str, str]]:
    """Each reply of the bot, with what the case has that the user may have answered to it.

    The turns are masked already, so a text that stands in them was not taken for personal data.
    """
    in_goal = _WORD_WITH_A_DIGIT.findall(user.goal or "")
    hidden = [word for word in in_goal if all(word not in turn.text for turn in turns)]
    for request, said in pairwise(turns):
        if request.is_reply and len(parts := unmasked_parts(said.text)) > 1:
            written = [one.say for one in user.replies if could_be_source(parts, one.say)]
            yield from ((request.text, text) for text in (*written, *hidden))
