"""The OpenInference conventions, which Phoenix uses too."""

from baremo.stages.ingest.calls import Call, Record
from baremo.stages.ingest.feedback import named_rating
from baremo.stages.ingest.formats.attributes import numbered
from baremo.stages.ingest.messages import exchange
from baremo.stages.ingest.values import as_records, at, clean_text, first


def read_openinference(span: Record, attributes: Record, *, root: bool) -> Call | None:
    kind = attributes.get("openinference.span.kind") or span.get("span_kind")
    request = _messages(attributes, "llm.input_messages")
    model = kind == "LLM" or bool(request)
    if not model and not (root and kind in (None, "CHAIN", "AGENT", "UNKNOWN")):
        return None
    request_value = request or first(attributes, "llm.prompts", "input.value")
    response = _messages(attributes, "llm.output_messages") or attributes.get("output.value")
    if not request_value and not response:
        return None
    call = exchange(request_value, response or {})
    call.outer = not model
    call.liked, comment = named_rating(
        (note.get("name"), _mark(note), at(note, "result.explanation") or note.get("explanation"))
        for note in as_records(first(span, "annotations", "span_annotations"))
        if note.get("annotator_kind") != "LLM"
    )
    call.comment = clean_text(comment)
    return call


def _mark(note: Record) -> object:
    result = note.get("result")
    return first(result if isinstance(result, dict) else note, "score", "label")


def _messages(attributes: Record, name: str) -> list[Record]:
    return [
        {
            "role": message.get("message.role"),
            "content": message.get("message.content")
            or [part.get("message_content.text") for part in numbered(message, "message.contents")],
            "tool_calls": numbered(message, "message.tool_calls"),
        }
        for message in numbered(attributes, name)
    ]
