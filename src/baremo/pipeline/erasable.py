"""The project's files that erasure changes: those that baremo wrote. Others are only named."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from baremo.calibration.kept import FILE as LABELS_FILE
from baremo.calibration.kept import read_kept, write_kept
from baremo.cases.files import case_files
from baremo.cases.load import load_set
from baremo.cases.reader import CaseFile, named
from baremo.cases.references import References
from baremo.cases.write import file_for
from baremo.config.project import Project
from baremo.domain.cases import Case
from baremo.domain.errors import ConfigError, InputError
from baremo.store.erasure import Tombstones


class Erasable:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._cases = {case.id: case for case in load_set(project)}
        self._labels = read_kept(project)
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
        return {case_id: path for case_id in in_set if (path := self._own_file(case_id))}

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
            write_kept(self._project, kept)

    def _own_file(self, case_id: str) -> Path | None:
        """The file that baremo wrote for the case, unless others have been put in it."""
        with suppress(ConfigError):
            path = file_for(self._project, case_id)
            if [case.id for case in self._cases_in(path)] == [case_id]:
                return path
        return None

    def _where(self, case: Case) -> str:
        for path in case_files(self._project):
            if any(
                one.id == case.id if one.id else one.input == case.input
                for one in self._cases_in(path)
            ):
                return self._named(path)
        return "your case files"

    def _cases_in(self, path: Path) -> list[Case]:
        try:
            placed = CaseFile(path, References(self._project.root), judged=True).cases()
        except InputError:
            return []
        return [one.case for one in placed]

    def _named(self, path: Path) -> str:
        return named(path, self._project.root)
