"""From a run's answers to its outcome, against its history and its baseline."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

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


def new_run_id() -> tuple[str, datetime]:
    """The time to the millisecond, then chance."""
    now = datetime.now(UTC)
    return f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 1000:03x}{secrets.token_hex(3)}", now


def judge_calibration(
    project: Project, judge: Judge | None, answers: Iterable[ScoredAnswer] = ()
) -> CalibrationStatus:
    if judge is None:
        return CalibrationStatus()
    scores = (score for scored in answers for score in scored.scores.values())
    served = {score.model for score in scores if isinstance(score, Score) and score.model}
    return calibration_status(project, judge, served)


def todays_rules(
    project: Project, anonymizer: Anonymizer, judged: CalibrationStatus, partial: bool
) -> Rules:
    config = project.config
    metrics = mask_metrics(anonymizer, config.selected_metrics)
    rules = Rules(metrics, standing=judged, partial=partial)
    return rules.with_pass_rate(config.threshold.written_pass_rate)


def with_overrules_of(old: Run, answers: Sequence[ScoredAnswer], rubric: str) -> list[ScoredAnswer]:
    """A person's word on these answers stands for as long as the rubric's fingerprint does."""
    ruled = {(s.case_id, s.repeat): s.overrules for s in old.answers if s.overrules}
    if ruled and old.fingerprints.rubric != rubric:
        notice(f"The overrules of run {old.run_id} are dropped: they were under another rubric.")
        ruled = {}
    return [replace(s, overrules=ruled.get((s.case_id, s.repeat), ())) for s in answers]


def conclude(store: Store, run: Run, baseline: Run | None = None) -> Run:
    from baremo.history.baseline import decide_run

    return decide_run(run, baseline, _earlier_bug_statuses(store, run, baseline))


def _earlier_bug_statuses(store: Store, run: Run, baseline: Run | None) -> dict[str, BugStatus]:
    if baseline:
        return {result.id: result.bug for result in baseline.outcome.cases if result.bug}
    if not any(case.source is Source.BUG for case in run.cases):
        return {}
    own = run.rescored_from or run.run_id
    earlier = (row for row in store.runs.whole(before=own) if not row["rescored_from"])
    previous = next(earlier, None)
    return store.runs.bug_statuses(previous["run_id"]) if previous else {}
