from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import orjson

from baremo.domain.labels import Label
from baremo.store.store import Store
from baremo.store.tables.labels import CALIBRATIONS, LABELS


def add_labels(store: Store, labels: Sequence[Label]) -> None:
    """The labels are masked."""
    now = datetime.now(UTC)
    rows = [
        {
            "answer_key": label.item.key,
            "case_id": label.item.case.id or None,
            "metric": label.item.metric,
            "input": label.item.case.question,
            "answer": label.item.answer.text,
            "label": label.value,
            "labeller": label.labeller or None,
            "model_labelled": label.by_model,
            "given_under": orjson.dumps(label.given_under).decode(),
            "labelled_at": now,
        }
        for label in labels
    ]
    if rows:
        store.commit("labels", {LABELS: rows})


def add_calibrations(store: Store, calibrations: Sequence[Mapping[str, Any]]) -> None:
    """Of each, only the table's columns are taken."""
    rows = [{column: each[column] for column in CALIBRATIONS.columns} for each in calibrations]
    store.commit("calibration", {CALIBRATIONS: rows})
