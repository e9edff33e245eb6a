"""The entailment model, asked off the event loop, in batches, and once for each pair of texts."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Pair = tuple[str, str]
_REMEMBERED_PAIRS = 20_000
# Small enough that progress moves and an interrupt is answered within seconds.
_BATCH = 32


@dataclass(frozen=True, slots=True)
class Entailment:
    """The probabilities that a hypothesis follows from a premise, and that it goes against it."""

    follows: float
    clashes: float


class EntailmentModel:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._readings: dict[Pair, asyncio.Future[Entailment]] = {}
        self._waiting: list[tuple[Pair, asyncio.Future[Entailment]]] = []
        self._worker: asyncio.Task[None] | None = None

    def load(self) -> None:
        self._infer([])

    def size(self, text: str) -> int:
        from baremo.local_model.entailment import token_count

        return token_count(text, self._folder)

    async def read(self, premise: str, hypothesis: str) -> Entailment:
        future = self._reading((premise, hypothesis))
        if self._waiting and (self._worker is None or self._worker.done()):
            self._worker = asyncio.create_task(self._work())
        # Shielded, because other answers may be waiting for the same pair.
        return await asyncio.shield(future)

    async def aclose(self) -> None:
        if self._worker is not None:
            self._worker.cancel()
        self._worker = None
        self._waiting.clear()
        self._readings.clear()

    def _reading(self, pair: Pair) -> asyncio.Future[Entailment]:
        if pair not in self._readings:
            if len(self._readings) >= _REMEMBERED_PAIRS:
                del self._readings[next(iter(self._readings))]
            self._readings[pair] = asyncio.get_running_loop().create_future()
            self._waiting.append((pair, self._readings[pair]))
        return self._readings[pair]

    async def _work(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:_BATCH], self._waiting[_BATCH:]
            try:
                readings = await asyncio.to_thread(self._infer, [pair for pair, _ in batch])
            except Exception as error:
                for pair, future in batch:
                    self._readings.pop(pair, None)
                    future.set_exception(error)
            else:
                for (_, future), reading in zip(batch, readings, strict=True):
                    future.set_result(reading)

    def _infer(self, pairs: Sequence[Pair]) -> list[Entailment]:
        from baremo.local_model.entailment import entailment

        return [Entailment(float(row[0]), float(row[2])) for row in entailment(pairs, self._folder)]
