"""`baremo run --dry-run`: how many requests a run would make, and about what they would cost."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from baremo.app.runs.earlier import last_run_like
from baremo.app.runs.plan import Plan
from baremo.config.costs import priced
from baremo.domain.answers import Answer, Score, Usage
from baremo.domain.cases import Case
from baremo.domain.metrics import judged
from baremo.domain.runs import Run
from baremo.history.tracks import tracked_files
from baremo.stages.simulate.prompt import PART

_CHARACTERS_PER_TOKEN = 3.5
_TOKENS_PER_ANSWER = 120
_TOKENS_PER_SCORE = 100


@dataclass(frozen=True)
class Estimate:
    """Requests are exact but for retries, tool loops, failed checks and reused scores.

    The tokens of those in `measured` follow the last run's, and the others are a guess. A simulated
    user is counted as using all of its `max_turns`. A cost is None where there are no prices, and
    `cost` is the sum of those that are known.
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
    cost: float | None
    target_cost: float | None
    judge_cost: float | None
    simulator_cost: float | None
    currency: str | None
    measured: tuple[str, ...]
    reuses_scores: bool


def estimate(plan: Plan) -> Estimate:
    answers = [case for case in plan.filled for _ in range(plan.repeats(case))]
    asked = [case for case in answers if plan.target.requests_for(case)]
    scored = answers if "judge" in plan.prices else []
    played = [case for case in answers if case.goal]
    requests = {
        "target": sum(plan.target.requests_for(case) + _turns(case) - 1 for case in asked),
        "judge": sum(len(judged(plan.applying[case.id])) for case in scored),
        "simulator": sum(map(_turns, played)),
    }
    measured = _as_in_the_last_run(plan, len(asked), requests["judge"])
    prompt = _prompt_tokens(plan)
    usages = {
        "target": _total(_conversation(case, prompt) for case in asked),
        "judge": _judge_usage(plan, scored),
        "simulator": _total(_conversation(c, _tokens(len(f"{PART}{c.goal}"))) for c in played),
    } | measured
    costs = {
        name: priced(usage, plan.prices[name]).cost if requests[name] else 0.0
        for name, usage in usages.items()
    }
    known = [cost for name, cost in costs.items() if cost is not None and requests[name]]
    return Estimate(
        cases=len(plan.cases),
        answers=len(answers),
        requests=sum(requests.values()),
        target_requests=requests["target"],
        judge_requests=requests["judge"],
        tokens=_total(usages.values()).tokens,
        target_tokens=usages["target"].tokens,
        judge_tokens=usages["judge"].tokens,
        simulator_requests=requests["simulator"],
        simulator_tokens=usages["simulator"].tokens,
        cost=sum(known) if known or not any(requests.values()) else None,
        target_cost=costs["target"],
        judge_cost=costs["judge"],
        simulator_cost=costs["simulator"],
        currency=plan.project.config.currency,
        measured=tuple(measured),
        reuses_scores=plan.project.config.judge.reuse_scores and bool(requests["judge"]),
    )


def _as_in_the_last_run(plan: Plan, answers: int, scores: int) -> dict[str, Usage]:
    """A guess cannot know of a bot's own prompt, or of the passages that it retrieves."""
    run_id = last_run_like(plan)
    if run_id is None:
        return {}
    billed = _billed(plan.workspace.store.runs.load(run_id))
    calls = {"target": answers, "judge": scores}
    return {
        name: _scaled(each, calls[name]) for name, each in billed.items() if each and calls[name]
    }


def _billed(run: Run) -> dict[str, list[Usage]]:
    answers = [s.answer for s in run.answers if isinstance(s.answer, Answer)]
    scores = [s for scored in run.answers for s in scored.scores.values() if isinstance(s, Score)]
    return {
        "target": [answer.usage for answer in answers if answer.usage.tokens],
        "judge": [score.usage for score in scores if score.usage.tokens],
    }


def _scaled(usages: Sequence[Usage], calls: int) -> Usage:
    total, share = _total(usages), calls / len(usages)
    return Usage(
        round(total.input_tokens * share),
        round(total.output_tokens * share),
        round(total.cached_tokens * share),
    )


def _prompt_tokens(plan: Plan) -> int:
    """A tracked prompt and its tools are sent with every turn."""
    files = (file for kind in ("prompt", "tools") for file in tracked_files(plan.project, kind))
    return _tokens(sum(file.stat().st_size for file in files))


def _turns(case: Case) -> int:
    return case.simulated_user.max_turns if case.simulated_user else 1


def _conversation(case: Case, prompt: int) -> Usage:
    """Each turn sends all the turns before it."""
    turns = _turns(case)
    asked = prompt + _tokens(sum(len(message.content) for message in case.messages))
    read = sum(asked + earlier * _TOKENS_PER_ANSWER for earlier in range(turns))
    return Usage(read, turns * _TOKENS_PER_ANSWER)


def _judge_usage(plan: Plan, answers: Sequence[Case]) -> Usage:
    judge, once = plan.judge, {}
    for case in answers:
        if judge and case.id not in once:
            prompts = [judge.prompt_characters(case, m) for m in judged(plan.applying[case.id])]
            read = _tokens(sum(prompts)) + len(prompts) * _TOKENS_PER_ANSWER
            once[case.id] = Usage(read, len(prompts) * _TOKENS_PER_SCORE)
    return _total(once[case.id] for case in answers)


def _tokens(characters: int) -> int:
    return round(characters / _CHARACTERS_PER_TOKEN)


def _total(usages: Iterable[Usage]) -> Usage:
    return sum(usages, Usage())
