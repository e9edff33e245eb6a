"""The entailment model, asked off the event loop, in batches, and once for each pair of texts."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Pair = tuple[str, str]
# How probable the model must find a thing, for the rules to go on it.
POSSIBLE = 0.1
LIKELY = 0.5
SURE = 0.8
_REMEMBERED_PAIRS = 20_000
# Small enough that progress moves and an interrupt is answered within seconds.
_BATCH = 32


@dataclass(frozen=True, slots=True)
class Entailment:
    """The probabilities that a premise entails a hypothesis, and that it contradicts it."""

    entails: float
    contradicts: float


class EntailmentModel:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._results: dict[Pair, asyncio.Future[Entailment]] = {}
        self._waiting: list[tuple[Pair, asyncio.Future[Entailment]]] = []
        self._worker: asyncio.Task[None] | None = None

    def load(self) -> None:
        self._infer([])

    def size(self, text: str) -> int:
        """The text's length in tokens."""
        from baremo.local_model.entailment import token_count

        return token_count(text, self._folder)

    async def read(self, premise: str, hypothesis: str) -> Entailment:
        future = self._future_for((premise, hypothesis))
        if self._waiting and (self._worker is None or self._worker.done()):
            self._worker = asyncio.create_task(self._work())
        # Shielded, because other answers may be waiting for the same pair.
        return await asyncio.shield(future)

    async def aclose(self) -> None:
        if self._worker is not None:
            self._worker.cancel()
        self._worker = None
        self._waiting.clear()
        self._results.clear()

    def _future_for(self, pair: Pair) -> asyncio.Future[Entailment]:
        if pair not in self._results:
            if len(self._results) >= _REMEMBERED_PAIRS:
                del self._results[next(iter(self._results))]
            self._results[pair] = asyncio.get_running_loop().create_future()
            self._waiting.append((pair, self._results[pair]))
        return self._results[pair]

    async def _work(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:_BATCH], self._waiting[_BATCH:]
            try:
                results = await asyncio.to_thread(self._infer, [pair for pair, _ in batch])
            except Exception as error:
                for pair, future in batch:
                    self._results.pop(pair, None)
                    future.set_exception(error)
            else:
                for (_, future), result in zip(batch, results, strict=True):
                    future.set_result(result)

    def _infer(self, pairs: Sequence[Pair]) -> list[Entailment]:
        from baremo.local_model.entailment import entailment

        return [Entailment(float(row[0]), float(row[2])) for row in entailment(pairs, self._folder)]
