"""baremo from Python, so that a pytest test can gate a release. This module is the public API."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from baremo.app.runs.plan import RunOptions
from baremo.app.workspace import Workspace
from baremo.domain.errors import BaremoError
from baremo.domain.run_json import to_json
from baremo.reports.retrieval import document_with_findings

__all__ = ["BaremoError", "Result", "assert_go", "run"]


@dataclass(frozen=True)
class Result:
    """A run. `json` is what `baremo run --json` prints; `verdict` is None if it was stopped."""

    run_id: str
    verdict: str | None
    reasons: list[str]
    mean: float | None
    overall: float | None
    pass_rate: float | None
    missing: int
    exit_code: int
    json: dict[str, Any] = field(repr=False)

    def __bool__(self) -> bool:
        """True only for Go, so that `assert baremo.run()` is no false Go."""
        return self.verdict == "go"


def run(
    project: str | Path | None = None,
    *,
    baseline: str | Path | None = None,
    if_changed: bool = False,
    accept_set_change: bool = False,
    cases: Sequence[str] = (),
    tags: Sequence[str] = (),
    variant: str | None = None,
    fail_fast: bool = False,
) -> Result:
    """Do what `baremo run` does. Raises BaremoError where that exits 2."""
    options = RunOptions(
        cases=[cases] if isinstance(cases, str) else cases,
        tags=[tags] if isinstance(tags, str) else tags,
        baseline=None if baseline is None else str(baseline),
        if_changed=if_changed,
        accept_set_change=accept_set_change,
        variant=variant,
        fail_fast=fail_fast,
    )
    done = Workspace.open(project).runs.run(options)
    document = orjson.loads(to_json(document_with_findings(done.run) | {"reused": done.reused}))
    named = ("run_id", "verdict", "reasons", "mean", "overall", "pass_rate", "missing")
    return Result(
        **{name: document[name] for name in named},
        exit_code=done.run.outcome.exit_code,
        json=document,
    )


def assert_go(
    project: str | Path | None = None,
    *,
    baseline: str | Path | None = None,
    if_changed: bool = False,
    accept_set_change: bool = False,
) -> Result:
    """Run the whole set, and raise AssertionError, with the reasons, unless the verdict is Go."""
    __tracebackhide__ = True
    result = run(
        project, baseline=baseline, if_changed=if_changed, accept_set_change=accept_set_change
    )
    if not result:
        failing = [case["id"] for case in result.json["cases"] if case["passed"] is False]
        lines = [f"baremo run {result.run_id}: {result.verdict or 'stopped'}", *result.reasons]
        raise AssertionError("\n".join([*lines, *(f"  failing: {id}" for id in failing[:30])]))
    return result
