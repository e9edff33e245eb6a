from baremo.domain.cases import Case
from baremo.domain.fingerprints import fingerprint


def case_version(case: Case) -> str:
    """A fingerprint of what a masked case asks and expects. Scores compare only within one.

    Tags, repeats and the like are left out, and so are `answer` and `context`, which a `recorded`
    target changes from run to run.
    """
    return fingerprint(
        (case.input, case.expected, case.criteria, case.checks, case.vars, case.tool_results)
    )
