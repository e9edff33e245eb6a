"""What `trends`, `thresholds` and `import` print."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import TYPE_CHECKING

from baremo.cli.output import VERDICT_COLOURS, styled, table
from baremo.domain.text import counted
from baremo.domain.thresholds import Proposal, Thresholds
from baremo.domain.trends import Point, Trends
from baremo.domain.verdicts import Verdict

if TYPE_CHECKING:
    from rich.console import Console

    from baremo.app.history import Imported

Series = list[float | None]
_BARS = "▁▂▃▄▅▆▇█"
_LINE_WIDTH = 30
_RUNS_LISTED = 10
_TAGS_LISTED = 12


def print_trends(console: Console, found: Trends) -> None:
    points = found.points
    if not points:
        console.print("The history has no whole run yet. `baremo run` makes one.")
        return
    where = f" on {', '.join(found.branches)}" if found.branches else ""
    span = f"{points[0].started_at:%Y-%m-%d} to {points[-1].started_at:%Y-%m-%d}"
    console.print(styled(f"{counted(len(points), 'run')}{where}, {span}", "bold"))
    if drift := found.drift:
        console.print(
            styled(
                f"Drift: the fixed panel fell by {drift.fall:.2f} over the last {drift.runs} runs, "
                f"since {drift.since} (p={max(drift.p_value, 0.0001):.4f}).",
                "bold red",
            )
        )
    rows = [
        _summary(*series) for series in _all_series(found) if any(v is not None for v in series[1])
    ]
    console.print("", table(("", "trend", "first", "latest", "lowest", "highest"), rows), "")
    columns = ("run", "verdict", found.figure, "95% interval", "changed")
    console.print(table(columns, [_run_row(p, found.figure) for p in points[-_RUNS_LISTED:]]))


def _all_series(found: Trends) -> Iterator[tuple[str, Series, str]]:
    points, latest = found.points, found.points[-1]
    yield "mean", [p.mean for p in points], ".2f"
    panel = f"{found.figure}, fixed panel of {found.panel_cases:,}"
    yield panel, [p.panel for p in points], ".2f"
    yield "pass rate", [p.pass_rate for p in points], ".0%"
    for name in latest.metrics:
        yield name, [p.metrics.get(name) for p in points], ".2f"
    for name in latest.by_source:
        yield f"source: {name}", [p.by_source.get(name) for p in points], ".2f"
    for name in sorted(latest.by_tag, key=latest.by_tag.__getitem__)[:_TAGS_LISTED]:
        yield f"tag: {name}", [p.by_tag.get(name) for p in points], ".2f"
    yield "cases", [p.cases for p in points], ","
    yield "critical failures", [p.critical_failures for p in points], ","
    yield "flaky cases", [p.flaky_cases for p in points], ","
    yield "seconds, median", [p.seconds_median for p in points], ".2f"
    yield "seconds, 95th percentile", [p.seconds_p95 for p in points], ".2f"
    yield "tokens", [p.tokens or None for p in points], ","
    yield "cost", [p.cost for p in points], ".4f"


def _summary(name: str, series: Series, form: str) -> list[str]:
    had = [value for value in series if value is not None]
    figures = (had[0], had[-1], min(had), max(had))
    return [name, _sparkline(series), *(format(figure, form) for figure in figures)]


def _sparkline(series: Sequence[float | None]) -> str:
    """Each bar is the mean of its runs, on a scale from the lowest run to the highest."""
    had = [value for value in series if value is not None]
    low, reach = min(had), max(had) - min(had)
    width = min(len(series), _LINE_WIDTH)
    bars = ""
    for at in range(width):
        runs = series[at * len(series) // width : (at + 1) * len(series) // width]
        values = [value for value in runs if value is not None]
        height = (fmean(values) - low) / reach if values and reach > 1e-9 else 0.5
        bars += _BARS[round(height * (len(_BARS) - 1))] if values else " "
    return bars


def _run_row(point: Point, figure: str) -> list[object]:
    value = getattr(point, figure)
    return [
        point.run_id,
        styled(Verdict(point.verdict).label, VERDICT_COLOURS[point.verdict]),
        None if value is None else f"{value:.2f}",
        point.interval and "{:.2f} to {:.2f}".format(*point.interval),
        ", ".join(point.changed),
    ]


def print_thresholds(console: Console, found: Thresholds) -> None:
    since = f"Today's level comes from {counted(found.steady_runs, 'run')} since the last change."
    console.print(styled("What the noise supports", "bold"), since, sep="\n")
    columns = ("threshold", "now", "level", "noise", "runs that miss it", "supported")
    console.print(table(columns, map(_proposal_row, found.proposals)))
    console.print("An unchanged target misses a supported threshold in about 1 run in 100.")
    if any(proposal.noise is None for proposal in found.proposals):
        console.print("Where the noise is not known, run again with nothing changed.")
    _print_replays(console, found)
    console.print(styled("\nbaremo.toml is unchanged: set what you choose there.", "dim"))


def _proposal_row(proposal: Proposal) -> list[str | None]:
    known = proposal.noise is not None
    return [
        proposal.name,
        f"{proposal.current:g}",
        f"{proposal.level:.2f}",
        f"±{proposal.noise:.3f}" if known else None,
        None if proposal.miss_chance is None else f"{proposal.miss_chance:.0%}",
        f"{proposal.supported:.2f}" if known else None,
    ]


def _print_replays(console: Console, found: Thresholds) -> None:
    under = ", ".join(f"{name} {value:g}" for name, value in found.replayed_under.items())
    other = [replay for replay in found.replays if replay.replayed != replay.verdict]
    console.print(styled(f"\nReplayed under {under}", "bold"))
    console.print(
        f"{len(other)} of {counted(len(found.replays), 'run')} would get another verdict."
    )
    rows = [
        (r.run_id, r.verdict and r.verdict.label, r.replayed and r.replayed.label, r.reasons[0])
        for r in other
    ]
    if rows:
        console.print(table(("run", "was", "would be", "why"), rows))


def print_imported(console: Console, imported: list[Imported]) -> None:
    for run in imported:
        about = ", ".join(filter(None, [run.verdict and run.verdict.label, run.branch]))
        done = "was added to the history" if run.added else "is in the history already"
        erased = f", without {counted(run.erased_cases, 'erased case')}" if run.erased_cases else ""
        console.print(styled(f"Run {run.run_id} ({about}) {done}{erased}."))
