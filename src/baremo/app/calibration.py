"""Measuring the judge against labels: a calibration, and its scheduled check for drift."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

from baremo.app.workspace import UseCases, Workspace
from baremo.cases.load import load_set
from baremo.domain.cases import Case
from baremo.domain.errors import BaremoError
from baremo.domain.labels import Label
from baremo.domain.progress import notice
from baremo.domain.text import counted
from baremo.scoring.judges.open import open_judge
from baremo.scoring.scorer import Judge
from baremo.stages.calibrate import label_file
from baremo.stages.calibrate.evidence import CountedLabels, gather, refuse_nothing_to_judge
from baremo.stages.calibrate.label_sheets import read_labels, with_case_ids
from baremo.stages.calibrate.measure import Findings, Measured, measure
from baremo.stages.calibrate.records import write_records
from baremo.stages.calibrate.scales import gating_metrics
from baremo.stages.calibrate.status import calibration_status, has_passed


@dataclass(frozen=True, slots=True)
class CalibrationResult:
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


class Calibration(UseCases):
    def calibrate(self, file: str | Path | None = None) -> CalibrationResult:
        """Measure the judge against the project's labels, after adding those in `file`."""
        job = CalibrationJob(self.workspace)
        job.read_labels(file)
        job.measure()
        job.record()
        return job.result

    def check_drift(self) -> DriftCheck:
        """Repeat each calibration that has passed. It can withdraw one, but never grants one."""
        job = CalibrationJob(self.workspace)
        if not job.read_calibrated_labels().metrics:
            return DriftCheck()
        job.measure()
        return job.record_drift()


@dataclass(frozen=True)
class LabelsRead:
    """The names of the metrics that will be measured."""

    metrics: tuple[str, ...]


@dataclass(frozen=True)
class LabelsJudged:
    labels: int
    missing: int


class CalibrationJob(UseCases):
    """The steps of a calibration or a drift check: read the labels, measure, record."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._metrics = self.project.config.judged_metrics
        self._evidence: list[CountedLabels] = []
        self._measured: list[Measured] = []

    def read_labels(self, file: str | Path | None = None) -> LabelsRead:
        """Add a file's labels to the project's; only that file's metrics are then measured."""
        gating_metrics(self._metrics)  # refuses a project with nothing to calibrate
        own_file = label_file.labels_path(self.project).resolve()
        if file is not None and Path(file).resolve() != own_file:
            names = self._import(Path(file))
            self._metrics = tuple(metric for metric in self._metrics if metric.name in names)
        self._evidence = self._gather(self._project_labels())
        refuse_nothing_to_judge(self._evidence)
        return LabelsRead(tuple(metric.name for metric in self._metrics))

    def read_calibrated_labels(self) -> LabelsRead:
        """For a drift check: the labels of the metrics whose calibration has passed."""
        judge = self._judge
        self._metrics = tuple(m for m in self._metrics if has_passed(self.project, judge, m))
        if self._metrics:
            self._evidence = self._gather(self._project_labels())
        return LabelsRead(tuple(metric.name for metric in self._metrics))

    def measure(self) -> LabelsJudged:
        """Have the judge score the labelled answers."""
        config = self.project.config
        self._measured = list(measure(self._judge, self._evidence, config, self.anonymizer.mask))
        findings = [each.findings for each in self._measured]
        return LabelsJudged(sum(f.labels for f in findings), sum(f.missing for f in findings))

    def record(self) -> list[str]:
        """Save what was measured, and return the metrics on which the judge did not pass."""
        self._save([each for each in self._measured if each.has_scores])
        return [each.record.metric for each in self._measured if not each.record.passed]

    @property
    def result(self) -> CalibrationResult:
        uncalibrated = calibration_status(self.project, self._judge, ()).uncalibrated
        gating = gating_metrics(self.project.config.judged_metrics)
        return CalibrationResult(
            calibrated=all(each.record.passed for each in self._measured),
            judge=self._judge.name,
            metrics=tuple(each.findings for each in self._measured),
            still_needed=tuple(metric.name for metric in gating if metric.name in uncalibrated),
        )

    def record_drift(self) -> DriftCheck:
        decided = [
            replace(each, record=replace(each.record, withdrawn=not each.record.passed))
            for each in self._measured
            if each.is_decided
        ]
        self._save(decided)
        holds = {each.record.metric: each.record.passed for each in decided}
        return DriftCheck(
            renewed=tuple(name for name in holds if holds[name]),
            withdrawn=tuple(name for name in holds if not holds[name]),
            unchecked=tuple(metric.name for metric in self._metrics if metric.name not in holds),
        )

    @cached_property
    def _judge(self) -> Judge:
        return open_judge(self.project, self.anonymizer)

    def _import(self, path: Path) -> set[str]:
        """Keep the file's labels, and return the names of their metrics."""
        read = with_case_ids(read_labels(path, self._metrics), self._set(), self.anonymizer.mask)
        self._judge.load()
        new = label_file.distinct(label_file.masked_labels(self.anonymizer, read))
        refuse_nothing_to_judge(self._gather(new))
        if repeated := len(read) - len(new):
            rows = counted(repeated, "repeated row")
            notice(f"Left out {rows}; the lowest label of each counts.")
        if dropped := self.workspace.labels.add(new):
            notice(f"{path} takes the place of {counted(dropped, 'label')} from an earlier file.")
        names = {label.item.metric for label in new}
        in_all = sum(label.item.metric in names for label in label_file.load_labels(self.project))
        if others := in_all - len(new):
            notice(f"Counting also {counted(others, 'label')} given earlier with `baremo label`.")
        return names

    def _set(self) -> list[Case]:
        """The set's cases, or none if it cannot be read: only their ids are needed."""
        try:
            return load_set(self.project)
        except BaremoError:
            return []

    def _project_labels(self) -> list[Label]:
        """Masked again, since their file can be edited."""
        return label_file.masked_labels(self.anonymizer, label_file.load_labels(self.project))

    def _gather(self, labels: Sequence[Label]) -> list[CountedLabels]:
        instructions = self.project.config.judge.instructions
        return gather(self._metrics, labels, self._judge, instructions, self.anonymizer.mask)

    def _save(self, measured: Sequence[Measured]) -> None:
        if rows := [asdict(each.findings) | asdict(each.record) for each in measured]:
            with self.store.labels.adding_calibrations(rows):
                write_records(self.project, [each.record for each in measured])
