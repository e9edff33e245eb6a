from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from baremo.config.project import Project, load_project
from baremo.store.store import Store

if TYPE_CHECKING:
    from baremo.privacy.anonymizer import Anonymizer


class Workspace:
    """A project with its store and its anonymizer, each made once."""

    def __init__(self, project: Project) -> None:
        self.project = project

    @classmethod
    def open(cls, folder: Path | str | None = None) -> Self:
        return cls(load_project(folder))

    @cached_property
    def store(self) -> Store:
        return Store(self.project.store_folder)

    @cached_property
    def anonymizer(self) -> "Anonymizer":
        from baremo.privacy.anonymizer import Anonymizer

        return Anonymizer.of(self.project)


class UseCases:
    """The base of each subject's class, whose public methods are its use cases."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.project = workspace.project

    @property
    def store(self) -> Store:
        return self.workspace.store

    @property
    def anonymizer(self) -> "Anonymizer":
        return self.workspace.anonymizer
