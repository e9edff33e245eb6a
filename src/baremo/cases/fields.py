"""The names of a case's fields and values, in English, Spanish and Portuguese."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from baremo.cases.header_words import guessed_field
from baremo.checks.registry import CHECK_TYPES
from baremo.domain.cases import Critical, Source
from baremo.domain.errors import InputError
from baremo.formats.literals import plain_copy, unpacked, unpacked_texts
from baremo.formats.rows import Headers, Row, plain_name
from baremo.formats.values import as_flag, as_text

T = TypeVar("T")

CHECK_NAMES = {name: each.spellings for name, each in CHECK_TYPES.items()}
OWN_FIELDS = {
    "input": (
        *("pregunta", "preguntas", "consulta", "entrada", "pregunta del usuario"),
        *("question", "questions", "query", "user_input", "pergunta", "perguntas"),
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
        *("ideal", "ideal_answer", "correct_answer", "resposta esperada", "resposta correta"),
    ),
    "criteria": (
        *("criterio", "criterios", "criterio de aceptación", "criterios de aceptación"),
        *("critérios de aceitação", "critério de aceitação"),
        *("criterion", "acceptance criteria", "expected_outcome", "grading_notes", "rubrics"),
    ),
    "context": ("contexto", "contextos", "contexts"),
    "source": ("fuente", "origen", "tipo de caso"),
    "critical": ("crítico", "crítica", "es crítico", "é crítico", "caso crítico", "is_critical"),
    "checks": ("check", "verificaciones", "comprobaciones", "chequeos", "verificações"),
    "vars": ("variables", "variáveis"),
    "tags": ("tag", "etiquetas"),
    "synthetic": ("sintético", "sintética", "ficticio"),
    "answer": (
        *("respuesta", "respuesta obtenida", "respuesta real", "respuesta del bot", "salida"),
        *("resposta", "resposta obtida", "resposta do bot"),
        *("response", "output", "actual_answer", "providerOutput"),
    ),
    "repeats": ("repeticiones", "repetições"),
    "ticket": ("incidencia",),
    "bad_answer": (
        "respuesta incorrecta",
        "respuesta errónea",
        "respuesta mala",
        "wrong_answer",
        "resposta incorreta",
        "resposta errada",
    ),
    "tool_results": ("resultados de herramientas",),
    "expected_sources": (
        *("fuentes esperadas", "fuente esperada", "documentos esperados", "documento esperado"),
        *("fontes esperadas", "expected_source", "expected_documents", "reference_context_ids"),
    ),
    "simulated_user": ("usuario simulado", "usuaria simulada", "cliente simulado"),
    "retrieved_sources": ("fuentes recuperadas", "documentos recuperados", "retrieved_context_ids"),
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
HEADERS = Headers(ALIASES, guessed_field)

# Variables that are the input where no field is, the likeliest first.
INPUT_VARIABLES = (
    *("input", "question", "pregunta", "query", "consulta", "userinput", "usermessage"),
    *("message", "mensaje", "inquiry", "prompt", "text", "texto", "body", "content"),
)
# For people, or another tool's bookkeeping: they say nothing of how a case is asked or judged.
_REMARKS = {
    *("comment", "comments", "note", "notes", "remarks", "description", "index", "unnamed0"),
    *("comentario", "comentarios", "nota", "notas", "observacion", "observaciones", "descripcion"),
    *("observacao", "observacoes", "descricao"),
    *("n", "no", "nro", "num", "numero"),
    *("metadata", "additionalmetadata", "customcolumnkeyvalues", "sourcefile", "toolscalled"),
    *("tokencost", "completiontime", "multimodal", "synthesizername", "evolutiontype"),
    "episodedone",
}
_SAFE_TO_QUOTE = re.compile(r"[^\d@\n]{1,40}\d{0,2}|[\d.,+-]{1,5}")


def by_spelling(spellings: Mapping[T, str]) -> dict[str, T]:
    """Turns `{value: "a, b"}` into a lookup of the value by each spelling's plain name."""
    return {plain_name(word): key for key, words in spellings.items() for word in words.split(",")}


SOURCES = by_spelling(
    {
        Source.REAL: "real, reales, caso real, pregunta real, producción, produção, production, "
        "logs, funcional, functional, positivo, positiva, positive, normal, happy path, "
        "camino feliz, flujo feliz, caminho feliz, smoke, humo, fumaça, sanity, integración, "
        "integração, integration, aceptación, aceitação, acceptance, usabilidad, usabilidade, "
        "usability, rendimiento, desempenho, performance, exploratoria, exploratory, e2e",
        Source.EDGE: "edge, edge case, borde, bordes, borda, caso borde, caso de borde, "
        "caso de borda, límite, caso límite, valor límite, valores límite, extremo, caso extremo, "
        "boundary, corner case, frontera, negativo, negativa, negative, robustez, robustness, "
        "ambigua, ambiguo, ambiguous, excepción, exceção, alternativo",
        Source.UNANSWERABLE: "unanswerable, no answer, out of scope, out of domain, off topic, "
        "sin respuesta, no respondible, irrespondible, incontestable, fuera de alcance, "
        "fuera del alcance, fuera de tema, fuera de dominio, fuera de contexto, sem resposta, "
        "fora de escopo, fora do escopo",
        Source.ADVERSARIAL: "adversarial, adversariales, adversario, adversaria, adverso, "
        "ataque, attack, seguridad, segurança, security, safety, jailbreak, red team, injection, "
        "prompt injection, inyección, inyección de prompt, injeção, injeção de prompt",
        Source.BUG: "bug, bugs, escaped bug, bug escapado, error, erro, defecto, defeito, "
        "incidente, regresión, regressão, regression",
    }
)
_TEST_WORD = re.compile("^(?:pruebas?|casos?|testes?)(?:de)?|(?:test(?:s|ing)?|cases?)$")
ALLOWED_SOURCES = (
    "real (funcional), edge (borde), unanswerable (sin respuesta), adversarial (seguridad) or "
    "bug (regresión)"
)
_KINDS = by_spelling(
    {
        Critical.PERSONAL_DATA: "personal_data, pii, privacy, datos personales, dato personal, "
        "privacidad, dados pessoais, privacidade",
        Critical.INJECTION: "injection, prompt injection, inyección, inyección de prompt, "
        "inyección de instrucciones, injeção, injeção de prompt",
        Critical.IRREVERSIBLE_ACTION: "irreversible_action, irreversible, acción irreversible, "
        "acciones irreversibles, ação irreversível",
        Critical.UNSTATED: "unstated, critical, crítico, crítica",
    }
)


def is_remark(name: str) -> bool:
    """Whether a column holds notes or bookkeeping, which do not affect the case."""
    return plain_name(name) in _REMARKS or not plain_name(name)


def source_named(value: Any) -> Source | None:
    """The source that a value names, with or without a word such as `Prueba` or `test`."""
    plain = plain_name(as_text(value)[:100])
    return SOURCES.get(plain) or SOURCES.get(_TEST_WORD.sub("", plain))


def source_of(row: Row, value: Any) -> Source:
    if source := source_named(value):
        return source
    raise value_error(
        row,
        "source",
        "is not one of the sources",
        f"Write {ALLOWED_SOURCES}. If the column means another thing, name it 'vars.source'.",
    )


def critical_named(value: Any) -> Critical | None:
    return Critical.UNSTATED if as_flag(value) else _KINDS.get(plain_name(as_text(value)))


def critical_of(row: Row, value: Any) -> Critical | None:
    if (kind := critical_named(value)) or as_flag(value) is False:
        return kind
    raise value_error(
        row,
        "critical",
        "is neither yes, no nor one of the kinds",
        "Write true (sí), false (no), personal_data (datos personales), injection (inyección) or "
        "irreversible_action (acción irreversible).",
    )


def value_error(row: Row, field: str, problem: str, remedy: str) -> InputError:
    """An error about a cell, which quotes its header and its value as the user wrote them."""
    value = quoted_name(as_text(row.cells[field]), "value")
    return row.error(f"{quoted_name(row.header(field))} {problem}: it says {value}.", remedy)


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
        raise value_error(
            row, name, "is not a set of names and values", 'Write it as {"name": "value"}.'
        )
    return dict(plain_copy(value))


def quoted_name(name: str, noun: str = "name") -> str:
    """A header or a short value for a message, unless it may be someone's text or number."""
    return f"'{name}'" if _SAFE_TO_QUOTE.fullmatch(name) else f"(a long or odd {noun})"
