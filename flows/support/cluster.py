"""Scans the files of an ingest on an existing Dask cluster. Only masked text comes back."""

from collections.abc import Callable, Iterable
from typing import Any

from baremo.config.environment import resolve
from baremo.config.project import Project
from baremo.domain.errors import BaremoError, ConfigError
from baremo.stages.ingest.scan import LogScan, MapJobs, ScanJob

from .errors import MaskedError


def map_jobs_for(project: Project) -> MapJobs:
    """`map`, unless [ingest] names a Dask scheduler."""
    if not (written := project.config.ingest.dask_scheduler):
        return map
    address = resolve(written)
    try:
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise ConfigError(
            "[ingest] dask_scheduler needs baremo's `dask` extra.",
            'Install it from the checkout: pip install ".[dask]"',
        ) from None

    def on_cluster(scan: Callable[[ScanJob], LogScan], jobs: Iterable[ScanJob]) -> list[LogScan]:
        try:
            with DaskTaskRunner(address=address, client_kwargs={"timeout": 30}) as runner:
                client: Any = runner.client
                # Plain futures and not Prefect tasks, whose parameters would be recorded.
                futures = [client.submit(_without_raising, scan, job, pure=False) for job in jobs]
                results = list(client.gather(futures))
        except OSError:
            raise ConfigError(
                "The Dask scheduler does not answer.",
                "Start it, or take dask_scheduler out of [ingest].",
            ) from None
        if fault := next((result for result in results if isinstance(result, BaremoError)), None):
            raise fault
        return results

    return on_cluster


def _without_raising(scan: Callable[[ScanJob], LogScan], job: ScanJob) -> LogScan | BaremoError:
    """Dask logs a raised error with its arguments, so a worker returns a masked one instead."""
    try:
        return scan(job)
    except Exception as error:
        return BaremoError(str(MaskedError(error)))
