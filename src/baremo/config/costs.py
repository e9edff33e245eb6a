"""What calls cost: prices, where a reply counts its tokens, and the [budget] table."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, model_validator

from baremo.config.types import Count, Number, Section
from baremo.domain.answers import Usage
from baremo.formats.messages.usage import tokens_at, usage_at

Price = Annotated[float, Number, Field(ge=0)]


class PricesConfig(Section):
    """Prices for a million tokens, in the project's currency."""

    input: Price
    output: Price
    cached_input: Price | None = None


def priced(usage: Usage, prices: PricesConfig | None) -> Usage:
    """The usage with its cost. If the prompt was not counted, the cost is unknown and not low."""
    if prices is None:
        return usage
    cached = prices.input if prices.cached_input is None else prices.cached_input
    if not usage.input_tokens and any((prices.input, prices.output, cached)):
        return Usage()
    cost = (
        (usage.input_tokens - usage.cached_tokens) * prices.input
        + usage.cached_tokens * cached
        + usage.output_tokens * prices.output
    )
    return replace(usage, cost=cost / 1_000_000)


class UsageConfig(Section):
    """The `path` of a reply's usage in a known shape, or else a path for each count."""

    path: str = ""
    input: str = ""
    output: str = ""
    cached_input: str = ""

    @model_validator(mode="before")
    @classmethod
    def _one_form(cls, written: Any) -> Any:
        table = {"path": written} if isinstance(written, str) else written
        given = {key for key, path in table.items() if path} if isinstance(table, dict) else set()
        if given != {"path"} and ("path" in given or not given >= {"input", "output"}):
            raise ValueError('it takes a path, or one for each count: { input = "", output = "" }')
        return table

    def read(self, document: Any) -> Usage:
        if self.path:
            return usage_at(document, self.path)
        read = tokens_at(document, self.input)
        cached = tokens_at(document, self.cached_input) if self.cached_input else 0
        # With one of the two counts, the cost would pass for whole and be too low.
        written = tokens_at(document, self.output)
        return Usage(read, written, min(read, cached)) if read and written else Usage()


class BudgetConfig(Section):
    """What one start of a run may spend, target and judge together."""

    requests: Count | None = None
    tokens: Count | None = None
    cost: Annotated[float, Number, Field(gt=0)] | None = None
