"""Opens the judge that baremo.toml names. Opening it makes no request."""

from baremo.config.project import Project
from baremo.privacy.anonymizer import Anonymizer
from baremo.scoring.judges.client import JudgeClient
from baremo.scoring.judges.remote import RemoteJudge, Writer
from baremo.scoring.scorer import Judge


def open_judge(project: Project, anonymizer: Anonymizer) -> Judge:
    config = project.config.judge
    if config.provider == "local":
        from baremo.scoring.judges.embedded.judge import EmbeddedJudge

        return EmbeddedJudge(project)
    return RemoteJudge(config.provider, config, JudgeClient(project, config, anonymizer))


def open_writer(project: Project, anonymizer: Anonymizer) -> Writer | None:
    """The judge's model as a writer of text, or None for the local judge."""
    config = project.config.judge
    return None if config.provider == "local" else Writer(JudgeClient(project, config, anonymizer))
