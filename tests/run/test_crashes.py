"""Real processes, really killed."""

import os
import signal
import subprocess
import sys
import threading

import pytest

from support.served import wait_for
from support.shop import cases

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")
RUN = [sys.executable, "-m", "baremo", "run"]

# Runs baremo, and kills it at its Nth rename or sync: each point at which the disk changes.
KILLED_AT_A_WRITE = """
import os, signal, sys
from baremo.cli.main import call

left = int(sys.argv[1])
def dying(write):
    def counted(*arguments, **named):
        global left
        if (left := left - 1) == 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return write(*arguments, **named)
    return counted
os.fsync, os.rename = dying(os.fsync), dying(os.rename)
sys.exit(call(["run"]))
"""

ON_A_FULL_DISK = """
import resource, sys
from baremo.cli.main import call

resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
sys.exit(call(["run"]))
"""


def counts(baremo):
    query = "SELECT (SELECT count(*) FROM runs) AS runs, (SELECT count(*) FROM scores) AS scores"
    return tuple(baremo("sql", query, "--json").json[0].values())


def saved(project):
    journals = (project.store_folder / "journals").glob("*.jsonl")
    return b"".join(journal.read_bytes() for journal in journals)


@pytest.mark.parametrize(("how", "scored"), [("SIGKILL", 5), ("SIGINT", 3)])
def test_a_killed_run_resumes_with_what_it_had(shop, make_project, baremo, how, scored):
    project = make_project(shop.config("repeats = 1\nconcurrency = 1"), cases(6))
    score, dead = shop.score, threading.Event()
    shop.score = lambda r: score(r) if len(shop.judge.requests) <= scored else dead.wait(120)
    process = subprocess.Popen(RUN, stderr=subprocess.PIPE, text=True)
    wait_for(
        lambda: (
            len(shop.judge.requests) > scored
            and saved(project).count(b"Merece") >= scored
            and all(f'"{r.json["question"]}"'.encode() in saved(project) for r in shop.bot.requests)
        )
    )
    process.send_signal(getattr(signal, how))
    assert "Traceback" not in process.communicate()[1]
    dead.set()
    assert process.returncode not in (0, 1) and counts(baremo) == (0, 0)
    shop.score = score
    assert baremo("run", "--resume").code == 0
    assert (len(shop.bot.requests), len(shop.judge.requests), counts(baremo)) == (6, 7, (1, 6))
    assert not saved(project)


def test_a_kill_at_any_write_leaves_all_of_a_run_or_none(shop, make_project, baremo):
    project = make_project(shop.config("repeats = 1"), cases(3))
    baremo("run")
    before = 1
    for point in range(1, 100):
        code = subprocess.run([sys.executable, "-c", KILLED_AT_A_WRITE, str(point)]).returncode
        runs, scores = counts(baremo)
        assert runs - before in (0, 1) and scores == 3 * runs
        if code == 0:
            break
        assert baremo("run", "--resume").code == 0
        before = runs + 1
        assert counts(baremo) == (before, scores + 3)
    assert point > 8 and not saved(project)


@pytest.mark.parametrize("room", [100, 1500, 9000])
def test_a_full_disk_is_a_clear_error_and_the_run_resumes(shop, make_project, baremo, room):
    make_project(shop.config("repeats = 1"), cases(8))
    counts(baremo)
    command = [sys.executable, "-B", "-c", ON_A_FULL_DISK, str(room)]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 2 and "Free some space" in ended.stderr, ended.stderr
    assert counts(baremo) == (0, 0)
    assert baremo("run", "--resume").code == 0
    assert counts(baremo) == (1, 8)


def test_a_live_run_is_not_taken_over_by_resume(shop, make_project, baremo):
    project = make_project(shop.config("repeats = 1"), cases(1))
    score, released = shop.score, threading.Event()
    shop.score = lambda request: released.wait(120) and score(request)
    process = subprocess.Popen(RUN, stdout=subprocess.DEVNULL)
    wait_for(lambda: shop.judge.requests and saved(project))
    shop.score = score
    assert "no unfinished run" in baremo("run", "--resume").err
    released.set()
    assert (process.wait(), counts(baremo)) == (0, (2, 2))


def test_runs_started_together_on_a_new_store_are_all_kept(shop, make_project, baremo):
    make_project(shop.config(), cases(3))
    processes = [subprocess.Popen(RUN, stdout=subprocess.DEVNULL) for _ in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    assert counts(baremo) == (4, 24)
