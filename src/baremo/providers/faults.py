"""What a failed request means: try again, give this call up, or stop the run.

The body is read before the status, since 200, 400 and 429 each fall in more than one class. A
provider's own message is matched and never repeated: it may quote the prompt or the key.
"""

import re
from collections.abc import Collection
from enum import Enum, auto

import orjson

from baremo.config.environment import without_secrets
from baremo.domain.errors import Stopped
from baremo.formats.json_values import JsonObject, as_object
from baremo.formats.messages.replies import is_whole
from baremo.net.errors import OUTAGE_STATUSES, Fault, TransportFault
from baremo.net.response import Response, retry_after


class FaultKind(Enum):
    TRANSIENT = auto()  # worth another try after a wait
    BUSY = auto()  # the same, and every worker waits
    UNSENT = auto()  # the server never got the request
    TIMED_OUT = auto()  # no whole reply within the timeout
    UNUSABLE = auto()  # the model wrote something, and it is of no use
    CUT = auto()  # the same, because it reached the token limit
    ONLY_THOUGHT = auto()  # the same, because it is all reasoning
    FINAL = auto()  # this call would fail again
    REJECTED = auto()  # the same, for a reason that may hold for every call


# The server works, so the next try need not wait.
BAD_REPLIES = (FaultKind.UNUSABLE, FaultKind.CUT, FaultKind.ONLY_THOUGHT)


class ModelFault(Fault):
    """One failed try at a completion. An `outage` says nothing about the model."""

    def __init__(
        self, kind: FaultKind, cause: str, wait: float | None = None, *, outage: bool = False
    ) -> None:
        super().__init__(
            cause,
            transient=kind not in (FaultKind.FINAL, FaultKind.REJECTED),
            retry_after=0 if kind in BAD_REPLIES else wait,
            busy=kind is FaultKind.BUSY,
        )
        self.kind = kind
        self.outage = outage


_CUT_OFF = "cut the reply off at the token limit; raise max_tokens"
_NO_CREDIT = re.compile(
    r"insufficient_quota|insufficient balance|credit_balance_exhausted|credit balance is too low"
    r"|(spend|usage)_limit_(exceeded|reached)"
)
_OWN_LIMIT = re.compile(r"(spend|spending|usage) limit")
_DAILY_QUOTA = re.compile(r"per[ _-]?day|daily")
_BAD_KEY = re.compile(r"api_key_invalid|invalid_api_key|api key (not valid|expired)|valid api key")
_BAD_MODEL = re.compile(r"model_not_found|model not exist|model identifier is invalid")
_NEEDS_PROFILE = "with on-demand throughput isn"
_LIMIT_REACHED = "max_tokens or model output limit was reached"
_FILTERED = re.compile(r"content exists risk|content_filter|content_policy_violation")
_TOO_LONG = re.compile(
    r"context_length_exceeded|maximum context length|prompt is too long|exceed_context_size"
    r"|input is too long"
)
_RETRY_DELAY = re.compile(r'"retrydelay"\s*:\s*"(\d{1,6}(?:\.\d{1,9})?)s"')
_CODE = re.compile(r"[a-z]{2,20}(_[a-z]{2,20}){0,6}|[a-z]{2,30}Exception", re.IGNORECASE)
_BUSY = (429, 503, 529)

_BAD_ENDINGS = {
    "length max_tokens max_output_tokens": (FaultKind.CUT, _CUT_OFF),
    "aborted abort error failed cancelled": (FaultKind.TRANSIENT, "broke the reply off"),
    "insufficient_system_resource": (FaultKind.BUSY, "broke the reply off for lack of capacity"),
    "content_filter content_filtered guardrail_intervened safety": (
        FaultKind.UNUSABLE,
        "filtered the reply under its content policy",
    ),
    "refusal": (FaultKind.UNUSABLE, "declined to answer"),
    "pause_turn": (FaultKind.UNUSABLE, "paused before the reply was finished"),
    "schema_enforcement_failed": (FaultKind.UNUSABLE, "could not fit the reply to the schema"),
    "function_call_filter malformed_function_call malformed_tool_use malformed_model_output": (
        FaultKind.UNUSABLE,
        "could not read what the model wrote",
    ),
    "model_context_window_exceeded": (FaultKind.FINAL, "found the prompt too long for the model"),
}
_UNKNOWN_ENDING = (
    FaultKind.UNUSABLE,
    "ended the reply in a way not known to be whole; if it is, list the ending in whole_endings",
)
# Only the code of an ending is shown, since what follows it may quote the prompt.
_ENDING_CODE = re.compile(r"([A-Za-z_-]{0,40})(: ?[A-Z_]{2,40}\b)?")
_PROMISES_A_CALL = re.compile(r"(tool|function)[_-]?(calls?|use)", re.IGNORECASE)


def document_of(response: Response, title: str, key: str) -> JsonObject:
    """The JSON object of a good reply. Raises ModelFault, or Stopped if no later call can work.

    `title` names the provider, and `key` says which key was sent.
    """
    try:
        document = orjson.loads(response.content)
    except orjson.JSONDecodeError:
        document = None
    if response.status != 200 or _error_in(document):
        raise _classify(response, document, title, key)
    if not isinstance(document, dict):
        what = "something other than JSON" if response.content.strip() else "a blank reply"
        raise ModelFault(FaultKind.TRANSIENT, f"sent {what}")
    return document


def check_ending(ending: object, whole_endings: Collection[str], *, has_calls: bool) -> None:
    """Raises ModelFault unless the ending shows a whole reply. `whole_endings` are the user's."""
    code = _ENDING_CODE.match("null" if ending is None else str(ending))
    assert code
    if not is_whole(ending, whole_endings):
        known = (why for names, why in _BAD_ENDINGS.items() if code[1].lower() in names.split())
        kind, cause = next(known, _UNKNOWN_ENDING)
    elif _PROMISES_A_CALL.fullmatch(code[0]) and not has_calls:
        kind, cause = FaultKind.UNUSABLE, "announced a tool call and sent none"
    else:
        return
    raise ModelFault(kind, f'{cause} (ending "{without_secrets(code[0])}")')


def of_transport(fault: TransportFault) -> ModelFault:
    if not fault.transient:
        return ModelFault(FaultKind.REJECTED, fault.cause, outage=not fault.sent)
    if not fault.sent:
        return ModelFault(FaultKind.UNSENT, fault.cause, outage=True)
    return ModelFault(FaultKind.TIMED_OUT if fault.timed_out else FaultKind.TRANSIENT, fault.cause)


def error_text(response: Response) -> str:
    return response.content[:8000].decode(errors="replace").lower()


def _error_in(document: object) -> object:
    """The error in a reply. Gemini wraps it in an array."""
    first = document[0] if isinstance(document, list) and document else document
    return as_object(first).get("error")


def _classify(response: Response, document: object, title: str, key: str) -> ModelFault:
    text, error = error_text(response), as_object(_error_in(document))
    status = _status(response, error)
    shown = f"HTTP {response.status}{_code(error, response)}"
    if status in (200, 400, 403, 413, 422) and _FILTERED.search(text):
        return ModelFault(FaultKind.FINAL, f"refused the text under its content policy ({shown})")
    if status in (200, 400, 413, 422, 500) and _TOO_LONG.search(text):
        return ModelFault(FaultKind.FINAL, f"found the prompt too long for the model ({shown})")
    if status == 400 and _LIMIT_REACHED in text:
        return ModelFault(FaultKind.CUT, f"{_CUT_OFF} ({shown})")
    if stop := _reason_to_stop(status, text, key):
        raise Stopped(f"{title} {stop[0]} ({shown}).", stop[1])
    if status not in (200, 408, 409, 424, 429) and status < 500:
        return ModelFault(FaultKind.REJECTED, f"rejected the request ({shown})")
    if response.headers.get("x-should-retry") == "false":
        return ModelFault(FaultKind.FINAL, f"failed, and said not to retry ({shown})")
    wait = retry_after(response.headers)
    if wait is None and (delay := _RETRY_DELAY.search(text)):
        wait = float(delay[1])
    if status in _BUSY:
        return ModelFault(FaultKind.BUSY, f"was too busy ({shown})", wait, outage=True)
    return ModelFault(
        FaultKind.TRANSIENT, f"failed ({shown})", wait, outage=status in OUTAGE_STATUSES
    )


def _reason_to_stop(status: int, text: str, key: str) -> tuple[str, str] | None:
    out_of_credit = status < 500 and _NO_CREDIT.search(text)
    if status == 402 or out_of_credit or (status == 400 and _OWN_LIMIT.search(text)):
        return "has no credit left for this account", "Add credit, or raise its spend limit."
    if status == 429 and _DAILY_QUOTA.search(text):
        return "has used up this account's daily quota", "Raise the quota, or wait for the day."
    if status == 401 or (status in (200, 400) and _BAD_KEY.search(text)):
        return "refused the key", f"Check {key}."
    if status == 403:
        return "denied access", f"Check that {key} is valid and may use this model."
    if status in (404, 405) or (status in (200, 400) and _BAD_MODEL.search(text)):
        return "has no such model or address", "Check model and base_url in baremo.toml."
    if status == 400 and _NEEDS_PROFILE in text:
        remedy = (
            "Write the profile's id as model in baremo.toml, such as \"us.\" and the model's id."
        )
        return "serves this model only through an inference profile", remedy
    if 300 <= status < 400:
        return "points to another server", "Write the final address as base_url in baremo.toml."
    return None


def _status(response: Response, error: dict[str, object]) -> int:
    """A gateway that has already sent 200 puts the real status in the error."""
    code = error.get("code")
    if response.status == 200 and isinstance(code, int) and 400 <= code < 600:
        return code
    return response.status


def _code(error: dict[str, object], response: Response) -> str:
    of_aws = response.headers.get("x-amzn-errortype", "").partition(":")[0]
    code = error.get("code") or error.get("status") or of_aws
    names = (code, error.get("type"), error.get("param"))
    words = dict.fromkeys(n for n in names if isinstance(n, str) and _CODE.fullmatch(n))
    return without_secrets("".join(f", {word}" for word in words))
