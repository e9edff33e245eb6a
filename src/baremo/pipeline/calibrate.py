from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from baremo.calibration import kept
from baremo.calibration.evidence import Evidence, evidence
from baremo.calibration.findings import Findings, findings, scores_of
from baremo.calibration.judging import judge_labels
from baremo.calibration.label_files import gating_metrics, read_labels
from baremo.calibration.records import UnreadableRecord, read_record, write_records
from baremo.calibration.rule import Result
from baremo.calibration.standing import standing
from baremo.cases.load import load_set
from baremo.config.project import Project
from baremo.domain.errors import BaremoError, InputError
from baremo.domain.labels import CalibrationRecord, Label
from baremo.domain.metrics import Metric
from baremo.domain.progress import notice, stage
from baremo.domain.text import counted, folded
from baremo.judges.judge import Judge
from baremo.judges.open import open_judge
from baremo.pipeline.label import keep_labels
from baremo.privacy.anonymizer import Anonymizer
from baremo.store.labels import add_calibrations
from baremo.store.store import Store

Measured = tuple[Findings, CalibrationRecord]


@dataclass(frozen=True, slots=True)
class Calibration:
    """`still_needed` names the metrics that Go needs calibrated, and that are not."""

    calibrated: bool
    judge: str
    metrics: tuple[Findings, ...]
    still_needed: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class DriftCheck:
    """Metrics by what became of their calibration. An outage leaves one `unchecked`."""

    renewed: tuple[str, ...] = ()
    withdrawn: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    metrics: tuple[Findings, ...] = ()


def calibrate(project: Project, *, file: str | Path | None = None) -> Calibration:
    """Measure the judge against the labels that the project keeps, once `file` has joined them."""
    selected = project.config.selected_metrics
    gating = gating_metrics(selected)
    anonymizer = Anonymizer.of(project)
    judge = open_judge(project, anonymizer)
    if file is not None and Path(file).resolve() != kept.kept_path(project).resolve():
        names = stage("keep labels", lambda: _take_in(project, Path(file), judge, anonymizer))
        selected = tuple(metric for metric in selected if metric.name in names)
    gathered = stage("read labels", lambda: _from_kept(project, selected, judge, anonymizer))
    _refuse_nothing_to_judge(gathered)
    measured = stage("judge labels", lambda: _measure(project, gathered, judge, anonymizer))
    # With no score at all, nothing was learnt of the judge.
    learnt = [each for each in measured if each[0].missing < each[0].labels]
    stage("record calibration", lambda: _record(project, learnt))
    uncalibrated = standing(project, judge, ()).uncalibrated
    return Calibration(
        calibrated=all(record.passed for _, record in measured),
        judge=judge.name,
        metrics=tuple(found for found, _ in measured),
        still_needed=tuple(metric.name for metric in gating if metric.name in uncalibrated),
    )


def check_drift(project: Project) -> DriftCheck:
    """Repeat each calibration that has passed. It never grants one that a person has not made."""
    anonymizer = Anonymizer.of(project)
    judge = open_judge(project, anonymizer)
    passed = [m for m in project.config.selected_metrics if _has_passed(project, judge, m)]
    if not passed:
        return DriftCheck()
    gathered = stage("read labels", lambda: _from_kept(project, passed, judge, anonymizer))
    measured = stage("judge labels", lambda: _measure(project, gathered, judge, anonymizer))
    decided = [
        (found, replace(record, withdrawn=not record.passed))
        for found, record in measured
        if found.result in (Result.PASSED, Result.FAILED)
    ]
    stage("record calibration", lambda: _record(project, decided))
    outcomes = {record.metric: record.passed for _, record in decided}
    return DriftCheck(
        renewed=tuple(name for name, holds in outcomes.items() if holds),
        withdrawn=tuple(name for name, holds in outcomes.items() if not holds),
        unchecked=tuple(metric.name for metric in passed if metric.name not in outcomes),
        metrics=tuple(found for found, _ in measured),
    )


def _take_in(project: Project, path: Path, judge: Judge, anonymizer: Anonymizer) -> set[str]:
    selected = project.config.selected_metrics
    labels = _with_case_ids(project, read_labels(path, selected), anonymizer)
    judge.load()
    new = kept.distinct(kept.masked_labels(anonymizer, labels))
    _refuse_nothing_to_judge(_gather(project, new, selected, judge, anonymizer))
    if repeated := len(labels) - len(new):
        notice(f"Left out {counted(repeated, 'repeated row')}; the lowest label of each counts.")
    if dropped := keep_labels(project, new):
        notice(f"{path} takes the place of {counted(dropped, 'label')} from an earlier file.")
    names = {label.item.metric for label in new}
    if others := sum(label.item.metric in names for label in kept.read_kept(project)) - len(new):
        notice(f"Counting also {counted(others, 'label')} given earlier with `baremo label`.")
    return names


def _with_case_ids(project: Project, labels: list[Label], anonymizer: Anonymizer) -> list[Label]:
    """A label on a question of the set takes its case's id, so that erasing the case reaches it."""
    ids: dict[str, str] = {}
    with suppress(BaremoError):  # the set has no other say here, and may not be there yet
        ids = {folded(case.question): case.id for case in reversed(load_set(project))}

    def linked(label: Label) -> Label:
        case = label.item.case
        known = case.id or ids.get(folded(case.question))
        known = known or ids.get(folded(anonymizer.mask(case.question)), "")
        return replace(label, item=replace(label.item, case=replace(case, id=known)))

    return list(map(linked, labels)) if ids else labels


def _from_kept(
    project: Project, metrics: Sequence[Metric], judge: Judge, anonymizer: Anonymizer
) -> list[Evidence]:
    """The labels are masked again, since their file can be edited."""
    labels = kept.masked_labels(anonymizer, kept.read_kept(project))
    return _gather(project, labels, metrics, judge, anonymizer)


def _gather(
    project: Project,
    labels: Sequence[Label],
    metrics: Sequence[Metric],
    judge: Judge,
    anonymizer: Anonymizer,
) -> list[Evidence]:
    """For each of the metrics that has labels."""
    labelled = {label.item.metric for label in labels}
    instructions = project.config.judge.instructions
    return [
        evidence(metric, labels, judge, instructions, anonymizer.mask)
        for metric in metrics
        if metric.name in labelled
    ]


def _refuse_nothing_to_judge(gathered: Sequence[Evidence]) -> None:
    if not gathered:
        raise InputError(
            f"{kept.FILE} has no labels on the rubric or the selected metrics.",
            "Give some with `baremo label`, or name a file of them: `baremo calibrate FILE`.",
        )
    for each in gathered:
        if not each.labels:
            cause = " ".join([f"No label on {each.metric.name} can count.", *each.notes])
            raise InputError(cause, "Label other answers, or choose a judge that can score these.")


def _measure(
    project: Project, gathered: Sequence[Evidence], judge: Judge, anonymizer: Anonymizer
) -> list[Measured]:
    judge.load()
    config, measured = project.config, []
    results = judge_labels(judge, gathered, config.concurrency)
    for each, judged in zip(gathered, results, strict=True):
        found = findings(each, judged, config.calibration, anonymizer.mask)
        record = CalibrationRecord(
            metric=each.metric.name,
            passed=found.result is Result.PASSED,
            withdrawn=False,
            calibrated_at=datetime.now(UTC).replace(microsecond=0),
            judge=judge.name,
            fingerprint=judge.fingerprint(each.metric),
            served_models=found.served_models,
            model_labelled=found.model_labelled,
            scores=scores_of(each, judged),
        )
        measured.append((found, record))
    return measured


def _record(project: Project, measured: Sequence[Measured]) -> None:
    if not measured:
        return
    store = Store(project.store_folder)
    with store.lock():
        write_records(project, [record for _, record in measured])
    add_calibrations(store, [asdict(found) | asdict(record) for found, record in measured])


def _has_passed(project: Project, judge: Judge, metric: Metric) -> bool:
    try:
        record = read_record(project, metric.name)
    except UnreadableRecord:
        return False
    return record is not None and record.passed and record.fingerprint == judge.fingerprint(metric)
