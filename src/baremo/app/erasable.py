"""The project's files that erasure changes: those that baremo wrote. Others are only named."""

from collections.abc import Collection
from pathlib import Path

from baremo.cases.files import shown_path
from baremo.cases.load import load_set
from baremo.cases.own_files import file_holding, own_file
from baremo.config.project import Project
from baremo.domain.cases import Case
from baremo.domain.errors import InputError
from baremo.stages.calibrate.label_file import FILE as LABELS_FILE
from baremo.stages.calibrate.label_file import load_labels, save_labels
from baremo.store.erasure import Tombstones


class Erasable:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._cases = {case.id: case for case in load_set(project)}
        self._labels = load_labels(project)
        self.case_ids = frozenset(self._cases)
        self.labelled_ids = frozenset(label.item.case.id for label in self._labels)

    def label_keys(self, tombstone: Tombstones, inputs: Collection[str]) -> set[str]:
        return {
            item.key
            for item in (label.item for label in self._labels)
            if (
                item.case.id in tombstone.case_ids if item.case.id else item.case.question in inputs
            )
        }

    def labels_reached(self, tombstone: Tombstones) -> set[tuple[str, str]]:
        labels = {(label.item.key, label.labeller.lower()) for label in self._labels}
        return {(key, labeller) for key, labeller in labels if key in tombstone.label_keys}

    def cases_reached(self, tombstone: Tombstones) -> dict[str, Path]:
        in_set = sorted(tombstone.case_ids & self.case_ids)
        return {case_id: path for case_id in in_set if (path := own_file(self._project, case_id))}

    def changed(self, tombstone: Tombstones) -> tuple[str, ...]:
        deleted = [self._named(path) for path in self.cases_reached(tombstone).values()]
        return (*deleted, LABELS_FILE) if self.labels_reached(tombstone) else tuple(deleted)

    def out_of_reach(self, tombstone: Tombstones) -> list[str]:
        left = (tombstone.case_ids & self.case_ids) - self.cases_reached(tombstone).keys()
        return [
            f"the case {case_id} in {self._where(self._cases[case_id])}: delete it there, "
            "or the next run stores it again"
            for case_id in sorted(left)
        ]

    def erase(self, tombstone: Tombstones) -> None:
        for path in self.cases_reached(tombstone).values():
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise InputError(
                    f"Cannot delete {self._named(path)} to finish an erasure: {error.strerror}.",
                    "Close it if another program has it open, and try again.",
                ) from None
        if self.labels_reached(tombstone):
            kept = [label for label in self._labels if label.item.key not in tombstone.label_keys]
            save_labels(self._project, kept)

    def _where(self, case: Case) -> str:
        path = file_holding(self._project, case)
        return self._named(path) if path else "your case files"

    def _named(self, path: Path) -> str:
        return shown_path(path, self._project.root)
