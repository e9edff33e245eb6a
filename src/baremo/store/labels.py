"""The history of labels and calibrations. The project's own files hold the current ones."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import orjson

from baremo.domain.labels import CalibrationRecord, HumanEstimate, Label
from baremo.store.database import Database
from baremo.store.tables.labels import CALIBRATIONS, HUMAN_ESTIMATES, LABEL_REASONS, LABELS

_ESTIMATE = "estimate"


class LabelRepository:
    """The caller updates the project's file inside each block, where no other process can."""

    def __init__(self, db: Database) -> None:
        self._db = db

    @contextmanager
    def adding(self, masked: Sequence[Label]) -> Iterator[None]:
        """Store the labels once the block has succeeded."""
        with self._db.lock():
            yield
        now = datetime.now(UTC)
        if masked:
            rows = [_row(label, now) for label in masked]
            reasons = [_reason_row(label) for label in masked if label.reason]
            self._db.commit("labels", {LABELS: rows, LABEL_REASONS: reasons})

    @contextmanager
    def adding_calibrations(self, calibrations: Sequence[Mapping[str, Any]]) -> Iterator[None]:
        """Store the table's columns of each calibration once the block has succeeded."""
        with self._db.lock():
            yield
        rows = [{column: each[column] for column in CALIBRATIONS.columns} for each in calibrations]
        self._db.commit("calibration", {CALIBRATIONS: rows})

    def save_estimate(self, run_id: str, estimate: HumanEstimate | None, made_from: str) -> None:
        row: dict[str, Any] = {"run_id": run_id, "made_from": made_from}
        if estimate:
            row |= {k: v for k, v in asdict(estimate).items() if k in HUMAN_ESTIMATES.columns}
            row["low"], row["high"] = estimate.interval
        self._db.commit(_ESTIMATE, {HUMAN_ESTIMATES: [row]}, key=run_id)

    def estimated_from(self) -> dict[str, str]:
        """For each run, the `made_from` of its latest estimate."""
        latest = {commit.key: commit for commit in self._db.commits(_ESTIMATE)}
        return {
            run_id: self._db.read(commit, HUMAN_ESTIMATES)["made_from"].item()
            for run_id, commit in latest.items()
        }

    def failed_since(self, record: CalibrationRecord) -> datetime | None:
        """When the record's judge was last measured, if that was later and it did not pass."""
        for commit in reversed(self._db.commits("calibration")):
            for row in self._db.read(commit, CALIBRATIONS).iter_rows(named=True):
                at: datetime = row["calibrated_at"].replace(tzinfo=UTC)
                if at < record.calibrated_at:
                    return None
                if (row["metric"], row["fingerprint"]) == (record.metric, record.fingerprint):
                    return None if row["passed"] else at
        return None


def _reason_row(label: Label) -> dict[str, Any]:
    labeller = label.labeller or None
    return {"answer_key": label.item.key, "labeller": labeller, "reason": label.reason}


def _row(label: Label, now: datetime) -> dict[str, Any]:
    return {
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
