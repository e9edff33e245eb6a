"""The report as one HTML file, which loads nothing from anywhere."""

import hashlib
from base64 import b64encode
from collections.abc import Mapping
from typing import Any

import orjson
from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from baremo.domain.comparisons import Comparison, Move
from baremo.domain.health import Coverage
from baremo.domain.runs import Run
from baremo.domain.text import one_line, printable
from baremo.domain.trends import Trends
from baremo.reports import charts, figures, findings
from baremo.reports.case_data import case_data
from baremo.reports.health import health
from baremo.reports.words import Words, asset
from baremo.statistics.agreement import Agreement


def html(
    run: Run,
    comparison: Comparison | None,
    trends: Trends,
    agreements: Mapping[str, Agreement],
    coverage: Coverage | None,
    language: str,
) -> str:
    say = Words(language)
    script = asset("page.js")
    # No `<` in the data, so that no text can end its element or open a comment.
    data = orjson.dumps(case_data(run, say)).decode().replace("<", "\\u003c")
    return (
        _templates()
        .get_template("page.html")
        .render(
            run=run,
            say=say,
            comparison=comparison,
            trends=trends,
            agreements=agreements,
            coverage=coverage,
            health=health(run.cases, say),
            tags=sorted({tag for case in run.cases for tag in case.tags}),
            chart=_chart(run, trends) if len(trends.points) > 1 else None,
            style=Markup(asset("page.css")),
            script=Markup(script),
            script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            data=Markup(data),
        )
    )


def _templates() -> Environment:
    templates = Environment(
        loader=FunctionLoader(asset),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    templates.globals |= {"charts": charts, "figures": figures, "findings": findings, "Move": Move}
    templates.filters["one_line"] = one_line
    return templates


def _chart(run: Run, trends: Trends) -> dict[str, Any]:
    points = trends.points
    values = [getattr(point, trends.figure) for point in points]
    panel = [point.panel for point in points]
    # A point's interval is of its own leading figure, which may have been another one then.
    intervals = [
        point.interval if (point.mean is not None) == (trends.figure == "mean") else None
        for point in points
    ]
    threshold = next((f.threshold for f in figures.figures(run) if f.name == trends.figure), None)
    drawn = [*values, *panel, *(end for span in intervals for end in span or ()), threshold]
    return {
        "plot": charts.plot_of(drawn, len(points), best=2 if trends.figure == "mean" else 1),
        "form": charts.form_of(trends.figure),
        "series": values,
        "intervals": intervals,
        "panel": panel,
        "labelled": charts.with_room_for_a_label(points),
        "threshold": threshold,
    }
