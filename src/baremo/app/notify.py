"""What the webhook is told. Its messages hold figures and the ids of runs, never case text."""

from contextlib import aclosing
from datetime import UTC, datetime, timedelta

import orjson

from baremo.app.workspace import Workspace
from baremo.config.environment import remember_secret, resolve
from baremo.config.project import Project
from baremo.domain.errors import ConfigError
from baremo.domain.progress import notice
from baremo.domain.runs import Run
from baremo.domain.text import counted
from baremo.domain.verdicts import ReasonKind, Verdict
from baremo.history.compare import compare
from baremo.net.client import Client
from baremo.net.errors import TransportFault
from baremo.net.retry import RetryPolicy
from baremo.runtime.blocking import run_sync
from baremo.store.store import Store

_TIMEOUT_SECONDS = 10
_RETRIES = 2


def tell(project: Project, text: str) -> None:
    """Post Slack-compatible JSON. A webhook that fails is reported, and fails nothing else."""
    if not project.config.notify.webhook:
        return
    message = f"baremo, {project.name}: {text}"
    escaped = message.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    try:
        url = resolve(project.config.notify.webhook)
    except ConfigError as error:
        notice(f"The webhook was not told: {error.cause}")
        return
    remember_secret(url)
    try:
        run_sync(_post(url, orjson.dumps({"text": escaped})))
    except TransportFault as fault:
        notice(f"The webhook was not told: {fault.cause}.")


def news_of_run(workspace: Workspace, run_id: str) -> list[str]:
    """A changed verdict or a regression, since the last whole run on the same branch."""
    run = workspace.store.runs.load(run_id)
    verdict = run.outcome.verdict
    if verdict is None or run.rules.partial:
        return []
    previous = _previous(workspace.store, run)
    news = []
    before = previous.outcome.verdict if previous else None
    if before is not None and before is not verdict:
        news.append(f"the verdict changed from {before.label} to {verdict.label}{_figures(run)}")
    elif before is None and verdict is not Verdict.GO:
        news.append(f"the first verdict is {verdict.label}{_figures(run)}")
    kinds = {reason.kind for reason in run.outcome.reasons}
    if ReasonKind.REGRESSED in kinds or (previous and compare(previous, run).regressed):
        news.append(f"run {run.run_id} is a regression, beyond noise. See `baremo compare`.")
    return news


def news_of_logs(project: Project) -> list[str]:
    hours = project.config.notify.logs_silent_hours
    last = Store(project.store_folder).questions.last_arrival()
    if last is None:
        return ["no logs have arrived yet."]
    last = last.replace(tzinfo=UTC)
    if datetime.now(UTC) - last > timedelta(hours=hours):
        return [f"logs have stopped arriving; the last new line came at {last:%Y-%m-%d %H:%M} UTC."]
    return []


async def _post(url: str, body: bytes) -> None:
    async with aclosing(Client(_TIMEOUT_SECONDS)) as client:
        async for attempt in RetryPolicy(_RETRIES).attempts(retry_if=lambda fault: True):
            with attempt:
                (await client.send("POST", url, body=body)).raise_for_status()


def _previous(store: Store, run: Run) -> Run | None:
    for row in store.runs.whole(before=run.run_id):
        if not row["rescored_from"] and row["branch"] == run.branch:
            return store.runs.load(row["run_id"])
    return None


def _figures(run: Run) -> str:
    outcome = run.outcome
    figures = {"mean": outcome.mean, "overall": outcome.overall, "pass rate": outcome.pass_rate}
    parts = [f"{name} {value:.2f}" for name, value in figures.items() if value is not None]
    parts.append(counted(sum(case.critical_failed for case in outcome.cases), "critical failure"))
    return f" in run {run.run_id} ({', '.join(parts)})."
