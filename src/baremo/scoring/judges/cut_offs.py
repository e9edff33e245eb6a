"""A judge whose scores are stretched, so that a cut-off fitted to labels falls on the threshold.

Moving the threshold instead would change more than which answers pass. A threshold of 0.02 would
pass a case with one good repeat in five, since a case is decided by its mean.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from baremo.domain.answers import Answer, Missing, Score
from baremo.domain.cases import Case
from baremo.domain.fingerprints import fingerprint
from baremo.domain.labels import CutOff
from baremo.domain.metrics import Metric
from baremo.scoring.scorer import Judge


class JudgeWithCutOffs:
    def __init__(self, judge: Judge, cut_offs: Mapping[str, CutOff]) -> None:
        self._judge = judge
        self._cut_offs = cut_offs
        self.name = judge.name
        self.is_free = judge.is_free

    async def score(self, case: Case, answer: Answer, metric: Metric) -> Score | Missing:
        cut_off = self._cut_offs.get(metric.name)
        if cut_off is None:
            return await self._judge.score(case, answer, metric)
        # A judge may explain only the answers that fail, so it must know which do.
        own = replace(metric, threshold=cut_off.needed_for(metric.threshold))
        score = await self._judge.score(case, answer, own)
        if isinstance(score, Missing):
            return score
        return replace(score, value=cut_off.stretched(score.value))

    def fingerprint(self, metric: Metric) -> str:
        return self._with_cut_offs(self._judge.fingerprint(metric), [metric])

    def run_fingerprint(self, metrics: Sequence[Metric]) -> str:
        return self._with_cut_offs(self._judge.run_fingerprint(metrics), metrics)

    def prompt_version(self, metric: Metric) -> int:
        return self._judge.prompt_version(metric)

    def refuse(self, case: Case, metric: Metric) -> str | None:
        return self._judge.refuse(case, metric)

    def prompt_characters(self, case: Case, metric: Metric) -> int:
        return self._judge.prompt_characters(case, metric)

    async def prepare(self, case: Case, answer: Answer, metric: Metric) -> None:
        await self._judge.prepare(case, answer, metric)

    def load(self) -> None:
        self._judge.load()

    async def aclose(self) -> None:
        await self._judge.aclose()

    def _with_cut_offs(self, own: str, metrics: Sequence[Metric]) -> str:
        used = {m.name: self._cut_offs[m.name] for m in metrics if m.name in self._cut_offs}
        return fingerprint([own, used]) if used else own
