"""A case's `simulated_user`, read from a file or a sheet, and written back."""

from typing import Any

from baremo.cases.fields import quoted_name
from baremo.checks.values import regex_problem, structured
from baremo.domain.cases import SimulatedUser, UserReply
from baremo.domain.errors import InputError
from baremo.formats.rows import Headers, Row
from baremo.formats.values import as_number, as_text

_MOST_TURNS = 100
_USER_KEYS = Headers(
    {
        "replies": ("respuestas", "respostas"),
        "goal": ("objetivo", "meta"),
        "max_turns": ("máx turnos", "máximo de turnos", "turnos máximos"),
    }
)
_REPLY_KEYS = Headers({"when": ("cuando", "quando"), "say": ("decir", "dice", "dizer")})
_SHAPE = (
    'Write {"replies": [{"when": "PATTERN", "say": "TEXT"}]} or {"goal": "TEXT"}, with or without '
    '"max_turns".'
)


def user_of(row: Row) -> SimulatedUser | None:
    """A sheet's cell spells the user in JSON or in YAML."""
    value = row.cells.get("simulated_user", "")
    if value == "":
        return None
    place = f"{row.place}, in {quoted_name(row.header('simulated_user'))}"
    try:
        value = structured("simulated_user", value)
    except InputError as error:
        raise row.error(error.cause, _SHAPE) from None
    user = _named(place, value, _USER_KEYS)
    if ("replies" in user.cells) == ("goal" in user.cells):
        raise user.error("it takes either 'replies' or a 'goal', and not both.", _SHAPE)
    if any(_USER_KEYS.known(header) == "max_turns" for header in row.headers.values()):
        raise row.error("'max_turns' is outside 'simulated_user'.", "Move it inside.")
    if "goal" in user.cells:
        return SimulatedUser(goal=_text(user, "goal"), max_turns=_max_turns(user))
    return SimulatedUser(_replies(user), max_turns=_max_turns(user))


def user_document(user: SimulatedUser) -> dict[str, Any]:
    replies = [{"when": reply.when, "say": reply.say} for reply in user.replies]
    played_by = {"goal": user.goal} if user.goal else {"replies": replies}
    return {**played_by, "max_turns": user.max_turns}


def _named(place: str, value: Any, keys: Headers) -> Row:
    if not isinstance(value, dict):
        raise InputError(f"{place}: it is not a set of names and values.", _SHAPE)
    for key in value:
        if not keys.known(key):
            near = keys.nearest(key)
            raise InputError(
                f"{place}: it has a key that is not known"
                + (f". Did you mean '{near}'?" if near else "."),
                f"{_SHAPE} Put quotes around a text that holds a comma.",
            )
    return keys.named(place, value.items())


def _replies(user: Row) -> tuple[UserReply, ...]:
    listed = user.cells["replies"]
    if not isinstance(listed, list) or not listed:
        raise user.error("'replies' is not a list with at least one reply.", _SHAPE)
    replies: dict[str, UserReply] = {}
    for number, item in enumerate(listed, 1):
        reply = _named(f"{user.place}, reply {number}", item, _REPLY_KEYS)
        when = _text(reply, "when")
        if problem := regex_problem(when):
            raise reply.error(
                f"'when' is not a valid regular expression ({problem}).",
                "Put a backslash before a sign such as ( or ?. The syntax is that of Python's re.",
            )
        if when in replies:
            raise reply.error(
                "an earlier reply has the same 'when', so this one would never be said.",
                "Give it another 'when', or delete it.",
            )
        replies[when] = UserReply(when, _text(reply, "say"))
    return tuple(replies.values())


def _text(row: Row, name: str) -> str:
    value = row.cells.get(name, "")
    if isinstance(value, list | dict) or not as_text(value).strip():
        raise row.error(f"'{name}' needs a text.", "Write one, in quotes if it starts with [ or {.")
    return as_text(value)


def _max_turns(user: Row) -> int:
    number = as_number(user.cells.get("max_turns", SimulatedUser().max_turns))
    if number is None or not number.is_integer() or not 1 <= number <= _MOST_TURNS:
        raise user.error(
            f"'max_turns' is not a whole number from 1 to {_MOST_TURNS}.",
            f"Mend it, or leave it out to allow {SimulatedUser().max_turns}.",
        )
    return int(number)
