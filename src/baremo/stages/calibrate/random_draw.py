"""Draws a run's answers at random, and estimates from their labels what people would have said."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from statistics import fmean

from baremo.domain.answers import Answer
from baremo.domain.fingerprints import fingerprint
from baremo.domain.labels import HumanEstimate, Item, Label
from baremo.domain.metrics import G_EVAL, RUBRIC, Metric
from baremo.domain.runs import Run
from baremo.stages.calibrate.drawing import JudgedItem, judged_items
from baremo.statistics.prediction import Unit, estimate


def draw_at_random(run: Run, metric: Metric, size: int) -> list[Item]:
    """The order depends only on the run, so everyone gets one draw and a larger one extends it."""
    ordered = sorted(_population(run, metric), key=lambda pair: -pair[1].priority)
    return [item for item, _ in ordered[:size]]


def human_estimates(run: Run, labels: Sequence[Label]) -> tuple[HumanEstimate, ...]:
    """One for each metric that has labels from this run's draw, the leading metric first."""
    drawn = [label for label in labels if label.item.drawn_from == run.run_id]
    labelled = {label.item.metric for label in drawn}
    metrics = sorted(run.rules.metrics, key=lambda m: (m.name != RUBRIC, m.name != G_EVAL))
    return tuple(filter(None, (_estimate(run, m, drawn) for m in metrics if m.name in labelled)))


def _estimate(run: Run, metric: Metric, labels: Sequence[Label]) -> HumanEstimate | None:
    units = {item.random_draw: unit for item, unit in _population(run, metric)}
    labels = [at for at in labels if at.item.metric == metric.name and at.item.random_draw in units]
    if not labels:
        return None
    counting = [label for label in labels if not label.by_model] or labels
    values = defaultdict(list)
    for label in counting:
        values[label.item.random_draw].append(label.value)
    units |= {draw: replace(units[draw], label=fmean(given)) for draw, given in values.items()}
    # A label on a metric is a pass or a fail, so their mean is a pass rate.
    threshold = metric.threshold if metric.name == RUBRIC else run.rules.pass_rate
    return HumanEstimate(
        **asdict(estimate(list(units.values()), metric.best, threshold)),
        metric=metric.name,
        judge_mean=round(sum(unit.weight * unit.score for unit in units.values()), 12),
        threshold=threshold,
        model_labelled=counting[0].by_model,
    )


def _population(run: Run, metric: Metric) -> list[tuple[Item, Unit]]:
    """Each distinct answer that can be labelled. Identical ones are one, with their whole weight.

    Overrules are ignored: one made after labelling would hide the very error that was sampled.
    """
    answers, weights = list(judged_items(run, metric)), _weight_of_an_answer(run, metric)
    same = defaultdict(list)
    for each in sorted(answers, key=lambda each: (each.item.case.id, each.repeat)):
        same[each.item.key].append(each)
    # Any guess will do for a missing score, since the labels correct it as they do the judge.
    guess = fmean([each.level for each in answers if each.level is not None] or [0])

    def unit(group: list[JudgedItem]) -> tuple[Item, Unit]:
        first = group[0]
        lot = fingerprint([run.run_id, first.item.case.id, first.repeat])
        shares = [weights[each.item.case.id] for each in group]
        score = fmean([guess if each.level is None else each.level for each in group], shares)
        item = replace(first.item, random_draw=f"{run.run_id}:{lot}")
        return item, Unit(sum(shares), score, (int(lot, 16) + 1) / 16 ** len(lot))

    return list(map(unit, same.values()))


def _weight_of_an_answer(run: Run, metric: Metric) -> dict[str, float]:
    """By case. As in the run's mean, cases weigh the same whatever their repeats.

    An answer that is empty, or on the rubric failed a check, is never drawn and counts as 0.
    """
    answers = Counter(
        scored.case_id
        for scored in run.answers
        if metric.name in scored.scores
        and (isinstance(scored.answer, Answer) or (metric.name == RUBRIC and scored.failed_a_check))
    )
    return {case_id: 1 / (count * len(answers)) for case_id, count in answers.items()}
