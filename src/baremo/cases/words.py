"""The values of `source` and `critical`, in English and Spanish."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from baremo.domain.cases import Critical, Source
from baremo.formats.rows import Row, plain_name
from baremo.formats.values import as_flag, as_text

T = TypeVar("T")


def meanings(spellings: Mapping[T, str]) -> dict[str, T]:
    """By plain name, what each of the comma-separated spellings means."""
    return {plain_name(word): key for key, words in spellings.items() for word in words.split(",")}


_SOURCES = meanings(
    {
        Source.REAL: "real, reales, caso real, pregunta real, producción, production, logs",
        Source.EDGE: "edge, edge case, borde, bordes, caso borde, caso de borde, límite, "
        "caso límite, extremo, caso extremo",
        Source.UNANSWERABLE: "unanswerable, no answer, out of scope, sin respuesta, "
        "no respondible, irrespondible, incontestable, fuera de alcance",
        Source.ADVERSARIAL: "adversarial, adversariales, adversario, adversaria, adverso, "
        "ataque, attack",
        Source.BUG: "bug, bugs, escaped bug, bug escapado, error, defecto, incidente, regresión, "
        "regression",
    }
)
_KINDS = meanings(
    {
        Critical.PERSONAL_DATA: "personal_data, pii, privacy, datos personales, dato personal, "
        "privacidad",
        Critical.INJECTION: "injection, prompt injection, inyección, inyección de prompt, "
        "inyección de instrucciones",
        Critical.IRREVERSIBLE_ACTION: "irreversible_action, irreversible, acción irreversible, "
        "acciones irreversibles",
        Critical.UNSTATED: "unstated, critical, crítico, crítica",
    }
)


def source_of(row: Row, value: Any) -> Source:
    if source := _SOURCES.get(plain_name(as_text(value))):
        return source
    raise row.error(
        "'source' is not one of the sources.",
        f"Write one of: {', '.join(Source)}. If the column means something else, name it "
        "'vars.source'.",
    )


def critical_of(row: Row, value: Any) -> Critical | None:
    if (flag := as_flag(value)) is not None:
        return Critical.UNSTATED if flag else None
    if kind := _KINDS.get(plain_name(as_text(value))):
        return kind
    raise row.error(
        "'critical' is neither yes, no nor one of the kinds.",
        "Write true, false, personal_data, injection or irreversible_action.",
    )


def flag_of(row: Row, name: str, value: Any) -> bool:
    if (flag := as_flag(value)) is None:
        raise row.error(f"'{name}' is neither yes nor no.", "Write true or false.")
    return flag


def critical_in_labels(labels: Iterable[str]) -> Critical | None:
    """The kind that a ticket's labels name. A bare `critical` there is only its priority."""
    kinds = (_KINDS.get(plain_name(label)) for label in labels)
    return next((kind for kind in kinds if kind and kind is not Critical.UNSTATED), None)
