from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from baremo.local_model.architecture import distance_buckets
from baremo.local_model.entailment import WINDOW, entailment, token_count

pytestmark = pytest.mark.model

PAIRS = [
    ("La tienda abre a las nueve de la mañana.", "La tienda abre por la mañana."),
    ("The parcel left on Monday.", "The parcel contains shoes."),
    ("No abrimos los domingos.", "Sí abrimos los domingos."),
]


def test_the_columns_are_entailment_neutral_and_contradiction():
    probabilities = entailment(PAIRS, None)
    assert probabilities.argmax(axis=1).tolist() == [0, 1, 2]
    assert probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_a_pair_scores_the_same_alone_in_a_batch_and_in_threads():
    with ThreadPoolExecutor(3) as pool:
        alone = list(pool.map(lambda pair: entailment([pair], None), PAIRS))
    assert np.concatenate(alone) == pytest.approx(entailment(PAIRS, None), abs=1e-4)


def test_a_long_premise_is_counted_whole_and_cut_to_the_window():
    premise = "No abrimos los domingos. " + "Vendemos muebles de madera nativa. " * 100
    assert token_count(premise, None) > WINDOW
    assert entailment([(premise, "Sí abrimos los domingos.")], None).argmax() == 2


def test_odd_text_is_scored():
    assert entailment([], None).shape == (0, 3)
    assert np.isfinite(entailment([("", ""), ("a\ud800\x00", "[SEP] 😀")], None)).all()


def test_near_distances_have_a_row_each_and_far_ones_share():
    rows = distance_buckets(WINDOW)
    assert rows[:129, 0].tolist() == list(range(256, 385))
    assert (rows[200, 0], rows[511, 0]) == (425, 511)
    assert (rows + rows.T == 512).all()
