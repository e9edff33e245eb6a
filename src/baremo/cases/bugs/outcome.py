"""What became of a reported bug."""

from dataclasses import dataclass, replace
from enum import StrEnum

from baremo.cases.masked_values import MaskedValue


@dataclass(frozen=True, slots=True)
class Proof:
    """`fails` is None where it could not be tried. `why` is masked."""

    fails: bool | None
    why: str


class Change(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    KNOWN = "known"
    # Masking may have left it with no point, so it is a candidate until a person has seen it.
    WAITING = "waiting"
    # Its case was deleted or erased, and an old export must not bring it back.
    REMOVED = "removed"


@dataclass(frozen=True)
class Bug:
    """`file` is the one written, and `proof` is None where no bad answer was tried.

    `question` is the masked one, and `flag` says why it may have no point.
    """

    id: str
    ticket: str | None
    change: Change
    file: str | None = None
    proof: Proof | None = None
    warnings: tuple[str, ...] = ()
    question: str = ""
    flag: str | None = None
    masked: tuple[MaskedValue, ...] = ()


def with_proof(bug: Bug, proof: Proof | None) -> Bug:
    if proof is None or proof.fails:
        return replace(bug, proof=proof)
    why = proof.why.rstrip(".")
    warning = (
        f"It could not be tried on its bad answer: {why}."
        if proof.fails is None
        else f"It does not fail on its bad answer ({why}), and a regression test that never "
        "failed proves nothing. Give it a check, criteria or an expected answer that catches it."
    )
    return replace(bug, proof=proof, warnings=(*bug.warnings, warning))
