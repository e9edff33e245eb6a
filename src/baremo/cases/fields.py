"""What people, and other tools, call a case's fields."""

import re
from functools import lru_cache

from baremo.checks.registry import CHECK_TYPES
from baremo.formats.rows import Headers, plain_name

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


def is_remark(name: str) -> bool:
    return plain_name(name) in _REMARKS or not plain_name(name)


@lru_cache(maxsize=1024)
def misspelt(name: str) -> str | None:
    """The field that an unknown name seems to mean."""
    plain = plain_name(name)[:100]
    if plain in INPUT_VARIABLES:
        return None
    by_stem = (field for field, stem in _STEMS.items() if stem.search(plain))
    return HEADERS.nearest(name) or next(by_stem, None)
