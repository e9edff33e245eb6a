"""The history of a project as points in time."""

from collections import defaultdict
from datetime import UTC
from typing import Any

import orjson
import polars as pl

from baremo.domain.trends import Drift, Point, Trends
from baremo.history.panel import panel_trend
from baremo.history.timeline import case_column, judged_alike
from baremo.statistics.drift import recent_fall

CASE_COLUMNS = ("run_id", "case_id", "case_fingerprint", "source", "tags")
_COPIED = (
    *("run_id", "verdict", "branch", "git_commit", "cases", "mean", "overall", "pass_rate"),
    *("critical_failures", "flaky_cases", "missing", "seconds_median", "seconds_p95"),
    *("cost", "changed"),
)


def trends_of(
    runs: pl.DataFrame, cases: pl.DataFrame, figure: str, branches: tuple[str, ...]
) -> Trends:
    """`runs` is a timeline with its changes, and `cases` holds their case results, in order."""
    cases = _valued(cases, runs, figure)
    panel_cases, panel = panel_trend(cases)
    by_source = _means_by(cases.lazy(), "source")
    by_tag = _means_by(cases.lazy().select("position", "tags", "value").explode("tags"), "tags")
    points = tuple(
        _point(run, panel.get(at), by_source[at], by_tag[at])
        for at, run in enumerate(runs.iter_rows(named=True))
    )
    drift = _drift(points[len(points) - judged_alike(runs).height :])
    return Trends(branches, figure, panel_cases, drift, points)


def _valued(cases: pl.DataFrame, runs: pl.DataFrame, figure: str) -> pl.DataFrame:
    """Case results with their run's `position`, and their `value` on the figure."""
    return cases.with_columns(
        position=pl.col("run_id").cast(pl.Enum(runs["run_id"])).to_physical().cast(pl.Int32),
        value=pl.col(case_column(figure)).cast(pl.Float64),
    )


def _means_by(cases: pl.LazyFrame, column: str) -> defaultdict[int, dict[str, float]]:
    means = (
        cases.drop_nulls([column, "value"])
        .group_by("position", column)
        .agg(pl.col("value").mean().round(12))
        .sort(column)
        .collect()
    )
    grouped: defaultdict[int, dict[str, float]] = defaultdict(dict)
    for position, name, mean in means.iter_rows():
        grouped[position][name] = mean
    return grouped


def _point(
    run: dict[str, Any], panel: float | None, by_source: dict[str, float], by_tag: dict[str, float]
) -> Point:
    interval = (run["interval_low"], run["interval_high"])
    return Point(
        started_at=run["started_at"].replace(tzinfo=UTC),
        interval=None if None in interval else interval,
        panel=panel,
        metrics=orjson.loads(run["metrics_json"]),
        by_source=by_source,
        by_tag=by_tag,
        tokens=run["input_tokens"] + run["output_tokens"],
        **{name: run[name] for name in _COPIED},
    )


def _drift(points: tuple[Point, ...]) -> Drift | None:
    series = [(point.run_id, point.panel) for point in points if point.panel is not None]
    fall = recent_fall([value for _, value in series])
    return Drift(fall.points, series[-fall.points][0], fall.size, fall.p_value) if fall else None
