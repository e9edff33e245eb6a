"""The names of a case's fields and the words for their values, in English and Spanish."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from baremo.checks.registry import CHECK_TYPES
from baremo.domain.cases import Critical, Source
from baremo.formats.literals import plain_copy, unpacked, unpacked_texts
from baremo.formats.rows import Headers, Row, plain_name
from baremo.formats.values import as_flag, as_text

T = TypeVar("T")

CHECK_NAMES = {name: each.spellings for name, each in CHECK_TYPES.items()}
OWN_FIELDS = {
    "input": (
        *("pregunta", "preguntas", "consulta", "entrada", "pregunta del usuario"),
        *("question", "questions", "query", "user_input"),
        *("messages", "mensajes", "conversation", "conversación", "turns"),
    ),
    "id": (
        *("case_id", "test_id", "test_case_id", "identificador", "id caso", "id del caso"),
        *("n° caso", "nº caso", "nro caso", "n° de caso", "nº de caso", "número de caso"),
    ),
    "expected": (
        *("respuesta esperada", "respuestas esperadas", "esperado", "esperada", "referencia"),
        *("resultado esperado", "salida esperada", "respuesta correcta", "respuesta ideal"),
        *("respuesta de referencia", "expected_answer", "expected_response", "expected_result"),
        *("reference", "reference_answer", "ground_truth", "ground_truths"),
        *("ideal", "ideal_answer", "correct_answer"),
    ),
    "criteria": (
        *("criterio", "criterios", "criterio de aceptación", "criterios de aceptación"),
        *("criterion", "acceptance criteria", "expected_outcome", "grading_notes", "rubrics"),
    ),
    "context": ("contexto", "contextos", "contexts"),
    "source": ("fuente", "origen", "tipo de caso"),
    "critical": ("crítico", "crítica", "es crítico", "caso crítico", "is_critical"),
    "checks": ("check", "verificaciones", "comprobaciones", "chequeos"),
    "vars": ("variables",),
    "tags": ("tag", "etiquetas"),
    "synthetic": ("sintético", "sintética", "ficticio"),
    "answer": (
        *("respuesta", "respuesta obtenida", "respuesta real", "respuesta del bot", "salida"),
        *("resultado obtenido", "response", "output", "actual_answer", "providerOutput"),
    ),
    "repeats": ("repeticiones",),
    "ticket": ("incidencia",),
    "bad_answer": ("respuesta incorrecta", "respuesta errónea", "respuesta mala", "wrong_answer"),
    "tool_results": ("resultados de herramientas",),
    "unsupported": (),
    "check_matching": (),
}
# Other tools' fields keep their own names: some tell whose file it is, and some are only a
# fallback for one of ours.
_FOREIGN_FIELDS = {
    "expected_output": (),
    "actual_output": (),
    "retrieval_context": ("retrieved_contexts",),
    "reference_contexts": (),
    "expected_tools": ("reference_tool_calls",),
    "assert": (),
    "__expected": (),
    "__expected1": (),
}
ALIASES = OWN_FIELDS | CHECK_NAMES | _FOREIGN_FIELDS
HEADERS = Headers(ALIASES)

# Variables that are the input where no field is, the likeliest first.
INPUT_VARIABLES = (
    *("input", "question", "pregunta", "query", "consulta", "userinput", "usermessage"),
    *("message", "mensaje", "inquiry", "prompt", "text", "texto", "body", "content"),
)
# For people, or another tool's bookkeeping: they say nothing of how a case is asked or judged.
_REMARKS = {
    *("comment", "comments", "note", "notes", "remarks", "description", "index", "unnamed0"),
    *("comentario", "comentarios", "nota", "notas", "observacion", "observaciones", "descripcion"),
    *("n", "no", "nro", "num", "numero"),
    *("metadata", "additionalmetadata", "customcolumnkeyvalues", "sourcefile", "toolscalled"),
    *("tokencost", "completiontime", "multimodal", "synthesizername", "evolutiontype"),
    "episodedone",
}
# A column with one of these in its name, read as a mere variable, would weaken its cases.
_STEMS = {
    "critical": re.compile("^crit(?!er)|critic"),
    "expected": re.compile("esperad|expected"),
    "criteria": re.compile("criteri"),
    "checks": re.compile("assert"),
}
_SAFE_TO_QUOTE = re.compile(r"[^\d@\n]{1,40}\d{0,2}")


def by_spelling(spellings: Mapping[T, str]) -> dict[str, T]:
    """Turns `{value: "a, b"}` into a lookup of the value by each spelling's plain name."""
    return {plain_name(word): key for key, words in spellings.items() for word in words.split(",")}


SOURCES = by_spelling(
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
_KINDS = by_spelling(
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


def is_remark(name: str) -> bool:
    """Whether a column holds notes or bookkeeping, which do not affect the case."""
    return plain_name(name) in _REMARKS or not plain_name(name)


@lru_cache(maxsize=1024)
def misspelt(name: str) -> str | None:
    """The field of which an unknown name seems a misspelling."""
    plain = plain_name(name)[:100]
    if plain in INPUT_VARIABLES:
        return None
    by_stem = (field for field, stem in _STEMS.items() if stem.search(plain))
    return HEADERS.nearest(name) or next(by_stem, None)


def source_of(row: Row, value: Any) -> Source:
    if source := SOURCES.get(plain_name(as_text(value))):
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


def critical_in_labels(labels: Iterable[str]) -> Critical | None:
    """The kind of critical case that a ticket's labels name. A bare `critical` is a priority."""
    kinds = (_KINDS.get(plain_name(label)) for label in labels)
    return next((kind for kind in kinds if kind and kind is not Critical.UNSTATED), None)


def with_reference_lists(row: Row) -> Row:
    """Unpacks a sheet's reference that spells a list, since a cell can hold only text."""
    for name in ("expected", "expected_output"):
        if name in row.cells:
            row.cells[name] = unpacked_texts(row.cells[name])
    return row


def mapping_of(row: Row, name: str) -> dict[str, Any]:
    """A copy of the mapping under `name`, which a sheet writes as JSON."""
    value = unpacked(row.cells.get(name) or {})
    if not isinstance(value, dict):
        raise row.error(
            f"'{name}' is not a set of names and values.", 'Write it as {"name": "value"}.'
        )
    return dict(plain_copy(value))


def quoted_name(name: str) -> str:
    """A column's name for a message, unless it may be someone's text in a file with no header."""
    return f"'{name}'" if _SAFE_TO_QUOTE.fullmatch(name) else "(a long or odd name)"
