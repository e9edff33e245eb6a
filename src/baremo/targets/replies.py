"""From a target's reply to an Answer. A path that finds nothing is never an empty answer."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from baremo.checks.registry import Evidence, checks_on, forbids_a_tool
from baremo.config.target import PythonTargetConfig, ReplyConfig
from baremo.domain.answers import Answer, Missing, ToolCall, Usage
from baremo.domain.cases import Case
from baremo.providers.shapes import usage_in
from baremo.providers.thinking import without_thinking
from baremo.targets.documents import as_text, parse, well_formed
from baremo.targets.emptiness import error_text, unless_empty
from baremo.targets.endings import failed, failures_in, unfinished
from baremo.targets.events import framing_in
from baremo.targets.messages import is_standard_path, standard_message
from baremo.targets.paths import ABSENT, field_names, find, follow, likely_path, nodes, steps
from baremo.targets.tool_calls import UnknownShape, path_of_calls, read_tool_calls

LONGEST_ANSWER = 200_000
_ANSWER_NAMES = (
    *("answer", "respuesta", "response", "reply", "output", "content", "text", "texto"),
    *("message", "mensaje", "result", "delta", "token"),
)
_CONTEXT_NAMES = (
    *("context", "contexto", "contexts", "sources", "fuentes", "documents", "documentos"),
    *("source_documents", "docs", "chunks", "passages"),
)
_PLAIN = (str, int, float)
_PASSAGE_KEYS = ("text", "content", "page_content", "texto", "contenido")
_ABOUT_THE_REPLY = ("status", "id", "object", "model", "role", "type")
_NEVER_THE_ANSWER = (
    *_ABOUT_THE_REPLY,
    *("event", "error", "detail", "thinking", "reasoning", "reasoning_content", "arguments"),
)


@dataclass(frozen=True, slots=True)
class Reply:
    """One JSON document or text; or if `streamed`, its events and the `text` joined from them."""

    documents: list[Any]
    seconds: float
    text: str | None = None
    first_token_seconds: float | None = None
    streamed: bool = False


Observer = Callable[[Reply], None]


class ReplyReader:
    def __init__(self, paths: ReplyConfig, observer: Observer | None = None) -> None:
        self._paths = paths
        self._observer = observer
        self._standard = is_standard_path(paths.answer)
        self.gives_context = paths.context is not None
        self.shows_tool_calls = paths.tool_calls is not None or self._standard

    def read(self, reply: Reply, case: Case) -> Answer | Missing:
        if self._observer:
            self._observer(reply)
        if not reply.streamed and (fault := self._fault_in(reply.documents[0])):
            return fault
        message = standard_message(reply.documents[0]) if reply.documents else None
        calls = self._tool_calls(reply, message, case)
        if isinstance(calls, Missing):
            return calls
        text = self._text(reply, message, bool(calls))
        if isinstance(text, Missing):
            return text
        if (said := without_thinking(text)) is None:
            return Missing("the reply ends in the middle of its thinking")
        if not (self._paths.answer or message) and (error := error_text(said)):
            return error
        if len(said) > LONGEST_ANSWER:
            return Missing(f"the answer is longer than {LONGEST_ANSWER:,} characters")
        context = self._context(reply, case)
        if isinstance(context, Missing):
            return context
        models = found(reply, self._paths.model or "model")
        model = well_formed(models[-1]) if models and isinstance(models[-1], str) else None
        usage = usage_in(reply.documents[0]) if message else Usage()
        answer = Answer(
            said, context, calls, model, reply.seconds, reply.first_token_seconds, usage=usage
        )
        return unless_empty(answer, case)

    def _fault_in(self, document: Any) -> Missing | None:
        path, also = self._paths.answer, self._paths.whole_endings
        if isinstance(document, str) and path is None:
            if framing_in(document):
                return Missing("the reply is a stream's raw events; give only the answer's text")
            document = parse(document)
        # With such a path the user has said that the error is what is being tested.
        is_tested = path is not None and steps(path)[:1] in ((), ("error",), ("errors",))
        return unfinished(document, also) or (
            None if is_tested else failed(failures_in(document), also)
        )

    def _text(self, reply: Reply, message: Any, has_calls: bool) -> str | Missing:
        path = self._paths.answer
        if message and path and path.rpartition(".")[2] in _ABOUT_THE_REPLY:
            return Missing(f"'{path}' is not the model's text; remove `answer` from [target]")
        if reply.text is not None:
            return well_formed(reply.text)
        if message and (self._standard or not (path or found(reply, "answer"))):
            value = message.get("content")
        elif reply.streamed:
            value = None if has_calls else ABSENT
        elif path is None and len(reply.documents) == 1 and isinstance(reply.documents[0], _PLAIN):
            value = reply.documents[0]
        else:
            value = next(iter(found(reply, path or "answer")), ABSENT)
        if value is ABSENT:
            return Missing(_absent("answer", path or "answer", reply, likely_answer(reply, path)))
        if value is None or value == []:
            return "" if has_calls else Missing(f"the reply's '{path or 'answer'}' holds no text")
        return as_text(value)

    def _context(self, reply: Reply, case: Case) -> tuple[str, ...] | Missing:
        path = self._paths.context
        # Unasked, `context` is read only from a function: a server may keep its state there.
        by_convention = isinstance(self._paths, PythonTargetConfig)
        values = found(reply, path or "context") if path or by_convention else []
        if path and not values and not case.context and (likely := likely_context(reply, path)):
            return Missing(_absent("context", path, reply, likely))
        items = [item for value in values for item in _as_list(value)]
        return tuple(dict.fromkeys(_passage(item) for item in items if item))

    def _tool_calls(self, reply: Reply, message: Any, case: Case) -> tuple[ToolCall, ...] | Missing:
        path = self._paths.tool_calls
        values = found(reply, path or "tool_calls")
        if message and path is None:
            values.append(message)
        elif message and path and _within_message(path):
            values = [message]
        checked = checks_on(Evidence.TOOL_CALLS, case)
        if not values and checked:
            return _without_calls(reply, path or "tool_calls", case)
        try:
            calls = read_tool_calls(values)
        except UnknownShape:
            cause = f"the reply's '{path or 'tool_calls'}' is not a list of tool calls with names"
            return Missing(cause + _fields(reply)) if checked else ()
        # Only the message was read, and an agent may tell of its calls beside it.
        unread = not calls and message and path is None and forbids_a_tool(case)
        if unread and (likely := path_of_calls(reply.documents)):
            return Missing(_absent("tool_calls", "tool_calls", reply, likely))
        return calls


def found(reply: Reply, path: str) -> list[Any]:
    return [value for at in reply.documents if (value := find(at, path)) is not ABSENT]


def likely_answer(reply: Reply, written: str | None) -> str | None:
    def is_text(value: Any) -> bool:
        return isinstance(value, str) and bool(value)

    fields = (field for at in reply.documents for field in nodes(at) if is_text(field[1]))
    texts = {p: len(text) for p, text in fields if p.rpartition(".")[2] not in _NEVER_THE_ANSWER}
    named = likely_path(reply.documents, written or "answer", _ANSWER_NAMES, is_text)
    return named or max(texts, key=texts.__getitem__, default=None)


def likely_context(reply: Reply, written: str | None) -> str | None:
    def has_passages(value: Any) -> bool:
        return isinstance(value, str | list) and bool(value)

    return likely_path(reply.documents, written or "context", _CONTEXT_NAMES, has_passages)


def _without_calls(reply: Reply, path: str, case: Case) -> tuple[ToolCall, ...] | Missing:
    """A wrong path and a target that called nothing look the same, and only one may pass."""
    if likely := path_of_calls(reply.documents):
        return Missing(_absent("tool_calls", path, reply, likely))
    parent = [follow(document, steps(path)[:-1]) for document in reply.documents]
    in_message = steps(path)[-1:] == ("tool_calls",) and any(
        isinstance(holder, dict) and holder.get("role") == "assistant" for holder in parent
    )
    if path.endswith("?") or in_message or not forbids_a_tool(case):
        return ()
    return Missing(
        f"{_absent('tool_calls', path, reply, None)}; if the target leaves it out when it calls "
        f'no tool, write tool_calls = "{path}?"'
    )


def _within_message(path: str) -> bool:
    return bool(re.fullmatch(r"choices\.0\.(message|delta)\.tool_calls", ".".join(steps(path))))


def _absent(key: str, path: str, reply: Reply, likely: str | None) -> str:
    if reply.documents and all(isinstance(document, str) for document in reply.documents):
        return f"the reply is plain text, so it has no '{path}'; remove `{key}` from [target]"
    hint = f'; the likely path is {key} = "{likely}"' if likely else ""
    return f"the reply has no '{path}'{_fields(reply)}{hint}"


def _fields(reply: Reply) -> str:
    return f" (its fields: {', '.join(map(well_formed, field_names(reply.documents))) or 'none'})"


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _passage(item: Any) -> str:
    if isinstance(item, dict):
        item = next((item[key] for key in _PASSAGE_KEYS if isinstance(item.get(key), str)), item)
    return as_text(item)
