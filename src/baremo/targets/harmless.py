"""A case that is safe to send to a target only to see that it answers."""

from collections.abc import Sequence
from dataclasses import replace

from baremo.domain.cases import Case
from baremo.domain.errors import ConfigError
from baremo.targets.target import Target

_GREETINGS = {"en": "Hello", "es": "Hola"}


def harmless_case(of_set: Sequence[Case], target: Target, language: str) -> Case:
    """One that takes a single call and asks for nothing irreversible; else a greeting."""
    cases = [replace(case, checks=()) for case in of_set]
    greeting = _GREETINGS[language]
    fit = [
        *sorted(cases, key=lambda case: case.critical is not None),
        Case("", greeting),
        *(Case("", greeting, vars=case.vars) for case in cases),
    ]
    for case in fit:
        if not case.is_irreversible and target.requests_for(case) <= 1 and not target.refuse(case):
            return case
    raise ConfigError(
        f"There is no case to try the target with: {target.refuse(Case('', greeting))}.",
        "Add a case that has it, and try again.",
    )
