"""Measures how far two raters agree, from a table of one's scores by the other's."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction

Counts = Sequence[Sequence[int]]

_DRAWS = 2000


@dataclass(frozen=True)
class Agreement:
    """How the judge did against the labels on one metric."""

    calibrated_at: datetime
    labels: int
    share: float | None
    kappa: float | None


def confusion(pairs: Iterable[tuple[int, int]], levels: int) -> list[list[int]]:
    table = [[0] * levels for _ in range(levels)]
    for row, column in pairs:
        table[row][column] += 1
    return table


def agreed(table: Counts) -> int:
    return sum(row[level] for level, row in enumerate(table))


def weighted_kappa(table: Counts) -> Fraction | None:
    """Cohen's kappa with quadratic weights, which on two levels is the plain kappa.

    It is undefined, and None, if both raters gave the same single score throughout.
    """
    observed, by_chance = _disagreement(table)
    return 1 - Fraction(observed) / Fraction(by_chance) if by_chance else None


def kappa_interval(table: Counts) -> tuple[float, float] | None:
    """A 95% interval, by a seeded Bayesian bootstrap with a prior of one label over all cells.

    The textbook interval would shrink to a point when a few labels all agree.
    """
    kappa = weighted_kappa(table)
    if kappa is None:
        return None
    rng, prior = random.Random(0), 1 / len(table) ** 2
    draws = []
    for _ in range(_DRAWS):
        drawn = [[rng.gammavariate(cell + prior, 1) for cell in row] for row in table]
        observed, by_chance = _disagreement(drawn)
        draws.append(1 - observed / by_chance if by_chance else 0.0)
    draws.sort()
    tail = _DRAWS // 40
    return min(draws[tail], float(kappa)), max(draws[-1 - tail], float(kappa))


def _disagreement(table: Sequence[Sequence[float]]) -> tuple[float, float]:
    """The observed disagreement and that expected by chance, scaled so that counts stay whole."""
    rows, columns = [sum(row) for row in table], [sum(col) for col in zip(*table, strict=True)]
    cells = [(i, j, (i - j) ** 2) for i in range(len(table)) for j in range(len(table))]
    observed = sum(rows) * sum(weight * table[i][j] for i, j, weight in cells)
    return observed, sum(weight * rows[i] * columns[j] for i, j, weight in cells)
