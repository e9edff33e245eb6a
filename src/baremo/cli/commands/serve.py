from typing import TYPE_CHECKING, Any

from baremo.cli.launch import flows_module
from baremo.cli.options import DEFAULTS, Count, Name, Options
from baremo.cli.output import show, table
from baremo.config.project import load_project

if TYPE_CHECKING:
    from rich.console import Console


def command(*, port: Count = 4200, host: Name = "127.0.0.1", options: Options = DEFAULTS) -> None:
    """
    Parameters
    ----------
    port
        The port of the server and its UI.
    host
        The address to listen on. Beyond loopback, PREFECT_SERVER_API_AUTH_STRING must be set.
    """
    project = load_project(options.project)
    project.config.schedule.served()  # refuses a cron now, before the server's slow start
    with flows_module("serve.server").server_for(project, host, port) as url:
        deployments = flows_module("serve.deployments")
        runner, served = deployments.register(project)
        document = {"url": url, "timezone": project.config.schedule.timezone, "deployments": served}
        show(options, document, lambda console: _print_served(console, document))
        deployments.serve_until_interrupted(runner)


def _print_served(console: "Console", served: dict[str, Any]) -> None:
    rows = [(each["name"], each["cron"] or "by hand") for each in served["deployments"]]
    console.print(table(["deployment", f"schedule ({served['timezone']})"], rows))
    console.print(f"\nThe Prefect UI is at {served['url']}. Ctrl-C stops serving.")
