import json
import subprocess
import sys

import pytest

from baremo.cli.app import COMMANDS
from baremo.cli.main import call
from baremo.pipeline import run
from support.shop import cases


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_and_takes_json_and_a_project(baremo, name):
    result = baremo(name, *["list"] * (name == "cases"), "--help")
    assert result.code == 0 and "--json" in result.out and "--project" in result.out


def test_help_gives_the_exit_codes_and_fits_the_terminal(baremo, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    shown = baremo("run", "--help").out
    assert shown.startswith("Usage: baremo run") and "1 for No-Go" in shown
    assert "--baseline RUN" in shown and max(map(len, shown.splitlines())) <= 80


@pytest.mark.parametrize("arguments", [["rnu"], ["run", "--nope"], ["run", "--repeats", "x"], []])
def test_bad_usage_exits_2(baremo, arguments):
    result = baremo(*arguments, "--json")
    assert result.code == 2 and result.json["error"] in result.err


def test_no_command_is_no_go_ahead(baremo):
    assert baremo().code == 2


def test_the_shared_flags_may_come_first(shop, make_project, baremo, monkeypatch, tmp_path):
    project = make_project(shop.config(), cases(1))
    monkeypatch.chdir(tmp_path)
    assert baremo("--project", project.root, "--json", "run").json["verdict"] == "go"


@pytest.mark.parametrize("fault", [ValueError("RUT 12.345.678-5"), SystemExit(0)])
def test_a_crash_exits_4_and_quotes_nothing(make_project, monkeypatch, capsys, fault):
    def crash(*arguments):
        raise fault

    make_project()
    monkeypatch.delenv("BAREMO_DEBUG", raising=False)
    monkeypatch.setattr(run, "plan_run", crash)
    assert call(["run"]) == 4
    assert "12.345" not in capsys.readouterr().err


def test_a_run_loads_no_heavy_library_and_switches_telemetry_off(shop, make_project):
    make_project(shop.config(), cases(1))
    script = (
        "import json, os, sys; from baremo.cli.main import call; call(['run']);"
        "print(json.dumps([list(sys.modules), dict(os.environ)]))"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    modules, environment = json.loads(printed.splitlines()[-1])
    heavy = {"prefect", "great_expectations", "scipy", "sklearn", "pandas", "onnxruntime", "jinja2"}
    assert not heavy & set(modules)
    assert (environment["DO_NOT_TRACK"], environment["GX_ANALYTICS_ENABLED"]) == ("1", "false")
