"""calibration.lessons.json: what the judge has learnt on each metric. Masked, and meant for git."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache

from pydantic import ConfigDict, TypeAdapter, ValidationError

from baremo.config.project import Project
from baremo.domain.errors import InputError
from baremo.domain.files import replace_file
from baremo.domain.labels import Lesson
from baremo.domain.metrics import RUBRIC, top_score
from baremo.formats.text import read_text

FILE = "calibration.lessons.json"
_REMEDY = "Restore it from git, or delete it to go back to a judge that has learnt nothing."


def load_lessons(project: Project) -> dict[str, Lesson]:
    path = project.root / FILE
    if not path.exists():
        return {}
    try:
        lessons = _format().validate_json(read_text(path, FILE))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "it"
        raise InputError(f"{FILE}: {place} cannot be read ({first['msg']}).", _REMEDY) from None
    for metric, lesson in lessons.items():
        if mistake := _mistake(metric, lesson):
            raise InputError(f"{FILE}: on {metric}, {mistake}.", _REMEDY)
    return lessons


def save_lessons(project: Project, lessons: Mapping[str, Lesson]) -> None:
    written = _format().dump_json(dict(sorted(lessons.items())), indent=2, exclude_defaults=True)
    replace_file(project.root / FILE, written + b"\n")


def without_labels(lesson: Lesson, keys: Collection[str]) -> Lesson:
    """Instructions go with any label that they were drafted from, since they may quote it."""
    if any(label.item.key in keys for label in lesson.drafted_from):
        lesson = replace(lesson, instructions="", drafted_from=())
    return replace(lesson, examples=tuple(e for e in lesson.examples if e.item.key not in keys))


def _mistake(metric: str, lesson: Lesson) -> str | None:
    if any(not 0 <= example.value <= top_score(metric) for example in lesson.examples):
        return f"an example's value is not from 0 to {top_score(metric)}"
    if cut_off := lesson.cut_off:
        if metric == RUBRIC:
            return "there is a cut-off, which only a metric can have"
        if not (0 < cut_off.score < 1 and 0 < cut_off.counts_as <= 1):
            return "the cut-off is not between 0 and 1"
    return None


@cache
def _format() -> TypeAdapter[dict[str, Lesson]]:
    return TypeAdapter(dict[str, Lesson], config=ConfigDict(extra="forbid"))
