"""LiteLLM's standard logging payload, and the rows of its spend logs."""

from baremo.stages.ingest.calls import Call, Format, Record
from baremo.stages.ingest.messages import exchange
from baremo.stages.ingest.times import moment
from baremo.stages.ingest.values import as_id, at, embedded_json

_CONVERSATIONS = ("completion", "responses", "messages", "generate_content")
_REDACTED = "redacted-by-litellm"


def _calls(record: Record) -> list[Call]:
    if not any(kind in str(record["call_type"] or "completion") for kind in _CONVERSATIONS):
        return []
    request = embedded_json(record.get("messages")) or record.get("proxy_server_request")
    call = exchange(request, record.get("response") or {})
    call.time = moment(record["startTime"])
    call.user = as_id(record.get("end_user") or at(record, "metadata.user_api_key_end_user_id"))
    return [] if call.question == _REDACTED else [call]


FORMAT = Format("litellm", ("call_type",), lambda record: "startTime" in record, _calls)
