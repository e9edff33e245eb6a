"""The last step that sees raw text: what is kept of a log becomes masked rows."""

from collections.abc import Iterable, Mapping
from typing import Any

import orjson
import polars as pl

from baremo.domain.cases import Message
from baremo.domain.fingerprints import fingerprint
from baremo.domain.progress import progress
from baremo.privacy.anonymizer import Anonymizer
from baremo.stages.ingest.calls import Call
from baremo.stages.ingest.log_formats.flat import looks_like_a_name
from baremo.stages.ingest.tally import Choice, Tally, normalized

DAY = 86_400
_MASKED_AT_ONCE = 128
_FIELDS_SHOWN = 25
_FEEDBACK = {True: "liked", False: "disliked", None: None}
_EXAMPLES = {
    "key": pl.Int64,
    "user": pl.Binary,
    "day": pl.Int64,
    **dict.fromkeys(("question_id", "text", "history_json", "answer"), pl.String),
    **dict.fromkeys(("feedback", "comment"), pl.String),
}


def counted_rows(tally: Tally, choice: Choice, now: float) -> pl.DataFrame:
    """One row for each kept question, user and day, so that each can be erased alone."""
    kept = choice.picked + choice.drawn
    questions = pl.DataFrame(
        {
            "number": kept,
            "key": [tally.keys[number] for number in kept],
            "drawn": [False] * len(choice.picked) + [True] * len(choice.drawn),
        },
        {"number": pl.UInt32, "key": pl.Int64, "drawn": pl.Boolean},
    )
    time = pl.col("time").fill_null(now)
    return (
        tally.sightings(kept)
        .group_by("number", "user", day=(time // DAY).cast(pl.Int64), maintain_order=True)
        .agg(
            time.min(),
            count=pl.len(),
            liked=pl.col("liked").sum(),
            disliked=pl.col("liked").not_().sum(),
        )
        .join(questions, on="number", maintain_order="left")
        .drop("number")
    )


def masked_examples(
    examples: Mapping[int, tuple[Call, bytes | None]], anonymizer: Anonymizer, now: float
) -> pl.DataFrame:
    keys = list(examples)
    rows = []
    with progress("Anonymizing", len(keys)) as advance:
        for start in range(0, len(keys), _MASKED_AT_ONCE):
            some = keys[start : start + _MASKED_AT_ONCE]
            groups = anonymizer.mask_groups([texts_of(examples[key][0]) for key in some])
            for key, masked in zip(some, groups, strict=True):
                call, user = examples[key]
                day = int((call.time or now) // DAY)
                rows.append({"key": key, "user": user, "day": day, **_example(call, masked)})
            advance(len(some))
    return pl.DataFrame(rows, _EXAMPLES)


def texts_of(call: Call) -> list[str]:
    """The question first, so that its placeholders do not depend on the conversation."""
    texts = (call.question, call.answer, call.comment, *(turn.content for turn in call.history))
    return [text or "" for text in texts]


def _example(call: Call, masked: list[str]) -> dict[str, Any]:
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


def conversation(row: Mapping[str, Any]) -> tuple[Message, ...]:
    """A stored example's turns, which end in its question."""
    history = [Message(**turn) for turn in orjson.loads(row["history_json"] or "[]")]
    return (*history, Message("user", row["text"]))


def masked_fields(names: Iterable[str], anonymizer: Anonymizer) -> list[str]:
    shown = [name for name in names if looks_like_a_name(name)][:_FIELDS_SHOWN]
    return anonymizer.mask_together(shown) if shown else []
