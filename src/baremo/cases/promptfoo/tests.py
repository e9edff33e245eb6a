"""A promptfoo test as it is written, and how it inherits defaults."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from baremo.formats.literals import texts_of
from baremo.formats.rows import Row

_SETTINGS = ("options", "threshold", "provider", "providers", "prompts", "assertScoringFunction")


@dataclass(frozen=True)
class PromptfooTest:
    """A row with its surroundings.

    `folder` holds its file, and `columns` are those of its sheet, if it comes from one. `settings`
    are its keys that are neither fields nor variables, and `config` is the config that it is in.
    """

    row: Row
    folder: Path
    columns: frozenset[str] = frozenset()
    settings: dict[str, Any] = field(default_factory=dict)
    config: dict[str, Any] = field(default_factory=dict)

    @property
    def is_own_case(self) -> bool:
        """Whether it is written as baremo's cases are, in which a text is never a template."""
        return not self.columns and "input" in self.row.cells

    @property
    def options(self) -> dict[str, Any]:
        options = self.settings.get("options")
        return options if isinstance(options, dict) else {}

    def has_option(self, name: str) -> bool:
        return self.options.get(name) in (True, "True", "TRUE")

    def take_settings(self) -> None:
        """Moves settings out of the cells. In a sheet or a plain case, they are variables."""
        cells = self.row.cells
        is_plain = self.is_own_case and "vars" not in cells
        for name in () if self.columns else _SETTINGS:
            if name in cells and (not is_plain or isinstance(cells[name], dict)):
                self.settings[name] = cells.pop(name)


def are_tests(rows: list[Row]) -> bool:
    """Whether the rows are written in promptfoo's way."""
    names = {name for row in rows for name in row.cells}
    if "assert" in names or any(name.startswith("__") for name in names):
        return True
    return "vars" in names and "input" not in names


def with_defaults(
    test: PromptfooTest, default: PromptfooTest, *, asserts: bool = True
) -> PromptfooTest:
    """The test with what it inherits from a config's defaultTest or a scenario's settings."""
    own, inherited = test.row.cells, default.row.cells
    cells = _merged(inherited, own, "vars", "metadata")
    cells["checks"] = [*as_list(own.get("checks")), *as_list(inherited.get("checks"))]
    cells["assert"] = as_list(own.get("assert"))
    cells["assert"] += as_list(inherited.get("assert")) if asserts else []
    cells["unsupported"] = [
        *texts_of(own.get("unsupported")),
        *texts_of(inherited.get("unsupported")),
    ]
    if isinstance(variables := cells.get("vars"), dict):
        # An empty cell is an empty text, which takes the default's place too.
        blank = test.columns - own.keys()
        cells["vars"] = variables | {name: "" for name in variables if name in blank}
    return replace(
        test,
        row=Row(test.row.place, cells),
        columns=test.columns | default.columns,
        settings=_merged(default.settings, test.settings, "options"),
        config=test.config or default.config,
    )


def _merged(default: dict[str, Any], own: dict[str, Any], *by_key: str) -> dict[str, Any]:
    merged = default | own
    for name in by_key:
        if isinstance(default.get(name), dict) and isinstance(own.get(name), dict):
            merged[name] = default[name] | own[name]
    return merged


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list) else [value] if value else []


def is_set(value: Any) -> bool:
    """Whether an option has a value that asks for something, as 0 does."""
    return value is not False and value not in (None, "", [], {})
