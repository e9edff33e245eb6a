"""Records of a team's own shape: read by the usual names, or by `[ingest.fields]`."""

import re
from functools import lru_cache
from typing import Any

from baremo.config.settings import IngestConfig
from baremo.domain.text import folded
from baremo.formats.json_values import as_id, clean_text, first
from baremo.formats.messages.logged import answer_in, history_in
from baremo.formats.paths import at
from baremo.stages.ingest.calls import Call, Record, exchange
from baremo.stages.ingest.log_formats.ratings import Ratings
from baremo.stages.ingest.log_formats.times import parse_time

# Within each field, the likelier name comes first.
USUAL_NAMES = {
    "question": (
        *("question", "pregunta", "user question", "pregunta usuario", "pregunta cliente"),
        *("user message", "mensaje usuario", "mensaje cliente", "user input", "user query"),
        *("query", "consulta", "input", "entrada", "prompt", "utterance", "questions"),
        *("preguntas", "text", "texto", "message", "mensaje"),
    ),
    "answer": (
        *("answer", "respuesta", "bot response", "respuesta bot", "assistant message"),
        *("response", "reply", "output", "salida", "completion"),
    ),
    "history": ("history", "historial", "chat history"),
    "time": (
        *("timestamp", "time", "ts", "created at", "created", "datetime", "fecha hora"),
        *("date", "fecha"),
    ),
    "user": (
        *("user id", "userid", "id usuario", "usuario id", "customer id", "id cliente"),
        *("cliente id", "end user", "user", "usuario", "customer", "cliente"),
    ),
    "feedback": (
        *("feedback", "user feedback", "rating", "thumbs", "vote", "liked", "stars"),
        *("calificacion", "valoracion", "evaluacion", "estrellas"),
    ),
    "comment": ("feedback comment", "feedback text", "comment", "comentario"),
}
_BETWEEN_WORDS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_LIKE_A_NAME = re.compile(r"(?!.*\d{4})(?=.*[^\W\d])[@$]?[\w.-]{1,80}( [\w.-]{1,20}){0,2}")
_LINKING_WORDS = ("de", "del", "y")
_NOT_THE_USER = ("assistant", "asistente", "bot", "ai", "system", "tool", "agent", "agente")


class FlatFormat:
    """Reads a record field by field."""

    def __init__(self, config: IngestConfig) -> None:
        self._mapped: dict[str, str] = config.fields.model_dump(exclude_none=True)
        self._ratings = Ratings(config.bad_feedback)

    def maps(self, record: Record) -> bool:
        path = self._mapped.get("question")
        return path is not None and (path in record or at(record, path) is not None)

    def recognises(self, record: Record) -> bool:
        name = usual_fields(tuple(record)).get("question")
        if name in ("message", "text") and ("level" in record or "levelname" in record):
            return False  # an application's own log line
        return name is not None

    def calls(self, record: Record) -> list[Call]:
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

    def add_envelope(self, call: Call, record: Record) -> None:
        """Add the time, user and feedback that a team logs beside a provider's request."""
        self._set_metadata(call, self._values(record))

    def _values(self, record: Record) -> dict[str, Any]:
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


def looks_like_a_name(text: str) -> bool:
    """Whether the text is safe to show as a field's name. A table with no header has data there."""
    return _LIKE_A_NAME.fullmatch(text) is not None


@lru_cache(maxsize=256)
def usual_fields(names: tuple[str, ...]) -> dict[str, str]:
    written = {_plain(name): name for name in reversed(names)}
    found = {
        field: next((written[name] for name in usual if name in written), None)
        for field, usual in USUAL_NAMES.items()
    }
    return {field: name for field, name in found.items() if name is not None}


def _plain(name: str) -> str:
    words = folded(_BETWEEN_WORDS.sub(" ", name)).split()
    return " ".join(word for word in words if word not in _LINKING_WORDS)
