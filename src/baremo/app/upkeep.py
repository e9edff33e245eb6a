from baremo.app.forget import finish_erasures
from baremo.config.project import Project
from baremo.store.store import Store


def ready_store(project: Project) -> None:
    """What every command does first, so that none works on a part of the store."""
    Store(project.store_folder).refuse_damage()
    finish_erasures(project)
