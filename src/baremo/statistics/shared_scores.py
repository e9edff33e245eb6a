"""A case's scores where one opinion of the judge stands for several repeats.

An answer that both runs gave is no evidence of a change, whatever the judge said each time. And an
answer that was scored once is one piece of evidence, however often it was given.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import fmean

from baremo.statistics.permutation import Pair, Weighted

# For each score of a pair, the answer whose repeats share it, or None if it stands alone.
Sharing = tuple[Sequence[Hashable], Sequence[Hashable]]


def levelled(pair: Pair, sharing: Sharing) -> Pair:
    """The pair with one score for each shared answer, halfway between those of the two runs."""
    given = defaultdict[Hashable, tuple[list[float], list[float]]](lambda: ([], []))
    for side in (0, 1):
        for score, answer in zip(pair[side], sharing[side], strict=True):
            given[answer][side].append(score)
    level = {answer: fmean(map(fmean, filter(None, of))) for answer, of in given.items()}
    before, after = (
        [score if answer is None else level[answer] for score, answer in zip(*side, strict=True)]
        for side in zip(pair, sharing, strict=True)
    )
    return before, after


def weighted(pair: Pair, sharing: Sharing) -> Weighted:
    """Each opinion of a levelled pair, with its weight in the difference between the two means."""
    scores: dict[Hashable, float] = {}
    weights = defaultdict[Hashable, float](float)
    for side, sign in ((0, -1), (1, 1)):
        for score, answer in zip(pair[side], sharing[side], strict=True):
            opinion = object() if answer is None else answer
            scores[opinion] = score
            weights[opinion] += sign / len(pair[side])
    return [(score, round(weights[opinion], 12)) for opinion, score in scores.items()]


def distinct(pair: Pair, sharing: Sharing) -> Pair:
    """The pair with each shared score once in each run."""
    before, after = (
        list({object() if a is None else a: s for s, a in zip(*side, strict=True)}.values())
        for side in zip(pair, sharing, strict=True)
    )
    return before, after
