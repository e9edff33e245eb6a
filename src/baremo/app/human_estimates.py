"""What people would have said of a run, from the labels of a random draw."""

from collections import defaultdict
from functools import cached_property

from baremo.app.workspace import UseCases
from baremo.domain.errors import InputError
from baremo.domain.fingerprints import fingerprint
from baremo.domain.labels import HumanEstimate, Label
from baremo.domain.progress import notice
from baremo.domain.runs import Run
from baremo.stages.calibrate.label_file import load_labels
from baremo.stages.calibrate.random_draw import human_estimates


class HumanEstimates(UseCases):
    def of(self, run: Run) -> tuple[HumanEstimate, ...]:
        """It needs only the run and the project's file of labels, and no store."""
        return human_estimates(run, self._labels)

    def record(self) -> None:
        """Bring the `runs` view up to date with erasures and the labels, which git may change."""
        by_run: defaultdict[str, list[Label]] = defaultdict(list)
        for label in self._labels:
            by_run[label.item.drawn_from].append(label)
        recorded = self.store.labels.estimated_from()
        for run_id in sorted({*by_run, *recorded}.intersection(self.store.runs.ids())):
            labels, erased = by_run[run_id], sorted(self.store.erasures.tombstones().case_ids)
            if recorded.get(run_id) != (made_from := fingerprint([labels, erased])):
                estimates = human_estimates(self.store.runs.load(run_id), labels)
                self.store.labels.save_estimate(run_id, next(iter(estimates), None), made_from)

    @cached_property
    def _labels(self) -> list[Label]:
        """The estimate only informs, so a damaged file must not fail a run or a report."""
        try:
            return load_labels(self.project)
        except InputError as error:
            notice(f"There is no human estimate. {error.cause} {error.remedy}")
            return []
