"""Why a reply that did not end whole gives no answer, in every protocol."""

import re
from collections.abc import Collection

from baremo.config.environment import without_secrets
from baremo.providers.endings import is_whole
from baremo.providers.faults import CUT_OFF, Fault, FaultKind

_KNOWN = {
    ending: (kind, cause)
    for kind, cause, endings in (
        (FaultKind.CUT, CUT_OFF, "length max_tokens max_output_tokens"),
        (FaultKind.PASSING, "broke the reply off", "aborted abort error failed cancelled"),
        (
            FaultKind.BUSY,
            "broke the reply off for lack of capacity",
            "insufficient_system_resource",
        ),
        (
            FaultKind.UNUSABLE,
            "filtered the reply under its content policy",
            "content_filter content_filtered guardrail_intervened safety",
        ),
        (FaultKind.UNUSABLE, "declined to answer", "refusal"),
        (FaultKind.UNUSABLE, "paused before the reply was finished", "pause_turn"),
        (FaultKind.UNUSABLE, "could not fit the reply to the schema", "schema_enforcement_failed"),
        (
            FaultKind.UNUSABLE,
            "could not read what the model wrote",
            "function_call_filter malformed_function_call "
            "malformed_tool_use malformed_model_output",
        ),
        (
            FaultKind.FINAL,
            "found the prompt too long for the model",
            "model_context_window_exceeded",
        ),
    )
    for ending in endings.split()
}
_UNKNOWN = (
    FaultKind.UNUSABLE,
    "ended the reply in a way not known to be whole; if it is, list the ending in whole_endings",
)
# What follows a code may quote the prompt.
_CODE = re.compile(r"([A-Za-z_-]{0,40})(: ?[A-Z_]{2,40}\b)?")
_PROMISES_A_CALL = re.compile(r"(tool|function)[_-]?(calls?|use)", re.IGNORECASE)


def unfinished(ending: object, also: Collection[str], *, has_calls: bool) -> Fault | None:
    """None for a whole reply. `also` is what the user has listed as whole."""
    code = _CODE.match("null" if ending is None else str(ending))
    assert code
    if not is_whole(ending, also):
        kind, cause = _KNOWN.get(code[1].lower(), _UNKNOWN)
    elif _PROMISES_A_CALL.fullmatch(code[0]) and not has_calls:
        kind, cause = FaultKind.UNUSABLE, "announced a tool call and sent none"
    else:
        return None
    return Fault(kind, f'{cause} (ending "{without_secrets(code[0])}")')
