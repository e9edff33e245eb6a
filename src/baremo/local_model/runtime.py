"""Loads the converted model once in each process, and runs it on batches of tokens."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from tokenizers import Tokenizer

from baremo.domain.errors import ModelError
from baremo.local_model.architecture import (
    EMBEDDINGS_FILE,
    STATES_FILE,
    TOKENIZER_FILE,
    Floats,
    distance_buckets,
)
from baremo.local_model.cache import built_model

T = TypeVar("T")

# Larger batches are no faster, since they no longer fit the processor's cache.
_BATCH_TOKENS = 256
_BATCH_PADDING = 32
_IGNORED = np.float32(-1e4)

_loading = threading.RLock()


class Network:
    """One of the built graphs. Any number of threads may run it."""

    def __init__(self, path: Path) -> None:
        self._embeddings = np.load(path.with_name(EMBEDDINGS_FILE), mmap_mode="r")
        # The states graph's operators are too short to share out, so each core takes a batch.
        self._workers = usable_cores() if path.name == STATES_FILE else 1
        self._session = open_session(path, one_thread=self._workers > 1)

    def run(self, texts: Sequence[Sequence[int]]) -> Iterator[tuple[list[int], Floats]]:
        """Yield, for each batch, the indexes of its texts and the graph's output."""

        def run_batch(indexes: list[int]) -> tuple[list[int], Floats]:
            (output,) = self._session.run(None, self._inputs([texts[index] for index in indexes]))
            return indexes, output

        batches = list(_batches(texts))
        if self._workers == 1 or len(batches) == 1:
            yield from map(run_batch, batches)
            return
        with ThreadPoolExecutor(self._workers, "local-model") as pool:
            yield from pool.map(run_batch, batches)

    def _inputs(self, texts: Sequence[Sequence[int]]) -> dict[str, np.ndarray]:
        tokens = np.zeros((len(texts), max(map(len, texts))), np.int64)
        padding = np.full(tokens.shape, _IGNORED)
        for row, text in enumerate(texts):
            tokens[row, : len(text)] = text
            padding[row, : len(text)] = 0
        buckets = distance_buckets(tokens.shape[1])
        return {
            "embeddings": self._embeddings[tokens],
            "padding": padding[:, None, None, :],
            "position_rows": np.arange(buckets.min(), buckets.max() + 1),
            "position_index": buckets - buckets.min(),
        }


def network(file: str, folder: Path | None) -> Network:
    with _loading:
        return _network(file, folder)


def tokenizer(folder: Path | None) -> Tokenizer:
    with _loading:
        return _tokenizer(folder)


@cache
def _network(file: str, folder: Path | None) -> Network:
    return _loaded(Network, built_model(folder) / file)


@cache
def _tokenizer(folder: Path | None) -> Tokenizer:
    return _loaded(_open_tokenizer, built_model(folder) / TOKENIZER_FILE)


def _loaded(load: Callable[[Path], T], path: Path) -> T:
    try:
        return load(path)
    except ModelError:
        raise
    except Exception as error:  # neither library's errors have a narrower base
        raise ModelError(
            f"Cannot load the local model's {path} ({type(error).__name__}).",
            f"Check that 1 GB of memory is free. If it is, delete {path.parent}: it will be built "
            "again.",
        ) from None


def _open_tokenizer(path: Path) -> Tokenizer:
    opened = Tokenizer.from_file(str(path))
    opened.no_truncation()
    return opened


def _batches(texts: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Group the indexes of texts of similar length, so that little of a batch is padding."""
    batch: list[int] = []
    tokens = 0
    for index in sorted(range(len(texts)), key=lambda index: len(texts[index])):
        length = len(texts[index])
        padded = length * len(batch)
        if batch and (padded + length > _BATCH_TOKENS or padded - tokens > _BATCH_PADDING):
            yield batch
            batch, tokens = [], 0
        batch.append(index)
        tokens += length
    if batch:
        yield batch


def open_session(model: Path | bytes, *, one_thread: bool) -> Any:
    """An onnxruntime session with telemetry off, whose idle threads sleep."""
    # Read at import, which is when onnxruntime would send its first event.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime
    except ImportError as error:
        raise ModelError(
            f"Cannot load onnxruntime, which runs the local model: {error}.",
            "Reinstall it. On Windows it needs the Microsoft Visual C++ Redistributable.",
        ) from None

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1 if one_thread else usable_cores()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(
        model, options, providers=["CPUExecutionProvider"], enable_fallback=False
    )


def usable_cores() -> int:
    """The cores to use, at most 8: more gain little, and a container may see all its host's."""
    allowed = getattr(os, "sched_getaffinity", None)
    return min(len(allowed(0)) if allowed else os.cpu_count() or 1, 8)
