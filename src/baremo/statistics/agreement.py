"""How far two raters agree, from a square table: one's marks by row, the other's by column."""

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
    """Cohen's, with quadratic weights, which on two levels is the plain one.

    None where it is undefined: both raters gave one and the same mark throughout.
    """
    observed, by_chance = _disagreement(table)
    return 1 - Fraction(observed) / Fraction(by_chance) if by_chance else None


def kappa_interval(table: Counts) -> tuple[float, float] | None:
    """95%, by a seeded Bayesian bootstrap with one answer spread over all the cells.

    The textbook interval shrinks to a point when a few labels all agree.
    """
    kappa = weighted_kappa(table)
    if kappa is None:
        return None
    chance, prior = random.Random(0), 1 / len(table) ** 2
    draws = []
    for _ in range(_DRAWS):
        drawn = [[chance.gammavariate(cell + prior, 1) for cell in row] for row in table]
        observed, by_chance = _disagreement(drawn)
        draws.append(1 - observed / by_chance if by_chance else 0.0)
    draws.sort()
    tail = _DRAWS // 40
    return min(draws[tail], float(kappa)), max(draws[-1 - tail], float(kappa))


def _disagreement(table: Sequence[Sequence[float]]) -> tuple[float, float]:
    """Observed and by chance, on one scale. Whole counts give whole numbers."""
    rows, columns = [sum(row) for row in table], [sum(col) for col in zip(*table, strict=True)]
    cells = [(i, j, (i - j) ** 2) for i in range(len(table)) for j in range(len(table))]
    observed = sum(rows) * sum(weight * table[i][j] for i, j, weight in cells)
    return observed, sum(weight * rows[i] * columns[j] for i, j, weight in cells)
