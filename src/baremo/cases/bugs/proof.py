"""Tests whether a bug's case fails on the bad answer that it was reported for."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace

from baremo.checks.registry import Evidence, type_of
from baremo.config.project import Project
from baremo.domain.answers import Answer, Missing, Score
from baremo.domain.cases import Case
from baremo.domain.errors import BaremoError
from baremo.domain.metrics import Metric
from baremo.domain.progress import progress
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.fill import fill_placeholders
from baremo.privacy.guard import refuse_identifiers
from baremo.runtime.blocking import run_sync
from baremo.scoring.judges.open import open_judge
from baremo.scoring.own.functions import OwnCode, load_own_code
from baremo.scoring.scorer import Judge
from baremo.scoring.scorers import Scorers
from baremo.targets.open import as_asked


@dataclass(frozen=True, slots=True)
class Proof:
    """Whether the case fails on its bad answer (None if it could not be tried), and why, masked."""

    fails: bool | None
    why: str


def prove(project: Project, anonymizer: Anonymizer, cases: Sequence[Case]) -> dict[str, Proof]:
    """A proof for each case with a bad answer, by id: from code, or else from the judge."""
    reported = [case for case in cases if case.bad_answer]
    if not reported:
        return {}
    filled = {case.id: fill_placeholders(case, project.config.privacy) for case in reported}
    try:
        code = load_own_code(project)
        # Only own code reads the default variables, which may need the environment.
        has_defaults = code.functions and project.config.target
        asked = [as_asked(project, c) if has_defaults else filled[c.id] for c in reported]
        proofs = run_sync(_by_code(anonymizer, code, asked))
    except BaremoError as error:
        proofs = {case.id: _untried(error) for case in reported}
    doubtful = [case for case in reported if not proofs[case.id].fails]
    if doubtful and project.config.judged_metrics:
        try:
            if project.config.judge.is_external:
                refuse_identifiers(anonymizer, doubtful)
            judge = open_judge(project, anonymizer)
            judge.load()
            proofs |= run_sync(_by_judge(project, judge, [filled[c.id] for c in doubtful]))
        except BaremoError as error:
            proofs |= {case.id: _untried(error) for case in doubtful}
    whys = anonymizer.mask_groups([[proof.why] for proof in proofs.values()])
    return {name: replace(proofs[name], why=why) for name, (why,) in zip(proofs, whys, strict=True)}


async def _by_code(
    anonymizer: Anonymizer, code: OwnCode, cases: Sequence[Case]
) -> dict[str, Proof]:
    async with aclosing(Scorers.of(anonymizer, None, code)) as scorers:
        return {case.id: await _checked(scorers, code, case) for case in cases}


async def _checked(scorers: Scorers, code: OwnCode, case: Case) -> Proof:
    answer, doubts = Answer(case.bad_answer or ""), []
    for result in await scorers.run_checks(case, answer):
        if not _text_is_enough(code, case, result.kind):
            doubts.append("its checks on tools, time or passages need more than an answer's text")
        elif result.passed is None:
            doubts.append(result.explanation)
        elif not result.passed:
            return Proof(True, f"{result.kind}: {result.explanation}")
    for metric in code.project.config.selected_metrics:
        if metric.name in code.functions and _text_is_enough(code, case, metric.name):
            score = await scorers.for_metric(metric).score(case, answer, metric)
            if isinstance(score, Missing):
                doubts.append(score.cause)
            elif score.value < metric.threshold:
                return Proof(True, f"{_score_text(metric, score)}: {score.explanation}")
    if doubts:
        return Proof(None, doubts[0])
    return Proof(False, "every check passes" if case.all_checks else "it has no check")


def _text_is_enough(code: OwnCode, case: Case, name: str) -> bool:
    """A reported answer is only text: its tool calls, its time and its passages are not known."""
    if function := code.functions.get(name):
        return bool(case.context) or "context" not in function.needs
    return type_of(name).evidence is Evidence.TEXT


async def _by_judge(project: Project, judge: Judge, cases: Sequence[Case]) -> dict[str, Proof]:
    slots = asyncio.Semaphore(project.config.concurrency)
    metrics = project.config.judged_metrics

    async def one(case: Case) -> tuple[str, Proof]:
        async with slots:
            try:
                proof = await _judged(judge, case, metrics)
            except BaremoError as error:
                proof = _untried(error)
        advance(1)
        return case.id, proof

    with progress("Judging the bad answers", len(cases)) as advance:
        async with aclosing(judge):
            return dict(await asyncio.gather(*map(one, cases)))


async def _judged(judge: Judge, case: Case, metrics: Sequence[Metric]) -> Proof:
    """The case fails as it would in a run, by a score under a metric's threshold."""
    passed, doubts = [], []
    for metric in (m for m in metrics if case.context or not m.definition.needs_context):
        score: Score | Missing
        if refusal := judge.refuse(case, metric):
            score = Missing(refusal)
        else:
            score = await judge.score(case, Answer(case.bad_answer or ""), metric)
        if isinstance(score, Missing):
            doubts.append(score.cause)
        elif score.value < metric.threshold:
            return Proof(True, f"{_score_text(metric, score)}: {score.explanation}")
        else:
            passed.append(_score_text(metric, score))
    if doubts or not passed:
        return Proof(None, doubts[0] if doubts else "no metric applies without a context")
    return Proof(False, f"the judge gave {', '.join(passed)}")


def _score_text(metric: Metric, score: Score) -> str:
    return f"{metric.name} {score.value:.2g} of {metric.best}"


def _untried(error: BaremoError) -> Proof:
    return Proof(None, f"{error.cause} {error.remedy}".strip())
