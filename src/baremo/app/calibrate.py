from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from baremo.app.label import keep_labels
from baremo.cases.load import load_set
from baremo.config.project import Project
from baremo.domain.cases import Case
from baremo.domain.errors import BaremoError
from baremo.domain.metrics import Metric
from baremo.domain.progress import notice, stage
from baremo.domain.text import counted
from baremo.privacy.anonymizer import Anonymizer
from baremo.scoring.judges.open import open_judge
from baremo.scoring.scorer import Judge
from baremo.stages.calibrate import label_file
from baremo.stages.calibrate.evidence import Evidence, gather, refuse_nothing_to_judge
from baremo.stages.calibrate.findings import Findings
from baremo.stages.calibrate.label_sheets import read_labels, with_case_ids
from baremo.stages.calibrate.measuring import Measured, measure
from baremo.stages.calibrate.metrics import gating_metrics
from baremo.stages.calibrate.records import write_records
from baremo.stages.calibrate.status import calibration_status, has_passed
from baremo.store.store import Store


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
    if file is not None and Path(file).resolve() != label_file.labels_path(project).resolve():
        names = stage("keep labels", lambda: _take_in(project, Path(file), judge, anonymizer))
        selected = tuple(metric for metric in selected if metric.name in names)
    gathered = stage("read labels", lambda: _from_kept(project, selected, judge, anonymizer))
    refuse_nothing_to_judge(gathered)
    measured = stage(
        "judge labels", lambda: measure(judge, gathered, project.config, anonymizer.mask)
    )
    learnt = [each for each in measured if each.has_scores]
    stage("record calibration", lambda: _record(project, learnt))
    uncalibrated = calibration_status(project, judge, ()).uncalibrated
    return Calibration(
        calibrated=all(each.record.passed for each in measured),
        judge=judge.name,
        metrics=tuple(each.findings for each in measured),
        still_needed=tuple(metric.name for metric in gating if metric.name in uncalibrated),
    )


def check_drift(project: Project) -> DriftCheck:
    """Repeat each calibration that has passed. It never grants one that a person has not made."""
    anonymizer = Anonymizer.of(project)
    judge = open_judge(project, anonymizer)
    passed = [m for m in project.config.selected_metrics if has_passed(project, judge, m)]
    if not passed:
        return DriftCheck()
    gathered = stage("read labels", lambda: _from_kept(project, passed, judge, anonymizer))
    measured = stage(
        "judge labels", lambda: measure(judge, gathered, project.config, anonymizer.mask)
    )
    decided = [
        replace(each, record=replace(each.record, withdrawn=not each.record.passed))
        for each in measured
        if each.is_decided
    ]
    stage("record calibration", lambda: _record(project, decided))
    outcomes = {each.record.metric: each.record.passed for each in decided}
    return DriftCheck(
        renewed=tuple(name for name, holds in outcomes.items() if holds),
        withdrawn=tuple(name for name, holds in outcomes.items() if not holds),
        unchecked=tuple(metric.name for metric in passed if metric.name not in outcomes),
        metrics=tuple(each.findings for each in measured),
    )


def _take_in(project: Project, path: Path, judge: Judge, anonymizer: Anonymizer) -> set[str]:
    """Keep the file's labels, and give the names of their metrics."""
    selected = project.config.selected_metrics
    labels = with_case_ids(read_labels(path, selected), _set_if_any(project), anonymizer.mask)
    judge.load()
    new = label_file.distinct(label_file.masked_labels(anonymizer, labels))
    instructions = project.config.judge.instructions
    refuse_nothing_to_judge(gather(selected, new, judge, instructions, anonymizer.mask))
    if repeated := len(labels) - len(new):
        notice(f"Left out {counted(repeated, 'repeated row')}; the lowest label of each counts.")
    if dropped := keep_labels(project, new):
        notice(f"{path} takes the place of {counted(dropped, 'label')} from an earlier file.")
    names = {label.item.metric for label in new}
    if others := sum(label.item.metric in names for label in label_file.load_labels(project)) - len(
        new
    ):
        notice(f"Counting also {counted(others, 'label')} given earlier with `baremo label`.")
    return names


def _set_if_any(project: Project) -> list[Case]:
    """The set has no say in a calibration, and may not be there yet."""
    try:
        return load_set(project)
    except BaremoError:
        return []


def _from_kept(
    project: Project, metrics: Sequence[Metric], judge: Judge, anonymizer: Anonymizer
) -> list[Evidence]:
    """The labels are masked again, since their file can be edited."""
    labels = label_file.masked_labels(anonymizer, label_file.load_labels(project))
    return gather(metrics, labels, judge, project.config.judge.instructions, anonymizer.mask)


def _record(project: Project, measured: Sequence[Measured]) -> None:
    if not measured:
        return
    rows = [asdict(each.findings) | asdict(each.record) for each in measured]
    with Store(project.store_folder).labels.adding_calibrations(rows):
        write_records(project, [each.record for each in measured])
