"""The suite in DeepEval, run by the interpreter that has it.

Tuned: evaluation steps in place of criteria (one request a score), async mode, no cache, no
display, and one reused client where its own model class builds one for each request.
"""

import asyncio
import json
import sys
from functools import cache
from pathlib import Path
from typing import Any

import aiohttp
from deepeval import evaluate, metrics
from deepeval.evaluate import AsyncConfig, CacheConfig, DisplayConfig
from deepeval.models import LocalModel
from deepeval.test_case import LLMTestCase, SingleTurnParams
from workload import CONTEXT, CRITERIA, RUBRIC

SHOWN = [SingleTurnParams.INPUT, SingleTurnParams.ACTUAL_OUTPUT, SingleTurnParams.EXPECTED_OUTPUT]


class ReusedClient(LocalModel):
    @cache  # noqa: B019
    def load_model(self, async_mode: bool = False) -> Any:
        return super().load_model(async_mode)


async def answered(url: str, cases: list[dict[str, str]], at_once: int) -> list[LLMTestCase]:
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=at_once)) as session:

        async def ask(case: dict[str, str]) -> LLMTestCase:
            async with session.post(f"{url}/ask", json={"question": case["input"]}) as reply:
                return LLMTestCase(
                    input=case["input"],
                    actual_output=(await reply.json())["answer"],
                    expected_output=case["expected"],
                    context=[CONTEXT],
                    retrieval_context=[CONTEXT],
                )

        return await asyncio.gather(*map(ask, cases))


def chosen_metrics(url: str, five: bool) -> list[Any]:
    name = "deepeval-steps" if five else "deepeval"
    model = ReusedClient(model=name, base_url=f"{url}/v1", api_key="none")
    if not five:
        steps = [
            f"{5 * score}: {means}. Ejemplo: {like}" for score, (means, like) in RUBRIC.items()
        ]
        return [metrics.GEval("rubric", SHOWN, evaluation_steps=steps, model=model)]
    return [
        metrics.GEval("g_eval", SHOWN, criteria=CRITERIA, model=model),
        metrics.FaithfulnessMetric(model=model),
        metrics.AnswerRelevancyMetric(model=model),
        metrics.HallucinationMetric(model=model),
        metrics.BiasMetric(model=model),
    ]


def main(url: str, repeats: str, at_once: str, scoring: str) -> int:
    cases = json.loads(Path("cases.json").read_bytes()) * int(repeats)
    results = evaluate(
        asyncio.run(answered(url, cases, int(at_once))),
        chosen_metrics(url, five=scoring == "metrics"),
        async_config=AsyncConfig(max_concurrent=int(at_once)),
        display_config=DisplayConfig(
            show_indicator=False, print_results=False, inspect_after_run=False
        ),
        cache_config=CacheConfig(write_cache=False, use_cache=False),
    ).test_results
    return 0 if scoring == "metrics" or all(result.success for result in results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
