"""Writes docs/reference/schema.md from the views' own comments and the named queries.

python scripts/schema_page.py
"""

import tempfile
from itertools import groupby
from pathlib import Path

from baremo.store.store import Store
from baremo.store.user_sql import named_queries

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "schema.md"
_COLUMNS = """
    SELECT view_name, views.comment, column_name, data_type, columns.comment
    FROM duckdb_views() AS views JOIN duckdb_columns() AS columns ON table_oid = view_oid
    WHERE NOT views.internal AND views.schema_name = 'main'
    ORDER BY view_name, column_index
"""
_OPENING = """# Schema

The views and named queries that [`baremo sql`](sql.md) reads. Times are UTC, and text is masked.
`python scripts/schema_page.py` writes this page from `sql/`.
"""


def described_columns() -> list[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        return Store(Path(folder)).select(_COLUMNS).rows


def page() -> str:
    lines = [_OPENING, "## Named queries\n", "| name | question |", "|---|---|"]
    lines += [f"| `{query.name}` | {query.question} |" for query in named_queries().values()]
    for (view, about), columns in groupby(described_columns(), key=lambda row: row[:2]):
        lines += [f"\n## `{view}`\n\n{about}\n", "| column | type | meaning |", "|---|---|---|"]
        lines += [f"| `{name}` | {kind} | {meaning} |" for *_, name, kind, meaning in columns]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
