"""Registers a project's deployments with their schedules, and runs them until Ctrl-C."""

import asyncio
import re
from contextlib import suppress
from importlib import import_module
from typing import Any, cast

import psutil
from prefect import Flow
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import PrefectHTTPStatusError, TerminationSignal
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from baremo import __version__
from baremo.config.project import Project
from baremo.domain.errors import ConfigError
from baremo.runtime.blocking import run_sync

from ..support.connection import server_answers

_DAILY = "0 3 * * *"
_RUNS_AT_ONCE = 4
_SECONDS_BETWEEN_POLLS = 3


class _DeploymentRunner(Runner):
    """Lets running flows finish when the server is lost. Prefect's own runner would end them."""

    lost_server = False

    async def __aexit__(self, *exc_info: Any) -> None:
        failed = isinstance(exc_info[1], Exception)
        while failed and self._process_manager.flow_run_ids():
            await asyncio.sleep(1)
        if not await asyncio.to_thread(server_answers):
            self.pause_on_shutdown, self.lost_server = False, failed
        await super().__aexit__(*exc_info)


def _schedules(project: Project) -> dict[str, str | None]:
    """Each served flow's module and cron. Retention runs daily once `retention_days` is set."""
    config = project.config
    crons = config.schedule.model_dump(exclude={"timezone"})
    if config.privacy.retention_days and "retention" not in config.schedule.model_fields_set:
        crons["retention"] = _DAILY
    return crons


def register(project: Project) -> tuple[_DeploymentRunner, list[dict[str, str | None]]]:
    """Create the deployments. Returns their runner, and each one's name and cron."""
    runner = _DeploymentRunner(limit=_RUNS_AT_ONCE, query_seconds=_SECONDS_BETWEEN_POLLS)
    served = project.config.schedule.served()
    deployments = [
        (_deployment(project, module, served.get(module, cron)), cron)
        for module, cron in _schedules(project).items()
    ]
    try:
        for deployment, _ in deployments:
            runner.add_deployment(deployment)
    except PrefectHTTPStatusError as error:
        raise ConfigError(
            f"The Prefect server refused a deployment with HTTP {error.response.status_code}.",
            "If it has a password, set PREFECT_API_AUTH_STRING.",
        ) from None
    return runner, [{"name": f"{d.flow_name}/{d.name}", "cron": cron} for d, cron in deployments]


def serve_until_interrupted(runner: _DeploymentRunner) -> None:
    earlier = set(psutil.Process().children(recursive=True))
    try:
        with suppress(KeyboardInterrupt, TerminationSignal):
            run_sync(runner.start())
    except Exception:
        if not runner.lost_server:
            raise
        raise ConfigError(
            "The Prefect server was lost. The flows that were running have stored their results.",
            "Start `baremo serve` again. Its own server's log is .baremo/prefect/server.log.",
        ) from None
    finally:
        _terminate(set(psutil.Process().children(recursive=True)) - earlier)


def _deployment(project: Project, module: str, cron: str | None) -> RunnerDeployment:
    flow: Flow[..., Any] = getattr(import_module(f"..{module}", __package__), module)
    name = re.sub(r"[\s/%&><]+", "-", project.name)
    deployment = flow.to_deployment(
        name=f"{name}-{flow.name}",
        schedules=[Cron(cron, timezone=project.config.schedule.timezone)] if cron else [],
        paused=False,
        concurrency_limit=1,
        parameters={"project": str(project.root)},
        tags=["baremo", name],
        version=__version__,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    return cast(RunnerDeployment, deployment)


def _terminate(processes: set[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.terminate()
    for process in psutil.wait_procs(list(processes), timeout=5)[1]:
        with suppress(psutil.Error):
            process.kill()
