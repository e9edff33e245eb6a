"""What the webhook is told. Its messages hold figures and the ids of runs, never case text."""

import time
from datetime import UTC, datetime, timedelta

import orjson

from baremo.config.environment import remember_secret, resolve
from baremo.config.project import Project
from baremo.domain.errors import ConfigError
from baremo.domain.progress import notice
from baremo.domain.runs import Run
from baremo.domain.text import counted
from baremo.domain.verdicts import ReasonKind, Verdict
from baremo.history.compare import compare
from baremo.net.client import send_now
from baremo.net.errors import TransportFault
from baremo.store.store import Store

_WAITS = (0, 1, 4)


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
    for wait in _WAITS:
        time.sleep(wait)
        if (problem := _post(url, orjson.dumps({"text": escaped}))) is None:
            return
    notice(f"The webhook was not told: {problem}")


def news_of_run(project: Project, run: Run) -> list[str]:
    verdict = run.outcome.verdict
    if verdict is None:
        return [f"run {run.run_id} was stopped before its verdict, and can be resumed."]
    if run.rules.partial:
        return []
    previous = _previous(Store(project.store_folder), run)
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


def _post(url: str, body: bytes) -> str | None:
    try:
        headers = {"Content-Type": "application/json"}
        reply = send_now("POST", url, headers=headers, body=body, timeout=10)
    except TransportFault as fault:
        return fault.cause
    return None if reply.status < 300 else f"it answered HTTP {reply.status}."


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
