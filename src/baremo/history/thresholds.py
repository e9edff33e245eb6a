"""What thresholds the noise of past runs supports, and what they would have decided."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import NormalDist, fmean, variance

from baremo.config.settings import Config
from baremo.domain.errors import ConfigError
from baremo.domain.metrics import G_EVAL, RUBRIC, top_of_figure
from baremo.domain.runs import Rules, Run
from baremo.domain.thresholds import Proposal, Replay
from baremo.verdict.case_records import case_records
from baremo.verdict.decide import decide

MEAN, PASS_RATE = "mean", "pass_rate"
# Each case's value in one run.
Values = dict[str, float]

_ONE_IN_A_HUNDRED = NormalDist().inv_cdf(0.99)


def current_thresholds(config: Config, latest: Run) -> dict[str, float]:
    """The config's thresholds, for what the latest run was scored on."""
    configured = Rules(config.selected_metrics).with_pass_rate(config.threshold.written_pass_rate)
    current = {MEAN: config.threshold.mean} if latest.rules.metric(RUBRIC) else {}
    if replace(configured, metrics=latest.rules.metrics).gates_on_pass_rate:
        current[PASS_RATE] = configured.pass_rate
    others = [metric for metric in latest.rules.metrics if metric.name != RUBRIC]
    return current | {m.name: (configured.metric(m.name) or m).threshold for m in others}


def refuse_impossible(trying: Mapping[str, float], current: Mapping[str, float]) -> None:
    for name, value in trying.items():
        if name not in current:
            raise ConfigError(
                f"The verdict of the latest run has no threshold on '{name}'.",
                f"It has them on: {', '.join(current)}.",
            )
        best = top_of_figure(name)
        if not 0 <= value <= best:
            raise ConfigError(f"{value} is no threshold for {name}.", f"Give one from 0 to {best}.")


def propose(stretches: Sequence[Sequence[Run]], current: Mapping[str, float]) -> list[Proposal]:
    """Nothing changed within a stretch of runs, so its differences are noise. The last is today."""
    return [proposal for name in current if (proposal := _proposal(name, stretches, current))]


def replay(run: Run, thresholds: Mapping[str, float]) -> Replay:
    metrics = tuple(
        replace(m, threshold=thresholds.get(MEAN if m.name == RUBRIC else m.name, m.threshold))
        for m in run.rules.metrics
    )
    rules = replace(run.rules, metrics=metrics).with_pass_rate(thresholds.get(PASS_RATE))
    outcome = decide(run.cases, run.answers, rules)
    reasons = [reason.text for reason in outcome.reasons]
    return Replay(run.run_id, run.started_at, run.outcome.verdict, outcome.verdict, reasons)


def _proposal(
    name: str, stretches: Sequence[Sequence[Run]], current: Mapping[str, float]
) -> Proposal | None:
    values = [[known for run in runs if (known := _values(run, name))] for runs in stretches]
    today, threshold = values[-1], current[name]
    if not today:
        return None
    level = fmean(fmean(run.values()) for run in today)
    noise = _noise_between_runs(values)
    if noise is None:
        noise = _noise_of_repeats(stretches[-1][-1], name)
    if noise is None:
        return Proposal(name, threshold, level, None, None, None)
    # The level is itself the mean of a few noisy runs.
    margin = noise * math.sqrt(1 + 1 / len(today))
    averaged = name in (MEAN, PASS_RATE, G_EVAL)
    limits = [(level, margin)] if averaged else []
    if name not in (MEAN, PASS_RATE):
        limits.append(_deciding_case(today, current, margin))
    supported = min(_supported(*limit) for limit in limits)
    miss_chance = _miss_chance(threshold, level, margin) if averaged else None
    return Proposal(name, threshold, level, noise, supported, miss_chance)


def _values(run: Run, name: str) -> Values:
    values = (
        (r.id, r.mean if name == MEAN else r.passed if name == PASS_RATE else r.metrics.get(name))
        for r in run.outcome.cases
    )
    return {case_id: float(value) for case_id, value in values if value is not None}


def _noise_between_runs(stretches: Sequence[Sequence[Values]]) -> float | None:
    """The larger of the noise of independent cases and that of cases that move together."""
    steps = [
        [later[case_id] - value for case_id, value in earlier.items() if case_id in later]
        for runs in stretches
        for earlier, later in pairwise(runs)
    ]
    if not (steps := [step for step in steps if step]):
        return None
    cases = len(stretches[-1][-1])
    apart = fmean(fmean(change**2 for change in step) for step in steps) / cases / 2
    together = fmean(fmean(step) ** 2 for step in steps) / 2
    return math.sqrt(max(apart, together))


def _noise_of_repeats(run: Run, name: str) -> float | None:
    metric = RUBRIC if name == MEAN else name
    scores = (record.scores.get(metric, ()) for record in case_records(run).values())
    known = [[score for score in repeats if score is not None] for repeats in scores]
    of_cases = [variance(repeats) / len(repeats) for repeats in known if len(repeats) > 1]
    return math.sqrt(fmean(of_cases) / len(of_cases)) if of_cases else None


def _deciding_case(
    runs: Sequence[Values], current: Mapping[str, float], margin: float
) -> tuple[float, float]:
    """A metric's threshold holds for each case: the level and noise of the one that decides.

    The failures that the pass rate allows are shared out among the metrics.
    """
    means = sorted(fmean(run[c] for run in runs if c in run) for c in runs[-1])
    metrics = len(current.keys() - {MEAN, PASS_RATE})
    allowed = math.floor((1 - current[PASS_RATE]) * len(means) / metrics + 1e-9)
    return means[min(allowed, len(means) - 1)], margin * math.sqrt(len(means))


def _supported(level: float, margin: float) -> float:
    return max(0, math.floor((level - _ONE_IN_A_HUNDRED * margin) * 100 + 1e-9)) / 100


def _miss_chance(threshold: float, level: float, margin: float) -> float:
    if not margin:
        return float(level < threshold - 1e-12)
    return NormalDist(level, margin).cdf(threshold)
