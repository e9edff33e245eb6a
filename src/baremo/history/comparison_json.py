from typing import Any

from baremo.domain.comparisons import Comparison


def comparison_document(comparison: Comparison) -> dict[str, Any]:
    """What `compare --json` prints. The figures at the top are those of the leading metric."""
    figures = ("metric", "difference", "interval", "p_value", "detectable_drop")
    lists = ("changes", "metrics", "added", "removed", "edited", "reopened_bugs", "cases")
    return {
        "before": comparison.before,
        "after": comparison.after,
        "changed": comparison.changed,
        "incomparable": comparison.incomparable,
        "regressed": comparison.regressed,
        "undecided": comparison.undecided,
        **{name: getattr(comparison.lead, name, None) for name in figures},
        **{name: getattr(comparison, name) for name in lists},
    }
