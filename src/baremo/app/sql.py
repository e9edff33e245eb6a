"""A user's questions to the history, in SQL."""

from baremo.app.human_estimates import HumanEstimates
from baremo.app.workspace import UseCases
from baremo.store.user_sql import Selected, catalogue


class Sql(UseCases):
    def select(self, query: str) -> Selected:
        """Run one SELECT, or a named query or a view by its name."""
        HumanEstimates(self.workspace).record()
        return self.store.select(query)

    @staticmethod
    def names() -> Selected:
        """The named queries and the views, each with what it holds. It needs no project."""
        return catalogue()
