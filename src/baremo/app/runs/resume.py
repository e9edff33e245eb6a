"""A run's journal: starting a new one, resuming an unfinished one, and finishing it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from baremo.app.runs.baselines import BaselineChoice, inherit
from baremo.app.runs.identity import Identity, new_run_id
from baremo.app.runs.plan import Plan, RunSelection
from baremo.config.costs import PricesConfig, priced
from baremo.domain.answers import Missing, ScoredAnswer
from baremo.domain.errors import ConfigError
from baremo.domain.progress import notice
from baremo.domain.runs import Run
from baremo.domain.text import counted
from baremo.domain.verdicts import Verdict
from baremo.privacy.records import mask_cases
from baremo.scoring.own.scorer import to_score_again
from baremo.stages.decide import with_overrules_of
from baremo.stages.score.attempts import Attempt, stays_on_record
from baremo.store.journal import Header, Journal
from baremo.store.runs import LAST
from baremo.store.store import Store


@dataclass(frozen=True)
class JournalledRun:
    """A locked journal and what it began with. `older` were the unfinished runs at that time."""

    journal: Journal
    header: Header
    answers: list[ScoredAnswer]
    older: Sequence[str] = ()


def claim(store: Store, variant: str | None, *, in_experiment: bool) -> JournalledRun | None:
    """The newest unfinished run of the target or of that variant, which the caller must close."""
    journal = store.journals.claim_unfinished(variant, in_experiment=in_experiment)
    if journal is None:
        whose = f" of {variant}" if variant else ""
        notice(f"There is no unfinished run{whose} to resume, so this is a new one.")
        if store.journals.of_experiments() and not in_experiment:
            notice("`baremo experiment --resume` goes on with the unfinished experiment.")
        return None
    try:
        return JournalledRun(journal, *journal.read())
    except BaseException:
        journal.close()
        raise


def selection_of(header: Header, asked: RunSelection) -> RunSelection:
    """A resumed run keeps its cases, tags and repeats."""
    own = RunSelection(header.cases, header.tags, header.repeats)
    if asked.is_partial and asked != own:
        raise ConfigError(
            f"Run {header.run_id} began with other --case, --tag or --repeats.",
            "Leave those flags out: --resume keeps the run's own.",
        )
    return own


def baseline_of(store: Store, header: Header, asked: BaselineChoice) -> BaselineChoice:
    """A resumed run keeps its baseline, unless another is named."""
    if header.baseline is None and asked.baseline == LAST and header.completes:
        raise ConfigError(
            f"`last` may be run {header.completes}, the one that --resume would complete.",
            "Name the baseline by its id.",
        )
    own = BaselineChoice(header.baseline, header.accepts_set_change)
    return inherit(store, header.run_id, own, asked)


def begin(
    plan: Plan,
    identity: Identity,
    choice: BaselineChoice,
    resumed: JournalledRun | None,
    experiment: tuple[str, ...],
) -> JournalledRun:
    """Start the run's journal, with the answers that can be kept of `resumed`."""
    store, variant, code = plan.workspace.store, plan.project.variant, identity.fingerprints.code
    older = store.journals.unfinished(variant, in_experiment=bool(experiment))
    if resumed:
        _refuse_changes(resumed.header, identity)
        header = replace(resumed.header, judge=identity.judge, code=code, **asdict(choice))
        journal, answers = resumed.journal, _answers_to_keep(plan, resumed, identity)
    else:
        run_id, now = new_run_id()
        header = Header(
            run_id,
            now,
            target=identity.target,
            set=identity.set,
            judge=identity.judge,
            code=code,
            privacy=identity.privacy,
            variant=variant,
            experiment=experiment,
            number=store.journals.next_number(),
            **asdict(choice),
            **asdict(plan.selection),
        )
        journal, answers = store.journals.open(run_id), []
    journal.begin(header, answers)
    return JournalledRun(journal, header, answers, older)


def attempts(plan: Plan, kept: list[ScoredAnswer]) -> list[Attempt]:
    """Each case in each repeat. A kept answer is masked, so it goes with the masked case."""
    saved = {(scored.case_id, scored.repeat): scored for scored in kept}
    saved_ids = {scored.case_id for scored in kept}
    to_mask = [case for case in plan.cases if case.id in saved_ids]
    masked = {case.id: case for case in mask_cases(plan.anonymizer, to_mask, kept)}
    found = []
    for case, filled in zip(plan.cases, plan.filled, strict=True):
        for repeat in range(1, plan.repeats(case) + 1):
            answer = saved.get((case.id, repeat))
            sent = masked[case.id] if answer else filled
            found.append(Attempt(case, sent, repeat, plan.applying[case.id], answer))
    return found


def finish(store: Store, journalled: JournalledRun, run: Run, *, is_complete: bool) -> None:
    """Discard a saved run's journal. Unless it is complete, leave another for `--resume`."""
    if not run.rules.partial or run.outcome.verdict is Verdict.NO_GO:
        # Resuming these would pass off their answers as newer than this run's.
        store.journals.discard_unfinished(set(journalled.older) - {run.run_id})
    if not is_complete:
        run_id, now = new_run_id()
        header = replace(journalled.header, run_id=run_id, started_at=now, completes=run.run_id)
        cases = {case.id: case for case in run.cases}
        journal = store.journals.open(run_id)
        journal.begin(header, [s for s in run.answers if stays_on_record(cases[s.case_id], s)])
        journal.close()
    journalled.journal.discard()


def _refuse_changes(header: Header, identity: Identity) -> None:
    target = "target or the simulator" if identity.fingerprints.simulator else "target"
    for what, then, now in (
        (target, header.target, identity.target),
        ("[privacy] table", header.privacy, identity.privacy),
        ("set", header.set, identity.set),
    ):
        if then != now:
            raise ConfigError(
                f"The {what} has changed since run {header.run_id} began, so it cannot be resumed.",
                "Undo the change, or run without --resume.",
            )


def _answers_to_keep(plan: Plan, resumed: JournalledRun, now: Identity) -> list[ScoredAnswer]:
    header, kept, store = resumed.header, resumed.answers, plan.workspace.store
    if header.completes:
        kept = with_overrules_of(store.runs.load(header.completes), kept, now.fingerprints.rubric)
    code_changed = header.code != now.fingerprints.code
    if code_changed or header.judge != now.judge:
        what = "Your own code" if code_changed else "The judge or the rubric"
        notice(f"{what} has changed, so the saved answers are scored again.")
        kept = [to_score_again(plan.code, scored, code_changed=code_changed) for scored in kept]
    notice(f"Resuming {header.run_id} with {counted(len(kept), 'saved answer')}.")
    if failed := sum(isinstance(scored.answer, Missing) for scored in kept):
        notice(
            f"Not asked again: {counted(failed, 'answer')} that the target failed to give. "
            "Once it is mended, run without --resume."
        )
    target = plan.project.config.target
    return [_at_prices(target.prices if target else None, scored) for scored in kept]


def _at_prices(prices: PricesConfig | None, scored: ScoredAnswer) -> ScoredAnswer:
    """Prices may have been mended since, and variants are chosen by the target's cost."""
    answer = scored.answer
    # Some reply of such a conversation may have counted no tokens.
    if answer.usage.cost is None and (answer.turns or not answer.usage.tokens):
        return scored
    usage = priced(replace(answer.usage, cost=None), prices)
    return replace(scored, answer=replace(answer, usage=usage))
