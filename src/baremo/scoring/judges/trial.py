"""Finds out, before the target is asked anything, whether the judge gives probabilities."""

from contextlib import aclosing
from dataclasses import replace

from baremo.config.project import Project
from baremo.domain.answers import Answer, Missing, Score
from baremo.domain.cases import Case
from baremo.domain.metrics import Metric
from baremo.domain.progress import notice
from baremo.privacy.anonymizer import Anonymizer
from baremo.runtime.blocking import run_sync
from baremo.scoring.judges.open import open_judge
from baremo.scoring.scorer import Judge


def try_probabilities(project: Project, anonymizer: Anonymizer) -> None:
    """One request, if the project scores by probabilities. Raises ConfigError if it gets none."""
    config = project.config
    if config.judge.scoring != "probabilities" or not config.judged_metrics:
        return
    unexplained = replace(config.judged_metrics[0], threshold=0)
    score = run_sync(_score_a_sum(open_judge(project.without_retries(), anonymizer), unexplained))
    if isinstance(score, Missing):
        notice(f"The judge gave no score to a trial answer: {score.cause}.")


async def _score_a_sum(judge: Judge, metric: Metric) -> Score | Missing:
    async with aclosing(judge):
        return await judge.score(Case("", "2 + 2?", ("4",)), Answer("4"), metric)
