import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from baremo.config.project import Project
from baremo.domain.answers import ScoredAnswer
from baremo.domain.progress import stage
from baremo.domain.runs import Run
from baremo.domain.verdicts import Reason, Verdict
from baremo.history.run_files import read_run_file
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_cases, mask_metrics, mask_scored
from baremo.store.erasure import tombstones
from baremo.store.history import save_imported
from baremo.store.runs import run_ids
from baremo.store.store import Store

_MASKED_AT_ONCE = 256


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
    return stage(
        "anonymize and store",
        lambda: [_import(store, anonymizer, *each) for each in zip(files, runs, strict=True)],
    )


def _import(store: Store, anonymizer: Anonymizer, file: str, run: Run) -> Imported:
    known = Imported(file, run.run_id, run.outcome.verdict, run.branch, added=False)
    if run.run_id in run_ids(store):
        return known
    gone = tombstones(store)
    too_old = gone.before is not None and run.started_at < gone.before
    erased = {case.id for case in run.cases if too_old or case.id in gone.case_ids}
    # Another store's key made `inputs`, and --if-changed must never repeat a file's verdict.
    added = save_imported(store, replace(_masked(anonymizer, run), inputs=None), erased)
    return replace(known, added=added, erased_cases=len(erased))


def _masked(anonymizer: Anonymizer, run: Run) -> Run:
    """The runner that wrote the file may have masked less than this project does."""
    prompts = run.fingerprints.prompt_texts
    return replace(
        run,
        cases=tuple(mask_cases(anonymizer, run.cases)),
        answers=tuple(asyncio.run(_masked_answers(anonymizer, run))),
        outcome=replace(run.outcome, reasons=_masked_reasons(anonymizer, run.outcome.reasons)),
        rules=replace(
            run.rules,
            metrics=mask_metrics(anonymizer, run.rules.metrics),
            against_baseline=_masked_reasons(anonymizer, run.rules.against_baseline),
        ),
        fingerprints=replace(
            run.fingerprints,
            prompt_texts={path: anonymizer.mask(text) for path, text in prompts.items()},
        ),
    )


async def _masked_answers(anonymizer: Anonymizer, run: Run) -> list[ScoredAnswer]:
    cases = {case.id: case for case in run.cases}
    masked: list[ScoredAnswer] = []
    for start in range(0, len(run.answers), _MASKED_AT_ONCE):
        some = run.answers[start : start + _MASKED_AT_ONCE]
        masked += await asyncio.gather(
            *(mask_scored(anonymizer, cases[s.case_id], s) for s in some)
        )
    return masked


def _masked_reasons(anonymizer: Anonymizer, reasons: Sequence[Reason]) -> tuple[Reason, ...]:
    mask = anonymizer.mask_identifiers
    return tuple(
        Reason(reason.kind, mask(reason.text), {k: mask(v) for k, v in reason.facts.items()})
        for reason in reasons
    )
