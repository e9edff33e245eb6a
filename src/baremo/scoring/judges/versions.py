"""The versions of the judge's prompts. A calibration keeps the one that it was made with.

A version's text never changes. To reword a prompt, add a version and leave the others in place.
"""

from collections.abc import Callable

from baremo.config.project import Project
from baremo.domain.answers import Answer
from baremo.domain.cases import Case
from baremo.domain.labels import Lesson
from baremo.domain.metrics import Metric
from baremo.formats.json_values import as_object
from baremo.scoring.judges.calibration_file import readable_entries
from baremo.scoring.judges.client import Prompt
from baremo.scoring.judges.prompts import text_prompt
from baremo.scoring.judges.short_prompts import short_prompt

# By version, and then by `[judge] scoring`.
PROMPTS: dict[int, dict[str, Callable[[Case, Answer, Metric, Lesson], Prompt]]] = {
    1: {"text": text_prompt, "probabilities": short_prompt},
}


def calibrated_versions(project: Project, judge_name: str) -> dict[str, int]:
    """The version that each metric was calibrated with on this judge, if this baremo has it."""
    entries = {name: as_object(entry) for name, entry in readable_entries(project).items()}
    return {
        name: version
        for name, entry in entries.items()
        for version in PROMPTS
        if entry.get("judge") == judge_name and entry.get("prompt_version", 1) == version
    }
