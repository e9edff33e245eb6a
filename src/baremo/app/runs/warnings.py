"""What a finished run shows to be wrong with its settings, though it changes no verdict."""

from baremo.app.runs.plan import Plan
from baremo.domain.costs import Costs
from baremo.domain.progress import notice
from baremo.domain.runs import Run
from baremo.domain.text import named_cases


def warn_of_silent_users(run: Run) -> None:
    """A misspelt `when` or a broken bot ends the conversation at once, and nothing is forbidden."""
    simulated = {case.id for case in run.cases if case.simulated_user and not case.goal}
    passed = simulated & {result.id for result in run.outcome.cases if result.passed}
    silent = {
        scored.case_id
        for scored in run.answers
        if scored.case_id in passed
        and not any(turn.role == "user" and not turn.scripted for turn in scored.answer.turns)
    }
    if silent:
        notice(
            f"The simulated user said nothing in {named_cases(sorted(silent))}, which passed: no "
            "`when` was found in the bot's reply. Mend the `replies`, or check the outcome too."
        )


def warn_of_uncounted_cost(plan: Plan, run: Run) -> None:
    """Prices and a budget do nothing to a reply that does not count its tokens."""
    config, parts = plan.project.config, Costs.of(run).parts
    for table, prices in plan.prices.items():
        spent = parts[table]
        has_a_path = table == "target" and config.target is not None and config.target.usage
        if (prices and spent.unknown) or (has_a_path and spent.replies and not spent.tokens):
            name = f"variant {run.variant}" if run.variant and table == "target" else f"the {table}"
            budget = " and [budget] cannot limit it" if config.budget.cost else ""
            remedy = " Set `usage` in [target] to where a reply has them." * (table == "target")
            notice(
                f"No tokens were counted in {spent.unknown:,} of {spent.replies:,} replies of "
                f"{name}, so their cost is unknown{budget}.{remedy}"
            )
