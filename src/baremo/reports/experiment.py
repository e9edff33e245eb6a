"""An experiment in words, for the terminal, Markdown and HTML alike."""

from baremo.domain.experiments import ExperimentResult, VariantResult
from baremo.domain.verdicts import ReasonKind, Verdict
from baremo.reports.comparison import name_cases
from baremo.reports.costs import money, total
from baremo.reports.words import Words


def columns(result: ExperimentResult, say: Words) -> list[str]:
    mean = say("mean_on", metric=say.name("metric", result.metric)) if result.metric else ""
    others = ("difference", "interval", "critical_failed", "target_cost", "seconds_median")
    return [say("variant"), say("verdict_column"), mean, *map(say, others)]


def rows(result: ExperimentResult, say: Words) -> list[list[str]]:
    return [
        [
            variant.name,
            say.verdict(variant.verdict),
            say.number(variant.mean),
            _difference(variant, say),
            say.interval(variant.interval, "+z.2f"),
            say.number(variant.critical_failures, ","),
            money(variant.cost, variant.costs.currency, say),
            say.number(variant.seconds),
        ]
        for variant in result.variants
    ]


def recommendation(result: ExperimentResult, say: Words) -> str:
    """Which to use and why, with the drop that this set could have missed."""
    base = result.variants[0]
    if result.was_stopped:
        return say.reason(result.runs[0].outcome.reasons[0])
    if (chosen := result.chosen) is None:
        return say("none_is_fit" if result.was_compared else "not_compared")
    others = [each for each in result.variants if each.is_fit and each is not chosen]
    unpriced = [each.name for each in others if each.cost is None]
    sentences = [say(_why(result, chosen, has_rivals=bool(others)), name=chosen.name)]
    if chosen.cost is not None and base.cost and chosen.cost < base.cost:
        sentences.append(say("saves", share=say.number(1 - chosen.cost / base.cost, ".0%")))
    if result.by_cost and unpriced:
        sentences.append(say("cost_unknown_of", names=", ".join(unpriced)))
    if chosen is not base or others:
        sentences.append(
            _could_have_missed(result, [chosen] if chosen is not base else others, say)
        )
    return " ".join(sentences)


def objections(result: ExperimentResult, say: Words) -> list[tuple[str, str]]:
    """Why each variant that cannot be recommended cannot."""
    found = []
    for variant, run in zip(result.variants, result.runs, strict=True):
        reasons = () if variant.verdict is Verdict.GO else run.outcome.reasons
        why = [say.reason(r) for r in reasons if r.kind is not ReasonKind.CALIBRATION_WAIVED]
        if variant.worse:
            why.append(say("worse_than_base", metrics=say.names("metric", variant.worse_on)))
        elif variant.undecided:
            why.append(say("may_be_worse_missing" if result.lacks_scores else "may_be_worse"))
        if bugs := variant.reopened_bugs:
            why.append(say("reopened", len(bugs), cases=name_cases(bugs, say)))
        if why:
            found.append((variant.name, " ".join(why)))
    return found


def notes(result: ExperimentResult, say: Words) -> list[str]:
    """What a Go relies on, and what the experiment itself cost."""
    passing = (run for run in result.runs if run.outcome.verdict is Verdict.GO)
    caveats = [say.reason(reason) for run in passing for reason in run.outcome.reasons[1:]]
    if any(v.worse and v.interval and v.interval[1] >= 0 for v in result.variants):
        caveats.append(say("interval_is_wider"))
    spent = total((variant.costs for variant in result.variants), say)
    return [*dict.fromkeys(caveats), *([say("experiment_cost", amount=spent)] if spent else [])]


def _difference(variant: VariantResult, say: Words) -> str:
    if variant.interval is None:
        return say.number(None)
    marks = {"is_worse": variant.worse, "is_better": variant.better, "is_unsure": variant.undecided}
    mark = next((f" ({say(key)})" for key, holds in marks.items() if holds), "")
    return say.number(variant.difference, "+z.2f") + mark


def _why(result: ExperimentResult, chosen: VariantResult, *, has_rivals: bool) -> str:
    is_base = chosen is result.variants[0]
    if not has_rivals:
        return "keep_only" if is_base else "use_only"
    if result.by_cost:
        return "keep_cheapest" if is_base else "use_cheapest"
    return "keep_unpriced" if is_base else "use_unpriced"


def _could_have_missed(result: ExperimentResult, among: list[VariantResult], say: Words) -> str:
    drops = [variant.detectable_drop for variant in among if variant.detectable_drop]
    if len(drops) < len(among):
        return say("too_small")
    metric = say.name("metric", result.metric or "")
    return say("could_miss", drop=say.number(max(drops)), metric=metric)
