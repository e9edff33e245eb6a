"""Opens the judge that baremo.toml names. Opening it makes no request."""

from collections.abc import Mapping

from baremo.config.project import Project
from baremo.domain.errors import ConfigError
from baremo.domain.labels import Lesson
from baremo.privacy.anonymizer import Anonymizer
from baremo.scoring.judges.client import JudgeClient
from baremo.scoring.judges.cut_offs import JudgeWithCutOffs
from baremo.scoring.judges.lessons import FILE, load_lessons
from baremo.scoring.judges.probabilities import ProbabilityJudge
from baremo.scoring.judges.remote import RemoteJudge, Writer, judge_name
from baremo.scoring.judges.versions import calibrated_versions
from baremo.scoring.scorer import Judge


def open_judge(
    project: Project,
    anonymizer: Anonymizer,
    lessons: Mapping[str, Lesson] | None = None,
    *,
    newest_prompts: bool = False,
) -> Judge:
    """The judge as it was calibrated, with the project's lessons and its version of the prompts."""
    lessons = load_lessons(project) if lessons is None else lessons
    judge = _taught(project, anonymizer, lessons, newest_prompts)
    cut_offs = {metric: each.cut_off for metric, each in lessons.items() if each.cut_off}
    return JudgeWithCutOffs(judge, cut_offs) if cut_offs else judge


def _taught(
    project: Project, anonymizer: Anonymizer, lessons: Mapping[str, Lesson], newest_prompts: bool
) -> Judge:
    config = project.config.judge
    if config.provider == "local":
        from baremo.scoring.judges.embedded.judge import EmbeddedJudge

        if any(lesson.instructions or lesson.examples for lesson in lessons.values()):
            raise ConfigError(
                f"The local judge cannot read the instructions and examples in {FILE}.",
                "Delete that file, or choose the judge that learnt them under [judge].",
            )
        return EmbeddedJudge(project)
    name = judge_name(config.provider, config)
    versions = {} if newest_prompts else calibrated_versions(project, name)
    kind = ProbabilityJudge if config.scoring == "probabilities" else RemoteJudge
    client = JudgeClient(project, config, anonymizer)
    return kind(config.provider, config, client, lessons, versions)


def open_writer(project: Project, anonymizer: Anonymizer) -> Writer | None:
    """The judge's model as a writer of text, or None for the local judge."""
    config = project.config.judge
    return None if config.provider == "local" else Writer(JudgeClient(project, config, anonymizer))
