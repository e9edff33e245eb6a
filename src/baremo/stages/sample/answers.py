"""Weighs the votes of a question's logged answers: which to propose, and which users disliked."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from baremo.domain.candidates import Candidate, Feedback, Votes
from baremo.domain.cases import Message
from baremo.privacy.placeholders import placeholders_in, renumbered, unnumbered
from baremo.stages.ingest.extract import normalized
from baremo.stages.sample.follow_ups import context_of
from baremo.store.questions import case_input, conversation

Row = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class LoggedAnswer:
    """One answer, with its votes over all the logs and the stored conversations that have it."""

    votes: Votes
    rows: list[Row]

    def is_worded_as(self, text: str | None) -> bool:
        return bool(text) and any(_wording(row["answer"]) == _wording(text) for row in self.rows)


def proposal(question: Row, rows: Sequence[Row]) -> tuple[str | tuple[Message, ...], str | None]:
    """A stored question as a case's input, and the best-rated of its answers, if any will do.

    The two come from one conversation, so that a placeholder means the same in both.
    """
    answers = _answers(rows, conversation(question))
    # An answer that nobody rated is no safe guess for a question that the bot gets wrong.
    needs_a_like = Votes(question["liked"], question["disliked"]).is_disliked
    usable = [
        (answer.votes.rating, not row["history_json"], row)
        for answer in answers
        if not answer.votes.is_disliked
        for row in answer.rows
        if row["answer"] and (row["feedback"] == "liked" or not (row["feedback"] or needs_a_like))
    ]
    if not usable:
        return case_input(question), None
    *_, best = max(usable, key=lambda each: each[:2])
    was_asked_alone = any(row["text"] and not row["history_json"] for row in rows)
    if was_asked_alone and not _needs_its_history(best):
        return best["text"], best["answer"]
    return case_input(best), best["answer"]


def with_feedback(candidate: Candidate, votes: Votes, rows: Sequence[Row]) -> Candidate:
    """Add what users said. An answer that they have come to dislike is no longer proposed."""
    answers = _answers(rows, candidate.case.messages)
    proposed = next((one for one in answers if one.is_worded_as(candidate.proposed)), None)
    if proposed and proposed.votes.is_disliked:
        candidate, proposed = replace(candidate, proposed=None), None
    feedback = Feedback(votes, proposed.votes if proposed else Votes())
    complaints = [
        (answer.votes, row)
        for answer in answers
        for row in answer.rows
        if row["feedback"] == "disliked"
    ]
    if complaints:
        own, row = max(
            complaints,
            key=lambda each: (each[0].is_disliked, each[0].disliked, bool(each[1]["comment"])),
        )
        answer, comment = _apart_from(candidate, row)
        feedback = replace(
            feedback, disliked_answer=answer, disliked_answer_votes=own, comment=comment
        )
    return replace(candidate, feedback=feedback)


def _answers(rows: Sequence[Row], asked: Sequence[Message]) -> list[LoggedAnswer]:
    """The distinct answers. Those that are equal once masked share their votes."""
    # An older baremo stored a follow-up under one id, whatever question it followed.
    context = _context(asked)
    rows = [
        row
        for row in rows
        if row["answer_key"] is not None or _context(conversation(row)) == context
    ]
    # Masking may word one answer in two ways, in two conversations.
    wordings = {row["answer_key"]: _wording(row["answer"]) for row in rows if row["text"]}
    grouped: dict[str | None, list[Row]] = defaultdict(list)
    for row in rows:
        key = row["answer_key"]
        grouped[_wording(row["answer"]) if key is None else wordings.get(key)].append(row)
    return [
        LoggedAnswer(
            Votes(_count(some, "liked"), _count(some, "disliked")),
            [row for row in some if row["text"]],
        )
        for some in grouped.values()
    ]


def _count(rows: Sequence[Row], feedback: str) -> int:
    return sum(row["votes"] for row in rows if row["feedback"] == feedback)


def _context(messages: Sequence[Message]) -> str:
    return normalized(unnumbered(context_of(messages)))


def _wording(answer: str | None) -> str:
    return normalized(answer or "")


def _needs_its_history(row: Row) -> bool:
    """Whether it is a follow-up, or its answer names a value that only an earlier turn gave."""
    *history, _ = turns = conversation(row)
    earlier = placeholders_in(turn.content for turn in history) - placeholders_in([row["text"]])
    return bool(context_of(turns) or earlier & placeholders_in([row["answer"]]))


def _apart_from(candidate: Candidate, row: Row) -> tuple[str | None, str | None]:
    """A conversation's answer and comment, with no placeholder that means another value here."""
    asked, texts = candidate.case.messages, [row["answer"] or "", row["comment"] or ""]
    turns = [turn.content for turn in asked]
    taken = placeholders_in([*turns, candidate.proposed or ""])
    if conversation(row) == asked:
        shared = placeholders_in(turns)
    else:
        same_question = normalized(row["text"]) == normalized(turns[-1])
        shared = placeholders_in(turns[-1:] if same_question else [])
    answer, comment = renumbered(texts, taken - shared, avoiding=taken)
    return answer or None, comment or None
