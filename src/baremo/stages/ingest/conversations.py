"""Joins chat messages into calls: each user message, with its history and its answer."""

from collections import Counter, OrderedDict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from baremo.domain.cases import Message
from baremo.privacy.detectors.cues import cue_for
from baremo.stages.ingest.calls import Call, ChatMessage, Speaker
from baremo.stages.ingest.extract import HISTORY_CHARACTERS, HISTORY_TURNS, recent_turns

# The limits that docs/reference/logs.md states. A long message counts as several.
MESSAGES_HELD = 200_000
SESSION_MESSAGES = 5000
_USUAL_CHARACTERS = 250
_ANSWERS_HELD = 2000
_LONGEST_PAUSE = 86_400
# How many messages on each side of a question are held with it when a long session is cut.
_CONTEXT = 4 * HISTORY_TURNS
_ANSWERING = (Speaker.BOT, Speaker.AGENT)


class Conversations:
    """Holds one log's messages by session, since a log may list them in any order."""

    def __init__(self) -> None:
        self._sessions: OrderedDict[str | None, list[ChatMessage]] = OrderedDict()
        self._last_answers: OrderedDict[str | None, str] = OrderedDict()
        self._held = 0
        self._last: ChatMessage | None = None
        # Steps forward in time less steps back, which tells a log that lists the newest first.
        self._trend_in_sessions = self._trend_in_log = 0

    def add(self, messages: Sequence[ChatMessage]) -> Iterator[Call]:
        """Take one record's messages, and give the calls that can be held no longer."""
        if len(messages) > 1:
            if messages[0].session is None:
                yield from _calls(_in_order(messages), has_session=True)
                return
            messages = self._not_held(messages)
        for message in messages:
            if len(self._hold(message)) > SESSION_MESSAGES:
                yield from self._cut(message.session)
        while self._held > MESSAGES_HELD:
            yield from self._close(next(iter(self._sessions)))

    def with_request(self, call: Call) -> Call:
        """Make a session's last answer the history, if it asked for the data in the question."""
        before = self._last_answers.pop(call.session, None)
        if before and call.question and not call.history and cue_for(call.question, before):
            call.history = (Message("assistant", before),)
        if call.answer and len(call.answer) <= HISTORY_CHARACTERS:
            self._last_answers[call.session] = call.answer
            if len(self._last_answers) > _ANSWERS_HELD:
                self._last_answers.popitem(last=False)
        return call

    def finish(self) -> Iterator[Call]:
        for session in list(self._sessions):
            yield from self._close(session)

    def _not_held(self, messages: Sequence[ChatMessage]) -> list[ChatMessage]:
        """A product that saves a whole conversation at each turn repeats its earlier messages."""
        held = self._sessions.get(messages[0].session, ())
        known = {(one.time, one.speaker, one.text) for one in held if one.time}
        return [one for one in messages if (one.time, one.speaker, one.text) not in known]

    def _hold(self, message: ChatMessage) -> list[ChatMessage]:
        held = self._sessions.setdefault(message.session, [])
        self._sessions.move_to_end(message.session)
        if held:
            self._trend_in_sessions += _step(held[-1], message)
        if self._last:
            self._trend_in_log += _step(self._last, message)
        self._last = message
        self._held += _size(message)
        held.append(message)
        return held

    def _close(self, session: str | None) -> list[Call]:
        messages = self._sessions.pop(session)
        self._held -= sum(map(_size, messages))
        if messages[0].id:
            messages = _last_versions(messages)
        if (self._trend_in_sessions or self._trend_in_log) < 0:
            messages.reverse()
        ordered = _in_order(messages)
        restarts = [at for at, message in enumerate(ordered) if message.restarts]
        return [
            call
            for start, end in pairwise([0, *restarts, len(ordered)])
            for call in _calls(ordered[start:end], has_session=session is not None)
        ]

    def _cut(self, session: str | None) -> list[Call]:
        """The calls of a long session but its last few, which wait for their neighbours."""
        kept = self._sessions[session][-2 * _CONTEXT :]
        waiting = [message for message in kept[_CONTEXT:] if not message.counted]
        for message in waiting:
            message.counted = True
        calls = self._close(session)
        for message in kept:
            message.counted = True
        for message in waiting:
            message.counted = False
        self._sessions[session] = kept
        self._held += sum(map(_size, kept))
        return calls


def _size(message: ChatMessage) -> int:
    return 1 + len(message.text or "") // _USUAL_CHARACTERS


def _last_versions(messages: list[ChatMessage]) -> list[ChatMessage]:
    """A webhook sends a message again whenever it changes."""
    return list({message.id or at: message for at, message in enumerate(messages)}.values())


def _step(one: ChatMessage, other: ChatMessage) -> int:
    """1 if the other message is the later, -1 if it is the earlier, and 0 if nothing tells."""
    for before, after in ((one.time, other.time), (one.position, other.position)):
        if before is not None and after is not None and before != after:
            return 1 if after > before else -1
    return 0


def _in_order(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """Sorted by time, then position. One that lacks either stays after the one before it."""
    keys, time, position = [], 0.0, 0
    for message in messages:
        time = message.time or time
        position = position if message.position is None else message.position
        keys.append((time, position))
    return [messages[at] for at in sorted(range(len(messages)), key=keys.__getitem__)]


def _calls(messages: list[ChatMessage], *, has_session: bool) -> list[Call]:
    """The new questions among ordered messages. With no session they may be many people's."""
    asked = [at for at, one in enumerate(messages) if one.speaker is Speaker.USER and one.text]
    if all(messages[at].counted for at in asked):
        return []
    user = next(filter(None, (messages[at].user for at in asked)), None) if has_session else None
    calls: list[Call] = []
    turns: list[Message] = []
    replies, same_time = messages[: asked[0]], Counter[float | None]()
    for at, end in pairwise([*asked, len(messages)]):
        question, text = messages[at], messages[at].text or ""
        turns += _as_turns(replies, text)
        requested = _end_at_request(turns, text)
        # With no session, two questions in a row may be two people's, and so may the replies.
        overlaps = bool(at) and not (has_session or replies)
        if overlaps or (at and _is_pause(messages[at - 1], question)):
            del turns[: -1 if requested else None]
        replies = messages[at + 1 : end]
        same_time[question.time] += 1
        if not question.counted:
            call = _answered(question, [] if overlaps and len(replies) > 1 else replies)
            call.history, call.user = recent_turns(turns), call.user or user
            # Exports overlap, so the question is known by more than its record.
            if question.id:
                call.trace = question.id
            elif question.session and question.time:
                call.trace = f"{question.session} {question.time} {same_time[question.time]}"
            calls.append(call)
        if not has_session:
            del turns[: -1 if requested else None]
        turns.append(Message("user", text))
    return calls


def _as_turns(replies: list[ChatMessage], following: str) -> list[Message]:
    """What the user was told. A system's line counts only if it asked for what follows."""
    return [
        Message("assistant", one.text)
        for one in replies
        if one.text and (one.speaker in _ANSWERING or cue_for(following, one.text))
    ]


def _end_at_request(turns: list[Message], text: str) -> bool:
    """Whether the text gives data that the bot's latest messages asked for, such as a password.

    If so, the turns after the request are dropped, since masking reads only the turn before.
    """
    bot_spoke = False
    for back, turn in enumerate(reversed(turns[-HISTORY_TURNS:])):
        is_bot = turn.role == "assistant"
        if is_bot and cue_for(text, turn.content):
            del turns[len(turns) - back :]
            return True
        if "?" in turn.content if is_bot else bot_spoke:
            break
        bot_spoke = bot_spoke or is_bot
    return False


def _is_pause(one: ChatMessage, later: ChatMessage) -> bool:
    return bool(one.time and later.time and later.time - one.time > _LONGEST_PAUSE)


def _answered(question: ChatMessage, replies: list[ChatMessage]) -> Call:
    """The answer is all that the bot replied, or if it said nothing, all that an agent did."""
    replies = [
        one for one in replies if one.ingest == question.ingest and not _is_pause(question, one)
    ]
    if any(one.speaker is Speaker.BOT and one.text for one in replies):
        replies = [one for one in replies if one.speaker is not Speaker.AGENT]
    texts = [one.text for one in replies if one.text and one.speaker in _ANSWERING]
    rated = next((one for one in reversed(replies) if one.liked is not None), question)
    return Call(
        question=question.text,
        answer="\n".join(texts) or None,
        time=question.time,
        user=question.user,
        liked=rated.liked,
        comment=rated.comment,
        ingest=question.ingest,
        label=question.label,
    )
