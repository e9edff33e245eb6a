"""The trend on a fixed panel of cases, which a growing set cannot move."""

import polars as pl

_POSITION, _VALUE = pl.col("position"), pl.col("value")


def panel_trend(cases: pl.DataFrame) -> tuple[int, dict[int, float]]:
    """The panel's size, and its mean at each position. `cases` is in order of `position`.

    The panel is the cases that every run has had, unedited, from some run on. It reaches back for
    as long as it holds at least half of each earlier run's cases.
    """
    if cases.is_empty():
        return 0, {}
    # Millions of rows are grouped and joined several times faster by a number than by two texts.
    case = pl.col("case_id").hash(0) ^ pl.col("case_fingerprint").hash(1)
    cases = cases.select(_POSITION, _VALUE, case=case)
    lasting = _unbroken_since(cases)
    start = _start(cases, lasting)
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


def _unbroken_since(cases: pl.DataFrame) -> pl.DataFrame:
    """Each case of the latest run, with the position from which no run has lacked it."""
    after_a_gap = (_POSITION.diff() > 1).fill_null(True)
    return (
        cases.group_by("case")
        .agg(since=_POSITION.filter(after_a_gap).max(), last=_POSITION.max(), usual=_VALUE.mean())
        .filter(pl.col("last") == pl.col("last").max())
    )


def _start(cases: pl.DataFrame, lasting: pl.DataFrame) -> int:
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
