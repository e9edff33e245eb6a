"""The decide stage: from scored answers to a verdict, given the baseline and earlier runs."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from baremo.config.project import Project
from baremo.domain.answers import Score, ScoredAnswer
from baremo.domain.cases import Source
from baremo.domain.progress import notice
from baremo.domain.runs import CalibrationStatus, Rules, Run
from baremo.domain.verdicts import BugStatus
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_metrics
from baremo.scoring.scorer import Judge
from baremo.stages.calibrate.status import calibration_status
from baremo.store.store import Store


def decide(store: Store, run: Run, baseline: Run | None = None) -> Run:
    """The run with its outcome."""
    from baremo.history.baseline import decide_run  # slow to import

    return decide_run(run, baseline, _earlier_bug_statuses(store, run, baseline))


def current_rules(
    project: Project,
    anonymizer: Anonymizer,
    calibration: CalibrationStatus,
    *,
    partial: bool,
    accepts_set_change: bool,
) -> Rules:
    """The metrics and thresholds that the config has now."""
    config = project.config
    rules = Rules(
        mask_metrics(anonymizer, config.selected_metrics),
        standing=calibration,
        partial=partial,
        accepts_set_change=accepts_set_change,
    )
    return rules.with_pass_rate(config.threshold.written_pass_rate)


def judge_calibration(
    project: Project, judge: Judge | None, answers: Iterable[ScoredAnswer] = ()
) -> CalibrationStatus:
    """Whether the judge is calibrated, for the models that really scored these answers."""
    if judge is None:
        return CalibrationStatus()
    scores = (score for scored in answers for score in scored.scores.values())
    served = {score.model for score in scores if isinstance(score, Score) and score.model}
    return calibration_status(project, judge, served)


def with_overrules_of(old: Run, answers: Sequence[ScoredAnswer], rubric: str) -> list[ScoredAnswer]:
    """Copy the overrules of `old` to these answers, unless the rubric's fingerprint has changed."""
    overrules = {(s.case_id, s.repeat): s.overrules for s in old.answers if s.overrules}
    if overrules and old.fingerprints.rubric != rubric:
        notice(f"The overrules of run {old.run_id} are dropped: they were under another rubric.")
        overrules = {}
    return [replace(s, overrules=overrules.get((s.case_id, s.repeat), ())) for s in answers]


def _earlier_bug_statuses(store: Store, run: Run, baseline: Run | None) -> dict[str, BugStatus]:
    """Each bug's status in the baseline, or else in the last whole run before this one."""
    if baseline:
        return {result.id: result.bug for result in baseline.outcome.cases if result.bug}
    if not any(case.source is Source.BUG for case in run.cases):
        return {}
    earlier = store.runs.whole(before=run.rescored_from or run.run_id)
    previous = next((row for row in earlier if not row["rescored_from"]), None)
    return store.runs.bug_statuses(previous["run_id"]) if previous else {}
