"""`baremo run --dry-run`: how many requests a run would make, and about how many tokens."""

from dataclasses import dataclass

from baremo.app.runs.plan import Plan
from baremo.domain.cases import Case
from baremo.domain.metrics import judged
from baremo.stages.simulate.prompt import PART

_CHARACTERS_PER_TOKEN = 3.5
_TOKENS_PER_ANSWER = 120
_TOKENS_PER_SCORE = 100


@dataclass(frozen=True)
class Estimate:
    """Requests are exact but for retries, tool loops and failed checks; tokens are a guess.

    A simulated user is counted as using all of its `max_turns`.
    """

    cases: int
    answers: int
    requests: int
    target_requests: int
    judge_requests: int
    tokens: int
    target_tokens: int
    judge_tokens: int
    simulator_requests: int
    simulator_tokens: int


def estimate(plan: Plan) -> Estimate:
    answers = sum(map(plan.repeats, plan.filled))
    asked = [case for case in plan.filled if plan.target.requests_for(case)]
    paid = [] if plan.judge and plan.judge.is_free else plan.filled
    target_requests = sum(plan.repeats(case) * _target_requests(plan, case) for case in asked)
    judge_requests = sum(plan.repeats(case) * len(judged(plan.applying[case.id])) for case in paid)
    target_tokens = sum(plan.repeats(case) * _target_tokens(case) for case in asked)
    judge_tokens = sum(plan.repeats(case) * _judge_tokens(plan, case) for case in paid)
    played = [case for case in plan.filled if case.goal]
    simulator_requests = sum(plan.repeats(case) * _turns(case) for case in played)
    simulator_tokens = sum(plan.repeats(case) * _simulator_tokens(case) for case in played)
    return Estimate(
        cases=len(plan.cases),
        answers=answers,
        requests=target_requests + judge_requests + simulator_requests,
        target_requests=target_requests,
        judge_requests=judge_requests,
        tokens=target_tokens + judge_tokens + simulator_tokens,
        target_tokens=target_tokens,
        judge_tokens=judge_tokens,
        simulator_requests=simulator_requests,
        simulator_tokens=simulator_tokens,
    )


def _turns(case: Case) -> int:
    return case.simulated_user.max_turns if case.simulated_user else 1


def _target_requests(plan: Plan, case: Case) -> int:
    return plan.target.requests_for(case) + _turns(case) - 1


def _target_tokens(case: Case) -> int:
    """Each turn sends all the turns before it."""
    characters = sum(len(message.content) for message in case.messages)
    asked = round(characters / _CHARACTERS_PER_TOKEN)
    return sum(asked + turn * _TOKENS_PER_ANSWER for turn in range(1, _turns(case) + 1))


def _simulator_tokens(case: Case) -> int:
    told = round(len(f"{PART}{case.goal}") / _CHARACTERS_PER_TOKEN)
    return _target_tokens(case) + _turns(case) * told


def _judge_tokens(plan: Plan, case: Case) -> int:
    if plan.judge is None:
        return 0
    prompts = [
        plan.judge.prompt_characters(case, metric) for metric in judged(plan.applying[case.id])
    ]
    replies = len(prompts) * (_TOKENS_PER_ANSWER + _TOKENS_PER_SCORE)
    return round(sum(prompts) / _CHARACTERS_PER_TOKEN) + replies
