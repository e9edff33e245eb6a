"""A small multilingual cross-encoder that scores how well a passage answers a question."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, cast

import numpy as np
from onnx import TensorProto
from safetensors import safe_open
from tokenizers import Tokenizer

from baremo.domain.text import printable
from baremo.local_model.files import RERANKER_TOKENIZER, RERANKER_WEIGHTS, fetch
from baremo.local_model.graph import Graph
from baremo.local_model.runtime import open_session, usable_cores

_LAYERS, _HEADS, _WIDTH = 12, 12, 384
_EPSILON = 1e-5
_MOST_TOKENS = 256
# RoBERTa numbers positions from the padding token's id plus one.
_FIRST_POSITION = 2
# Processors without VNNI add pairs of products in 16 bits, which larger weights overflow.
_LARGEST_WEIGHT = 63


class Reranker:
    """Its files are in the `reranker` subfolder of the model folder, or else are downloaded."""

    def __init__(self, model_folder: Path | None) -> None:
        folder = model_folder / "reranker" if model_folder else None
        self._tokenizer = Tokenizer.from_file(str(fetch(RERANKER_TOKENIZER, folder)))
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self._weights = cast(Any, safe_open(fetch(RERANKER_WEIGHTS, folder), "numpy"))
        self._words = self._weights.get_slice("roberta.embeddings.word_embeddings.weight")
        positions = self._tensor("roberta.embeddings.position_embeddings.weight")
        token_type = self._tensor("roberta.embeddings.token_type_embeddings.weight")
        self._positions = positions[_FIRST_POSITION:] + token_type
        self._graph = Graph()
        self._session = open_session(self._serialized_graph(), one_thread=True)

    def scores(self, question: str, passages: Sequence[str]) -> list[float]:
        """A logit for each passage. Each runs alone, so that its score depends on no other."""
        inputs = [{"embeddings": self._embedded(question, passage)} for passage in passages]
        with ThreadPoolExecutor(usable_cores(), "reranker") as pool:
            return list(pool.map(lambda one: self._session.run(None, one)[0].item(), inputs))

    def _embedded(self, question: str, passage: str) -> np.ndarray:
        tokens = self._tokenizer.encode(printable(question), printable(passage)).ids
        rows = np.concatenate([self._words[token : token + 1] for token in tokens])
        return np.expand_dims(rows + self._positions[: len(tokens)], 0)

    def _serialized_graph(self) -> bytes:
        apply = self._graph.apply
        states = self._graph.input("embeddings", TensorProto.FLOAT, 1, "tokens", _WIDTH)
        states = self._normalized(states, "roberta.embeddings")
        for number in range(_LAYERS):
            states = self._layer(states, f"roberta.encoder.layer.{number}")
        pooled = apply("Tanh", self._linear(apply("Gather", states, 0, axis=1), "classifier.dense"))
        return self._graph.serialized("reranker", self._linear(pooled, "classifier.out_proj"))

    def _layer(self, states: str, name: str) -> str:
        apply = self._graph.apply
        roles = [
            self._linear(states, f"{name}.attention.self.{role}")
            for role in ("query", "key", "value")
        ]
        attended = apply("MultiHeadAttention", *roles, num_heads=_HEADS, domain="com.microsoft")
        states = self._added(states, attended, f"{name}.attention.output")
        widened = apply("Gelu", self._linear(states, f"{name}.intermediate.dense"))
        return self._added(states, widened, f"{name}.output")

    def _added(self, states: str, change: str, name: str) -> str:
        total = self._graph.apply("Add", self._linear(change, f"{name}.dense"), states)
        return self._normalized(total, name)

    def _linear(self, states: str, name: str) -> str:
        """The product is taken in 8-bit integers, which is quicker."""
        matrix = self._tensor(f"{name}.weight").T
        scales = np.abs(matrix).max(axis=0) / _LARGEST_WEIGHT
        integers = np.rint(matrix / scales).astype(np.int8)
        product = self._graph.apply(
            "DynamicQuantizeMatMul", states, integers, scales, domain="com.microsoft"
        )
        return self._graph.apply("Add", product, self._tensor(f"{name}.bias"))

    def _normalized(self, states: str, name: str) -> str:
        parameters = (self._tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self._graph.apply("LayerNormalization", states, *parameters, epsilon=_EPSILON)

    def _tensor(self, name: str) -> np.ndarray:
        return np.asarray(self._weights.get_tensor(name))
