"""Step 4, mask: the selected conversations are anonymized. No later step sees raw text."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import orjson
import polars as pl

from baremo.domain.fingerprints import fingerprint
from baremo.domain.progress import progress
from baremo.privacy.anonymizer import Anonymizer
from baremo.sources.field_names import looks_like_a_name
from baremo.stages.ingest.calls import Call
from baremo.stages.ingest.count import DAY, Example
from baremo.stages.ingest.extract import normalized

_MASKED_AT_ONCE = 128
_FIELDS_SHOWN = 25
_FEEDBACK = {True: "liked", False: "disliked", None: None}
_EXAMPLE_COLUMNS = {
    "key": pl.Int64,
    "user": pl.Binary,
    "day": pl.Int64,
    **dict.fromkeys(("question_id", "text", "history_json", "answer"), pl.String),
    **dict.fromkeys(("feedback", "comment"), pl.String),
}


def mask_examples(
    examples: Mapping[int, Example], anonymizer: Anonymizer, now: float
) -> pl.DataFrame:
    """One row for each example, with the user and the day of the count that it belongs to."""
    masked = mask_calls([example.call for example in examples.values()], anonymizer)
    rows = [
        {"key": key, "user": user, "day": int((call.time or now) // DAY), **columns}
        for (key, (call, user)), columns in zip(examples.items(), masked, strict=True)
    ]
    return pl.DataFrame(rows, _EXAMPLE_COLUMNS)


def mask_calls(calls: Sequence[Call], anonymizer: Anonymizer) -> list[dict[str, Any]]:
    """Each call as the text columns of `question_counts`."""
    rows: list[dict[str, Any]] = []
    with progress("Anonymizing", len(calls)) as advance:
        for start in range(0, len(calls), _MASKED_AT_ONCE):
            some = calls[start : start + _MASKED_AT_ONCE]
            rows += map(_columns, some, anonymizer.mask_groups([texts_of(call) for call in some]))
            advance(len(some))
    return rows


def texts_of(call: Call) -> list[str]:
    """The question comes first, so that its placeholders do not depend on the conversation."""
    texts = (call.question, call.answer, call.comment, *(turn.content for turn in call.history))
    return [text or "" for text in texts]


def _columns(call: Call, masked: list[str]) -> dict[str, Any]:
    question, answer, comment, *contents = masked
    history = [
        {"role": turn.role, "content": content}
        for turn, content in zip(call.history, contents, strict=True)
    ]
    return {
        "question_id": fingerprint(normalized(question)),
        "text": question,
        "history_json": orjson.dumps(history).decode() if history else None,
        "answer": answer or None,
        "feedback": _FEEDBACK[call.liked],
        "comment": comment or None,
    }


def mask_field_names(names: Iterable[str], anonymizer: Anonymizer) -> list[str]:
    """The fields of an unknown format, as an error may list them."""
    shown = [name for name in names if looks_like_a_name(name)][:_FIELDS_SHOWN]
    return anonymizer.mask_together(shown) if shown else []
