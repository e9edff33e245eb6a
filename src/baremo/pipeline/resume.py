"""Where a run starts from: nothing, or the work that an earlier one saved."""

from dataclasses import dataclass, replace

from baremo.domain.answers import ScoredAnswer
from baremo.domain.errors import ConfigError
from baremo.domain.progress import notice
from baremo.domain.runs import Run
from baremo.domain.text import counted
from baremo.evaluation.jobs import Job, can_be_kept
from baremo.pipeline.conclude import new_run_id
from baremo.pipeline.identity import Identity
from baremo.pipeline.plan import Plan, Selection
from baremo.privacy.records import mask_cases
from baremo.store.journal import Header, Journal, claim_unfinished, discard_unfinished
from baremo.store.store import Store


@dataclass(frozen=True)
class Saved:
    journal: Journal
    header: Header
    answers: list[ScoredAnswer]

    @property
    def selection(self) -> Selection:
        return Selection(self.header.cases, self.header.tags, self.header.repeats)


def find_saved(store: Store) -> Saved | None:
    journal = claim_unfinished(store)
    if journal is None:
        notice("There is no unfinished run to resume, so this is a new one.")
        return None
    try:
        return Saved(journal, *journal.read())
    except BaseException:
        journal.close()
        raise


def start(store: Store, plan: Plan, identity: Identity, saved: Saved | None) -> Saved:
    """Begin the run's journal, holding what can be kept of `saved`."""
    if saved is None:
        header = _new_header(plan, identity)
        started = Saved(Journal(store, header.run_id), header, [])
    else:
        header = replace(saved.header, judge=identity.judge)
        started = Saved(saved.journal, header, _kept(plan, identity, saved))
        notice(f"Resuming {header.run_id} with {counted(len(started.answers), 'saved answer')}.")
    started.journal.begin(started.header, started.answers)
    return started


def _new_header(plan: Plan, identity: Identity) -> Header:
    asked = plan.selection
    made_with = (identity.target, identity.set, identity.judge)
    return Header(*new_run_id(), *made_with, asked.cases, asked.tags, asked.repeats)


def finish(store: Store, plan: Plan, identity: Identity, started: Saved, run: Run) -> None:
    """A run with missing scores leaves a journal, so that `--resume` completes it as a new run."""
    if not plan.selection.is_partial:
        discard_unfinished(store, before=run.started_at)
    if run.outcome.missing:
        header = _new_header(plan, identity)
        journal = Journal(store, header.run_id)
        journal.begin(header, list(run.answers))
        journal.close()
    started.journal.discard()


def jobs(plan: Plan, kept: list[ScoredAnswer]) -> list[Job]:
    saved = {(scored.case_id, scored.repeat): scored for scored in kept}
    begun = {scored.case_id for scored in kept}
    masked = {
        c.id: c for c in mask_cases(plan.anonymizer, [c for c in plan.cases if c.id in begun])
    }
    return [
        Job(case, masked[case.id] if had else filled, repeat, plan.applying[case.id], had)
        for case, filled in zip(plan.cases, plan.filled, strict=True)
        for repeat in range(1, plan.repeats(case) + 1)
        for had in [saved.get((case.id, repeat))]
    ]


def _kept(plan: Plan, identity: Identity, saved: Saved) -> list[ScoredAnswer]:
    header = saved.header
    for what, then, now in (
        ("target", header.target, identity.target),
        ("set", header.set, identity.set),
    ):
        if then != now:
            raise ConfigError(
                f"The {what} has changed since run {header.run_id} began, so it cannot be resumed.",
                "Undo the change, or run without --resume.",
            )
    cases = {case.id: case for case in plan.cases}
    kept = [scored for scored in saved.answers if can_be_kept(cases[scored.case_id], scored)]
    if header.judge == identity.judge:
        return kept
    notice("The judge or the rubric has changed, so the saved answers are scored again.")
    return [replace(scored, scores={}) for scored in kept]
