"""A user's questions to the history, in SQL."""

from baremo.app.workspace import UseCases
from baremo.store.named_queries import described, written_out
from baremo.store.user_sql import Selected

__all__ = ["Selected", "Sql"]


class Sql(UseCases):
    def select(self, query: str) -> Selected:
        """Run one SELECT, or a named query or a view by its name."""
        return self.store.select(written_out(query))

    @staticmethod
    def names() -> Selected:
        """The named queries and the views, each with what it holds. It needs no project."""
        return Selected(["name", "kind", "description"], [list(entry) for entry in described()])
