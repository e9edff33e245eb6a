"""A permutation test of whether scores fell by more than their repeats vary.

If nothing changed, chance decided which of a case's repeats fell in which run. The test reassigns
each case's repeats to the two runs many times, and counts how often the mean falls as far.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain, combinations, permutations

import numpy as np
from numpy.typing import NDArray

# One case's scores in the earlier run and in the later one. Neither is empty.
Pair = tuple[Sequence[float], Sequence[float]]
# One case's independent scores, each with its weight in the case's difference.
Weighted = Sequence[tuple[float, float]]
Floats = NDArray[np.float64]

_PERMUTATIONS = 9_999
_SEED = 0
_MOST_ENUMERATED = 4_000
_TIE = 1e-9


def case_differences(pairs: Sequence[Pair]) -> list[float]:
    return [
        math.fsum(after) / len(after) - math.fsum(before) / len(before) for before, after in pairs
    ]


def p_of_drop(pairs: Sequence[Pair], weighted: Sequence[Weighted] = ()) -> float:
    """The one-sided p-value, exact if there are few permutations. Order does not affect it.

    In the `weighted` cases, the scores change places and the weights stay.
    """
    random = np.random.default_rng(_SEED)
    alike = Counter((tuple(sorted([*before, *after])), len(after)) for before, after in pairs)
    varying = sorted(
        (pooled, later, n) for (pooled, later), n in alike.items() if pooled[0] != pooled[-1]
    )
    uneven = sorted(Counter(filter(_varies, map(_without_order, weighted))).items())
    parts = [score * weight for case in weighted for score, weight in case]
    observed = math.fsum([*case_differences(pairs), *parts]) + _TIE
    ways = sum(n * math.log(math.comb(len(pooled), later)) for pooled, later, n in varying)
    ways += sum(n * math.lgamma(len(scores) + 1) for (scores, _), n in uneven)
    possible = chain(
        ((_possible_differences(pooled, later, random), n) for pooled, later, n in varying),
        ((_possible_sums(*case, random), n) for case, n in uneven),
    )
    if ways < math.log(_MOST_ENUMERATED):
        totals = np.zeros(1)
        for differences, cases in possible:
            for _ in range(cases):
                totals = np.add.outer(totals, differences).ravel()
        return int(np.count_nonzero(totals <= observed)) / len(totals)
    totals = np.zeros(_PERMUTATIONS)
    for differences, cases in possible:
        totals += _draw(differences, cases, random)
    return (1 + int(np.count_nonzero(totals <= observed))) / (1 + _PERMUTATIONS)


def _without_order(case: Weighted) -> tuple[tuple[float, ...], tuple[float, ...]]:
    return tuple(sorted(score for score, _ in case)), tuple(sorted(weight for _, weight in case))


def _varies(case: tuple[tuple[float, ...], tuple[float, ...]]) -> bool:
    scores, weights = case
    return scores[0] != scores[-1] and any(weights)


def _possible_sums(
    scores: tuple[float, ...], weights: tuple[float, ...], random: np.random.Generator
) -> Floats:
    if math.factorial(len(scores)) <= _MOST_ENUMERATED:
        orders = np.array(list(permutations(scores)))
    else:
        orders = random.permuted(np.tile(scores, (_PERMUTATIONS, 1)), axis=1)
    sums: Floats = (orders * weights).sum(axis=1)
    return sums


def _possible_differences(
    pooled: tuple[float, ...], later: int, random: np.random.Generator
) -> Floats:
    """One case's difference under each permutation, or under a sample if there are too many."""
    scores = np.array(pooled, dtype=np.float64)
    if math.comb(len(pooled), later) <= _MOST_ENUMERATED:
        sums = scores[_splits(len(pooled), later)].sum(axis=1)
    else:
        sums = _sampled_sums(scores, later, random)
    differences: Floats = sums / later - (scores.sum() - sums) / (len(pooled) - later)
    return differences


@cache
def _splits(pooled: int, later: int) -> NDArray[np.intp]:
    return np.array(list(combinations(range(pooled), later)))


def _sampled_sums(scores: Floats, later: int, random: np.random.Generator) -> Floats:
    values, counts = np.unique(scores, return_counts=True)
    drawn = random.multivariate_hypergeometric(counts, later, size=_PERMUTATIONS)
    sums: Floats = (drawn * values).sum(axis=1)
    return sums


def _draw(differences: Floats, cases: int, random: np.random.Generator) -> Floats:
    """For each permutation, the sum of the differences of this many cases with equal scores."""
    if cases > 32:
        values, counts = np.unique(differences.round(12), return_counts=True)
        drawn = random.multinomial(cases, counts / counts.sum(), size=_PERMUTATIONS) * values
    else:
        drawn = differences[random.integers(len(differences), size=(cases, _PERMUTATIONS))].T
    sums: Floats = drawn.sum(axis=1)
    return sums
