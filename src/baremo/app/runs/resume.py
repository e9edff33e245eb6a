"""Where a run starts from: nothing, or the work that an earlier one saved."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from baremo.app.runs.baselines import Gate, carried_over
from baremo.app.runs.conclude import new_run_id, with_overrules_of
from baremo.app.runs.identity import Identity
from baremo.app.runs.plan import Plan, Selection
from baremo.domain.answers import Missing, ScoredAnswer
from baremo.domain.errors import ConfigError
from baremo.domain.progress import notice
from baremo.domain.runs import Run
from baremo.domain.text import counted
from baremo.domain.verdicts import Verdict
from baremo.privacy.records import mask_cases
from baremo.stages.score.runner import Attempt, stays_on_record
from baremo.store.journal import (
    Header,
    Journal,
)
from baremo.store.runs import LAST
from baremo.store.store import Store


@dataclass(frozen=True)
class Saved:
    """`earlier` are the runs that were unfinished when this one started."""

    journal: Journal
    header: Header
    answers: list[ScoredAnswer]
    earlier: Sequence[str] = ()

    def selection(self, asked: Selection) -> Selection:
        own = Selection(self.header.cases, self.header.tags, self.header.repeats)
        if asked.is_partial and asked != own:
            raise ConfigError(
                f"Run {self.header.run_id} began with other --case, --tag or --repeats.",
                "Leave those flags out: --resume keeps the run's own.",
            )
        return own

    def gate(self, store: Store, asked: Gate) -> Gate:
        header = self.header
        if header.baseline is None and asked.baseline == LAST and header.completes:
            raise ConfigError(
                f"`last` may be run {header.completes}, the one that --resume would complete.",
                "Name the baseline by its id.",
            )
        own = Gate(header.baseline, header.accepts_set_change)
        return carried_over(store, header.run_id, own, asked)


def find_saved(store: Store) -> Saved | None:
    journal = store.journals.claim_unfinished()
    if journal is None:
        notice("There is no unfinished run to resume, so this is a new one.")
        return None
    try:
        return Saved(journal, *journal.read())
    except BaseException:
        journal.close()
        raise


def start(store: Store, plan: Plan, identity: Identity, gate: Gate, saved: Saved | None) -> Saved:
    """Begin the run's journal, holding what can be kept of `saved`."""
    earlier = store.journals.unfinished()
    if saved is None:
        run_id, now = new_run_id()
        header = Header(
            run_id,
            now,
            target=identity.target,
            set=identity.set,
            judge=identity.judge,
            privacy=identity.privacy,
            number=store.journals.next_number(),
            **asdict(gate),
            **asdict(plan.selection),
        )
        started = Saved(store.journals.open(header.run_id), header, [], earlier)
    else:
        _refuse_changes(saved.header, identity)
        header = replace(saved.header, judge=identity.judge, **asdict(gate))
        started = Saved(saved.journal, header, _kept(store, identity, saved), earlier)
        notice(f"Resuming {header.run_id} with {counted(len(started.answers), 'saved answer')}.")
        if failed := sum(isinstance(scored.answer, Missing) for scored in started.answers):
            notice(
                f"Not asked again: {counted(failed, 'answer')} that the target failed to give. "
                "Once it is mended, run without --resume."
            )
    started.journal.begin(started.header, started.answers)
    return started


def finish(store: Store, started: Saved, run: Run) -> None:
    """A run with missing scores leaves a journal, so that `--resume` completes it as a new run."""
    if not run.rules.partial or run.outcome.verdict is Verdict.NO_GO:
        # Resuming these would pass off their answers as newer than this run's.
        store.journals.discard_unfinished(set(started.earlier) - {run.run_id})
    if run.outcome.missing:
        run_id, now = new_run_id()
        journal = store.journals.open(run_id)
        header = replace(started.header, run_id=run_id, started_at=now, completes=run.run_id)
        cases = {case.id: case for case in run.cases}
        journal.begin(header, [s for s in run.answers if stays_on_record(cases[s.case_id], s)])
        journal.close()
    started.journal.discard()


def jobs(plan: Plan, kept: list[ScoredAnswer]) -> list[Attempt]:
    saved = {(scored.case_id, scored.repeat): scored for scored in kept}
    begun = {scored.case_id for scored in kept}
    masked = {
        c.id: c for c in mask_cases(plan.anonymizer, [c for c in plan.cases if c.id in begun], kept)
    }
    return [
        Attempt(case, masked[case.id] if had else filled, repeat, plan.applying[case.id], had)
        for case, filled in zip(plan.cases, plan.filled, strict=True)
        for repeat in range(1, plan.repeats(case) + 1)
        for had in [saved.get((case.id, repeat))]
    ]


def _refuse_changes(header: Header, identity: Identity) -> None:
    for what, then, now in (
        ("target", header.target, identity.target),
        ("[privacy] table", header.privacy, identity.privacy),
        ("set", header.set, identity.set),
    ):
        if then != now:
            raise ConfigError(
                f"The {what} has changed since run {header.run_id} began, so it cannot be resumed.",
                "Undo the change, or run without --resume.",
            )


def _kept(store: Store, identity: Identity, saved: Saved) -> list[ScoredAnswer]:
    kept = saved.answers
    if completed := saved.header.completes:
        kept = with_overrules_of(store.runs.load(completed), kept, identity.fingerprints.rubric)
    if saved.header.judge == identity.judge:
        return kept
    notice("The judge or the rubric has changed, so the saved answers are scored again.")
    return [replace(scored, scores={}) for scored in kept]
