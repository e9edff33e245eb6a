"""Logs to anonymized questions: read and mask, validate, store."""

from collections.abc import Sequence

from baremo.config.project import Project
from baremo.domain.errors import ConfigError, InputError, StoreError
from baremo.domain.progress import stage
from baremo.privacy.anonymizer import Anonymizer
from baremo.stages.ingest.gather import Spread, gather
from baremo.stages.ingest.jobs import jobs_for
from baremo.stages.ingest.logs import identify
from baremo.stages.ingest.marks import Hasher
from baremo.stages.ingest.report import IngestResult, log_reports
from baremo.stages.ingest.rows import question_counts
from baremo.stages.ingest.saving import Snapshot, save
from baremo.stages.ingest.sources import LogSource, find_sources
from baremo.stages.ingest.tally import USUAL_KEEP
from baremo.stages.ingest.validation import validate
from baremo.store.questions import Mark
from baremo.store.store import Store

_ATTEMPTS = 20


def ingest(project: Project, *, paths: Sequence[str] = (), spread: Spread = map) -> IngestResult:
    """`spread` maps a picklable function over one job a file, and keeps their order."""
    sources = log_sources(project, paths)
    for _ in range(_ATTEMPTS):
        if result := _attempt(project, sources, spread):
            return result
        if any(source.is_pipe for source in sources):
            break
    raise StoreError(
        "Another command stored or erased the same log meanwhile, so this one stored nothing.",
        "Run it again: only what is still new will be added.",
    )


def log_keys(project: Project, path: str) -> set[str]:
    """The ingested logs that a path holds now, or held when it was read."""
    store = Store(project.store_folder)
    commits = store.questions.ingest_commits()
    if not commits:
        return set()
    sources, known = find_sources(project, [path]), store.questions.heads(commits)
    files = [source for source in sources if source.is_file]
    by_content = {log.key for log in identify(files, known, project.config.ingest, store)}
    addresses = set(map(Hasher(store.key), (source.identity for source in sources)))
    named = store.questions.marks(commits, Mark.ADDRESS).iter_rows()
    return (by_content & known.keys()) | {log for log, digest in named if digest in addresses}


def log_sources(project: Project, paths: Sequence[str]) -> list[LogSource]:
    if not paths and not project.config.ingest.logs:
        raise ConfigError(
            "There is no log to read.",
            'Name one (`baremo ingest PATH`), or write logs = ["logs/"] under [ingest].',
        )
    sources = find_sources(project, paths)
    if paths and not sources:
        raise InputError(
            "No log file is in that folder or matches that pattern.",
            "A folder is searched for .jsonl, .ndjson, .json, .log, .csv, .tsv, .xlsx, .parquet "
            "and .gz files; name any other file itself.",
        )
    return sources


def _attempt(project: Project, sources: list[LogSource], spread: Spread) -> IngestResult | None:
    """None if another command changed the store meanwhile."""
    config, anonymizer = project.config.ingest, Anonymizer.of(project)
    before = Snapshot.of(Store(project.store_folder))
    groups = stage(
        "read and anonymize",
        lambda: gather(
            jobs_for(sources, before, config, anonymizer), config.keep or USUAL_KEEP, spread
        ),
    )
    harvests = [(job.log, harvest) for group in groups for job, harvest in group]
    reports = log_reports(sources, harvests, config, anonymizer)
    counts = question_counts(groups, before.erased.question_ids)
    expectations = stage("validate", lambda: validate(counts, anonymizer)) if len(counts) else ()
    new = [(log, harvest) for log, harvest in harvests if len(harvest.records)]
    if new and not stage("store", lambda: save(before, new, counts)):
        return None
    return IngestResult(
        questions=sum(harvest.questions for _, harvest in harvests),
        kept=counts["question_id"].n_unique(),
        malformed=sum(report.malformed for report in reports),
        unreadable=sum(bool(r.fault) for _, harvest in harvests for r in harvest.readings),
        erased=sum(harvest.erased for _, harvest in harvests),
        logs=reports,
        expectations=expectations,
    )
