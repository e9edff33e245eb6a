from baremo.app.runs.rescore import rescore
from baremo.cli.launch import launch
from baremo.cli.options import DEFAULTS, Options
from baremo.cli.output import show
from baremo.cli.run_summary import print_run
from baremo.config.project import load_project
from baremo.domain.run_json import run_document


def command(run: str, /, *, options: Options = DEFAULTS) -> int:
    """
    Parameters
    ----------
    run
        The run's id, its start, or `last`.
    """
    again = launch(rescore, load_project(options.project), run=run)
    show(options, run_document(again), lambda console: print_run(console, again))
    return again.outcome.exit_code
