"""The answer's text in a stream. Only events that are known to hold it are joined."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from baremo.config.target import HttpTargetConfig
from baremo.domain.answers import Missing
from baremo.formats.json_values import as_object, json_in
from baremo.formats.messages.replies import is_standard_path
from baremo.formats.messages.streamed import standard_piece
from baremo.formats.paths import follow, steps
from baremo.runtime.excerpt import excerpt
from baremo.targets.replies.events import Event, EventKind, kind_of, names_in

_USUAL_PATHS = (
    *("answer", "message.content", "delta", "token", "text", "content", "response"),
    *("textDelta", "delta.message.content.text", "data.text"),
)
_BOT_ROLES = (None, "assistant")
_MOST_NAMED = 5


class StreamPiece(NamedTuple):
    """The text that one event holds."""

    text: str
    event: Event
    names: tuple[str, ...]
    kind: EventKind


# A text, and the names of its event and of the records around it.
_Found = tuple[str, tuple[str, ...]]
_TextFinder = Callable[[Event], _Found | None]


def answer_pieces(events: list[Event], config: HttpTargetConfig) -> list[StreamPiece] | Missing:
    """The pieces at the first path that has text, so that an empty field hides no later one."""
    events = _visible(events)
    by_path = [_pieces(events, finder, config.answer_event) for finder in _finders(config.answer)]
    known = [[p for p in pieces if p.kind < EventKind.UNKNOWN] for pieces in by_path]
    chosen = next((pieces for pieces in known if any(p.text for p in pieces)), [])
    if chosen and chosen is not known[-1]:
        # The last path takes bare text, which is no rival to text that comes in JSON.
        by_path.pop()
    if unknown := [p for each in by_path for p in each if p.kind is EventKind.UNKNOWN and p.text]:
        return _cannot_tell([*chosen, *unknown])
    if not chosen:
        return next(filter(None, known), [])
    return _final(_unquoted([piece for piece in chosen if piece.text or _replaces(piece)]))


def joined(pieces: list[StreamPiece]) -> str:
    """The whole text. Most streams send what is new; some send all so far, or end with it all."""
    texts = [piece.text for piece in pieces]
    if len(set(texts)) > 2 and all(later.startswith(text) for text, later in pairwise(texts)):
        return texts[-1]
    closes = len(texts) == 2 and as_object(pieces[-1].event.data).get("done") is True
    if (len(texts) > 2 or closes) and "".join(texts[:-1]).strip() == texts[-1].strip():
        return texts[-1]
    breaks = ("" if _message_id(a) == _message_id(b) else "\n\n" for a, b in pairwise(pieces))
    return texts[0] + "".join(map(str.__add__, breaks, texts[1:]))


def _finders(path: str | None) -> list[_TextFinder]:
    """Where to look for an event's text, the likeliest place first."""
    if path is None:
        return [_standard_text, *(partial(_text_at, usual) for usual in (*_USUAL_PATHS, "."))]
    standard = [_standard_text] if is_standard_path(path) else []
    return [*standard, partial(_text_at, path)]


def _standard_text(event: Event) -> _Found | None:
    text = standard_piece(event.data)
    return None if text is None else (text, event.names)


def _text_at(path: str, event: Event) -> _Found | None:
    """The text at a path, taking into account the type of each record along it."""
    way = steps(path)
    if not isinstance(text := follow(event.data, way), str):
        return None
    inner = (name for at in range(1, len(way)) for name in names_in(follow(event.data, way[:at])))
    return text, (*event.names, *inner)


def _pieces(
    events: list[Event], finder: _TextFinder, answer_event: str | None
) -> list[StreamPiece]:
    hits = ((event, hit) for event in events if (hit := finder(event)))
    return [
        StreamPiece(text, event, names, _kind(names, answer_event)) for event, (text, names) in hits
    ]


def _kind(names: tuple[str, ...], answer_event: str | None) -> EventKind:
    """The event's kind. If `answer_event` is set, no other event is part of the answer."""
    kind = kind_of(names)
    if answer_event is None or kind is EventKind.REPLACING:
        return kind
    is_named = answer_event in (names or ("message",))  # SSE's name for an event with none
    if is_named and kind_of(set(names) - {answer_event}) < EventKind.ASIDE:
        return EventKind.TEXT
    return EventKind.ASIDE


def _visible(events: list[Event]) -> list[Event]:
    """Without AG-UI's messages from others, and the steps that Vercel's stream takes back."""
    starts = (as_object(e.data) for e in events if "TEXT_MESSAGE_START" in e.names)
    others = [start.get("messageId") for start in starts if start.get("role") not in _BOT_ROLES]
    shown: list[Event] = []
    step = 0
    for event in events:
        if "start-step" in event.names:
            step = len(shown)
        elif "reset-step" in event.names:
            del shown[step:]
        elif not others or as_object(event.data).get("messageId") not in others:
            shown.append(event)
    return shown


def _final(pieces: list[StreamPiece]) -> list[StreamPiece] | Missing:
    """What stands at the end: after any replacement, and once if a closing event repeats it."""
    pieces = pieces[max((at for at, p in enumerate(pieces) if _replaces(p)), default=0) :]
    written = [piece for piece in pieces if piece.kind is not EventKind.CLOSING]
    closing = [piece for piece in pieces if piece.kind is EventKind.CLOSING]
    if not written or not closing:
        return pieces
    whole = "".join(joined(written).split())
    repeats = ("".join(text.split()) for text in (closing[-1].text, joined(closing)))
    return written if whole in repeats else _cannot_tell(pieces)


def _unquoted(pieces: list[StreamPiece]) -> list[StreamPiece]:
    """The tokens, decoded if they are JSON strings."""
    if not all(isinstance(piece.event.data, str) for piece in pieces):
        return pieces
    parsed = [piece._replace(text=json_in(piece.text)) for piece in pieces]
    return parsed if all(isinstance(piece.text, str) for piece in parsed) else pieces


def _replaces(piece: StreamPiece) -> bool:
    return piece.kind is EventKind.REPLACING


def _message_id(piece: StreamPiece) -> Any:
    """AG-UI and OpenAI's Responses may send several messages in one reply."""
    data = as_object(piece.event.data)
    is_ag_ui = any(name.startswith("TEXT_MESSAGE") for name in piece.names)
    return data.get("messageId") if is_ag_ui else data.get("output_index")


def _cannot_tell(pieces: list[StreamPiece]) -> Missing:
    names = dict.fromkeys(max(p.names or ("message",), key=lambda n: kind_of([n])) for p in pieces)
    listed = ", ".join(f'"{excerpt(name)}"' for name in list(names)[:_MOST_NAMED])
    return Missing(
        f"the stream has text in the events {listed}, and baremo cannot tell which is the "
        "answer; name it in `answer_event`"
    )
