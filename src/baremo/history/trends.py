"""A project's history as points in time, and the trend on a fixed panel of cases."""

from collections import defaultdict
from datetime import UTC
from typing import Any

import orjson
import polars as pl

from baremo.domain.trends import Drift, Point, Trends
from baremo.history.timeline import case_column, judged_alike
from baremo.statistics.drift import recent_fall

CASE_COLUMNS = ("run_id", "case_id", "case_fingerprint", "source", "tags")
_COPIED = (
    *("run_id", "verdict", "branch", "git_commit", "cases", "mean", "overall", "pass_rate"),
    *("critical_failures", "flaky_cases", "missing", "seconds_median", "seconds_p95"),
    *("cost", "changed"),
)

_POSITION, _VALUE = pl.col("position"), pl.col("value")


def trends_of(
    runs: pl.DataFrame, cases: pl.DataFrame, figure: str, branches: tuple[str, ...]
) -> Trends:
    """`runs` is a timeline with its changes, and `cases` holds their case results, in order."""
    cases = _with_values(cases, runs, figure)
    panel_cases, panel = _panel_trend(cases)
    by_source = _means_by(cases.lazy(), "source")
    by_tag = _means_by(cases.lazy().select("position", "tags", "value").explode("tags"), "tags")
    points = tuple(
        _point(run, panel.get(at), by_source[at], by_tag[at])
        for at, run in enumerate(runs.iter_rows(named=True))
    )
    drift = _drift(points[len(points) - judged_alike(runs).height :])
    return Trends(branches, figure, panel_cases, drift, points)


def _with_values(cases: pl.DataFrame, runs: pl.DataFrame, figure: str) -> pl.DataFrame:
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


def _panel_trend(cases: pl.DataFrame) -> tuple[int, dict[int, float]]:
    """The panel's size, and its mean at each position. `cases` is in order of `position`.

    The panel is the cases that every run has had, unedited, from some run on. It reaches back for
    as long as it holds at least half of each earlier run's cases.
    """
    if cases.is_empty():
        return 0, {}
    # Millions of rows are grouped and joined several times faster by a number than by two texts.
    case = pl.col("case_id").hash(0) ^ pl.col("case_fingerprint").hash(1)
    cases = cases.select(_POSITION, _VALUE, case=case)
    lasting = _lasting_cases(cases)
    start = _panel_start(cases, lasting)
    panel = lasting.filter(pl.col("since") <= start)
    # A case with no score in a run stands at its usual level, or the gap would move the mean.
    means = (
        cases.lazy()
        .filter(start <= _POSITION)
        .join(panel.lazy(), on="case")
        .group_by(_POSITION)
        .agg(value=_VALUE.fill_null(pl.col("usual")).mean(), scored=_VALUE.count())
        .filter(pl.col("scored") > 0)
        .select(_POSITION, _VALUE.round(12))
        .collect()
    )
    return panel.height, dict(means.iter_rows())


def _lasting_cases(cases: pl.DataFrame) -> pl.DataFrame:
    """Each case of the latest run, with the position from which no run has lacked it."""
    after_a_gap = (_POSITION.diff() > 1).fill_null(True)
    return (
        cases.group_by("case")
        .agg(since=_POSITION.filter(after_a_gap).max(), last=_POSITION.max(), usual=_VALUE.mean())
        .filter(pl.col("last") == pl.col("last").max())
    )


def _panel_start(cases: pl.DataFrame, lasting: pl.DataFrame) -> int:
    sizes = cases.group_by(_POSITION).len().sort(_POSITION, descending=True)
    joined = dict(lasting["since"].value_counts().iter_rows())
    members = lasting.height
    start: int = sizes["position"][0]
    for position, size in sizes.iter_rows():
        if 2 * members < size:
            break
        start = position
        members -= joined.get(position, 0)
    return start
