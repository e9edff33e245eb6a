"""A test's options and other keys: those that are implemented, and the names of the rest."""

from collections.abc import Iterator
from typing import Any

from baremo.cases.fields import ALIASES, is_remark
from baremo.cases.promptfoo.assertions import GRADED
from baremo.cases.promptfoo.tests import Test, is_set
from baremo.formats.values import as_number

# A `provider` here is the model that grades, which [judge] names.
_OPTIONS = (
    *("disableVarExpansion", "disableDefaultAsserts", "repeat"),
    *("provider", "disableConversationVar"),
)


def unsupported_settings(test: Test) -> Iterator[str]:
    cells = test.row.cells
    yield from (k for k, v in test.options.items() if k not in _OPTIONS and is_set(v))
    for name, value in test.settings.items():
        if name == "threshold":
            is_read = _needs_every_assertion(value, cells["assert"])
        else:
            is_read = name == "options" and isinstance(value, dict)
        if is_set(value) and not is_read:
            yield name
    if isinstance(cells.get("metadata"), dict) and "conversationId" in cells["metadata"]:
        yield "conversationId"
    if isinstance(variables := cells.get("vars"), dict):
        yield from ("$ref" for v in (variables, *variables.values()) if _is_pointer(v))
    if variables and not (test.columns or test.is_own_case):
        others = (name for name in cells if name not in ALIASES and not is_remark(name))
        yield from (name for name in others if not name.startswith("vars."))


def _is_pointer(value: Any) -> bool:
    return isinstance(value, dict) and "$ref" in value


def _needs_every_assertion(written: Any, assertions: list[Any]) -> bool:
    """Whether a test's threshold asks for what checks do: that all pass, and no more."""
    threshold = as_number(written)
    if not assertions:
        return True
    if threshold is None or not all(map(_scores_all_or_nothing, assertions)):
        return False
    weights = [as_number(assertion.get("weight", 1)) or 0 for assertion in assertions]
    return min(weights) > 0 and (sum(weights) - min(weights)) / sum(weights) < threshold <= 1


def _scores_all_or_nothing(assertion: Any) -> bool:
    return isinstance(assertion, dict) and assertion.get("type") not in (
        None,
        "assert-set",
        *GRADED,
    )
