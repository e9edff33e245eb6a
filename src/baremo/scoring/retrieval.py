"""Scores what the target retrieved against the case's expected sources."""

from baremo.domain.answers import Answer, Missing, Score
from baremo.domain.cases import Case
from baremo.domain.metrics import RETRIEVAL_RECALL, Metric
from baremo.domain.text import counted

_UNKNOWN = Missing(
    "The reply has no ids at the `sources` path of [target]. `baremo check --live` shows its "
    "fields. If the target leaves them out when it retrieves nothing, end the path with `?`."
)


class RetrievalScorer:
    """The explanations quote no id: one that names a person is masked only where ids are kept."""

    is_free = True

    async def score(self, case: Case, answer: Answer, metric: Metric) -> Score | Missing:
        if answer.sources is None:
            return _UNKNOWN
        if not answer.sources:
            return Score(0, "Nothing was retrieved.")
        expected, retrieved = set(case.expected_sources), set(answer.sources)
        found = len(expected & retrieved)
        if metric.name == RETRIEVAL_RECALL:
            wanted = counted(len(expected), "expected source")
            return Score(found / len(expected), f"It retrieved {found} of {wanted}.")
        given = counted(len(retrieved), "retrieved source")
        return Score(found / len(retrieved), f"The case expects {found} of {given}.")

    async def aclose(self) -> None:
        pass
