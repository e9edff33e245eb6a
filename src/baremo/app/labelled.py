"""Reads the labels that a judge is measured against, or that it learns from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from baremo.app.workspace import UseCases, Workspace
from baremo.cases.load import load_set
from baremo.domain.cases import Case
from baremo.domain.errors import BaremoError
from baremo.domain.labels import Label
from baremo.domain.metrics import Metric
from baremo.domain.progress import notice
from baremo.domain.text import counted
from baremo.scoring.scorer import Judge
from baremo.stages.calibrate import label_file
from baremo.stages.calibrate.evidence import (
    CountedLabels,
    Originals,
    gather,
    refuse_nothing_to_judge,
)
from baremo.stages.calibrate.label_sheets import read_labels, with_case_ids
from baremo.stages.calibrate.scales import gating_metrics


@dataclass(frozen=True)
class LabelsRead:
    """The names of the metrics that will be measured."""

    metrics: tuple[str, ...]


class LabelledAnswers(UseCases):
    """The project's labels, with those of a file, which are not saved until `keep` is called."""

    def __init__(self, workspace: Workspace, judge: Judge) -> None:
        super().__init__(workspace)
        self._judge = judge
        self._file: Path | None = None
        self._new: list[Label] = []
        self._originals: Originals = {}

    def read(self, file: str | Path | None) -> list[CountedLabels]:
        """The evidence on each metric that has labels, or only on those of the file."""
        metrics = self.project.config.judged_metrics
        gating_metrics(metrics)  # refuses a project with nothing to calibrate
        own_file = label_file.labels_path(self.project).resolve()
        if file is not None and Path(file).resolve() != own_file:
            self._import(Path(file), metrics)
            names = {label.item.metric for label in self._new}
            in_all = label_file.merged(label_file.load_labels(self.project), self._new)
            if others := sum(label.item.metric in names for label in in_all) - len(self._new):
                earlier = counted(others, "label")
                notice(f"Counting also {earlier} given earlier with `baremo label`.")
            metrics = tuple(metric for metric in metrics if metric.name in names)
        gathered = self.on(metrics)
        refuse_nothing_to_judge(gathered)
        return gathered

    def on(self, metrics: Sequence[Metric]) -> list[CountedLabels]:
        # Masked again, since their file can be edited.
        saved = label_file.masked_labels(self.anonymizer, label_file.load_labels(self.project))
        return self._gather(metrics, label_file.latest(label_file.merged(saved, self._new)))

    def keep(self) -> None:
        if self._new and (dropped := self.workspace.labels.add(self._new)):
            earlier = counted(dropped, "label")
            notice(f"{self._file} takes the place of {earlier} from an earlier file.")

    def _import(self, path: Path, metrics: Sequence[Metric]) -> None:
        read = with_case_ids(read_labels(path, metrics), self._set(), self.anonymizer.mask)
        self._judge.load()
        masked = label_file.masked_labels(self.anonymizer, read)
        self._file, self._new = path, label_file.distinct(masked)
        for each in self._gather(metrics, self._new):
            refuse_nothing_to_judge([each])
        if repeated := len(read) - len(self._new):
            rows = counted(repeated, "repeated row")
            notice(f"Left out {rows}; the lowest label of each counts.")
        if not self.project.config.judge.is_external:
            self._originals = {
                (label.item.key, label.value): original.item
                for label, original in zip(masked, read, strict=True)
                if label.item != original.item
            }

    def _set(self) -> list[Case]:
        """The set's cases, or none if it cannot be read: only their ids are needed."""
        try:
            return load_set(self.project)
        except BaremoError:
            return []

    def _gather(self, metrics: Sequence[Metric], labels: Sequence[Label]) -> list[CountedLabels]:
        labelled = {label.item.metric for label in labels}
        return [
            gather(self.project, metric, labels, self._judge, self.anonymizer.mask, self._originals)
            for metric in metrics
            if metric.name in labelled
        ]
