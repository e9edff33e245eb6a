"""What `--dry-run` shows: requests, tokens and money."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from baremo.cli.output import say, table
from baremo.domain.runs import BASE
from baremo.domain.text import counted
from baremo.reports.costs import money
from baremo.reports.words import Words

if TYPE_CHECKING:
    from rich.console import Console

    from baremo.app.runs.estimate import Estimate

_SAY = Words("en")
_COLUMNS = ["", "requests", "tokens, about", "cost, about"]
_PAYEES = ("target", "judge", "simulator")


def print_estimate(console: Console, estimate: Estimate) -> None:
    console.print(f"{counted(estimate.cases, 'case')}, {counted(estimate.answers, 'answer')}.")
    rows = [
        (
            name,
            f"{getattr(estimate, f'{name}_requests'):,}",
            f"{getattr(estimate, f'{name}_tokens'):,}",
            money(getattr(estimate, f"{name}_cost"), estimate.currency, _SAY),
        )
        for name in _PAYEES[: 2 + bool(estimate.simulator_requests)]
    ]
    console.print(table(_COLUMNS, [*rows, _in_all("in all", [estimate])]))
    _print_notes(console, [estimate])
    _ask_for_prices(console, _unpriced([estimate]))


def print_estimates(console: Console, estimates: dict[str, Estimate]) -> None:
    rows = [_in_all(name, [estimate]) for name, estimate in estimates.items()]
    console.print(table(_COLUMNS, [*rows, _in_all("in all", list(estimates.values()))]))
    _print_notes(console, list(estimates.values()))
    tables = [
        f"variants.{name}" if payee == "target" and name != BASE else payee
        for name, estimate in estimates.items()
        for payee in _unpriced([estimate])
    ]
    _ask_for_prices(console, list(dict.fromkeys(tables)))


def _in_all(name: str, estimates: list[Estimate]) -> tuple[str, str, str, str]:
    known = [each.cost for each in estimates if each.cost is not None]
    cost = money(sum(known) if known else None, estimates[0].currency, _SAY)
    requests, tokens = sum(e.requests for e in estimates), sum(e.tokens for e in estimates)
    at_least = "at least " if known and _unpriced(estimates) else ""
    return name, f"{requests:,}", f"{tokens:,}", at_least + cost


def _unpriced(estimates: Iterable[Estimate]) -> list[str]:
    return [name for name in _PAYEES if any(getattr(e, f"{name}_cost") is None for e in estimates)]


def _print_notes(console: Console, estimates: list[Estimate]) -> None:
    first = estimates[0]
    say(console, "Nothing was called. Retries and tool loops would add requests.")
    if first.reuses_scores:
        say(console, "The judge's figures are for every score, so reused ones will lower them.")
    if first.measured:
        say(console, f"The tokens of the {' and the '.join(first.measured)} follow the last run's.")
    if first.target_requests and "target" not in first.measured:
        say(console, "The target's tokens are a guess, without any passages that it retrieves.")


def _ask_for_prices(console: Console, tables: list[str]) -> None:
    if tables:
        say(console, f"For the cost, add `prices` to {' and '.join(f'[{t}]' for t in tables)}.")
