"""Scores what the target retrieved against the case's expected sources."""

from baremo.domain.answers import Answer, Score
from baremo.domain.cases import Case
from baremo.domain.metrics import RETRIEVAL_RECALL, Metric


class RetrievalScorer:
    is_free = True

    async def score(self, case: Case, answer: Answer, metric: Metric) -> Score:
        expected, retrieved = set(case.expected_sources), set(answer.sources)
        found = len(expected & retrieved)
        among = len(expected if metric.name == RETRIEVAL_RECALL else retrieved)
        return Score(found / among if among else 0, f"{found} of {among}")

    async def aclose(self) -> None:
        pass
