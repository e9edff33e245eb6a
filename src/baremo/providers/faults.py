"""What a failed request means: try again, give this call up, or stop the run.

The body is read before the status, since 200, 400 and 429 each fall in more than one class. A
provider's own message is matched and never repeated: it may quote the prompt or the key.
"""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from baremo.config.environment import without_secrets
from baremo.domain.answers import Usage
from baremo.domain.errors import Stopped
from baremo.net.client import Response
from baremo.net.errors import OUTAGES, TransportFault
from baremo.net.retry import hinted_wait
from baremo.providers.shapes import as_object


class FaultKind(Enum):
    PASSING = auto()  # worth another try after a wait
    BUSY = auto()  # the same, and every worker waits
    UNSENT = auto()  # the server never got it
    TIMED_OUT = auto()  # no whole reply within the timeout
    UNUSABLE = auto()  # the model wrote something, and it is of no use
    CUT = auto()  # the same, because it reached the token limit
    ONLY_THOUGHT = auto()  # the same, because it is all reasoning
    FINAL = auto()  # this call would fail again
    REJECTED = auto()  # the same, for a reason that may hold for every call


@dataclass(frozen=True, slots=True)
class Fault:
    """One failed try. `usage` is what it was billed."""

    kind: FaultKind
    cause: str
    wait: float | None = None
    usage: Usage = field(default_factory=Usage)
    outage: bool = False


CUT_OFF = "cut the reply off at the token limit; raise max_tokens"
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


def of_transport(fault: TransportFault) -> Fault:
    if not fault.passing:
        return Fault(FaultKind.REJECTED, fault.cause, outage=not fault.sent)
    if not fault.sent:
        return Fault(FaultKind.UNSENT, fault.cause, outage=True)
    return Fault(FaultKind.TIMED_OUT if fault.timed_out else FaultKind.PASSING, fault.cause)


def error_text(response: Response) -> str:
    return response.content[:8000].decode(errors="replace").lower()


def error_in(document: object) -> object:
    """Gemini wraps its error in an array."""
    first = document[0] if isinstance(document, list) and document else document
    return as_object(first).get("error")


def classify(response: Response, document: object, title: str, key: str) -> Fault:
    """Raises Stopped where no later call can succeed. `key` says which key was sent."""
    text, error = error_text(response), as_object(error_in(document))
    status = _status(response, error)
    shown = f"HTTP {response.status}{_code(error, response)}"
    if status in (200, 400, 403, 413, 422) and _FILTERED.search(text):
        return Fault(FaultKind.FINAL, f"refused the text under its content policy ({shown})")
    if status in (200, 400, 413, 422, 500) and _TOO_LONG.search(text):
        return Fault(FaultKind.FINAL, f"found the prompt too long for the model ({shown})")
    if status == 400 and _LIMIT_REACHED in text:
        return Fault(FaultKind.CUT, f"{CUT_OFF} ({shown})")
    if stop := _reason_to_stop(status, text, key):
        raise Stopped(f"{title} {stop[0]} ({shown}).", stop[1])
    if status not in (200, 408, 409, 424, 429) and status < 500:
        return Fault(FaultKind.REJECTED, f"rejected the request ({shown})")
    if response.headers.get("x-should-retry") == "false":
        return Fault(FaultKind.FINAL, f"failed, and said not to retry ({shown})")
    wait = hinted_wait(response.headers)
    if wait is None and (delay := _RETRY_DELAY.search(text)):
        wait = float(delay[1])
    if status in _BUSY:
        return Fault(FaultKind.BUSY, f"was too busy ({shown})", wait, outage=True)
    return Fault(FaultKind.PASSING, f"failed ({shown})", wait, outage=status in OUTAGES)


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
