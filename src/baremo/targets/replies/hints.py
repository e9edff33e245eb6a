"""What to suggest when a path finds nothing in a reply's documents."""

import difflib
import re
from collections.abc import Callable
from itertools import islice
from typing import Any

from baremo.domain.source_ids import source_id
from baremo.formats.json_values import well_formed
from baremo.formats.messages.tool_calls import looks_like_call
from baremo.formats.paths import fields, steps

METADATA_FIELDS = ("status", "id", "object", "model", "role", "type")
_NEVER_THE_ANSWER = (
    *METADATA_FIELDS,
    *("event", "error", "detail", "thinking", "reasoning", "reasoning_content", "arguments"),
)
_ANSWER_NAMES = (
    *("answer", "respuesta", "response", "reply", "output", "content", "text", "texto"),
    *("message", "mensaje", "result", "delta", "token"),
)
_CONTEXT_NAMES = (
    *("context", "contexto", "contexts", "sources", "fuentes", "documents", "documentos"),
    *("source_documents", "docs", "chunks", "passages"),
)
_ID_NAMES = ("id", "doc_id", "document_id", "source", "filename", "file", "path", "url", "uri")
_MOST_FIELDS = 20


def path_not_found(documents: list[Any], key: str, path: str, likely: str | None) -> str:
    """The cause to give when the `path` under `key` in [target] leads nowhere."""
    if documents and all(isinstance(document, str) for document in documents):
        return f"the reply is plain text, so it has no '{path}'; remove `{key}` from [target]"
    hint = f'; the likely path is {key} = "{likely}"' if likely else ""
    return f"the reply has no '{path}' {fields_note(documents)}{hint}"


def fields_note(documents: list[Any]) -> str:
    return f"(its fields: {', '.join(map(well_formed, field_names(documents))) or 'none'})"


def field_names(documents: list[Any]) -> list[str]:
    """The paths of the first few values."""
    leaves = (
        path
        for path, value in _fields_in(documents)
        if not (value and isinstance(value, dict | list))
    )
    return list(islice(dict.fromkeys(leaves), _MOST_FIELDS))


def likely_answer(documents: list[Any], written: str) -> str | None:
    """A text with a fitting name, or else the longest."""
    lengths = {
        path: len(value)
        for path, value in _fields_in(documents)
        if _is_text(value) and path.rpartition(".")[2] not in _NEVER_THE_ANSWER
    }
    named = _likely_path(documents, written, _ANSWER_NAMES, _is_text)
    return named or max(lengths, key=lengths.__getitem__, default=None)


def likely_context(documents: list[Any], written: str = "context") -> str | None:
    def has_passages(value: Any) -> bool:
        return isinstance(value, str | list) and bool(value)

    return _likely_path(documents, written, _CONTEXT_NAMES, has_passages)


def likely_sources(documents: list[Any], written: str = "id") -> str | None:
    """A path to an id in each item of the list of passages."""
    passages = likely_context(documents)
    inside = [{path: v} for path, v in _fields_in(documents) if path.startswith(f"{passages}.0.")]
    path = _likely_path(inside, written, _ID_NAMES, lambda value: bool(source_id(value)))
    return path and re.sub(r"(.*)\.0\.", r"\1.*.", path)


def likely_tool_calls(documents: list[Any]) -> str | None:
    for path, value in _fields_in(documents):
        if any(map(looks_like_call, value if isinstance(value, list) else [value])):
            return path
    return None


def _likely_path(
    documents: list[Any], written: str, usual: tuple[str, ...], fits: Callable[[Any], bool]
) -> str | None:
    """The fitting field whose name is nearest to the written one, or else is a usual one."""
    fitting = (path for path, value in _fields_in(documents) if fits(value))
    names = {path: path.rpartition(".")[2].lower() for path in fitting}
    last = "".join(steps(written)[-1:]).lower()
    wanted = [*difflib.get_close_matches(last, list(names.values()), n=1, cutoff=0.8), *usual]
    return next((path for name in wanted for path in names if names[path] == name), None)


def _fields_in(documents: list[Any]) -> list[tuple[str, Any]]:
    return [field for document in documents for field in fields(document)]


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value)
