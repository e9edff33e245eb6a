"""DeBERTa's layers as ONNX operators."""

from collections.abc import Callable

import numpy as np
from onnx import TensorProto

from baremo.local_model.architecture import HEADS, WIDTH, Floats
from baremo.local_model.graph import Graph

Weights = Callable[[str], Floats]

_HEAD_WIDTH = WIDTH // HEADS
_EPSILON = 1e-7
# An attention score is the sum of three terms.
_SCORE_SCALE = np.float32((3 * _HEAD_WIDTH) ** -0.5)


class Deberta:
    """Writes the model into a graph, whose inputs are:

    embeddings      the tokens' rows of the embedding table
    padding         0 for a token, and very negative for padding
    position_rows   the rows of the relative-position table that a text of this length uses
    position_index  for each pair of tokens, its place in `position_rows`
    """

    def __init__(self, graph: Graph, weights: Weights) -> None:
        self._apply = graph.apply
        self._weights = weights
        self._embeddings = graph.input("embeddings", TensorProto.FLOAT16, "texts", "tokens", WIDTH)
        self._padding = graph.input("padding", TensorProto.FLOAT, "texts", 1, 1, "tokens")
        self._rows = graph.input("position_rows", TensorProto.INT64, "rows")
        index = graph.input("position_index", TensorProto.INT64, "tokens", "tokens")
        texts = self._apply("Shape", self._embeddings, end=1)
        every_head = self._apply("Concat", texts, [HEADS, 1, 1], axis=0)
        self._index_by_query = self._apply("Expand", index, every_head)
        self._index_by_key = self._apply("Expand", self._apply("Transpose", index), every_head)
        self._positions = self._normalized_positions()

    def embedded(self) -> str:
        states = self._apply("Cast", self._embeddings, to=TensorProto.FLOAT)
        return self._normalized(states, "deberta.embeddings.LayerNorm")

    def layer(self, states: str, number: int) -> str:
        """The states after the layer with this number, counted from 1."""
        name = f"deberta.encoder.layer.{number - 1}"
        attended = self._attention(states, f"{name}.attention.self")
        states = self._added(states, attended, f"{name}.attention.output")
        widened = self._apply("Gelu", self._linear(states, f"{name}.intermediate.dense"))
        return self._added(states, widened, f"{name}.output")

    def probabilities(self, states: str) -> str:
        first_token = self._apply("Gather", states, 0, axis=1)
        pooled = self._apply("Gelu", self._linear(first_token, "pooler.dense"))
        return self._apply("Softmax", self._linear(pooled, "classifier"))

    def _attention(self, states: str, name: str) -> str:
        queries, keys, values = (
            self._by_head(self._linear(states, f"{name}.{role}_proj"))
            for role in ("query", "key", "value")
        )
        content = self._apply("MatMul", queries, self._transposed(keys))
        to_position = self._position_scores(queries, f"{name}.key_proj", self._index_by_query)
        from_position = self._position_scores(keys, f"{name}.query_proj", self._index_by_key)
        scores = self._apply("Sum", content, to_position, self._transposed(from_position))
        scores = self._apply("Add", self._apply("Mul", scores, _SCORE_SCALE), self._padding)
        mixed = self._apply("MatMul", self._apply("Softmax", scores), values)
        by_token = self._apply("Transpose", mixed, perm=(0, 2, 1, 3))
        return self._apply("Reshape", by_token, [0, 0, WIDTH])

    def _position_scores(self, vectors: str, projection: str, index: str) -> str:
        weight, bias = self._parameters(projection)
        table = (self._positions @ weight.T + bias).reshape(-1, HEADS, _HEAD_WIDTH)
        used = self._apply("Gather", table.transpose(1, 0, 2), self._rows, axis=1)
        scores = self._apply("MatMul", vectors, self._apply("Transpose", used, perm=(0, 2, 1)))
        return self._apply("GatherElements", scores, index, axis=3)

    def _normalized_positions(self) -> Floats:
        table = self._weights("deberta.encoder.rel_embeddings.weight")
        weight, bias = self._parameters("deberta.encoder.LayerNorm")
        spread = np.sqrt(table.var(axis=1, keepdims=True) + _EPSILON)
        positions: Floats = (table - table.mean(axis=1, keepdims=True)) / spread * weight + bias
        return positions

    def _added(self, states: str, change: str, name: str) -> str:
        total = self._apply("Add", self._linear(change, f"{name}.dense"), states)
        return self._normalized(total, f"{name}.LayerNorm")

    def _linear(self, states: str, name: str) -> str:
        weight, bias = self._parameters(name)
        return self._apply("Add", self._product(states, weight.T), bias)

    def _product(self, states: str, matrix: Floats) -> str:
        return self._apply("MatMul", states, matrix)

    def _normalized(self, states: str, name: str) -> str:
        return self._apply("LayerNormalization", states, *self._parameters(name), epsilon=_EPSILON)

    def _by_head(self, states: str) -> str:
        split = self._apply("Reshape", states, [0, 0, HEADS, _HEAD_WIDTH])
        return self._apply("Transpose", split, perm=(0, 2, 1, 3))

    def _transposed(self, by_head: str) -> str:
        return self._apply("Transpose", by_head, perm=(0, 1, 3, 2))

    def _parameters(self, name: str) -> tuple[Floats, Floats]:
        return self._weights(f"{name}.weight"), self._weights(f"{name}.bias")


class QuantizedDeberta(Deberta):
    """The same, with the large products in 8-bit integers.

    Each token has a scale of its own. onnxruntime's dynamic quantization takes one for the whole
    batch, which would make a text's result depend on the texts beside it.
    """

    # Processors without VNNI add pairs of products in 16 bits, which larger weights overflow.
    _LARGEST_WEIGHT = 63

    def __init__(self, graph: Graph, weights: Weights) -> None:
        super().__init__(graph, weights)
        self._quantized: dict[str, tuple[str, str]] = {}

    def _product(self, states: str, matrix: Floats) -> str:
        if states not in self._quantized:
            self._quantized[states] = self._as_bytes(states)
        integers, token_scales = self._quantized[states]
        column_scales = np.abs(matrix).max(axis=0) / self._LARGEST_WEIGHT
        product = self._apply(
            "MatMulIntegerToFloat",
            integers,
            np.rint(matrix / column_scales).astype(np.int8),
            np.float32(1),
            column_scales,
            np.uint8(128),
            domain="com.microsoft",
        )
        return self._apply("Mul", product, token_scales)

    def _as_bytes(self, states: str) -> tuple[str, str]:
        largest = self._apply("ReduceMax", self._apply("Abs", states), [-1])
        scales = self._apply("Div", largest, np.float32(127))
        scaled = self._apply("Div", states, scales)
        return self._apply("QuantizeLinear", scaled, np.float32(1), np.uint8(128)), scales
