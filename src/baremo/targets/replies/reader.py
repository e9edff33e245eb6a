"""From a target's reply to an Answer. A path that finds nothing is never an empty answer."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from baremo.checks.registry import Evidence, checks_on, forbids_a_tool
from baremo.config.target import PythonTargetConfig, ReplyConfig
from baremo.domain.answers import Answer, Missing, ToolCall
from baremo.domain.cases import Case
from baremo.formats.json_values import ABSENT, JsonObject, as_object, json_in, well_formed
from baremo.formats.messages.content import text_of, without_thinking
from baremo.formats.messages.replies import is_standard_path, standard_message
from baremo.formats.messages.tool_calls import UnknownShape, read_tool_calls
from baremo.formats.paths import find, follow, steps
from baremo.targets.replies import hints
from baremo.targets.replies.emptiness import error_text, unless_empty
from baremo.targets.replies.events import framing_in
from baremo.targets.replies.failures import bad_ending, endings_of_reply, failure, failures_in
from baremo.targets.replies.sources import read_sources
from baremo.targets.replies.usage import read_usage

LONGEST_ANSWER = 200_000
LONGEST_CONTEXT = 500_000
_PASSAGE_KEYS = ("text", "content", "page_content", "texto", "contenido")
_OPENAI_TOOL_CALLS = re.compile(r"choices\.0\.(message|delta)\.tool_calls")


@dataclass(frozen=True, slots=True)
class Reply:
    """One JSON document or text; or if `streamed`, its events and the `text` joined from them."""

    documents: list[Any]
    seconds: float
    text: str | None = None
    first_token_seconds: float | None = None
    streamed: bool = False

    def values_at(self, path: str) -> list[Any]:
        """What the path finds in each document that has it."""
        values = (find(document, path) for document in self.documents)
        return [value for value in values if value is not ABSENT]


Observer = Callable[[Reply], None]


class _NoAnswer(Exception):
    """Its message is the cause of the Missing that `read` returns."""


class ReplyReader:
    """Reads replies by the paths in [target]. `observer` is shown each reply first."""

    def __init__(self, paths: ReplyConfig, observer: Observer | None = None) -> None:
        self._paths = paths
        self._observer = observer
        self._is_standard = is_standard_path(paths.answer)
        self.gives_context = paths.context is not None
        self.shows_tool_calls = paths.tool_calls is not None or self._is_standard

    def read(self, reply: Reply, case: Case) -> Answer | Missing:
        if self._observer:
            self._observer(reply)
        answer = self._read(reply, case)
        usage = read_usage(reply.documents, self._paths.usage, self._paths.prices)
        return answer if usage == answer.usage else replace(answer, usage=usage)

    def _read(self, reply: Reply, case: Case) -> Answer | Missing:
        if not reply.streamed and (missing := self._failure_in(reply.documents[0])):
            return missing
        try:
            return unless_empty(self._answer(reply, case), case)
        except _NoAnswer as cause:
            return Missing(str(cause))

    def _failure_in(self, document: Any) -> Missing | None:
        path, whole_endings = self._paths.answer, self._paths.whole_endings
        if isinstance(document, str) and path is None:
            if framing_in(document):
                return Missing("the reply is a stream's raw events; give only the answer's text")
            document = json_in(document)
        if missing := bad_ending(endings_of_reply(document), whole_endings):
            return missing
        # With such a path the user has said that the error is what is being tested.
        is_tested = path is not None and steps(path)[:1] in ((), ("error",), ("errors",))
        return None if is_tested else failure(failures_in(document), whole_endings)

    def _answer(self, reply: Reply, case: Case) -> Answer:
        message = standard_message(reply.documents[0]) if reply.documents else None
        calls = self._tool_calls(reply, message, case)
        said = without_thinking(self._text(reply, message, has_calls=bool(calls)))
        if said is None:
            raise _NoAnswer("the reply ends in the middle of its thinking")
        if not (self._paths.answer or message) and (cause := error_text(said)):
            raise _NoAnswer(cause)
        if len(said) > LONGEST_ANSWER:
            raise _NoAnswer(f"the answer is longer than {LONGEST_ANSWER:,} characters")
        context = self._context(reply, case)
        if sum(map(len, context)) > LONGEST_CONTEXT:
            raise _NoAnswer(
                f"the context is longer than {LONGEST_CONTEXT:,} characters; point `context` at "
                "the passages that the model was given, not at whole documents"
            )
        models = reply.values_at(self._paths.model or "model")
        model = well_formed(models[-1]) if models and isinstance(models[-1], str) else None
        sources = read_sources(reply.documents, path) if (path := self._paths.sources) else None
        times = reply.seconds, reply.first_token_seconds
        return Answer(said, context, calls, model, *times, sources=sources)

    def _text(self, reply: Reply, message: JsonObject | None, *, has_calls: bool) -> str:
        path = self._paths.answer or "answer"
        if message and path.rpartition(".")[2] in hints.METADATA_FIELDS:
            raise _NoAnswer(f"'{path}' is not the model's text; remove `answer` from [target]")
        if reply.text is not None:
            return well_formed(reply.text)
        value = self._answer_value(reply, message)
        if value is ABSENT and not (reply.streamed and has_calls):
            likely = hints.likely_answer(reply.documents, path)
            raise _NoAnswer(hints.path_not_found(reply.documents, "answer", path, likely))
        if value is not ABSENT and value is not None and value != []:
            return text_of(value)
        if has_calls:
            return ""
        raise _NoAnswer(f"the reply's '{path}' holds no text")

    def _answer_value(self, reply: Reply, message: JsonObject | None) -> Any:
        path = self._paths.answer
        if message and (self._is_standard or not (path or reply.values_at("answer"))):
            return message.get("content")
        if reply.streamed:
            return ABSENT
        document = reply.documents[0]
        is_plain = path is None and isinstance(document, str | int | float)
        return document if is_plain else find(document, path or "answer")

    def _context(self, reply: Reply, case: Case) -> tuple[str, ...]:
        path = self._paths.context
        # Unasked, `context` is read only from a function: a server may keep its state there.
        if path is None and not isinstance(self._paths, PythonTargetConfig):
            return ()
        values = reply.values_at(path or "context")
        needed = not values and not case.context
        if path and needed and (likely := hints.likely_context(reply.documents, path)):
            raise _NoAnswer(hints.path_not_found(reply.documents, "context", path, likely))
        lists = (value if isinstance(value, list) else [value] for value in values)
        return tuple(dict.fromkeys(_passage(item) for items in lists for item in items if item))

    def _tool_calls(
        self, reply: Reply, message: JsonObject | None, case: Case
    ) -> tuple[ToolCall, ...]:
        path = self._paths.tool_calls or "tool_calls"
        reads_message = message is not None and self._paths.tool_calls is None
        values = reply.values_at(path)
        if reads_message:
            values.append(message)
        elif message and _OPENAI_TOOL_CALLS.fullmatch(".".join(steps(path))):
            values = [message]
        is_checked = case.reads_tool_calls or bool(checks_on(Evidence.TOOL_CALLS, case))
        if is_checked and not values:
            _require_right_path(reply.documents, path, case)
        try:
            calls = read_tool_calls(values)
        except UnknownShape:
            if not is_checked:
                return ()
            cause = f"the reply's '{path}' is not a list of tool calls with names"
            raise _NoAnswer(f"{cause} {hints.fields_note(reply.documents)}") from None
        if reads_message and not calls and forbids_a_tool(case):
            _refuse_calls_elsewhere(reply.documents, path)  # an agent may list them beside it
        return calls


def _require_right_path(documents: list[Any], path: str, case: Case) -> None:
    """A wrong path and a target that called nothing look the same, and only one may pass."""
    _refuse_calls_elsewhere(documents, path)
    way = steps(path)
    holders = (as_object(follow(document, way[:-1])) for document in documents)
    in_message = way[-1:] == ("tool_calls",) and any(h.get("role") == "assistant" for h in holders)
    if forbids_a_tool(case) and not (path.endswith("?") or in_message):
        raise _NoAnswer(
            f"{hints.path_not_found(documents, 'tool_calls', path, None)}; if the target leaves "
            f'it out when it calls no tool, write tool_calls = "{path}?"'
        )


def _refuse_calls_elsewhere(documents: list[Any], path: str) -> None:
    if likely := hints.likely_tool_calls(documents):
        raise _NoAnswer(hints.path_not_found(documents, "tool_calls", path, likely))


def _passage(item: Any) -> str:
    if isinstance(item, dict):
        item = next((item[key] for key in _PASSAGE_KEYS if isinstance(item.get(key), str)), item)
    return text_of(item)
