"""Placeholders that masking left where no answer can match them."""

from baremo.domain.cases import Case
from baremo.formats.values import as_text
from baremo.privacy.placeholders import PLACEHOLDER


def stray_placeholders(case: Case) -> list[str]:
    """Those in a reference or a check that stand for a value which the target is never given.

    At a run they are filled with made-up values, which no answer will hold.
    """
    wanted = " ".join([*case.expected, *(as_text(check.value) for check in case.checks)])
    if "[" not in wanted:
        return []
    given = [*(m.content for m in case.messages), *case.context]
    given += [as_text(case.vars), as_text(case.tool_results)]
    wholes = {whole for text in given for whole in PLACEHOLDER.findall(text)}
    stray = (held[0] for held in PLACEHOLDER.finditer(wanted) if held.groups() not in wholes)
    return list(dict.fromkeys(stray))
