"""A conversation as labelled lines of text, for the terminal and every report."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from baremo.domain.answers import Answer, Missing, ToolCall, Transcript, Turn
from baremo.domain.cases import Case
from baremo.domain.run_json import to_json
from baremo.reports.words import Words


class SpeakerLine(NamedTuple):
    """Who spoke, in the report's language, and what they said. Neither is escaped."""

    speaker: str
    text: str


def conversation_lines(
    turns: Sequence[Turn], say: Words, most: int | None = None
) -> list[SpeakerLine]:
    """A line for each message, call and retrieval. Any beyond `most` go from before the last."""
    lines = [line for turn in turns for line in _lines(turn, say)]
    if most is not None and len(lines) > most:
        lines[most - 2 : -1] = [SpeakerLine("…", say("and_more", len(lines) - most + 1))]
    return lines


def ending(case: Case, answer: Answer | Missing, say: Words) -> str:
    """How a simulated user's conversation ended, which does not say that its goal was met."""
    if not case.simulated_user:
        return ""
    how = "unfinished" if isinstance(answer, Missing) else "by_user" if case.goal else "by_replies"
    return say(f"ended_{how}", replies=say("n_replies", len(Transcript.of(case, answer).replies)))


def format_call(call: ToolCall) -> str:
    result = "" if call.result is None else f" → {call.result}"
    return f"{call.name}({to_json(call.arguments).decode()}){result}"


def _lines(turn: Turn, say: Words) -> Iterator[SpeakerLine]:
    if turn.sources:
        yield SpeakerLine(say("retrieved"), "; ".join(turn.sources))
    for call in turn.tool_calls:
        yield SpeakerLine(say.name("speaker", "tool"), format_call(call))
    if turn.text or not turn.tool_calls:
        speaker = "scripted" if turn.role == "assistant" and turn.scripted else turn.role
        yield SpeakerLine(say.name("speaker", speaker), turn.text)
