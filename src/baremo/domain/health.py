"""How well the set covers its sources, its critical kinds and the logged traffic."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Topic:
    """Uncovered questions that are near one another, named by a masked `example`."""

    example: str
    traffic: int
    share: float


@dataclass(frozen=True, slots=True)
class Coverage:
    """`share` of the `traffic` has a case near it. Greetings and noise are left out of both."""

    share: float
    traffic: int
    uncovered: tuple[Topic, ...]


@dataclass(frozen=True, slots=True)
class SetHealth:
    """`sources` and `critical` count the cases of every kind, zeros included. The rest are ids.

    `unsupported` maps another tool's assertion to the cases that have it. `coverage` is None
    until a log has been ingested, and `warnings` say in English what is lacking.
    """

    cases: int
    sources: dict[str, int]
    critical: dict[str, int]
    duplicates: tuple[tuple[str, ...], ...]
    without_reference: tuple[str, ...]
    unsupported: dict[str, list[str]]
    coverage: Coverage | None
    warnings: tuple[str, ...]
