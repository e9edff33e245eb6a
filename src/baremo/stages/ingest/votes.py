"""Step 3 for ratings: every answer's votes are counted, and a bounded number of answers is kept."""

from collections.abc import Collection, Container
from functools import cache
from typing import NamedTuple

import polars as pl

from baremo.sources.checkpoints import Hasher
from baremo.stages.ingest.blocks import Blocks, stacked
from baremo.stages.ingest.calls import Call
from baremo.stages.ingest.extract import clip, normalized

VOTES = {
    **dict.fromkeys(("key", "answer_key"), pl.Int64),
    **dict.fromkeys(("liked", "commented"), pl.Boolean),
    "user": pl.Binary,
    "time": pl.Float64,
}
_RATED_ANSWER = ("key", "answer_key", "liked")


class Example(NamedTuple):
    """One conversation in which a question was asked, with the keyed hash of its user."""

    call: Call
    user: bytes | None


class RatedAnswer(NamedTuple):
    """An answer to the question that has this `key`. Its likes and dislikes are counted apart."""

    key: int
    answer_key: int
    liked: bool


class VoteCounter:
    """Counts all the votes of a log, and holds the conversations of some rated answers."""

    def __init__(self) -> None:
        self.examples: dict[RatedAnswer, Example] = {}
        self.rows = Blocks(VOTES)

    def add(self, rated: RatedAnswer, call: Call, user: bytes | None, *, hold: bool) -> None:
        self.rows.add((*rated, bool(call.comment), user, call.time))
        held = self.examples.get(rated)
        if hold and (held is None or vote_rank(call) > vote_rank(held.call)):
            self.examples[rated] = Example(call, user)

    def totals(self) -> pl.DataFrame:
        """Each rated answer's number of `votes`, and whether any was `commented`."""
        frames = self.rows.frames()
        return _totals(pl.concat(frames)) if frames else _no_totals()

    def choose(self, questions: Collection[int], spare: int) -> frozenset[RatedAnswer]:
        """The answers worth keeping, among those whose conversation is held."""
        held = pl.DataFrame(
            list(self.examples), {name: VOTES[name] for name in _RATED_ANSWER}, orient="row"
        )
        totals = _with_ratings(self.totals()).join(
            held, _RATED_ANSWER, "semi", maintain_order="left"
        )
        return _rated_answers(_choose(totals, questions, spare))

    def prune(self, kept: Container[RatedAnswer]) -> None:
        self.examples = {rated: held for rated, held in self.examples.items() if rated in kept}


def _totals(votes: pl.DataFrame) -> pl.DataFrame:
    return votes.group_by(_RATED_ANSWER, maintain_order=True).agg(
        pl.any("commented"), votes=pl.len()
    )


@cache
def _no_totals() -> pl.DataFrame:
    return _totals(pl.DataFrame(schema=VOTES))


def answer_key(question: str, call: Call, hasher: Hasher) -> int:
    """Identifies an answer to a question in every log and ingest, without its text."""
    return hasher(f"{question}\0{normalized(clip(call).answer or '')}".encode())


def vote_rank(call: Call) -> tuple[bool, bool]:
    """The best conversation to keep has a dislike's comment; next, it has no earlier turns."""
    return call.liked is False and bool(call.comment), not call.history


def _with_ratings(totals: pl.DataFrame) -> pl.DataFrame:
    """Add the `rating` of each answer, as `Votes.rating` defines it."""
    likes = (pl.col("votes") * pl.col("liked")).sum().over("answer_key")
    return totals.with_columns(rating=(likes + 1) / (pl.sum("votes").over("answer_key") + 2))


def _choose(totals: pl.DataFrame, questions: Collection[int], spare: int) -> pl.DataFrame:
    """Each question's best-rated and most disliked answer, and `spare` more by their votes.

    The spare ones may come first once later ingests are added, or prove equal once masked.
    """
    liked = pl.col("liked")
    ranked = (
        totals.filter(pl.col("key").is_in(list(questions)))
        .sort(
            pl.when(liked).then("rating").otherwise("votes"),
            pl.col("commented") & ~liked,
            descending=True,
            maintain_order=True,
        )
        .with_columns(place=pl.int_range(pl.len()).over("key", "liked"))
    )
    others = ranked.filter(pl.col("place") > 0)
    others = others.sort("votes", "place", descending=[True, False], maintain_order=True)
    return pl.concat([ranked.filter(place=0), others.head(spare)])


def _rated_answers(rows: pl.DataFrame) -> frozenset[RatedAnswer]:
    return frozenset(map(RatedAnswer._make, rows.select(_RATED_ANSWER).iter_rows()))


def choose_across(
    totals: Collection[pl.DataFrame], questions: Collection[int], spare: int
) -> list[frozenset[RatedAnswer]]:
    """One choice among the `totals` of several logs: for each log, the answers that it supplies.

    An answer's conversation comes from the first log that has a comment on it, or else the first.
    """
    merged = (
        stacked(list(enumerate(totals)), "log")
        .group_by(_RATED_ANSWER, maintain_order=True)
        .agg(pl.sum("votes"), pl.any("commented"), pl.col("log").get(pl.col("commented").arg_max()))
    )
    chosen = _choose(_with_ratings(merged), questions, spare)
    by_log = {log: _rated_answers(rows) for (log,), rows in chosen.group_by("log")}
    return [by_log.get(at, frozenset()) for at in range(len(totals))]
