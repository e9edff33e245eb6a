"""Shares one bound on kept questions among the logs of an ingest.

Several files are read twice: first only counted, then for the questions chosen among them all.
The harvest of a first reading is called a survey.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np
import polars as pl

from baremo.stages.ingest.harvest import Harvest, Job, Order, harvest_log
from baremo.stages.ingest.logs import Copy
from baremo.stages.ingest.marks import Digests
from baremo.stages.ingest.tally import affordable, choose

Spread = Callable[[Callable[[Job], Harvest], Sequence[Job]], Iterable[Harvest]]
# The harvests among which one choice of questions was made, each with its job.
Group = list[tuple[Job, Harvest]]


def gather(jobs: Sequence[Job], keep: int, spread: Spread) -> list[Group]:
    """A stream is read once and here, with an even share of the bound. Files have the rest."""
    groups = []
    files = [job for job in jobs if not job.log.is_stream]
    streams = [job for job in jobs if job.log.is_stream]
    for done, job in enumerate(streams):
        harvest = harvest_log(replace(job, keep=keep // (len(jobs) - done)))
        keep -= len(harvest.examples)
        groups.append([(job, harvest)])
    if len(files) == 1:
        harvests = list(spread(harvest_log, [replace(files[0], keep=keep)]))
    else:
        harvests = _from_several(files, keep, spread) if files else []
    return [*groups, list(zip(files, harvests, strict=True))]


def _from_several(jobs: list[Job], keep: int, spread: Spread) -> list[Harvest]:
    harvests = list(spread(harvest_log, [replace(job, order=Order()) for job in jobs]))
    answers = _batch_answers(jobs, harvests)
    if not jobs[0].config.keep:
        characters = sum(survey.characters for survey in harvests)
        keep = affordable(keep, characters, sum(len(survey.tally) for survey in harvests))
    orders, repeated = _orders(harvests, keep), _repeated_traces(harvests)
    again = {
        at: replace(
            job,
            order=orders[at],
            known_traces=np.concatenate([job.known_traces, repeated[at]]),
            batch_answers=answers.get(at),
        )
        for at, job in enumerate(jobs)
        if harvests[at].questions
    }
    if again:
        for at, harvest in zip(again, spread(harvest_log, list(again.values())), strict=True):
            harvests[at] = harvest
    return harvests


def _orders(surveys: Sequence[Harvest], keep: int) -> list[Order]:
    """A question's example comes from the first log where it is disliked, or else the first."""
    tallies = (survey.tally.with_columns(log=pl.lit(at)) for at, survey in enumerate(surveys))
    totals = (
        pl.concat(tallies)
        .group_by("key", maintain_order=True)
        .agg(pl.sum("count", "dislikes"), pl.col("log").get((pl.col("dislikes") > 0).arg_max()))
    )
    counts, dislikes = totals["count"].to_list(), totals["dislikes"].to_list()
    choice = choose(range(len(totals)), counts, dislikes, keep)
    picked, drawn = (frozenset(totals["key"].gather(n)) for n in (choice.picked, choice.drawn))
    kept = totals[choice.picked + choice.drawn]
    return [
        Order(picked, drawn, frozenset(kept.filter(log=at)["key"])) for at in range(len(surveys))
    ]


def _repeated_traces(surveys: Sequence[Harvest]) -> list[Digests]:
    """Exports overlap. For each log, the traces that an earlier one holds too."""
    traces = np.concatenate([survey.traces for survey in surveys])
    logs = np.repeat(np.arange(len(surveys)), [len(survey.traces) for survey in surveys])
    _, first, same = np.unique(traces, return_index=True, return_inverse=True)
    repeated = logs[first][same] != logs
    return [traces[repeated & (logs == at)] for at in range(len(surveys))]


def _batch_answers(jobs: Sequence[Job], surveys: Sequence[Harvest]) -> dict[int, Copy]:
    """Pairs a file of answers with the requests that have all its ids, and the nearest name."""
    pairs: dict[int, Copy] = {}
    for job, survey in zip(jobs, surveys, strict=True):
        if survey.batch_answers and not survey.batch_requests:
            copy = job.log.copies[0]
            likeness = {
                at: SequenceMatcher(None, copy.source.address, other.source.address).ratio()
                for at, other in enumerate(job.log.copies[0] for job in jobs)
                if survey.batch_answers <= surveys[at].batch_requests
            }
            nearest = [at for at in likeness if likeness[at] == max(likeness.values())]
            if len(nearest) == 1:
                pairs[nearest[0]] = copy
    return pairs
