"""What a person sees in the Prefect UI: figures and ids, never case text, which erasure could not
reach there."""

import re
from collections.abc import Iterable, Sequence

from prefect.artifacts import create_markdown_artifact

from baremo.config.project import Project
from baremo.domain.metrics import RUBRIC
from baremo.domain.runs import Run
from baremo.domain.text import folded
from baremo.domain.trends import Trends
from baremo.stages.ingest.validation import Expectation

from .clean import clean
from .link import current_link

_MOST_ROWS = 200
_RUNS_SHOWN = 30


def show_run(project: Project, run: Run) -> None:
    outcome = run.outcome
    label = outcome.verdict.label if outcome.verdict else "Stopped"
    figures = [
        (name, value, threshold)
        for name, value, threshold in (
            ("Mean on the rubric", outcome.mean, _threshold(run, RUBRIC)),
            ("Overall on G-Eval", outcome.overall, _threshold(run, "g_eval")),
            ("Pass rate", outcome.pass_rate, run.rules.gates_on_pass_rate and run.rules.pass_rate),
            ("Critical cases failed", sum(case.critical_failed for case in outcome.cases), 0),
            ("Missing scores", outcome.missing, None),
        )
        if value is not None and outcome.verdict
    ]
    reasons = "\n".join(f"- {_cell(reason.text)}" for reason in outcome.reasons)
    body = f"# {label}\n\n{reasons}\n\n{_table(['figure', 'value', 'threshold'], figures)}"
    _publish(project, "verdict", f"{label}: run {run.run_id}", body)
    if outcome.verdict:
        _show_failing(project, run)


def show_validation(project: Project, expectations: Sequence[Expectation]) -> None:
    passed = sum(each.passed for each in expectations)
    rows = [
        (e.name, e.column, "passed" if e.passed else "FAILED", e.unexpected) for e in expectations
    ]
    table = _table(["expectation", "column", "result", "unexpected"], rows)
    summary = f"Great Expectations: {passed} of {len(expectations)} passed"
    _publish(project, "great-expectations", summary, f"# {summary}\n\n{table}")


def show_trend(project: Project, trends: Trends) -> None:
    rows = [
        (
            f"{point.started_at:%Y-%m-%d %H:%M}",
            point.verdict,
            getattr(point, trends.figure),
            point.interval and "{:.2f} to {:.2f}".format(*point.interval),
            point.panel,
            point.critical_failures,
            ", ".join(point.changed),
        )
        for point in reversed(trends.points[-_RUNS_SHOWN:])
    ]
    columns = ["UTC", "verdict", trends.figure, "95%", "fixed panel", "critical failed", "changed"]
    drift = trends.drift
    note = f"**Drift:** down {drift.fall:.2f} over {drift.runs} runs.\n\n" if drift else ""
    body = _table(columns, rows) if rows else "There is no run yet."
    _publish(project, "trend", "The trend, newest first", f"# Trend\n\n{note}{body}")


def _show_failing(project: Project, run: Run) -> None:
    cases = {case.id: case for case in run.cases}
    failed_checks: dict[str, set[str]] = {}
    for scored in run.answers:
        failed = (check.kind.value for check in scored.checks if check.passed is False)
        failed_checks.setdefault(scored.case_id, set()).update(failed)
    failing = [result for result in run.outcome.cases if run.rules.is_failing(result)]
    failing.sort(key=lambda result: not result.critical_failed)
    metrics = [metric.name for metric in run.rules.metrics]
    rows = [
        (
            result.id,
            cases[result.id].source,
            cases[result.id].critical,
            *(result.metrics.get(name, result.mean) for name in metrics),
            ", ".join(sorted(failed_checks[result.id])),
        )
        for result in failing[:_MOST_ROWS]
    ]
    table = _table(["case", "source", "critical", *metrics, "failed checks"], rows)
    more = f"`baremo report {run.run_id}` has each answer, with the judge's reasoning."
    summary = f"Failing cases: {len(failing)} of {len(cases)}"
    _publish(project, "failing-cases", summary, f"# {summary}\n\n{table}\n\n{more}")


def _threshold(run: Run, name: str) -> float | None:
    metric = run.rules.metric(name)
    return metric.threshold if metric else None


def _publish(project: Project, kind: str, description: str, markdown: str) -> None:
    key = re.sub(r"[^a-z0-9]+", "-", f"{folded(project.name)}-{kind}").strip("-")
    current_link.get().send(
        lambda: create_markdown_artifact(markdown, key=key, description=description)
    )


def _table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(_cell, row))} |" for row in (columns, *rows)]
    return "\n".join([lines[0], "|---" * len(columns) + "|", *lines[1:]]) if lines[1:] else ""


def _cell(value: object) -> str:
    if value is None or value is False:
        return ""
    text = f"{value:.2f}" if isinstance(value, float) else " ".join(clean(str(value)).split())
    return re.sub(r"([\\`*\[\]<>|&~]|(?<![^\W_])_)", r"\\\1", text)
