"""Student's t quantile. Every run needs it, and importing scipy would add 0.3 s to each."""

import math
from functools import cache
from statistics import NormalDist

_EXPANSION_FROM = 40


@cache
def critical_t(freedom: int) -> float:
    """The t for a two-sided 95% interval with these degrees of freedom."""
    if freedom >= _EXPANSION_FROM:
        return _by_expansion(freedom)
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _share_within(angle, freedom) < 0.95 else (low, angle)
    return math.sqrt(freedom) * math.tan(low)


def _share_within(angle: float, freedom: int) -> float:
    """The finite series for whole degrees of freedom, at t = sqrt(freedom) * tan(angle)."""
    odd = freedom % 2
    term, total = math.cos(angle) ** odd, 0.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    total *= math.sin(angle)
    return (angle + total) * 2 / math.pi if odd else total


def _by_expansion(freedom: int) -> float:
    """Fisher's expansion around the normal quantile."""
    z = NormalDist().inv_cdf(0.975)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return math.fsum(term / freedom**order for order, term in enumerate(terms))
