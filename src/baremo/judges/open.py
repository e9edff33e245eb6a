"""The judge that the config names, and never another. Opening one calls nothing."""

from baremo.config.project import Project
from baremo.judges.judge import Judge
from baremo.judges.outlet import Outlet
from baremo.judges.remote import RemoteJudge
from baremo.judges.writer import Writer
from baremo.privacy.anonymizer import Anonymizer


def open_judge(project: Project, anonymizer: Anonymizer) -> Judge:
    config = project.config.judge
    if config.provider == "local":
        from baremo.judges.embedded.judge import EmbeddedJudge

        return EmbeddedJudge(project)
    return RemoteJudge(config.provider, config, Outlet(project, config.provider, anonymizer))


def open_writer(project: Project, anonymizer: Anonymizer) -> Writer | None:
    """None for the embedded judge, which cannot write."""
    provider = project.config.judge.provider
    return None if provider == "local" else Writer(Outlet(project, provider, anonymizer))
