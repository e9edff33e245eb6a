"""How a reply says that it ended, wherever in it that is written."""

from collections.abc import Collection, Iterator
from typing import Any

from baremo.domain.answers import Missing
from baremo.providers.endings import is_whole
from baremo.providers.shapes import as_object
from baremo.runtime.excerpt import excerpt
from baremo.targets.documents import as_text
from baremo.targets.event_names import Kind, kind_of
from baremo.targets.messages import is_response
from baremo.targets.paths import find

# Of one record only the first counts: beside its finish_reason, vLLM's stop_reason is a token.
_KEYS = (
    *("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason", "doneReason"),
    *("completionReason", "stop_type"),
)
_OF_A_TOOL = ("arguments", "args", "input", "tool_calls")
_DEEPEST = 6
_STATUSES = ("status", "estado", "data.status", "status.state", "result.status.state")
_FLAGS = {"success": False, "ok": False, "truncated": True, "incomplete": True, "is_error": True}
_NO_ERROR = ("0", "ok", "no", "none", "null", "false")


def endings_in(value: Any, depth: int = 0) -> Iterator[Any]:
    """None is the ending of a reply that is still being written."""
    if isinstance(value, dict):
        if is_response(value) and "status" in value:
            waiting = value["status"] in ("in_progress", "queued")
            cause = as_object(value.get("incomplete_details")).get("reason")
            yield None if waiting else cause or value["status"]
        elif stated := [value[key] for key in _KEYS if key in value]:
            yield stated[0] or None
        value = [inner for key, inner in value.items() if key not in _OF_A_TOOL]
    if isinstance(value, list) and depth < _DEEPEST:
        for inner in value:
            if isinstance(inner, dict | list):
                yield from endings_in(inner, depth + 1)


def failures_in(document: Any) -> Iterator[str]:
    """What a reply says of its own failure, beside any ending."""
    record = as_object(document)
    yield from (as_text(record[key]) for key in ("error", "errors") if _is_error(record.get(key)))
    yield from (f"{key}={as_text(bad)}" for key, bad in _FLAGS.items() if record.get(key) is bad)
    for status in (find(record, path) for path in _STATUSES):
        if isinstance(status, str) and kind_of([status]) is Kind.FAILURE:
            yield status
    for status in (record.get("status"), record.get("statusCode"), record.get("status_code")):
        if isinstance(status, int) and 400 <= status < 600:
            yield str(status)


def unfinished(document: Any, also: Collection[str]) -> Missing | None:
    """Why a reply that came in one piece is no answer. `also` is the user's `whole_endings`."""
    endings = list(endings_in(document))
    if as_object(document).get("done") is False:
        endings.append("done=false")
    if as_object(document).get("status") == "partial":
        endings.append("partial")
    return broken_off([e for e in endings if e is not None] or endings, also)


def broken_off(endings: Collection[Any], also: Collection[str]) -> Missing | None:
    for ending in endings:
        if not is_whole(ending, also):
            return Missing(
                f"the target broke the reply off, or ended it in an unknown way: "
                f"{excerpt(as_text(ending))}; if such a reply is whole, list that in "
                "`whole_endings`"
            )
    return None


def failed(failures: Iterator[str], also: Collection[str]) -> Missing | None:
    failure = next((failure for failure in failures if failure not in also), None)
    if failure is None:
        return None
    # A status may be that of an order, or of a guardrail that did its job.
    is_a_status = failure.replace("=", "").isalpha()
    remedy = "; if that is no failure, list it in `whole_endings`" * is_a_status
    return Missing(f"the target reported an error: {excerpt(failure)}{remedy}")


def _is_error(value: Any) -> bool:
    """Some services always send the field, as in {"code": 0, "message": "OK"}."""
    if isinstance(value, dict):
        return any(map(_is_error, value.values()))
    return bool(value) and str(value).strip().lower() not in _NO_ERROR
