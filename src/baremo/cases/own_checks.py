"""The names of the user's own checks, which a case may use as it uses the built-in ones."""

from collections.abc import Iterator
from typing import Self

from baremo.cases.checks import listed_checks, own_value
from baremo.cases.fields import ALIASES, HEADERS, INPUT_VARIABLES, is_remark, quoted_name
from baremo.config.metrics import OWN_NAME
from baremo.config.settings import Config
from baremo.domain.cases import Check
from baremo.domain.errors import ConfigError
from baremo.domain.metrics import BUILT_IN, RETRIEVAL, RUBRIC
from baremo.formats.literals import plain_copy
from baremo.formats.rows import Headers, Row, plain_name


class OwnChecks:
    """Reads them before the rest of a row, so that no later step needs to know their names."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self._names = names
        self._headers = Headers(dict.fromkeys(names, ()))

    @classmethod
    def of(cls, config: Config) -> Self:
        _refuse_bad_names(config)
        return cls(tuple(config.checks))

    def read(self, row: Row, *, in_sheet: bool = False) -> Row:
        """The row, with its own checks and their columns as `Check`s under `checks`."""
        if not self._names:
            return row
        if checks := [*listed_checks(row, self._names), *self._take_columns(row, in_sheet)]:
            row.cells["checks"] = checks
        return row

    def _take_columns(self, row: Row, in_sheet: bool) -> Iterator[Check]:
        others = [name for name in row.cells if name not in ALIASES and not is_remark(name)]
        for header in (name for name in others if not name.lower().startswith(("var.", "vars."))):
            if name := self._headers.known(header):
                value = row.cells.pop(header)
                yield Check(name, own_value(row, name, value) if in_sheet else plain_copy(value))
            elif near := self._headers.nearest(header):
                raise row.error(
                    f"{quoted_name(header)} is not a known check. Did you mean '{near}'?",
                    "Rename it; or, to keep it as a variable, put 'vars.' before its name.",
                )


NO_OWN_CHECKS = OwnChecks(())


def _refuse_bad_names(config: Config) -> None:
    """Names are compared as headers are, without case, accents or punctuation."""
    judged = (name for name in config.metrics if name not in config.own_metrics)
    metrics = (RUBRIC, *BUILT_IN, *RETRIEVAL, *judged)
    taken = {plain_name(name): f"the metric '{name}'" for name in metrics}
    for kind, names in (("check", config.checks), ("metric", config.own_metrics)):
        for name in names:
            if not OWN_NAME.fullmatch(name):
                raise ConfigError(
                    f"'{name}' cannot be the name of a {kind} of your own.",
                    "Use up to 60 letters, digits, _ and -, and start with a letter.",
                )
            if rival := taken.get(plain_name(name)) or _in_a_case(name):
                raise ConfigError(
                    f"The name of your {kind} '{name}' is taken by {rival}.",
                    f"Give it another name under [{kind}s] in baremo.toml.",
                )
            taken[plain_name(name)] = f"your {kind} '{name}'"


def _in_a_case(name: str) -> str | None:
    """What the name already means in a case file."""
    if known := HEADERS.known(name):
        return f"the built-in check or case field '{known}'"
    if is_remark(name) or plain_name(name) in INPUT_VARIABLES:
        return "a column that holds a case's input or notes"
    return None
