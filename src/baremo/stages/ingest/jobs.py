"""One job for each log, with what the store already knows of it."""

from collections.abc import Sequence

from baremo.config.settings import IngestConfig
from baremo.privacy.anonymizer import Anonymizer
from baremo.stages.ingest.harvest import Job
from baremo.stages.ingest.logs import identify
from baremo.stages.ingest.marks import digests
from baremo.stages.ingest.report import unreadable
from baremo.stages.ingest.saving import Snapshot
from baremo.stages.ingest.sources import LogSource
from baremo.store.questions import Mark


def jobs_for(
    sources: Sequence[LogSource], before: Snapshot, config: IngestConfig, anonymizer: Anonymizer
) -> list[Job]:
    """Raises the error of a log that the user named and that cannot be opened."""
    store, commits = before.store, before.commits
    logs = identify(sources, store.questions.heads(commits), config, store)
    for copy in (copy for log in logs for copy in log.copies):
        if copy.fault and copy.source.named:
            raise unreadable(copy.source, copy.fault, anonymizer.without_model())
    records = store.questions.marks(commits, Mark.RECORD, [log.key for log in logs])
    known = {key: part["digest"].to_numpy() for (key,), part in records.group_by("log")}
    traces = store.questions.marks(commits, Mark.TRACE)["digest"].to_numpy()
    return [
        Job(
            log=log,
            known_records=known.get(log.key, digests()),
            known_traces=traces,
            config=config,
            anonymizer=anonymizer,
            store=store,
            erased=before.erased,
            now=before.taken_at.timestamp(),
        )
        for log in logs
    ]
