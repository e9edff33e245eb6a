"""Reads a promptfoo config's tests and scenarios, and gives each the config's defaults."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from baremo.cases.fields import HEADERS, is_remark, quoted_name
from baremo.cases.layout import is_reused, refuse_outside, report_unread
from baremo.cases.promptfoo.tests import PromptfooTest, as_list, is_set, with_defaults
from baremo.domain.errors import InputError
from baremo.domain.progress import notice
from baremo.formats.rows import Headers, Row
from baremo.formats.values import as_text

_TEST_KEYS = dict.fromkeys(("tests", "defaultTest", "scenarios"), ())
_TARGET_KEYS = ("prompts", "providers", "targets")
_RUN_KEYS = ("evaluateOptions", "commandLineOptions")
_READ = (*_TEST_KEYS, *_TARGET_KEYS, *_RUN_KEYS, "assertionTemplates", "metadata", "env")
# These change no test's result. A filter or a trace is listed where an assertion needs it.
_WITHOUT_EFFECT = (
    *("$schema", "description", "tags", "outputPath", "sharing", "writeLatestResults"),
    *("derivedMetrics", "nunjucksFilters", "tracing"),
)
_RUN_OPTIONS_WITHOUT_EFFECT = (
    *("cache", "delay", "maxConcurrency", "showProgressBar", "progressBar", "silent", "verbose"),
    *("description", "tags", "output", "write", "table", "tableCellMaxLength", "share", "noShare"),
    *("watch", "envPath"),
)
_ADD_TESTS = ("extensions", "redteam", "plugins", "strategies")
_POINTER = re.compile(r'"\$ref": "#/([^/"]+)')
_NAME_IN_PROMPT = re.compile(r"\{\{\s*(\w+)")


class ReadTests(Protocol):
    def __call__(self, written: Any, *, whole: bool = False) -> list[PromptfooTest]:
        """The tests that a key holds or refers to. With `whole`, no file is taken as a config."""


def is_config(document: Any) -> bool:
    return isinstance(document, dict) and any(key in document for key in _TEST_KEYS)


def config_tests(
    where: str, config: dict[str, Any], folder: Path, read: ReadTests
) -> Iterator[PromptfooTest]:
    _refuse_misspelt_keys(where, config)
    refuse_outside(where, config, read=(*_READ, *_WITHOUT_EFFECT, *_ADD_TESTS))
    default = _default(where, config, folder, read)
    _report_unused_target(where, config)
    if "tests" not in config and "scenarios" not in config:
        yield with_defaults(PromptfooTest(Row(where, {}), folder), default)
    for test in read(config.get("tests")):
        yield with_defaults(test, default, asserts=not test.has_option("disableDefaultAsserts"))
    for scenario in read(config.get("scenarios"), whole=True):
        for test in _scenario_tests(scenario, read):
            # Only in a scenario does the default's own disableDefaultAsserts count.
            is_bare = with_defaults(test, default).has_option("disableDefaultAsserts")
            yield with_defaults(test, default, asserts=not is_bare)


def prompt_variables(config: dict[str, Any]) -> tuple[str | None, set[str]]:
    """The variable that is the whole of every prompt, if one is, and all that the prompts name."""
    prompts = [as_text(prompt).strip() for prompt in as_list(config.get("prompts"))]
    names = {name for prompt in prompts for name in _NAME_IN_PROMPT.findall(prompt)}
    is_whole = len(names) == 1 and all(re.fullmatch(r"\{\{\s*\w+\s*\}\}", p) for p in prompts)
    return next(iter(names)) if is_whole else None, names


def _default(where: str, config: dict[str, Any], folder: Path, read: ReadTests) -> PromptfooTest:
    written = read(config.get("defaultTest"), whole=True)
    if len(written) > 1:
        raise InputError(f"{where}: 'defaultTest' is a list of tests.", "Make them one.")
    cells: dict[str, Any] = {"unsupported": list(_unsupported_keys(where, config))}
    if isinstance(config.get("metadata"), dict):
        cells["metadata"] = config["metadata"]
    repeats = [options["repeat"] for options in _run_options(config) if "repeat" in options]
    settings = {"options": {"repeat": repeats[-1]}} if repeats else {}
    of_config = PromptfooTest(Row(where, cells), folder, settings=settings, config=config)
    return with_defaults(written[0], of_config) if written else of_config


def _scenario_tests(scenario: PromptfooTest, read: ReadTests) -> Iterator[PromptfooTest]:
    cells = scenario.row.cells
    tests, settings = read(cells.get("tests")), read(cells.get("config"))
    if cells.get("tests") == [] or not (tests or settings):
        raise scenario.row.error("the scenario has no tests.", "Write them, or delete it.")
    others = [key for key in (*cells, *scenario.settings) if key not in ("config", "tests")]
    unsupported = [f"scenarios.{key}" for key in others if not is_remark(key)]
    blank = replace(
        scenario, row=Row(scenario.row.place, {"unsupported": unsupported}), settings={}
    )
    for setting in [with_defaults(setting, blank) for setting in settings] or [blank]:
        yield from [with_defaults(test, setting) for test in tests] or [setting]


def _unsupported_keys(where: str, config: dict[str, Any]) -> Iterator[str]:
    for options in _run_options(config):
        unknown = (name for name in options if name not in ("repeat", *_RUN_OPTIONS_WITHOUT_EFFECT))
        yield from (name for name in unknown if is_set(options[name]))
    if isinstance(config.get("env"), dict):
        yield from (name for name in config["env"] if name.startswith("PROMPTFOO_"))
    others = {k: v for k, v in config.items() if k not in (*_READ, *_WITHOUT_EFFECT) and is_set(v)}
    if _wraps_own_cases(config):
        report_unread(where, others, read=())
    else:
        pointed_at = set(_POINTER.findall(as_text(config))) if others else set()
        yield from (k for k, v in others.items() if not (k in pointed_at or is_reused(v)))


def _wraps_own_cases(config: dict[str, Any]) -> bool:
    """Whether it only keeps baremo's own cases under `tests`, beside a `name` or a `version`."""
    is_promptfoos = any(key in config for key in (*_TARGET_KEYS, *_ADD_TESTS, "scenarios"))
    tests = as_list(config.get("tests"))
    return not is_promptfoos and not any(isinstance(t, str) or _has_only_vars(t) for t in tests)


def _has_only_vars(test: Any) -> bool:
    return isinstance(test, dict) and "vars" in test and "input" not in map(HEADERS.known, test)


def _run_options(config: dict[str, Any]) -> list[dict[str, Any]]:
    return [config[key] for key in _RUN_KEYS if isinstance(config.get(key), dict)]


def _report_unused_target(where: str, config: dict[str, Any]) -> None:
    unread = [key for key in _TARGET_KEYS if config.get(key)]
    if prompt_variables(config)[0]:
        unread.remove("prompts")
    if unread:
        names = " and ".join(unread)
        notice(f"{where}: its {names} are not used; baremo.toml names the target and the judge.")


def _refuse_misspelt_keys(where: str, config: dict[str, Any]) -> None:
    """A misspelt `tests`, `defaultTest` or `scenarios` would lose what it holds."""
    for key in config:
        if key not in _TEST_KEYS and (meant := Headers(_TEST_KEYS).nearest(key)):
            raise InputError(
                f"{where}: {quoted_name(key)} is not read. Did you mean '{meant}'?", "Rename it."
            )
