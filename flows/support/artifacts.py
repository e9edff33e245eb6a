"""What a person sees in the Prefect UI: figures and ids, never case text, which erasure could not
reach there."""

from baremo.app.workspace import Workspace
from baremo.config.project import Project
from baremo.domain.metrics import RUBRIC
from baremo.domain.runs import Run

from .ui import escape, publish, table

_MOST_ROWS = 200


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
    reasons = "\n".join(f"- {escape(reason.text)}" for reason in outcome.reasons)
    body = f"# {label}\n\n{reasons}\n\n{table(['figure', 'value', 'threshold'], figures)}"
    publish(Workspace(project), "verdict", f"{label}: run {run.run_id}", body)
    if outcome.verdict:
        _show_failing(project, run)


def _show_failing(project: Project, run: Run) -> None:
    cases = {case.id: case for case in run.cases}
    failed_checks: dict[str, set[str]] = {}
    for scored in run.answers:
        failed = (str(check.kind) for check in scored.checks if check.passed is False)
        failed_checks.setdefault(scored.case_id, set()).update(failed)
    failing = [result for result in run.outcome.cases if result.failed]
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
    shown = table(["case", "source", "critical", *metrics, "failed checks"], rows)
    more = f"`baremo report {run.run_id}` has each answer, with the judge's reasoning."
    summary = f"Failing cases: {len(failing)} of {len(cases)}"
    publish(Workspace(project), "failing-cases", summary, f"# {summary}\n\n{shown}\n\n{more}")


def _threshold(run: Run, name: str) -> float | None:
    metric = run.rules.metric(name)
    return metric.threshold if metric else None
