"""The eval flow.

    plan -> check history -> ask and score -> decide -> store -> show verdict
                 `-> show reused verdict                  |---> announce
                                                          `---> read history -> show trend

The steps are those of `Evaluation`, which keeps the cases and answers in memory. Only the plan is
retried: to ask again could resend an irreversible case, or ask until a failure goes away.
"""

from prefect import get_client
from prefect.artifacts import create_markdown_artifact
from prefect.client.schemas.filters import ArtifactFilter, ArtifactFilterKey
from prefect.client.schemas.sorting import ArtifactSort

from baremo.app.runs.evaluation import Evaluation
from baremo.app.runs.plan import RunOptions
from baremo.app.runs.summary import Answered, CaseRow, Planned, RelatedRuns, RunSummary
from baremo.app.workspace import Workspace
from baremo.domain.text import counted, short_list

from .support.connection import send
from .support.decorators import FlowResult, flow, task
from .support.tasks import notify
from .support.ui import artifact_key, escape, log, publish, table
from .trends import read_history, show_trend

_MOST_ROWS = 200


@flow("eval")
def eval(
    project: str,
    cases: tuple[str, ...] = (),
    tags: tuple[str, ...] = (),
    repeats: int | None = None,
    baseline: str | None = None,
    resume: bool = False,
    if_changed: bool = False,
    accept_set_change: bool = False,
    variant: str | None = None,
    fail_fast: bool = False,
) -> FlowResult:
    """Ask the target, score its answers and give the verdict."""
    workspace = Workspace.open(project)
    options = RunOptions(
        cases, tags, repeats, baseline, resume, if_changed, accept_set_change, variant, fail_fast
    )
    with Evaluation(workspace, options) as evaluation:
        return run_planned(workspace, evaluation, plan(evaluation))


def run_planned(workspace: Workspace, evaluation: Evaluation, planned: Planned) -> FlowResult:
    """Every task after the plan."""
    related = check_history(evaluation, wait_for=[planned])
    if related.reusable_run:
        last = show_reused_verdict(workspace, related.reusable_run)
        message = f"Nothing has changed since run {last.run_id}. {describe(last)}"
        return FlowResult(last.label, message, evaluation.result)

    answered = ask_and_score(evaluation, planned, wait_for=[related])
    summary = decide(evaluation, answered)
    run_id = store(evaluation, summary)
    show_verdict(workspace, summary, wait_for=[run_id])
    if run_id:
        announce(workspace, run_id)
        show_trend(workspace, read_history(workspace, wait_for=[run_id]))
    else:
        news = f"run {summary.run_id} was stopped before its verdict, and can be resumed."
        notify(workspace, news, wait_for=[summary])
    return FlowResult(summary.label, describe(summary), evaluation.result)


@task("plan", retry=True)
def plan(evaluation: Evaluation) -> Planned:
    planned = evaluation.plan()
    scope = "A partial run, which cannot be Go" if planned.partial else "The whole set"
    log(f"{scope}: {counted(planned.cases, 'case')}, {counted(planned.answers, 'answer')}.")
    return planned


@task("check history")
def check_history(evaluation: Evaluation) -> RelatedRuns:
    related = evaluation.check_history()
    log(f"The baseline is run {related.baseline}." if related.baseline else "There is no baseline.")
    return related


@task("ask and score")
def ask_and_score(evaluation: Evaluation, planned: Planned) -> Answered:
    answered = evaluation.ask_and_score()
    if answered.stopped:
        log(f"Run {answered.run_id} was stopped. Its finished work is saved.")
    else:
        had = f"{answered.answers:,} of {counted(planned.answers, 'answer')}"
        log(f"Run {answered.run_id} has {had} and {counted(answered.scores, 'score')}.")
    return answered


@task("decide")
def decide(evaluation: Evaluation, answered: Answered) -> RunSummary:
    evaluation.decide()
    summary = RunSummary.of(evaluation.result.run)
    log(f"Run {answered.run_id} is {summary.label}.")
    return summary


@task("store")
def store(evaluation: Evaluation, summary: RunSummary) -> str | None:
    """The run's id, or None for a stopped run, which is not stored."""
    return summary.run_id if evaluation.save() else None


@task("show verdict")
def show_verdict(workspace: Workspace, summary: RunSummary) -> None:
    """Publish the verdict with its figures and what is missing, and the failing cases."""
    missing = [(m.what, m.cause, ", ".join(m.case_ids[:_MOST_ROWS])) for m in summary.missing]
    parts = [
        f"# {summary.label}{' (partial run)' if summary.partial else ''}",
        "\n".join(f"- {escape(reason)}" for reason in summary.reasons),
        table(["figure", "value", "threshold"], summary.figures),
        table(["missing", "cause", "cases"], missing),
    ]
    publish(workspace, _key("verdict", summary), _title(summary), "\n\n".join(filter(None, parts)))
    if summary.cases:
        _show_failing_cases(workspace, summary)


@task("show reused verdict")
def show_reused_verdict(workspace: Workspace, run_id: str) -> RunSummary:
    summary = RunSummary.of(workspace.history.load(run_id))
    markdown = (
        f"# {summary.label} (reused)\n\nNothing has changed since run {run_id}, so nothing was "
        f"asked. `baremo report {run_id}` has its answers."
    )
    key, title = artifact_key(workspace, "reused-verdict"), _title(summary)
    send(lambda: create_markdown_artifact(markdown + _link(workspace, title), key, title))
    return summary


@task("announce")
def announce(workspace: Workspace, run_id: str) -> None:
    """Tell the webhook of a changed verdict or a regression."""
    if workspace.project.config.notify.webhook:
        for news in workspace.notifications.news_of_run(run_id):
            workspace.notifications.post(news)


def describe(summary: RunSummary) -> str:
    """The message of the flow run's final state."""
    partial = ["This is a partial run, which cannot be Go."] if summary.partial else []
    missing = [f"No {m.what} for {short_list(m.case_ids)}: {m.cause}." for m in summary.missing[:5]]
    variant = [f"This is a run of variant {summary.variant}."] if summary.variant else []
    return " ".join([*partial, *variant, *summary.reasons, *missing])


def _link(workspace: Workspace, title: str) -> str:
    """A link to the flow run that published the verdict with this title, if there was one."""
    key = ArtifactFilterKey(any_=[artifact_key(workspace, "verdict")])
    with get_client(sync_client=True) as client:
        verdicts = client.read_artifacts(
            artifact_filter=ArtifactFilter(key=key), sort=ArtifactSort.CREATED_DESC, limit=10
        )
    ids = [each.flow_run_id for each in verdicts if each.description == title]
    # Relative, since the browser may know the server by another address.
    return f"\n\n[Open its flow run](../../runs/flow-run/{ids[0]})" if ids else ""


def _title(summary: RunSummary) -> str:
    of_variant = f" of variant {summary.variant}" if summary.variant else ""
    return f"{summary.label}: run {summary.run_id}{of_variant}"


def _key(name: str, summary: RunSummary) -> str:
    """The latest artifact under a key is read as the state of the bot, which a variant is not."""
    return f"variant-{name}" if summary.variant else name


def _show_failing_cases(workspace: Workspace, summary: RunSummary) -> None:
    def case_table(cases: list[CaseRow]) -> str:
        rows = [
            (case.id, case.source, case.critical, *case.means, ", ".join(case.failed_checks))
            for case in cases[:_MOST_ROWS]
        ]
        return table(["case", "source", "critical", *summary.metrics, "failed checks"], rows)

    title = f"Failing cases: {len(summary.failing)} of {summary.cases}"
    parts = [f"# {title}", case_table(summary.failing)]
    if summary.low:
        parts += [f"## Low on the rubric: {len(summary.low)}", case_table(summary.low)]
    parts.append(f"`baremo report {summary.run_id}` has each answer, with the judge's reasoning.")
    publish(workspace, _key("failing-cases", summary), title, "\n\n".join(parts))
