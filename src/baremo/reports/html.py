"""A run or an experiment as one HTML file, which loads nothing from anywhere."""

import hashlib
from base64 import b64encode
from collections.abc import Mapping, Sequence

import orjson
from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from baremo.domain.comparisons import Comparison, Move
from baremo.domain.costs import Costs
from baremo.domain.experiments import ExperimentResult
from baremo.domain.health import Coverage
from baremo.domain.labels import HumanEstimate
from baremo.domain.runs import Run
from baremo.domain.text import one_line, printable
from baremo.domain.trends import Trends
from baremo.reports import charts, costs, experiment, figures
from baremo.reports import comparison as wording
from baremo.reports.case_data import case_data
from baremo.reports.conversation import conversation_lines
from baremo.reports.health import health
from baremo.reports.words import Words, asset
from baremo.statistics.agreement import Agreement
from baremo.verdict import retrieval


def html(
    run: Run,
    comparison: Comparison | None,
    trends: Trends,
    agreements: Mapping[str, Agreement],
    coverage: Coverage | None,
    language: str,
    estimates: Sequence[HumanEstimate] = (),
) -> str:
    """The whole page, with its style, script and data inside it."""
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
            estimates=estimates,
            costs=Costs.of(run),
            faults=retrieval.count_faults(retrieval.of_run(run).values()),
            health=health(run.cases, say),
            tags=sorted({tag for case in run.cases for tag in case.tags}),
            chart=charts.main_chart(run, trends) if len(trends.points) > 1 else None,
            style=Markup(asset("page.css")),
            script=Markup(script),
            script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            data=Markup(data),
        )
    )


def experiment_html(result: ExperimentResult, language: str) -> str:
    page = _templates().get_template("experiment.html")
    return page.render(result=result, say=Words(language), style=Markup(asset("page.css")))


def _templates() -> Environment:
    templates = Environment(
        loader=FunctionLoader(asset),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    templates.globals |= {"charts": charts, "figures": figures, "wording": wording}
    templates.globals |= {"conversation_lines": conversation_lines, "Move": Move}
    templates.globals |= {"spending": costs, "experiment": experiment}
    templates.filters["one_line"] = one_line
    return templates
