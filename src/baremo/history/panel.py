"""The trend on a fixed panel of cases, which a growing set cannot move."""

import polars as pl

_CASE = ("case_id", "case_fingerprint")


def panel_trend(cases: pl.DataFrame) -> tuple[int, dict[int, float]]:
    """The panel's size, and its mean at each position. `cases` has `position` and `value`.

    The panel is the cases that every run has had, unedited, from some run on. It reaches back for
    as long as it holds at least half of each earlier run's cases.
    """
    if cases.is_empty():
        return 0, {}
    lasting = _unbroken_since(cases)
    sizes = cases.group_by("position").len().sort("position", descending=True)
    joined = dict(lasting["since"].value_counts().iter_rows())
    members, start = lasting.height, sizes["position"][0]
    for position, size in sizes.iter_rows():
        if 2 * members < size:
            break
        start = position
        members -= joined.get(position, 0)
    panel = lasting.filter(pl.col("since") <= start)
    # A case with no score in a run stands at its usual level, or the gap would move the mean.
    value = pl.col("value")
    means = (
        cases.lazy()
        .filter(pl.col("position") >= start)
        .join(panel.lazy(), on=_CASE)
        .group_by("position")
        .agg(value=value.fill_null(pl.col("usual")).mean(), scored=value.count())
        .filter(pl.col("scored") > 0)
        .select("position", value.round(12))
        .collect()
    )
    return panel.height, dict(means.iter_rows())


def _unbroken_since(cases: pl.DataFrame) -> pl.DataFrame:
    """Each case of the latest run, with the position from which no run has lacked it."""
    newest_first = pl.col("position").sort(descending=True)
    unbroken = (newest_first + pl.int_range(pl.len()) == cases["position"].max()).sum()
    return (
        cases.lazy()
        .group_by(_CASE)
        .agg(runs=unbroken, last=pl.col("position").max(), usual=pl.col("value").mean())
        .filter(pl.col("runs") > 0)
        .select(*_CASE, "usual", since=pl.col("last") + 1 - pl.col("runs"))
        .collect()
    )
