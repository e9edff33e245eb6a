"""Reads and masks one log. It may run on another machine: no raw text is in what it returns."""

from array import array
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from baremo.config.settings import IngestConfig
from baremo.domain.progress import progress
from baremo.privacy.anonymizer import Anonymizer
from baremo.stages.ingest import limits
from baremo.stages.ingest.calls import Call
from baremo.stages.ingest.examples import counted_rows, masked_examples, masked_fields
from baremo.stages.ingest.faults import Unreadable
from baremo.stages.ingest.logs import Copy, Log
from baremo.stages.ingest.loops import questions_in
from baremo.stages.ingest.marks import Digests, Hasher, Seen, digests
from baremo.stages.ingest.records import Reading, Records
from baremo.stages.ingest.tally import USUAL_KEEP, Choice, Tally, affordable, normalized
from baremo.store.erasure import Tombstones
from baremo.store.store import Store

PROGRESS_STEP = 1000


@dataclass(frozen=True)
class Order:
    """What to bring from one of several logs, by key. Each example comes from one log only."""

    picked: frozenset[int] = frozenset()
    drawn: frozenset[int] = frozenset()
    examples: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Job:
    """With no `order`, the job chooses `keep` questions by itself."""

    log: Log
    known_records: Digests
    known_traces: Digests
    config: IngestConfig
    anonymizer: Anonymizer
    # For its key alone, which travels with it.
    store: Store
    erased: Tombstones
    now: float
    keep: int = USUAL_KEEP
    order: Order | None = None
    batch_answers: Copy | None = None


@dataclass
class Harvest:
    """What one log gave. `records`, `traces` and the batches' ids are keyed hashes."""

    readings: list[Reading] = field(default_factory=list)
    questions: int = 0
    erased: int = 0
    records: Digests = field(default_factory=digests)
    traces: Digests = field(default_factory=digests)
    batch_requests: set[int] = field(default_factory=set)
    batch_answers: set[int] = field(default_factory=set)
    # Each distinct question's key, count and dislikes, in order of appearance.
    tally: pl.DataFrame = field(default_factory=pl.DataFrame)
    characters: int = 0
    rows: pl.DataFrame = field(default_factory=pl.DataFrame)
    examples: pl.DataFrame = field(default_factory=pl.DataFrame)


def harvest_log(job: Job) -> Harvest:
    harvest = Harvest()
    hasher = Hasher(job.store.key)
    tally = Tally(job.keep, job.order.examples if job.order else None)
    calls = _noting_batches(_calls(job, harvest, hasher), harvest, hasher)
    with progress("Reading questions", None) as advance:
        for call, user in _new(questions_in(calls), job, harvest, hasher):
            harvest.questions += 1
            if harvest.questions % PROGRESS_STEP == 0:
                advance(PROGRESS_STEP)
            if call.question and len(call.question) <= limits.QUESTION_CHARACTERS:
                tally.add(hasher(normalized(call.question).encode()), call, user)
    choice = _choice(tally, job)
    chosen = sorted(choice.picked + choice.drawn)
    examples = {number: tally.examples[number] for number in chosen if number in tally.examples}
    if job.batch_answers:
        _answer_batch([call for call, _ in examples.values()], job, job.batch_answers)
    harvest.tally, harvest.characters = tally.totals(), tally.characters
    harvest.rows = counted_rows(tally, choice, job.now)
    harvest.examples = masked_examples(
        {tally.keys[number]: example for number, example in examples.items()},
        job.anonymizer,
        job.now,
    )
    return harvest


def _calls(job: Job, harvest: Harvest, hasher: Hasher) -> Iterator[Call]:
    for copy in job.log.copies:
        seen = Seen(np.concatenate([job.known_records, harvest.records]))
        records = Records(job.config, hasher, seen)
        reading = records.reading
        try:
            yield from records.calls(copy.entries(job.config, hasher))
        except Unreadable as fault:
            reading.fault = fault
        if not reading.records and not reading.already_read:
            reading.fields = masked_fields(records.unknown_fields, job.anonymizer)
        harvest.readings.append(reading)
        harvest.records = np.concatenate([harvest.records, digests(records.digests)])


def _noting_batches(calls: Iterable[Call], harvest: Harvest, hasher: Hasher) -> Iterator[Call]:
    for call in calls:
        if call.batch_id is not None:
            noted = harvest.batch_requests if call.question else harvest.batch_answers
            noted.add(hasher(call.batch_id.encode()))
        yield call


def _new(
    questions: Iterable[Call], job: Job, harvest: Harvest, hasher: Hasher
) -> Iterator[tuple[Call, bytes | None]]:
    """Without what was erased, or counted from another export of the same trace."""
    known_traces, traces = Seen(job.known_traces), array("q")
    erased_before = job.erased.before.timestamp() if job.erased.before else 0
    erased_log = job.log.key in job.erased.log_keys
    for call in questions:
        if call.trace is not None:
            trace = trace_digest(call, hasher)
            if trace in known_traces:
                continue
            traces.append(trace)
        user = job.store.keyed_hash(call.user) if call.user else None
        if erased_log or user in job.erased.user_keys or (call.time or job.now) < erased_before:
            harvest.erased += 1
        else:
            yield call, bytes.fromhex(user) if user else None
    harvest.traces = digests(traces)


def trace_digest(call: Call, hasher: Hasher) -> int:
    return hasher(f"{call.trace}\n{call.question}".encode())


def _choice(tally: Tally, job: Job) -> Choice:
    if job.order:
        return Choice(tally.numbers_of(job.order.picked), tally.numbers_of(job.order.drawn))
    if job.config.keep:
        return tally.choice(job.keep)
    return tally.choice(affordable(job.keep, tally.characters, len(tally.keys)))


def _answer_batch(examples: Collection[Call], job: Job, answers: Copy) -> None:
    hasher = Hasher(job.store.key)
    waiting = {call.batch_id: call for call in examples if call.batch_id}
    for call in Records(job.config, hasher, Seen(digests())).calls(
        answers.entries(job.config, hasher)
    ):
        if call.batch_id in waiting and len(call.answer or "") <= limits.ANSWER_CHARACTERS:
            waiting[call.batch_id].answer = call.answer
