"""How a reply says that it was cut short or that it failed, wherever in it that is written."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from baremo.domain.answers import Missing
from baremo.formats.json_values import as_object
from baremo.formats.messages.content import text_of
from baremo.formats.messages.replies import is_responses_reply, is_whole
from baremo.formats.paths import find
from baremo.runtime.excerpt import excerpt
from baremo.targets.replies.events import EventKind, kind_of

# Of one record only the first counts: beside its finish_reason, vLLM's stop_reason is a token.
_ENDING_KEYS = (
    *("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason", "doneReason"),
    *("completionReason", "stop_type"),
)
_TOOL_KEYS = ("arguments", "args", "input", "tool_calls")
_DEEPEST = 6
_STATUS_PATHS = ("status", "estado", "data.status", "status.state", "result.status.state")
_BAD_FLAGS = (
    *(("success", False), ("ok", False)),
    *(("truncated", True), ("incomplete", True), ("is_error", True)),
)
_NO_ERROR = ("0", "ok", "no", "none", "null", "false")


def endings_in(value: Any, depth: int = 0) -> Iterator[Any]:
    """Each finish reason, at any depth. None is that of a reply that is still being written."""
    if isinstance(value, dict):
        if "status" in value and is_responses_reply(value):
            waiting = value["status"] in ("in_progress", "queued")
            cause = as_object(value.get("incomplete_details")).get("reason")
            yield None if waiting else cause or value["status"]
        elif stated := [value[key] for key in _ENDING_KEYS if key in value]:
            yield stated[0] or None
        value = [inner for key, inner in value.items() if key not in _TOOL_KEYS]
    if isinstance(value, list) and depth < _DEEPEST:
        for inner in value:
            if isinstance(inner, dict | list):
                yield from endings_in(inner, depth + 1)


def endings_of_reply(document: Any) -> list[Any]:
    """The endings of a reply that came in one piece. A null one counts only if all are null."""
    endings = list(endings_in(document))
    if as_object(document).get("done") is False:
        endings.append("done=false")
    if as_object(document).get("status") == "partial":
        endings.append("partial")
    return [ending for ending in endings if ending is not None] or endings


def bad_ending(endings: Iterable[Any], whole_endings: Collection[str]) -> Missing | None:
    """Why a reply with these endings is no answer, if one is not known to be whole."""
    for ending in endings:
        if not is_whole(ending, whole_endings):
            return Missing(
                f"the target broke the reply off, or ended it in an unknown way: "
                f"{excerpt(text_of(ending))}; if such a reply is whole, list that in "
                "`whole_endings`"
            )
    return None


def failures_in(document: Any) -> Iterator[str]:
    """Each error, flag and status by which a reply says that it failed."""
    record = as_object(document)
    yield from (text_of(record[key]) for key in ("error", "errors") if _is_error(record.get(key)))
    yield from (f"{flag}={text_of(bad)}" for flag, bad in _BAD_FLAGS if record.get(flag) is bad)
    for status in (find(record, path) for path in _STATUS_PATHS):
        if isinstance(status, str) and kind_of([status]) is EventKind.FAILURE:
            yield status
    for status in (record.get("status"), record.get("statusCode"), record.get("status_code")):
        if isinstance(status, int) and 400 <= status < 600:
            yield str(status)


def failure(failures: Iterable[str], whole_endings: Collection[str]) -> Missing | None:
    """Why a reply with these failures is no answer, unless the user has listed them all."""
    said = next((said for said in failures if said not in whole_endings), None)
    if said is None:
        return None
    # A status may be that of an order, or of a guardrail that did its job.
    is_a_status = said.replace("=", "").isalpha()
    remedy = "; if that is no failure, list it in `whole_endings`" if is_a_status else ""
    return Missing(f"the target reported an error: {excerpt(said)}{remedy}")


def _is_error(value: Any) -> bool:
    """Some services always send the field, as in {"code": 0, "message": "OK"}."""
    if isinstance(value, dict):
        return any(map(_is_error, value.values()))
    return bool(value) and str(value).strip().lower() not in _NO_ERROR
