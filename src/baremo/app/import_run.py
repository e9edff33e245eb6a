from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from baremo.config.project import Project
from baremo.domain.progress import stage
from baremo.domain.runs import Run
from baremo.domain.verdicts import Verdict
from baremo.history.masking import masked_run
from baremo.history.run_files import read_run_file
from baremo.privacy.anonymizer import Anonymizer
from baremo.store.store import Store


@dataclass(frozen=True)
class Imported:
    """`added` is false for a run that the history had. Erased cases stay out."""

    file: str
    run_id: str
    verdict: Verdict | None
    branch: str | None
    added: bool
    erased_cases: int = 0


def import_runs(project: Project, *, files: Sequence[str]) -> list[Imported]:
    """Nothing is stored unless every file is sound."""
    store, anonymizer = Store(project.store_folder), Anonymizer.of(project)
    runs = stage("read", lambda: [read_run_file(Path(file)) for file in files])
    masked = stage("anonymize", lambda: _masked(store, anonymizer, runs))
    return stage(
        "store", lambda: [_import(store, *each) for each in zip(files, masked, strict=True)]
    )


def _masked(store: Store, anonymizer: Anonymizer, runs: Sequence[Run]) -> list[Run]:
    """Those that the history has are not stored again, and masking them would be slow."""
    known = set(store.runs.ids())
    return [run if run.run_id in known else masked_run(anonymizer, run) for run in runs]


def _import(store: Store, file: str, run: Run) -> Imported:
    known = Imported(file, run.run_id, run.outcome.verdict, run.branch, added=False)
    if run.run_id in store.runs.ids():
        return known
    gone = store.erasures.tombstones()
    too_old = gone.before is not None and run.started_at < gone.before
    erased = {case.id for case in run.cases if too_old or case.id in gone.case_ids}
    # Another store's key made `inputs`, and --if-changed must never repeat a file's verdict.
    added = store.runs.save(replace(run, inputs=None), erased=erased)
    return replace(known, added=added, erased_cases=len(erased))
