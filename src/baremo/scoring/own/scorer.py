"""Scores an own check or metric by calling the user's function in a worker process."""

import asyncio
from dataclasses import dataclass, field, replace
from typing import Any

from baremo.checks.registry import CHECK_TYPES
from baremo.domain.answers import Answer, CheckResult, Missing, Score, ScoredAnswer
from baremo.domain.cases import Case, Check
from baremo.domain.metrics import Metric
from baremo.formats.json_values import well_formed
from baremo.runtime.excerpt import excerpt
from baremo.runtime.processes import ProcessFault
from baremo.runtime.python_pool import WorkerPool, what_it_raised
from baremo.scoring.own.arguments import are_masked, arguments_for
from baremo.scoring.own.functions import OwnCode, open_pool

_MASKED = "cannot be run on a stored answer that was masked. Make a new run."


@dataclass(frozen=True)
class OwnScorer:
    """With `is_stored`, answers come from the store, where masking may hide why one fails."""

    code: OwnCode
    is_stored: bool = False
    pools: dict[str, WorkerPool] = field(default_factory=dict)
    is_free = True

    async def score(self, case: Case, answer: Answer, criterion: Check | Metric) -> Score | Missing:
        is_check = isinstance(criterion, Check)
        name = criterion.kind if isinstance(criterion, Check) else criterion.name
        function = self.code.functions[name]
        value = criterion.value if isinstance(criterion, Check) else None
        arguments = arguments_for(function, self._with_defaults(case), answer, value)
        if lacking := set(function.needs) - arguments.keys():
            return Missing(f"{function.title} takes `{lacking.pop()}`, which were not recorded")
        if self.is_stored and are_masked(arguments):
            return Missing(f"{function.title} {_MASKED}")
        try:
            outcome = await self._call(function.place, function.name, arguments)
        except ProcessFault as fault:
            return Missing(f"{function.title} {fault.cause}", fault.timed_out)
        if problem := _problem(outcome, is_check):
            return Missing(f"{function.title} {well_formed(problem)}")
        return _score(outcome, name)

    async def aclose(self) -> None:
        pools = [self.pools.pop(place) for place in list(self.pools)]
        await asyncio.gather(*(pool.aclose() for pool in pools))

    def _with_defaults(self, case: Case) -> Case:
        """A stored case lacks the variables that [target] gave it."""
        defaults = getattr(self.code.project.config.target, "vars", {})
        lacking = {name: value for name, value in defaults.items() if case.vars.get(name) is None}
        return replace(case, vars=case.vars | lacking) if lacking else case

    async def _call(self, place: str, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        project = self.code.project
        if place not in self.pools:
            self.pools[place] = open_pool(project, place)
        timeout = project.config.own_code.timeout or project.config.timeout
        return await self.pools[place].call({"function": name, "arguments": arguments}, timeout)


def to_score_again(code: OwnCode, scored: ScoredAnswer, *, code_changed: bool) -> ScoredAnswer:
    """A stored answer without its scores. Those of unchanged code stay: it saw them unmasked."""
    if not code_changed:
        return replace(
            scored, scores={n: s for n, s in scored.scores.items() if n in code.functions}
        )
    checks = tuple(
        check
        if check.kind in CHECK_TYPES or isinstance(scored.answer, Missing)
        else CheckResult(check.kind, None, f"the check {check.kind} is no longer in baremo.toml")
        for check in scored.checks
    )
    return replace(scored, checks=checks, scores={})


def _problem(outcome: dict[str, Any], is_check: bool) -> str | None:
    """Why the outcome is no result. A wrong value is not quoted, since it may be personal."""
    if "raised" in outcome:
        return what_it_raised(outcome)
    wanted = "True or False" if is_check else "a number from 0 to 1"
    if "other" in outcome:
        return f"returned {outcome['other']}; it must return {wanted}, alone or with a text"
    result = outcome["result"]
    if isinstance(result, bool) != is_check:
        return f"returned a {'number' if is_check else 'boolean'}; it must return {wanted}"
    if result is None or not 0 <= result <= 1:
        return f"returned a number that is off the scale; it must return {wanted}"
    return None


def _score(outcome: dict[str, Any], name: str) -> Score:
    result, reason = outcome["result"], excerpt(well_formed(outcome["reason"] or ""))
    return Score(float(result), reason or ("" if result is True else f"{name} returned {result}"))
