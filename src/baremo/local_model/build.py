"""Converts the published weights into ONNX graphs, without needing torch."""

import shutil
from pathlib import Path

import numpy as np
from safetensors import safe_open

from baremo.domain.progress import Advance, progress
from baremo.local_model.architecture import (
    EMBEDDINGS_FILE,
    ENTAILMENT_FILE,
    LAYERS,
    STATE_LAYERS,
    STATES_FILE,
    TOKENIZER_FILE,
    Floats,
)
from baremo.local_model.deberta import Deberta, QuantizedDeberta, Weights
from baremo.local_model.graph import Graph


def write_model(published_weights: Path, published_tokenizer: Path, built: Path) -> None:
    def tensor(name: str) -> np.ndarray:
        # Opened anew each time, so that the pages already read leave this process's memory.
        with safe_open(published_weights, "numpy") as file:
            return np.asarray(file.get_tensor(name))

    def weights(name: str) -> Floats:
        return tensor(name).astype(np.float32)

    with progress("Building the local model", LAYERS + max(STATE_LAYERS)) as advance:
        shutil.copyfile(published_tokenizer, built / TOKENIZER_FILE)
        # The table is two thirds of the model. Outside the graphs, only the rows in use are read.
        np.save(built / EMBEDDINGS_FILE, tensor("deberta.embeddings.word_embeddings.weight"))
        _write_entailment(built / ENTAILMENT_FILE, weights, advance)
        _write_states(built / STATES_FILE, weights, advance)


def _write_entailment(path: Path, weights: Weights, advance: Advance) -> None:
    with path.with_suffix(".data").open("wb") as data:
        graph = Graph(data)
        model = Deberta(graph, weights)
        states = _layers(model, LAYERS, advance)
        graph.save(path, model.probabilities(states[LAYERS]))


def _write_states(path: Path, weights: Weights, advance: Advance) -> None:
    with path.with_suffix(".data").open("wb") as data:
        graph = Graph(data)
        states = _layers(QuantizedDeberta(graph, weights), max(STATE_LAYERS), advance)
        graph.save(path, graph.apply("Concat", *(states[layer] for layer in STATE_LAYERS), axis=2))


def _layers(model: Deberta, count: int, advance: Advance) -> list[str]:
    states = [model.embedded()]
    for number in range(1, count + 1):
        states.append(model.layer(states[-1], number))
        advance(1)
    return states
