"""Scores whether one text follows from another."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from baremo.domain.text import printable
from baremo.local_model.architecture import END_TOKEN, ENTAILMENT_FILE, START_TOKEN, WINDOW, Floats
from baremo.local_model.runtime import network, tokenizer

__all__ = ["WINDOW", "entailment", "token_count"]

_ROOM = WINDOW - 3


def entailment(pairs: Sequence[tuple[str, str]], folder: Path | None) -> Floats:
    """For each (premise, hypothesis), the probabilities of entailment, neutral and contradiction.

    A pair fits when its two `token_count`s and 3 add up to at most WINDOW. Otherwise the longer
    text loses its end. With no pairs, this only loads the model.
    """
    model = network(ENTAILMENT_FILE, folder)
    tokenizer(folder)
    texts = [_joined(_tokens(first, folder), _tokens(second, folder)) for first, second in pairs]
    probabilities = np.empty((len(pairs), 3), np.float32)
    for indexes, output in model.run(texts):
        probabilities[indexes] = output
    return probabilities


def token_count(text: str, folder: Path | None) -> int:
    return len(_tokens(text, folder))


def _tokens(text: str, folder: Path | None) -> list[int]:
    tokens = tokenizer(folder).encode(printable(text), add_special_tokens=False).ids
    # A text that spells out "[SEP]" must not end the premise.
    return [token for token in tokens if token > END_TOKEN]


def _joined(premise: list[int], hypothesis: list[int]) -> list[int]:
    hypothesis = hypothesis[: max(_ROOM - len(premise), _ROOM // 2)]
    premise = premise[: _ROOM - len(hypothesis)]
    return [START_TOKEN, *premise, END_TOKEN, *hypothesis, END_TOKEN]
