"""Did scores fall by more than the repeats of an unchanged target would explain?

If nothing changed, it is chance which of a case's repeats fell in which run. The test deals each
case's repeats out again, many times, and counts how often the mean falls as far as it did.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

# One case's scores in the earlier run and in the later one. Neither is empty.
Pair = tuple[Sequence[float], Sequence[float]]
Floats = NDArray[np.float64]

_DEALS = 9_999
_SEED = 0
_MOST_ENUMERATED = 4_000
_TIE = 1e-9


def case_differences(pairs: Sequence[Pair]) -> list[float]:
    return [
        math.fsum(after) / len(after) - math.fsum(before) / len(before) for before, after in pairs
    ]


def p_of_drop(pairs: Sequence[Pair]) -> float:
    """One-sided, and exact where there are few ways to deal. The scores' order does not matter."""
    random = np.random.default_rng(_SEED)
    alike = Counter((tuple(sorted([*before, *after])), len(after)) for before, after in pairs)
    varying = sorted(
        (pooled, later, n) for (pooled, later), n in alike.items() if pooled[0] != pooled[-1]
    )
    observed = math.fsum(case_differences(pairs)) + _TIE
    ways = sum(n * math.log(math.comb(len(pooled), later)) for pooled, later, n in varying)
    if ways < math.log(_MOST_ENUMERATED):
        totals = np.zeros(1)
        for pooled, later, cases in varying:
            for _ in range(cases):
                totals = np.add.outer(totals, _possible_differences(pooled, later, random)).ravel()
        return int(np.count_nonzero(totals <= observed)) / len(totals)
    totals = np.zeros(_DEALS)
    for pooled, later, cases in varying:
        totals += _draw(_possible_differences(pooled, later, random), cases, random)
    return (1 + int(np.count_nonzero(totals <= observed))) / (1 + _DEALS)


def _possible_differences(
    pooled: tuple[float, ...], later: int, random: np.random.Generator
) -> Floats:
    """One case's difference under each deal, or under a sample where there are too many."""
    scores = np.array(pooled, dtype=np.float64)
    if math.comb(len(pooled), later) <= _MOST_ENUMERATED:
        sums = scores[_deals(len(pooled), later)].sum(axis=1)
    else:
        sums = _sampled_sums(scores, later, random)
    differences: Floats = sums / later - (scores.sum() - sums) / (len(pooled) - later)
    return differences


@cache
def _deals(pooled: int, later: int) -> NDArray[np.intp]:
    return np.array(list(combinations(range(pooled), later)))


def _sampled_sums(scores: Floats, later: int, random: np.random.Generator) -> Floats:
    values, counts = np.unique(scores, return_counts=True)
    dealt = random.multivariate_hypergeometric(counts, later, size=_DEALS)
    sums: Floats = (dealt * values).sum(axis=1)
    return sums


def _draw(differences: Floats, cases: int, random: np.random.Generator) -> Floats:
    """For each deal, the sum of the differences of this many like cases."""
    if cases > 32:
        values, counts = np.unique(differences.round(12), return_counts=True)
        drawn = random.multinomial(cases, counts / counts.sum(), size=_DEALS) * values
    else:
        drawn = differences[random.integers(len(differences), size=(cases, _DEALS))].T
    sums: Floats = drawn.sum(axis=1)
    return sums
