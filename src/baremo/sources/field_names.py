"""The names that teams give to a log's fields and columns, in English and Spanish."""

import re
from functools import lru_cache

from baremo.domain.text import folded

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


@lru_cache(maxsize=256)
def usual_fields(names: tuple[str, ...]) -> dict[str, str]:
    """For each field that has a usual name among these, that name as it is written."""
    written = {_plain(name): name for name in reversed(names)}
    found = {
        field: next((written[name] for name in usual if name in written), None)
        for field, usual in USUAL_NAMES.items()
    }
    return {field: name for field, name in found.items() if name is not None}


def looks_like_a_name(text: str) -> bool:
    """Whether the text is safe to show as a field's name. A table with no header has data there."""
    return _LIKE_A_NAME.fullmatch(text) is not None


def _plain(name: str) -> str:
    words = folded(_BETWEEN_WORDS.sub(" ", name)).split()
    return " ".join(word for word in words if word not in _LINKING_WORDS)
