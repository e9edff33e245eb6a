"""A case that is proposed for the set and awaits review."""

from dataclasses import dataclass
from enum import StrEnum

from baremo.domain.cases import Case


class Status(StrEnum):
    CANDIDATE = "candidate"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


@dataclass(frozen=True, slots=True)
class Draft:
    """A masked reference that was drawn from the documents, and that nobody has accepted yet.

    If the question is `unanswerable`, the passage is only the nearest one. A `doubtful` draft rests
    on a weak match. `basis` is a hash of what it was made from, which tells when to make it again.
    """

    reference: str
    file: str | None = None
    passage: str | None = None
    unanswerable: bool = False
    doubtful: bool = False
    basis: str = ""


@dataclass(frozen=True, slots=True)
class Candidate:
    """A masked case that is proposed for the set.

    `proposed` is the logged answer, which becomes the reference only on being accepted. `traffic`
    is how many logged questions the candidate stands for, and `share` their part of all, 0 to 1.
    """

    case: Case
    proposed: str | None = None
    traffic: int | None = None
    share: float | None = None
    question_id: str | None = None
    status: Status = Status.CANDIDATE
    # The ids of the cases that a suggestion is a variant of.
    made_from: tuple[str, ...] = ()
    draft: Draft | None = None
