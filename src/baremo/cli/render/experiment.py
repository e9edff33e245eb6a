"""An experiment in the terminal: the table, the recommendation, and the cases that differ."""

from __future__ import annotations

from typing import TYPE_CHECKING

from baremo.cli.output import VERDICT_COLOURS, say, say_next, styled, table
from baremo.cli.render.comparison import case_cell, side_cell
from baremo.domain.experiments import ExperimentResult
from baremo.domain.text import counted
from baremo.domain.verdicts import ReasonKind
from baremo.reports import experiment
from baremo.reports.words import Words

if TYPE_CHECKING:
    from rich.console import Console

_SAY = Words("en")
_MOST_CASES = 10
# More than this are too narrow to read side by side.
_MOST_COLUMNS = 4
_COLUMNS = (
    "variant",
    "verdict",
    "mean",
    "difference",
    "95% interval",
    "critical",
    "cost",
    "median s",
)


def print_experiment(console: Console, result: ExperimentResult) -> None:
    base = result.runs[0]
    if not result.was_stopped:
        size = f"{counted(len(base.cases), 'case')}, {counted(len(base.answers), 'answer')} each"
        on = f"; means are on {result.metric}, and costs are the target's" if result.metric else ""
        say(console, f"{base.project}: {size}{on}\n", "dim")
        rows = [
            [name, styled(verdict, VERDICT_COLOURS.get(variant.verdict or "", "")), *figures]
            for variant, (name, verdict, *figures) in zip(
                result.variants, experiment.rows(result, _SAY), strict=True
            )
        ]
        console.print(table(_COLUMNS, rows))
        console.print()
        for name, why in experiment.objections(result, _SAY):
            say(console, f"{name}: {why}")
        for note in experiment.notes(result, _SAY):
            say(console, note, "dim")
        _print_cases(console, result)
        console.print()
    say(console, experiment.recommendation(result, _SAY), "bold")
    for step in _next_steps(result):
        say_next(console, step)


def _print_cases(console: Console, result: ExperimentResult) -> None:
    if not result.cases:
        return
    console.print(styled(f"\n{_SAY('differing_cases')} ({len(result.cases):,})", "bold"))
    names = [variant.name for variant in result.variants]
    for start in range(1, len(names), _MOST_COLUMNS - 1):
        some = [names[0], *names[start : start + _MOST_COLUMNS - 1]]
        rows = [
            (
                case_cell(case),
                *(side_cell(case.sides[name]) if name in case.sides else None for name in some),
            )
            for case in result.cases[:_MOST_CASES]
        ]
        shown = table(("case", *some), rows)
        shown.expand, shown.leading = True, 1
        for column in shown.columns:
            column.ratio, column.no_wrap = 1, False
        console.print(shown)
    if (rest := len(result.cases) - _MOST_CASES) > 0:
        console.print(styled(f"  and {rest:,} more, which --html and --json have", "dim"))


def _next_steps(result: ExperimentResult) -> list[str]:
    kinds = {reason.kind for run in result.runs for reason in run.outcome.reasons}
    if result.was_stopped:
        return ["Finished work is saved: `baremo experiment --resume` goes on from there."]
    steps = []
    if result.lacks_scores:
        steps.append("`baremo experiment --resume` asks again for what an outage lost.")
    if ReasonKind.UNCALIBRATED in kinds:
        steps.append("Score some answers with `baremo label`, then `baremo calibrate`.")
    base, chosen = result.variants[0], result.chosen
    if chosen and chosen is not base:
        steps.append(
            f"`baremo compare {base.run_id} {chosen.run_id}` has the detail. To adopt it, move "
            f"the keys of [variants.{chosen.name}] into [target], and `baremo run`."
        )
    return steps
