"""Logs with one message a row: finds their columns in the first rows, and reads each row."""

import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from typing import Any

from baremo.config.settings import FieldsConfig
from baremo.formats.json_values import JsonObject, as_id, as_record, clean_text
from baremo.formats.messages.logged import messages_in
from baremo.formats.paths import at
from baremo.sources import field_names
from baremo.sources.base import Unreadable
from baremo.sources.field_names import USUAL_NAMES, looks_like_a_name, plain_words
from baremo.stages.ingest.calls import ChatMessage, Speaker
from baremo.stages.ingest.log_formats.speakers import Speakers, flagged_speaker, written

# The share of neighbouring rows in which the speaker must change for them to look like turns.
_REGULAR_TURNS = 0.7
_SOME_TURNS = 0.3
_MOST_COLUMNS = 200
_LONGEST_SPEAKER = 60


class _Name(Enum):
    """What a column's name says that it holds."""

    SPEAKER = auto()
    # A `role` or a `from`, which may also be a user's own role or channel.
    ORIGIN = auto()
    # A `type` or an `event`, which may also change from one question to the next.
    KIND = auto()
    OTHER = auto()


class UnknownSpeakers(Unreadable):
    """The rows look like turns, but not whose. Only `naming_the_bot` quotes a value."""

    def __init__(self, column: str, text: str, bot: str) -> None:
        self._columns = [name if looks_like_a_name(name) else "FIELD" for name in (column, text)]
        self._bot = bot
        self.guess = {
            "speaker": column,
            "text": text,
            "bot_speakers": (bot,),
            "user_speakers": ("*",),
        }
        super().__init__(
            "seems to have one message a row, but its speakers cannot be told apart. "
            "Nothing in it was stored.",
            self._mapping("VALUE"),
        )

    def naming_the_bot(self, mask: Callable[[str], str]) -> Unreadable:
        return Unreadable(self.cause, self._mapping(mask(self._bot[:_LONGEST_SPEAKER])))

    def _mapping(self, bot: str) -> str:
        column, text, bot = (json.dumps(one, ensure_ascii=False) for one in (*self._columns, bot))
        return (
            "Say in baremo.toml who is who, and check it with `baremo ingest --preview`:\n\n"
            f"[ingest.fields]\nspeaker = {column}\ntext = {text}\n"
            f"bot_speakers = [{bot}]   # a guess: write the bot's value as the log has it\n"
            'user_speakers = ["*"]   # everyone else\n\n'
            'If every row is a question, write only speaker = "" there.'
        )


@dataclass(frozen=True)
class MessageRows:
    """The columns of a log with one message a row. Each is a name or a dotted path."""

    speaker: str
    speakers: Speakers
    text: str
    # Some logs keep the bot's text in a column of its own.
    answer: str | None
    # The session's column in the user's rows and in the others, which may be `from` and `to`.
    session: tuple[str, str] | None
    position: str | None

    @property
    def mapping(self) -> dict[str, str]:
        found = {"speaker": self.speaker, "text": self.text}
        if self.session and self.session[0] == self.session[1]:
            found["session"] = self.session[0]
        return found

    def message(self, row: JsonObject) -> ChatMessage | None:
        """None if the row has neither a speaker nor a text."""
        who = written(_cell(row, self.speaker))
        speaker = self.speakers.of(who)
        is_user = speaker is Speaker.USER
        text = _text(_cell(row, self.text))
        if text is None and self.answer and not is_user:
            text = _text(_cell(row, self.answer))
        if not who and text is None:
            return None
        is_note = written(row.get("private")).lower() in ("true", "t")
        if is_note or (speaker is Speaker.UNKNOWN and text is None):
            speaker = Speaker.OTHER
        session = as_id(_cell(row, self.session[not is_user])) if self.session else None
        number = written(_cell(row, self.position)) if self.position else ""
        position = int(number) if number.isdecimal() and len(number) < 20 else None
        session = session and unicodedata.normalize("NFKC", session)
        return ChatMessage(session, speaker, text, position=position, label=who)


def find_message_rows(rows: Sequence[JsonObject], fields: FieldsConfig) -> MessageRows | None:
    """None if the rows are not messages. Raises UnknownSpeakers rather than guess."""
    table = _Table(rows)
    mapped = [name for name in (fields.text, fields.question) if name and table.has(name)]
    texts = mapped or table.named(*field_names.TEXT_NAMES, *USUAL_NAMES["question"])
    if not texts or fields.speaker == "":
        return None
    if table.is_application_log:  # its `message` is the logger's own, unless there is no other
        texts = [name for name in texts if name not in ("message", "msg")] or texts
    text = mapped[0] if mapped else max(texts, key=table.variety)
    answer = next(iter(table.mapped_or_named(fields.answer, USUAL_NAMES["answer"])), None)
    sessions = table.mapped_or_named(fields.session, field_names.SESSION_NAMES)
    said = _Table([row for row in rows if _cell(row, text) or (answer and _cell(row, answer))])
    if not said.rows or not (found := _speaker_column(said, text, sessions, fields)):
        return None
    column, speakers = found
    sides = [speakers.of(value) for value in said.values(column)]
    position = next(iter(table.named(*field_names.POSITION_NAMES)), None)
    session = _session(said, sides, [name for name in sessions if name != column], fields)
    return MessageRows(column, speakers, text, answer, session, position)


class _Table:
    """Some rows, by column. A field inside an object is a column too."""

    def __init__(self, rows: Sequence[JsonObject]) -> None:
        self.rows = rows
        paths = Counter(path for row in rows for path in _paths(row))
        self.columns = [path for path, _ in paths.most_common(_MOST_COLUMNS)]

    @property
    def is_application_log(self) -> bool:
        return all("level" in row or "levelname" in row for row in self.rows)

    def has(self, column: str) -> bool:
        return any(_cell(row, column) is not None for row in self.rows)

    def variety(self, column: str) -> int:
        return len({_text(_cell(row, column)) for row in self.rows} - {None})

    def values(self, column: str) -> list[str]:
        return [written(_cell(row, column)) for row in self.rows]

    def named(self, *names: str) -> list[str]:
        """The columns with these names, in their order. Those inside an object come last."""
        whole = {plain_words(column): column for column in reversed(self.columns)}
        inner = {plain_words(column.rpartition(".")[2]): column for column in whole.values()}
        found = (columns.get(name) for columns in (whole, inner) for name in names)
        return list(dict.fromkeys(filter(None, found)))

    def mapped_or_named(self, mapped: str | None, names: Sequence[str]) -> list[str]:
        return [mapped] if mapped and self.has(mapped) else self.named(*names)


def _speaker_column(
    table: _Table, text: str, sessions: list[str], fields: FieldsConfig
) -> tuple[str, Speakers] | None:
    """The first column that has both sides, or else one that has only known speakers so far."""
    session = next((name for name in sessions if _repeats(table.values(name))), None)
    # A column called `question` holds questions, unless the bot plainly speaks in it too.
    may_be_turns = text in (fields.text, *table.named(*field_names.TEXT_NAMES)) or (
        text == fields.question and not fields.answer
    )
    one_sided = doubt = None
    for column, name in _candidates(table, text, fields).items():
        values = table.values(column)
        speakers = Speakers(column, set(values), fields)
        sides = Counter(map(speakers.of, filter(None, values)))
        in_session = table.values(session) if session and session != column else None
        turns = may_be_turns and _takes_turns(values, in_session, name, sides)
        has_bot = sides[Speaker.BOT] and (turns or name is not _Name.OTHER)
        has_agent = sides[Speaker.AGENT] and (turns or (may_be_turns and name is _Name.SPEAKER))
        if (has_bot or has_agent) and sides[Speaker.USER] >= max(sides[Speaker.UNKNOWN], 1):
            return column, speakers
        if may_be_turns and sides[Speaker.UNKNOWN]:
            if turns or has_bot or column == fields.speaker:
                doubt = doubt or UnknownSpeakers(column, text, _likely_bot(values, speakers))
        elif may_be_turns and _is_one_side(name, sides):
            one_sided = one_sided or (column, speakers)
    if doubt and not table.is_application_log:
        raise doubt
    return one_sided


def _candidates(table: _Table, text: str, fields: FieldsConfig) -> dict[str, _Name]:
    """The columns that may hold the speaker, the likeliest first."""
    if fields.speaker and table.has(fields.speaker):
        return {fields.speaker: _Name.SPEAKER}
    ranked = (
        (table.named("role", "rol"), _Name.ORIGIN),
        (table.named(*USUAL_NAMES["speaker"]), _Name.SPEAKER),
        (filter(flagged_speaker, table.columns), _Name.SPEAKER),
        (table.named(*field_names.ORIGIN_NAMES), _Name.ORIGIN),
        (table.named(*field_names.KIND_NAMES), _Name.KIND),
        (table.columns, _Name.OTHER),
    )
    found: dict[str, _Name] = {}
    for columns, name in ranked:
        found |= {column: name for column in columns if column not in found}
    taken = {text, *table.named(*field_names.NOT_SPEAKER_NAMES)}
    return {column: name for column, name in found.items() if column not in taken}


def _is_one_side(name: _Name, sides: Counter[Speaker]) -> bool:
    """A new log, or one sorted by speaker, may show only one side in its first rows."""
    only_users = Speaker.USER in sides and set(sides) <= {Speaker.USER, Speaker.OTHER}
    return bool(sides) if name is _Name.SPEAKER else only_users and name is not _Name.OTHER


def _repeats(values: list[str]) -> bool:
    return len(set(filter(None, values))) < sum(map(bool, values))


def _takes_turns(
    values: list[str], sessions: list[str] | None, name: _Name, sides: Counter[Speaker]
) -> bool:
    """Whether the commonest value keeps taking turns with the others, as a bot would.

    The less that the column's name and values say, the more regular the turns must be.
    """
    if not sides or (name is _Name.OTHER and not (sessions or sides[Speaker.BOT])):
        return False
    commonest, count = Counter(filter(None, values)).most_common(1)[0]
    if count == 1 and (name is _Name.OTHER or not sessions):
        return False
    by_session = defaultdict(list)
    for session, value in zip(sessions or [""] * len(values), values, strict=True):
        if value:
            by_session[session].append(value == commonest)
    changes = [one != other for some in by_session.values() for one, other in pairwise(some)]
    is_likely = name is _Name.ORIGIN or (name is _Name.KIND and sides[Speaker.USER])
    least = _SOME_TURNS if name is _Name.SPEAKER or (sessions and is_likely) else _REGULAR_TURNS
    return sum(changes) > least * len(changes)


def _likely_bot(values: list[str], speakers: Speakers) -> str:
    """A value known as the bot's, or else the commonest unknown one that does not speak first."""
    counts = Counter(filter(None, values))
    rank = {Speaker.BOT: 2, Speaker.UNKNOWN: 1}
    return max(reversed(counts), key=lambda one: (rank.get(speakers.of(one), 0), counts[one]))


def _session(
    table: _Table, sides: list[Speaker], columns: list[str], fields: FieldsConfig
) -> tuple[str, str] | None:
    """The first column whose values the two sides share, which a row's own number is not."""
    senders, recipients = field_names.SENDER_NAMES, field_names.RECIPIENT_NAMES
    pairs = [(column, column) for column in columns]
    pairs += [(one, other) for one in table.named(*senders) for other in table.named(*recipients)]
    for for_user, for_others in pairs:
        asking = set(_of_side(table.values(for_user), sides, Speaker.USER)) - {""}
        replying = _of_side(table.values(for_others), sides, Speaker.BOT, Speaker.AGENT)
        if for_user == fields.session or (
            2 * sum(value in asking for value in replying) >= len(replying)
            if asking and replying
            else for_user in table.named(*USUAL_NAMES["session"])
        ):
            return for_user, for_others
    return None


def _of_side(values: list[str], sides: list[Speaker], *wanted: Speaker) -> list[str]:
    return [value for value, side in zip(values, sides, strict=True) if side in wanted]


def _paths(row: JsonObject, prefix: str = "", depth: int = 0) -> Iterator[str]:
    for name, value in row.items():
        if depth < 2 and (inner := as_record(value)):
            yield from _paths(inner, f"{prefix}{name}.", depth + 1)
        else:
            yield f"{prefix}{name}"


def _cell(row: JsonObject, column: str) -> Any:
    return row[column] if column in row else at(row, column)


def _text(value: Any) -> str | None:
    """A text, a number, or a provider's list of parts."""
    if isinstance(value, str) and not value.startswith("[{"):
        return clean_text(value.strip())
    if isinstance(value, str | list | dict):
        return messages_in({"role": "user", "content": value})[0][1]
    return as_id(value)
