"""The trained head as the ONNX graph that ships."""

from pathlib import Path

import numpy as np
from onnx import TensorProto
from scripts.name_head.training import CONDENSED, NETWORKS, Parameters

from baremo.local_model.graph import Graph
from baremo.privacy.names.by_model import NEIGHBOURS


def write_head(parameters: Parameters, threshold: float, path: Path) -> None:
    graph = Graph()
    apply = graph.apply

    def linear(rows: str, weight: np.ndarray, bias: np.ndarray) -> str:
        halved = apply("Cast", weight.astype(np.float16), to=TensorProto.FLOAT)
        return apply("Add", apply("MatMul", rows, halved), bias)

    states = graph.input("states", TensorProto.FLOAT, "pieces", len(parameters["condense"]))
    shapes = graph.input("shapes", TensorProto.FLOAT, "pieces", "shapes")
    around = graph.input("around", TensorProto.INT64, "pieces", len(NEIGHBOURS))
    condensed = apply("Relu", linear(states, parameters["condense"], parameters["condense_bias"]))
    votes = []
    for network in range(NETWORKS):
        own = apply("Slice", condensed, [network * CONDENSED], [(network + 1) * CONDENSED], [1])
        # A last row of zeros is what neighbour -1 reads.
        rows = apply("Pad", apply("Concat", own, shapes, axis=1), [0, 0, 1, 0])
        seen = apply("Flatten", apply("Gather", rows, around))
        mix, mix_bias, vote, vote_bias = (
            parameters[name][network] for name in ("mix", "mix_bias", "vote", "vote_bias")
        )
        votes.append(linear(apply("Relu", linear(seen, mix, mix_bias)), vote, vote_bias))
    chances = apply("Sigmoid", apply("Mean", *votes))
    graph.save(path, apply("Div", chances, np.float32(threshold)))
