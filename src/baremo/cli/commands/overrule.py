from typing import Annotated

from cyclopts import Parameter

from baremo.app.overrule import overrule
from baremo.cli.launch import launch
from baremo.cli.options import DEFAULTS, Count, Name, Options, Text
from baremo.cli.output import show
from baremo.cli.run_summary import print_run
from baremo.config.project import load_project
from baremo.domain.metrics import RUBRIC
from baremo.domain.run_json import run_document


def command(
    run: str,
    /,
    *,
    case: Annotated[str, Parameter(metavar="ID")],
    score: float,
    by: Name,
    reason: Text,
    repeat: Count = 1,
    metric: Name = RUBRIC,
    options: Options = DEFAULTS,
) -> int:
    """
    Parameters
    ----------
    run
        The run's id, its start, or `last`.
    case
        The case's id.
    score
        0, 1 or 2 on the rubric; from 0 to 1 on a metric.
    by
        Who overrules the judge.
    reason
        Why.
    repeat
        Which of the case's answers, from 1.
    metric
        Which of the answer's scores.
    """
    decided = launch(
        overrule,
        load_project(options.project),
        run=run,
        case=case,
        repeat=repeat,
        metric=metric,
        score=score,
        by=by,
        reason=reason,
    )
    show(options, run_document(decided), lambda console: print_run(console, decided))
    return decided.outcome.exit_code
