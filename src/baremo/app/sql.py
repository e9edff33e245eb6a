from baremo.config.project import Project
from baremo.store.named_queries import described, written_out
from baremo.store.store import Store
from baremo.store.user_sql import Selected


def sql(project: Project, *, query: str) -> Selected:
    """`query` is one SELECT, or the name of a named query or a view."""
    return Store(project.store_folder).select(written_out(query))


def readable() -> list[dict[str, str]]:
    """The named queries and the views, each with what it holds."""
    return [{"name": name, "kind": kind, "description": text} for name, kind, text in described()]
