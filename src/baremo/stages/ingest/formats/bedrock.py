"""Amazon Bedrock's model invocation logs. The caller's `identity` is a role, not a user."""

from baremo.stages.ingest.calls import Call, Format, Record
from baremo.stages.ingest.messages import exchange
from baremo.stages.ingest.times import moment
from baremo.stages.ingest.values import as_id, as_record, at, first


def _calls(record: Record) -> list[Call]:
    if "embed" in str(record.get("modelId")):
        return []
    call = exchange(at(record, "input.inputBodyJson"), at(record, "output.outputBodyJson") or {})
    call.time = moment(record.get("timestamp"))
    call.user = as_id(first(as_record(record.get("requestMetadata")), "user_id", "userId", "user"))
    return [call]


FORMAT = Format(
    "bedrock", ("schemaType",), lambda record: record["schemaType"] == "ModelInvocationLog", _calls
)
