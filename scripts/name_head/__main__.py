"""Rebuilds the name detector's head from synthetic text: `python -m scripts.name_head`.

A first head is trained without some of the templates, on which the threshold is then chosen. The
head that ships is trained on all of them.
"""

from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scripts.name_head.corpus import Example, examples
from scripts.name_head.counts import MaskingCounts, Spans
from scripts.name_head.export import write_head
from scripts.name_head.training import Parameters, Pieces, train

from baremo.local_model.architecture import STATE_LAYERS, WIDTH, Floats, Integers
from baremo.local_model.runtime import open_session
from baremo.privacy.names import by_model
from baremo.privacy.names.features import SHAPES, read
from baremo.privacy.names.pieces import Piece, join, split

SEED = 0
THRESHOLDS = (0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5)
# A name left in the text is held to be as bad as this many words masked by mistake.
MISS_COST = 2
# A word masked by mistake can ruin a short question, and does little harm to an article or a form.
WRITTEN = ("forms", "mentions", "posts", "prose")
WRITTEN_NAME_WEIGHT = 2.5


def rebuild(path: Path, share: float) -> None:
    """`share` is how much of the full corpus to train on."""
    texts = list(examples(share, SEED))
    pieces = features(texts)
    trial = train(pieces, [at for at, text in enumerate(texts) if not text.held_out], SEED)
    threshold = choose_threshold(trial, texts, pieces)
    write_head(train(pieces, list(range(len(texts))), SEED), threshold, path)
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
        (_inside(piece, example.names), _weight(piece, example))
        for example, own in zip(texts, pieces, strict=True)
        for piece in own
    ]
    return Pieces(list(map(len, pieces)), states, shapes, *np.array(labels, np.float32).T)


def choose_threshold(parameters: Parameters, texts: list[Example], pieces: Pieces) -> float:
    rows = [own for text, own in zip(texts, pieces.rows_of_texts(), strict=True) if text.held_out]
    held_out = [text for text in texts if text.held_out]
    chances = _chances(parameters, pieces, rows)
    costs = {}
    for threshold in THRESHOLDS:
        counts = MaskingCounts()
        for example, own in zip(held_out, chances, strict=True):
            found = join(split(example.text), (own / threshold).tolist())
            counts.add(example.text, example.names, example.unscored, found)
        costs[threshold] = MISS_COST * counts.missed + counts.wrongly_masked
        print(
            f"{threshold:.2f}: recall {counts.recall:.1%}, over-masking {counts.over_masking:.1%}"
        )
    return min(costs, key=costs.__getitem__)


def _chances(parameters: Parameters, pieces: Pieces, texts: list[Integers]) -> list[Floats]:
    with TemporaryDirectory() as folder:
        path = Path(folder, by_model.HEAD_FILE)
        write_head(parameters, 1, path)
        session = open_session(path.read_bytes(), one_thread=True)
    rows, lengths = np.concatenate(texts), list(map(len, texts))
    inputs = {
        "states": pieces.states[rows].astype(np.float32),
        "shapes": pieces.shapes[rows],
        "around": by_model.neighbours(lengths),
    }
    return np.split(session.run(None, inputs)[0], np.cumsum(lengths)[:-1])


def _weight(piece: Piece, example: Example) -> float:
    if not piece.is_word or _inside(piece, example.unscored):
        return 0
    return WRITTEN_NAME_WEIGHT if example.kind in WRITTEN and _inside(piece, example.names) else 1


def _inside(piece: Piece, spans: Spans) -> bool:
    return any(start < piece.end and piece.start < end for start, end in spans)


if __name__ == "__main__":
    rebuild(Path(by_model.__file__).with_name(by_model.HEAD_FILE), 1)
