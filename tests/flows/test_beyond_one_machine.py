import json
import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest
import yaml

from support.shop import RUBRIC, cases

DEPLOYMENTS = Path(__file__).parents[2] / "deployments"
PROGRAMS = Path(sys.executable).parent
posix_only = pytest.mark.skipif(os.name != "posix", reason="runs the docs' shell lines")


@pytest.fixture
def shell(monkeypatch):
    monkeypatch.setenv("PATH", f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}")
    return lambda script: subprocess.run(["sh", "-ec", script], capture_output=True, text=True)


@posix_only
@pytest.mark.prefect
def test_two_workers_share_one_store_as_documented(shop, make_project, baremo, with_prefect, shell):
    tracks = '[target.tracks]\nmodel = "uno"'
    project = make_project(shop.config("repeats = 1", RUBRIC + tracks), cases(1))
    written = (DEPLOYMENTS / "prefect.yaml").read_text()
    (project.root / "prefect.yaml").write_text(
        re.sub(r"cron: \"[^\"]+", 'cron: "0 0 29 2 *', written)
    )
    deploy, work = re.findall(r"```sh\n(.*?)```", (DEPLOYMENTS / "README.md").read_text(), re.S)
    deployed = shell(deploy)
    assert deployed.returncode == 0, deployed.stdout + deployed.stderr
    both_asking, answer = threading.Barrier(2), shop.answer
    shop.answer = lambda request: (both_asking.wait(55), answer(request))[1]
    flows = ("eval", "eval-on-change")
    started = [with_prefect.start(f"{flow}/soporte-{flow}") for flow in flows]
    command = [*work.split(), "--limit", "1"]
    workers = [psutil.Popen(command, stdout=subprocess.DEVNULL) for _ in flows]
    try:
        assert [with_prefect.ended(run)["state_name"] for run in started] == ["Go", "Go"]
    finally:
        for worker in workers:
            for process in (*worker.children(recursive=True), worker):
                process.kill()
            worker.wait()
    assert len(baremo("sql", "FROM runs", "--json").json) == 2


@pytest.mark.prefect
def test_a_dask_cluster_gives_the_same_questions(make_project, baremo, with_prefect, monkeypatch):
    from distributed import LocalCluster

    def log(day):
        lines = [f"Mi correo es c{n}@correo.cl, ¿y el pedido {n % 7 + day}?" for n in range(40)]
        return "".join(json.dumps({"question": line}) + "\n" for line in lines)

    logs = {f"logs/{day}.jsonl": log(day) for day in range(3)}
    query = "SELECT text, count FROM questions ORDER BY text"
    project = make_project("", logs)
    baremo("ingest", "logs")
    alone = baremo("sql", query, "--json").json
    shutil.rmtree(project.store_folder)
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        make_project(f'[ingest]\ndask_scheduler = "{cluster.scheduler_address}"')
        assert baremo("ingest", "logs").code == 0
        assert cluster.scheduler.n_tasks >= 3
    assert baremo("sql", query, "--json").json == alone
    assert sum(row["count"] for row in alone) == 120 and "correo.cl" not in str(alone)


def github_script():
    steps = yaml.safe_load((DEPLOYMENTS / "ci/github-actions.yml").read_text())["jobs"]["gate"]
    return next(step["run"] for step in steps["steps"] if step.get("name") == "Go or No-Go")


def gitlab_script():
    job = yaml.safe_load((DEPLOYMENTS / "ci/gitlab-ci.yml").read_text())["baremo"]
    return "\n".join(job["script"])


@posix_only
@pytest.mark.parametrize("script", [github_script, gitlab_script])
def test_the_ci_examples_gate_with_no_store(shop, make_project, shell, script):
    project = make_project(shop.config("repeats = 5"), cases(6))
    assert shell(script()).returncode == 0
    (project.root / "run.json").rename("baseline.json")
    shutil.rmtree(project.store_folder)
    shop.answers |= {"q1": "nota=1", "q2": "nota=1"}
    assert shell(script()).returncode == 1
    assert "<failure" in (project.root / "junit.xml").read_text("utf-8")
