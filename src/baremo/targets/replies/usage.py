"""What a target's reply says that it used, and what that costs."""

from collections.abc import Sequence
from typing import Any

from baremo.config.costs import PricesConfig, UsageConfig, priced
from baremo.domain.answers import Usage
from baremo.formats.messages.usage import usage_at

# As OpenAI, LangChain and Gemini name it; then in the events of Anthropic, Responses and Dify.
_USUAL_PATHS = (
    *("usage", "usage_metadata", "usageMetadata"),
    *("message.usage", "response.usage", "metadata.usage"),
)
_USUAL_FIELDS = frozenset(path.partition(".")[0] for path in _USUAL_PATHS)


def read_usage(
    documents: Sequence[Any], written: UsageConfig | None, prices: PricesConfig | None
) -> Usage:
    """A stream's events give running totals, so the highest of each count is the reply's."""
    if written:
        found = [written.read(document) for document in documents]
    else:
        likely = (d for d in documents if isinstance(d, dict) and not _USUAL_FIELDS.isdisjoint(d))
        found = [usage_at(document, path) for document in likely for path in _USUAL_PATHS]
    usage = Usage(
        max((each.input_tokens for each in found), default=0),
        max((each.output_tokens for each in found), default=0),
        max((each.cached_tokens for each in found), default=0),
    )
    # With one of the two counts, the cost would pass for whole and be too low.
    return priced(usage if usage.input_tokens and usage.output_tokens else Usage(), prices)
