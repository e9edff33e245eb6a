"""What `baremo sql` knows by name: the queries of sql/queries, and the views."""

import difflib
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from baremo.domain.errors import InputError
from baremo.store import views


@dataclass(frozen=True)
class NamedQuery:
    name: str
    question: str
    sql: str


@cache
def named_queries() -> dict[str, NamedQuery]:
    """Each file of sql/queries, whose first line is a comment with the question that it answers."""
    queries = {}
    for file in sorted((files("baremo.sql") / "queries").iterdir(), key=str):
        if file.name.endswith(".sql"):
            name, sql = file.name.removesuffix(".sql"), file.read_text("utf-8")
            queries[name] = NamedQuery(name, sql.splitlines()[0].removeprefix("-- "), sql)
    return queries


def written_out(query: str) -> str:
    """The SQL that a bare name stands for. Anything else is SQL already."""
    if re.fullmatch(r"[\w-]+", query.strip()):
        return _by_name(query.strip().lower().replace("-", "_"))
    return query


def described() -> list[tuple[str, str, str]]:
    """Each name, whether it is a query or a view, and what it holds."""
    queries = [(query.name, "query", query.question) for query in named_queries().values()]
    return queries + [(n, "view", _description(text)) for n, text in views.definitions().items()]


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
