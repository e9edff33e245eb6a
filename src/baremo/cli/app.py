"""The list of commands. Each is imported only when it is called."""

from cyclopts import App

from baremo import __version__

COMMANDS = {
    "demo": "Run the whole pipeline on a bundled project, with no key.",
    "init": "Write a commented project to edit.",
    "check": "Validate the config and the cases, and report the set's health.",
    "ingest": "Read production logs into anonymized questions.",
    "anonymize": "Mask personal data in text lines or JSONL.",
    "sample": "Pick new questions as candidate cases.",
    "cases": "List, accept, reject, suggest or export cases.",
    "bug": "Turn escaped bugs into regression cases.",
    "label": "Score a sample of answers yourself, blind.",
    "calibrate": "Measure the judge against labels.",
    "run": "Ask the target, score its answers and give the verdict.",
    "rescore": "Judge a run's answers again, with today's judge and rubric.",
    "overrule": "Replace one score with a person's, and decide again.",
    "import": "Add a run's JSON file to the history.",
    "compare": "Show what changed between two runs, and whether it is noise.",
    "trends": "Show the history of the verdict and its figures.",
    "thresholds": "Propose thresholds that the noise supports.",
    "report": "Write a run and its history as one HTML file.",
    "sql": "Ask the history a question in SQL.",
    "forget": "Erase data by log, case, user or age.",
    "serve": "Start the Prefect server, its UI and the schedules.",
}
_MODULES = {"import": "import_run"}

app = App(
    name="baremo",
    help="The regression suite for AI features: Go or No-Go before each release.",
    version=__version__,
    help_format="plaintext",
    help_formatter="plain",
    result_action="return_value",
    exit_on_error=False,
    print_error=False,
)

for position, (name, summary) in enumerate(COMMANDS.items()):
    module = f"baremo.cli.commands.{_MODULES.get(name, name)}"
    app.command(f"{module}:command", name=name, help=summary, sort_key=position)
