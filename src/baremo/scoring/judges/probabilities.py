"""A chat model as a judge that writes one token, and whose score is read from its probabilities."""

from dataclasses import replace
from functools import partial

from baremo.domain.answers import Answer, Missing, Score
from baremo.domain.cases import Case
from baremo.domain.errors import Stopped
from baremo.domain.metrics import RUBRIC, Metric
from baremo.domain.text import folded, printable
from baremo.providers.completion import Completion, Opening
from baremo.scoring.judges.client import JudgeInput, Prompt
from baremo.scoring.judges.remote import RemoteJudge, read_text, served_by
from baremo.scoring.judges.short_prompts import reply_for, why_prompt

_YES_OR_NO = {"yes": 1, "si": 1, "no": 0}
_LEVELS = {"2": 2, "1": 1, "0": 0}
# Some servers write a token's leading space as its tokenizer does.
_AROUND_A_TOKEN = "▁Ġ \t\r\n\"'*.,"
_LEAST_ON_SCALE = 0.5
_SURELY_FAILS = 0.01
_DECIMALS = 6
_EXPLANATION_TOKENS = 80


class ProbabilityJudge(RemoteJudge):
    """One request gives the score. Only an answer that fails gets a second, for the reason."""

    async def score(self, case: Case, answer: Answer, metric: Metric) -> Score | Missing:
        judge_input, compose = self._input(case, answer, metric), partial(self._compose, metric)
        first_token = Opening(1, with_probabilities=True)
        score = await self._client.send(
            judge_input, compose, partial(_read, metric), opening=first_token
        )
        if isinstance(score, Missing) or score.value >= metric.threshold:
            return score
        return await self._explained(score, judge_input, metric)

    async def _explained(self, score: Score, judge_input: JudgeInput, metric: Metric) -> Score:
        verdict = reply_for(int(score.value), metric)
        try:
            why = await self._client.send(
                judge_input,
                lambda masked: why_prompt(self._compose(metric, masked), verdict),
                _read_reason,
                opening=Opening(self._config.max_tokens or _EXPLANATION_TOKENS),
            )
        except Stopped as stop:  # the next score meets it too, and stops the run
            why = Missing(stop.cause)
        reason = why.explanation if isinstance(why, Score) else f"No reason was given: {why.cause}"
        return replace(
            score, explanation=f"{reason} ({score.explanation})", usage=score.usage + why.usage
        )


def _read(metric: Metric, completion: Completion, prompt: Prompt) -> Score | Missing:
    scale = _LEVELS if metric.name == RUBRIC else _YES_OR_NO
    mass = dict.fromkeys(scale.values(), 0.0)
    for token, probability in completion.first_tokens:
        if (word := folded(token.strip(_AROUND_A_TOKEN))) in scale:
            mass[scale[word]] += probability
    total = sum(mass.values())
    if total < _LEAST_ON_SCALE:
        return Missing("The judge's first token is not likely to be a score")
    shares = {level: part / total for level, part in mass.items()}
    value = _median(shares) if metric.name == RUBRIC else _chance_of_passing(shares)
    odds = ", ".join(f"{reply_for(level, metric)}: {share:.0%}" for level, share in shares.items())
    return served_by(completion, Score(value, odds))


def _median(shares: dict[int, float]) -> int:
    """The highest level that the answer more likely reaches than not.

    A mean would be no level, and would call an answer that is probably wrong "incomplete".
    """
    return 2 if shares[2] > 0.5 else int(shares[0] < 0.5)


def _chance_of_passing(shares: dict[int, float]) -> float:
    """A critical case fails on a zero, which no probability would ever quite reach."""
    return 0 if shares[1] < _SURELY_FAILS else round(shares[1], _DECIMALS)


def _read_reason(completion: Completion, prompt: Prompt) -> Score | Missing:
    """Only the explanation and the usage of this score are kept."""
    text = read_text(completion, prompt)
    return text if isinstance(text, Missing) else Score(0, printable(text), usage=completion.usage)
