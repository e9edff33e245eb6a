"""A user's SQL: one SELECT or a named query. It reads only the views, and writes nothing."""

import difflib
import glob
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import Any

import duckdb
import orjson

from baremo.domain.errors import InputError
from baremo.store import views
from baremo.store.database import Database

# Some table functions act rather than read: enable_logging writes files from inside a SELECT.
_READING_FUNCTIONS = frozenset(
    {"range", "generate_series", "unnest", "repeat", "json_each", "json_tree"}
    | {"duckdb_views", "duckdb_columns", "duckdb_functions", "duckdb_types"}
)
_ABOUT_THE_QUERY = (duckdb.ParserException, duckdb.CatalogException)
_REMEDY = "`baremo sql --list` names the views and the named queries."


@dataclass(frozen=True)
class NamedQuery:
    name: str
    question: str
    sql: str


@dataclass(frozen=True)
class Selected:
    """Cells are JSON-like values or UTC times."""

    columns: list[str]
    rows: list[list[Any]]


@cache
def named_queries() -> dict[str, NamedQuery]:
    """Each file of sql/queries, whose first line is a comment with the question that it answers."""
    queries = {}
    for file in sorted((files("baremo.sql") / "queries").iterdir(), key=str):
        if file.name.endswith(".sql"):
            name, sql = file.name.removesuffix(".sql"), file.read_text("utf-8")
            queries[name] = NamedQuery(name, sql.splitlines()[0].removeprefix("-- "), sql)
    return queries


def catalogue() -> Selected:
    """Each named query and view, with what it holds."""
    rows = [[query.name, "query", query.question] for query in named_queries().values()]
    rows += [[name, "view", _description(text)] for name, text in views.definitions().items()]
    return Selected(["name", "kind", "description"], rows)


def select(db: Database, sql: str) -> Selected:
    """Run a SELECT, in which named queries can be read like views, or a query or view by name."""
    if re.fullmatch(r"[\w-]+", sql.strip()):
        sql = _by_name(sql.strip().lower().replace("-", "_"))
    named = list(dict.fromkeys(_named_in(sql)))
    wanted = views.named_in(" ".join([sql, *(query.sql for query in named)]))
    about_the_schema = re.search(r"(?i)\b(show|information_schema|duckdb_\w+)\b", sql)
    try:
        with db.connect(None if about_the_schema else wanted) as connection:
            for query in named:
                connection.execute(f"CREATE VIEW {query.name} AS {query.sql}")
            _confine(connection, db)
            _refuse_all_but_one_select(connection, sql)
            return _selected(connection.sql(sql))
    except orjson.JSONDecodeError:
        raise InputError("The query is nested too deeply.", "Split it with WITH.") from None
    except duckdb.PermissionException:
        raise InputError("The query reads a file outside the store.", _REMEDY) from None
    except duckdb.BinderException as error:
        raise InputError(
            str(error), '`baremo sql "DESCRIBE runs"` lists a view\'s columns.'
        ) from None
    except duckdb.Error as error:
        raise InputError(_without_cells(error), _REMEDY) from None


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


def _named_in(sql: str, own_name: str = "") -> Iterator[NamedQuery]:
    """The named queries that `sql` mentions, each after those that it reads itself."""
    words = set(re.findall(r"\w+", sql.lower())) - {own_name}
    for query in named_queries().values():
        if query.name in words:
            yield from _named_in(query.sql, query.name)
            yield query


def _confine(connection: duckdb.DuckDBPyConnection, db: Database) -> None:
    """Let the connection open no file but the store's commits."""
    # DuckDB checks both the views' escaped glob pattern and the paths that it matches.
    folder = f"{db.commits_folder.as_posix()}/"
    connection.execute("SET allowed_directories = ?", [[folder, glob.escape(folder)]])
    connection.execute("""
        SET TimeZone = 'UTC';
        SET python_enable_replacements = false;
        SET autoload_known_extensions = false;
        SET enable_external_access = false;
        SET lock_configuration = true;
    """)


def _refuse_all_but_one_select(connection: duckdb.DuckDBPyConnection, sql: str) -> None:
    ((written,),) = connection.execute("SELECT json_serialize_sql(?)", [sql]).fetchall()
    tree = orjson.loads(written)
    if tree.get("error_type") == "parser":
        raise InputError(f"The query is not valid SQL: {tree['error_message']}", _REMEDY)
    if tree["error"] or len(tree["statements"]) != 1 or _writes(tree):
        raise InputError(
            "`baremo sql` takes one SELECT, and nothing else: it cannot write.",
            "To keep a result, add --csv or --json and redirect the output.",
        )
    for table in _nodes(tree):
        if table.get("type") == "TABLE_FUNCTION":
            name = table["function"].get("function_name", "")
            if name.lower() not in _READING_FUNCTIONS:
                raise InputError(
                    f"`baremo sql` reads only the store's views, so it does not run {name}().",
                    "For more, open baremo.duckdb in the store's folder with any DuckDB client.",
                )


def _writes(tree: Any) -> bool:
    """Whether the query hides a statement that writes, as a WITH clause can."""
    kinds = {part["type"] for part in _nodes(tree) if isinstance(part.get("type"), str)}
    statements = {kind for kind in kinds if kind.endswith("_NODE")}
    return not statements <= {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    """Every node of a parsed query."""
    waiting = [tree]
    while waiting:
        part = waiting.pop()
        if isinstance(part, dict):
            yield part
            waiting += part.values()
        elif isinstance(part, list):
            waiting += part


def _selected(relation: duckdb.DuckDBPyRelation) -> Selected:
    # Times with a zone would need pytz; the connection's zone is UTC.
    cells = [
        f"#{place}::TIMESTAMP" if kind == "TIMESTAMP WITH TIME ZONE" else f"#{place}"
        for place, kind in enumerate(map(str, relation.types), 1)
    ]
    rows = relation.project(", ".join(cells)).fetchall()
    return Selected(_distinct(relation.columns), [list(map(_plain, row)) for row in rows])


def _distinct(columns: list[str]) -> list[str]:
    """Number the repeated names, which JSON would lose."""
    names: list[str] = []
    for column in columns:
        name, number = column, 1
        while name in names:
            name, number = f"{column}_{number}", number + 1
        names.append(name)
    return names


def _plain(cell: Any) -> Any:
    match cell:
        case datetime():
            return cell.astimezone(UTC) if cell.tzinfo else cell.replace(tzinfo=UTC)
        case Decimal():
            return float(cell)
        case timedelta():
            return cell.total_seconds()
        case int() if not -(2**63) <= cell < 2**63:
            return str(cell)
        case list() | tuple():
            return list(map(_plain, cell))
        case dict():
            return {str(key): _plain(value) for key, value in cell.items()}
    return cell if cell is None or isinstance(cell, str | int | float) else str(cell)


def _without_cells(error: duckdb.Error) -> str:
    """The error's message, cut before any stored text that it may quote."""
    if isinstance(error, _ABOUT_THE_QUERY):
        return str(error)
    kind, _, detail = str(error).partition(": ")
    start = re.split(r"""["':\n]""", detail)[0].rstrip(" ,.")
    return f"{kind}: {start}."
