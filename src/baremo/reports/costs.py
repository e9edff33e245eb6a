"""What a run spent, in words: each model apart, and what is not known."""

import math
from collections.abc import Iterable

from baremo.domain.costs import Costs, Spent
from baremo.reports.words import Words

_SIGNIFICANT_DIGITS = 3


def money(amount: float | None, currency: str | None, say: Words) -> str:
    """With enough decimals that a small cost never reads as nothing."""
    if amount is None:
        return say("unknown")
    decimals = _SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(amount)) if amount > 0 else 0
    shown = say.number(amount, f",.{0 if amount >= 1000 or not amount else max(decimals, 2)}f")
    return f"{shown} {currency}" if currency else shown


def total(costs: Iterable[Costs], say: Words) -> str | None:
    """All the money, which is "at least" that if part is unknown. None if none of it is known."""
    runs = list(costs)
    parts = [spent for each in runs for spent in each.parts.values() if spent.replies]
    if not (known := [spent.cost for spent in parts if spent.cost is not None]):
        return None
    amount = money(sum(known), runs[0].currency, say)
    return say("at_least", amount=amount) if any(spent.unknown for spent in parts) else amount


def shares(costs: Costs, say: Words) -> list[tuple[str, str]]:
    """A line for each model that was called, with its name."""
    lines = []
    for name, spent in costs.parts.items():
        reused = costs.reused_scores if name == "judge" else 0
        clauses = [_share(spent, costs.currency, say)] if spent.replies else []
        clauses += [say("reused_scores", reused)] if reused else []
        if clauses:
            lines.append((say.name("payee", name), "; ".join(clauses)))
    return lines


def _share(spent: Spent, currency: str | None, say: Words) -> str:
    if spent.cost is None:
        tokens = say("n_tokens", spent.tokens)
        return say("no_prices", tokens=tokens) if spent.tokens else say("no_token_counts")
    known = f"{say('n_tokens', spent.tokens)}, {money(spent.cost, currency, say)}"
    return f"{known}; {say('unknown_replies', spent.unknown)}" if spent.unknown else known
