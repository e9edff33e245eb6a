"""One run, step by step: plan, check the history, ask and score, decide, save."""

import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from importlib import import_module
from typing import Self

from baremo import __version__
from baremo.app.runs import baselines, earlier, resume
from baremo.app.runs.baselines import BaselineChoice
from baremo.app.runs.identity import LastRun, final_fingerprints, identify, inputs_hash
from baremo.app.runs.plan import RunOptions, plan_run
from baremo.app.runs.summary import Answered, Planned, RelatedRuns
from baremo.app.runs.warnings import warn_of_silent_users, warn_of_uncounted_cost
from baremo.app.workspace import Workspace
from baremo.domain.answers import ScoredAnswer, Unasked
from baremo.domain.cases import Case
from baremo.domain.errors import BaremoError, Stopped
from baremo.domain.experiments import naming_variant
from baremo.domain.progress import notice
from baremo.domain.runs import CalibrationStatus, Rules, Run, run_command
from baremo.domain.verdicts import UNDECIDED, Outcome
from baremo.history.git import checkout
from baremo.privacy.records import mask_cases
from baremo.scoring.judges.trial import try_probabilities
from baremo.scoring.scorers import Scorers
from baremo.stages.calibrate.rollback import warn_of_rollback
from baremo.stages.decide import current_rules, decide, judge_calibration
from baremo.stages.score.budget import Budget
from baremo.stages.score.runner import Job
from baremo.stages.score.schedule import IsEnough, evaluate
from baremo.verdict import reasons
from baremo.verdict.certainty import Certainty


@dataclass(frozen=True)
class RunResult:
    """If `reused`, nothing had changed, and `run` is the last one."""

    run: Run
    baseline: Run | None = None
    reused: bool = False


class Evaluation:
    """Call the public methods in order, inside a `with` block.

    Cases and answers stay in this object. A step returns only ids and counts, so that it can be
    a Prefect task.
    """

    result: RunResult

    def __init__(
        self, workspace: Workspace, options: RunOptions, experiment: tuple[str, ...] = ()
    ) -> None:
        """`experiment` names all the variants, if this run is one of an experiment's."""
        self._workspace = workspace.as_variant(options.variant)
        self._experiment = experiment
        self._store = workspace.store
        self._options = options
        self._refuse_after_erasure = workspace.store.erasures.watch()
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def plan(self) -> Planned:
        """Load and check the set, and fingerprint what it runs with. Safe to repeat."""
        selection = self._options.selection
        if self._resumed:
            selection = resume.selection_of(self._resumed.header, asked=selection)
        self._plan = plan = plan_run(self._workspace, selection)
        self._identity = identify(plan)
        self._last_run = LastRun(plan, self._identity)
        return Planned(len(plan.cases), sum(map(plan.repeats, plan.cases)), selection.is_partial)

    def unchanged_inconclusive(self) -> str | None:
        """The id of the last run, if this one would only repeat its Inconclusive."""
        last = self._last_run.unchanged_inconclusive()
        return last.run_id if last else None

    def check_history(self) -> RelatedRuns:
        """Find the baseline and, with `if_changed`, a run whose verdict still stands."""
        options, store = self._options, self._store
        may_reuse = options.if_changed and not self._resumed
        choice = BaselineChoice(options.baseline, options.accept_set_change)
        if self._resumed:
            choice = resume.baseline_of(store, self._resumed.header, asked=choice)
        elif held := self._held_back_run():
            if may_reuse and (last := self._last_run.reusable(BaselineChoice.of(held))):
                return self._reuse(last, None)
            choice = baselines.inherit(store, held.run_id, BaselineChoice.of(held), choice)
            notice(f"The baseline is {held.baseline}, which kept run {held.run_id} from Go.")
        self._baseline = baselines.load(self._workspace, choice.baseline)
        baseline_id = self._baseline.run_id if self._baseline else None
        self._choice = BaselineChoice(baseline_id, choice.accepts_set_change)
        if may_reuse and (last := self._last_run.reusable(self._choice)):
            return self._reuse(last, self._baseline)
        return RelatedRuns(baseline=baseline_id)

    def ask_and_score(self, beside: Sequence["Evaluation"] = ()) -> Answered:
        """Answers are scored while others are still asked, and journalled as they arrive.

        The runs `beside` this one are asked in turns with it, and share its judge and budget.
        """
        runs, config = [self, *beside], self._workspace.project.config
        self._cleanup.enter_context(earlier.names_found_before(self._workspace))
        self._load_models()
        for each in runs:
            with naming_variant(each._options.variant):
                each._begin()
        jobs, budget = self._jobs(runs), Budget(config.budget, config.currency, self._command)
        urgent = earlier.failed_last_time(self._plan)
        is_enough = self._is_no_go_after(jobs[0]) if self._options.fail_fast else None
        warm_up = threading.Thread(target=self._prepare_last_steps)
        warm_up.start()
        try:
            answers = evaluate(jobs, config.concurrency, budget, urgent, is_enough)
            for each, own in zip(runs, answers, strict=True):
                each._answers = own
        except Stopped as stop:
            for each in runs:
                each._stop = stop
        finally:
            warm_up.join()
        return Answered.of(self._journalled.header.run_id, self._answers, bool(self._stop))

    def decide(self) -> None:
        """Build the run and give it its verdict. A stopped run has no verdict and no cases."""
        anonymizer = self._plan.anonymizer
        if self._stop:
            cause = anonymizer.mask_identifiers(f"{self._stop.cause} {self._stop.remedy}".strip())
            run = self._build_run((), Outcome(None, (reasons.stopped(cause),)))
        else:
            cases = mask_cases(anonymizer, self._plan.cases, self._answers)
            run = decide(self._store, self._build_run(cases), self._baseline)
        warn_of_rollback(self._plan.project, self._store)
        warn_of_silent_users(run)
        warn_of_uncounted_cost(self._plan, run)
        self.result = RunResult(run, self._baseline)

    def save(self, *, keep_journal: bool = False) -> bool:
        """Add the run to the history. False for a stopped run, which stays in its journal.

        With `keep_journal`, or if scores are missing, it can be resumed afterwards.
        """
        if not self._stop:
            run = self.result.run
            self._store.runs.save(run)
            is_complete = not (keep_journal or run.outcome.missing)
            resume.finish(self._store, self._journalled, run, is_complete=is_complete)
        return not self._stop

    @cached_property
    def _resumed(self) -> resume.JournalledRun | None:
        if not self._options.resume:
            return None
        resumed = resume.claim(
            self._store, self._options.variant, in_experiment=bool(self._experiment)
        )
        if resumed:
            self._cleanup.callback(resumed.journal.close)
        return resumed

    def _held_back_run(self) -> Run | None:
        """The last run, if its baseline kept it from Go and this run is another try at it."""
        if self._options.baseline is not None or self._experiment:
            return None
        if self._options.resume:
            return baselines.last_held_back(self._store, self._options.variant)
        return self._last_run.still_held_back() if self._options.if_changed else None

    def _reuse(self, last: Run, baseline: Run | None) -> RelatedRuns:
        warn_of_rollback(self._plan.project, self._store)
        self.result = RunResult(last, baseline, reused=True)
        return RelatedRuns(baseline=last.baseline, reusable_run=last.run_id)

    @property
    def _command(self) -> str:
        return "baremo experiment" if self._experiment else run_command(self._options.variant)

    def _load_models(self) -> None:
        plan = self._plan
        if plan.judge:
            plan.judge.load()
        if plan.simulator:
            plan.simulator.load()
        plan.anonymizer.load()
        try_probabilities(plan.project, plan.anonymizer)

    def _begin(self) -> None:
        """Open the journal, and note what may change while the run lasts."""
        plan, identity, choice = self._plan, self._identity, self._choice
        self._answers: list[ScoredAnswer] = []
        self._stop: Stopped | None = None
        self._inputs = inputs_hash(plan, identity, choice)
        self._journalled = resume.begin(plan, identity, choice, self._resumed, self._experiment)
        self._cleanup.callback(self._journalled.journal.close)
        self._refuse_after_erasure()
        self._commit, self._branch = checkout(plan.project.root)

    def _jobs(self, runs: Sequence["Evaluation"]) -> list[Job]:
        plan, kept = self._plan, [scored for each in runs for scored in each._journalled.answers]
        known = earlier.known_scores(plan, self._identity.fingerprints, self._baseline, kept)
        return [
            Job(
                resume.attempts(each._plan, each._journalled.answers),
                Scorers.of(plan.anonymizer, plan.judge, each._plan.code),
                each._plan.target,
                each._journalled.journal,
                plan.simulator,
                known,
                each._options.variant,
            )
            for each in runs
        ]

    def _is_no_go_after(self, job: Job) -> IsEnough:
        untried = (attempt.untried() for attempt in job.attempts)
        return Certainty(self._plan.cases, untried, self._rules(CalibrationStatus())).is_no_go_after

    def _rules(self, calibration: CalibrationStatus) -> Rules:
        rules = current_rules(
            self._plan.project,
            self._plan.anonymizer,
            calibration,
            partial=self._plan.selection.is_partial,
            accepts_set_change=self._choice.accepts_set_change,
        )
        parts = (part for s in self._answers for part in (s.answer, *s.scores.values()))
        return replace(rules, ended_early=any(isinstance(part, Unasked) for part in parts))

    def _prepare_last_steps(self) -> None:
        """Do the slow imports of deciding and saving while the requests wait."""
        with suppress(BaremoError):  # saving meets the same error, and reports it
            import_module("baremo.history.baseline")
            self._store.prepare()

    def _build_run(self, cases: Sequence[Case], outcome: Outcome = UNDECIDED) -> Run:
        plan, header = self._plan, self._journalled.header
        return Run(
            run_id=header.run_id,
            project=plan.project.name,
            started_at=header.started_at,
            finished_at=datetime.now(UTC),
            rules=self._rules(judge_calibration(plan.project, plan.judge, self._answers)),
            fingerprints=final_fingerprints(self._identity, cases, self._answers),
            cases=tuple(cases),
            answers=tuple(self._answers),
            outcome=outcome,
            judge=plan.judge.name if plan.judge else "",
            baremo_version=__version__,
            git_commit=self._commit,
            branch=self._branch,
            inputs=self._inputs,
            currency=plan.project.config.currency,
        )
