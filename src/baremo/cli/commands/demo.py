from pathlib import Path

from baremo.cli.folders import named_folder
from baremo.cli.launch import launch, prefect_session
from baremo.cli.options import DEFAULTS, Options
from baremo.cli.output import console, show
from baremo.domain.crashes import Crash


def command(dir: Path | None = None, /, *, options: Options = DEFAULTS) -> int:
    """
    Parameters
    ----------
    dir
        A new or empty folder to leave the project in. By default, baremo-demo.
    """
    from baremo.app.demo import demo, demo_project
    from baremo.cli.demo_story import Story

    with demo_project(named_folder(dir, options)) as project:
        story = Story(project.root, console(stderr=options.json))
        story.begin()
        with prefect_session(project):
            for outcome in demo(project, launch):
                story.tell(outcome)
    show(options, story.document(), story.end)
    return 0 if story.went_as_told else Crash.exit_code
