"""Rebuilds the name detector's head from synthetic text: `python -m scripts.name_head`.

A first head is trained without some of the templates, on which the threshold is then chosen. The
head that ships is trained on all of them.
"""

from dataclasses import astuple
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scripts.name_head.corpus import Example, examples
from scripts.name_head.export import write_head
from scripts.name_head.tally import Spans, Tally
from scripts.name_head.training import Parameters, Pieces, train

from baremo.local_model.architecture import STATE_LAYERS, WIDTH
from baremo.local_model.session import open_session
from baremo.privacy.names import head
from baremo.privacy.names.features import SHAPES, read
from baremo.privacy.names.joining import join
from baremo.privacy.names.pieces import Piece, split

SEED = 0
TRAINING_TEXTS = 17_500
HELD_OUT_TEXTS = 2_500
THRESHOLDS = (0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5)
# A name left in the text is held to be as bad as this many words masked by mistake.
MISS_COST = 10


def rebuild(path: Path, training_texts: int, held_out_texts: int) -> None:
    held_out = examples(held_out_texts, SEED + 1, held_out=True)
    pieces = features(examples(training_texts, SEED, held_out=False) + held_out)
    trial = train(pieces.of_texts(0, training_texts), SEED)
    threshold = choose_threshold(trial, held_out, pieces.of_texts(training_texts, None))
    write_head(train(pieces, SEED), threshold, path)
    print(f"Wrote {path} with threshold {threshold}.")


def features(texts: list[Example]) -> Pieces:
    pieces = [split(example.text) for example in texts]
    starts = list(accumulate(map(len, pieces), initial=0))
    states = np.zeros((starts[-1], WIDTH * len(STATE_LAYERS)), np.float16)
    shapes = np.zeros((starts[-1], SHAPES), np.float32)
    for batch in read(pieces, None):
        rows = [
            starts[window.text] + window.seen.start + step
            for window in batch.windows
            for step in range(len(window.tokens))
        ]
        states[rows], shapes[rows] = batch.states, batch.shapes
    labels = [
        (_inside(piece, example.names), piece.is_word and not _inside(piece, example.unscored))
        for example, own in zip(texts, pieces, strict=True)
        for piece in own
    ]
    return Pieces(list(map(len, pieces)), states, shapes, *np.array(labels, np.float32).T)


def choose_threshold(parameters: Parameters, texts: list[Example], pieces: Pieces) -> float:
    chances = np.split(_chances(parameters, pieces), np.cumsum(pieces.lengths)[:-1])
    costs = {}
    for threshold in THRESHOLDS:
        tally = Tally()
        for example, own in zip(texts, chances, strict=True):
            tally.add(*astuple(example), join(split(example.text), (own / threshold).tolist()))
        costs[threshold] = MISS_COST * tally.missed + tally.wrongly_masked
        print(f"{threshold:.2f}: recall {tally.recall:.1%}, over-masking {tally.over_masking:.1%}")
    return min(costs, key=costs.__getitem__)


def _chances(parameters: Parameters, pieces: Pieces) -> np.ndarray:
    with TemporaryDirectory() as folder:
        path = Path(folder, head.FILE)
        write_head(parameters, 1, path)
        session = open_session(path.read_bytes(), one_thread=True)
    inputs = {
        "states": pieces.states.astype(np.float32),
        "shapes": pieces.shapes,
        "around": head.neighbours(pieces.lengths),
    }
    return np.asarray(session.run(None, inputs)[0])


def _inside(piece: Piece, spans: Spans) -> bool:
    return any(start < piece.end and piece.start < end for start, end in spans)


if __name__ == "__main__":
    rebuild(Path(head.__file__).with_name(head.FILE), TRAINING_TEXTS, HELD_OUT_TEXTS)
