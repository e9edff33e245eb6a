"""Records of a team's own shape: read by the usual names, or by `[ingest.fields]`."""

from typing import Any

from baremo.config.settings import IngestConfig
from baremo.formats.json_values import JsonObject, as_id, clean_text, first
from baremo.formats.messages.logged import answer_in, history_in
from baremo.formats.paths import at
from baremo.sources.field_names import usual_fields
from baremo.stages.ingest.calls import Call, exchange
from baremo.stages.ingest.log_formats.ratings import Ratings
from baremo.stages.ingest.log_formats.times import parse_time

_NOT_THE_USER = ("assistant", "asistente", "bot", "ai", "system", "tool", "agent", "agente")


class FlatFormat:
    """Reads a record field by field."""

    def __init__(self, config: IngestConfig) -> None:
        self._mapped: dict[str, str] = config.fields.model_dump(exclude_none=True)
        self._ratings = Ratings(config.bad_feedback)

    def maps(self, record: JsonObject) -> bool:
        path = self._mapped.get("question")
        return path is not None and (path in record or at(record, path) is not None)

    def recognises(self, record: JsonObject) -> bool:
        name = usual_fields(tuple(record)).get("question")
        if name in ("message", "text") and ("level" in record or "levelname" in record):
            return False  # an application's own log line
        return name is not None

    def calls(self, record: JsonObject) -> list[Call]:
        if str(first(record, "role", "rol", "sender", "speaker")).lower() in _NOT_THE_USER:
            return []
        values = self._values(record)
        call = _question(values.get("question"))
        call.answer = answer_in(values.get("answer")) or call.answer
        if history := values.get("history"):
            turns = history_in(history)
            call.history = turns[:-1] if turns and turns[-1].content == call.question else turns
        self._set_metadata(call, values)
        return [call]

    def add_envelope(self, call: Call, record: JsonObject) -> None:
        """Add the time, user and feedback that a team logs beside a provider's request."""
        self._set_metadata(call, self._values(record))

    def _values(self, record: JsonObject) -> dict[str, Any]:
        values = {field: record[name] for field, name in usual_fields(tuple(record)).items()}
        for field, path in self._mapped.items():
            if (value := at(record, path)) is not None or path in record:
                values[field] = value
        return values

    def _set_metadata(self, call: Call, values: dict[str, Any]) -> None:
        if "time" in values:
            call.time = parse_time(values["time"]) or call.time
        if (user := values.get("user")) is not None:
            call.user = as_id(user.get("id") if isinstance(user, dict) else user) or call.user
        if (feedback := values.get("feedback")) is not None:
            call.liked = self._ratings.liked(feedback)
            inner = first(feedback, "comment", "text") if isinstance(feedback, dict) else None
            call.comment = clean_text(values.get("comment") or inner)


def _question(value: Any) -> Call:
    if isinstance(value, str) and not value.startswith(("{", "[")):
        return Call(question=clean_text(value))
    call = exchange(value) if isinstance(value, str | dict | list) else Call()
    call.question = call.question or as_id(value)
    return call
