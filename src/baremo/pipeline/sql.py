import difflib
import re

from baremo.config.project import Project
from baremo.domain.errors import InputError
from baremo.store import views
from baremo.store.store import Store
from baremo.store.user_sql import Selected, named_queries, select


def sql(project: Project, *, query: str) -> Selected:
    """`query` is one SELECT, or the name of a named query or a view."""
    if re.fullmatch(r"[\w-]+", query.strip()):
        query = _by_name(query.strip().lower().replace("-", "_"))
    return select(Store(project.store_folder), query)


def readable() -> list[dict[str, str]]:
    """The named queries and the views, each with what it holds."""
    queries = [(q.name, "query", q.question) for q in named_queries().values()]
    described = [(name, "view", _description(text)) for name, text in views.definitions().items()]
    return [
        {"name": name, "kind": kind, "description": description}
        for name, kind, description in queries + described
    ]


def _by_name(name: str) -> str:
    if name in named_queries():
        return named_queries()[name].sql
    if name in views.definitions():
        return f"SELECT * FROM {name}"
    near = difflib.get_close_matches(name, [*named_queries(), *views.definitions()], n=1)
    raise InputError(
        f"There is no named query '{name}'." + (f" Did you mean '{near[0]}'?" if near else ""),
        "`baremo sql --list` names them. Put SQL of your own in quotes.",
    )


def _description(definition: str) -> str:
    comment = re.search(r"COMMENT ON VIEW \S+\s+IS\s+'((?:[^']|'')*)'", definition)
    return comment[1].replace("''", "'") if comment else ""
