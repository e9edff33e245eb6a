import os
import shutil
import subprocess
import sys
import time

import psutil
import pytest

from baremo.local_model.architecture import EMBEDDINGS_FILE, STATES_FILE
from baremo.local_model.cache import built_model
from baremo.local_model.files import TOKENIZER, WEIGHTS, fetch

pytestmark = pytest.mark.model

BUILD = """
import sys
from pathlib import Path
from baremo.domain.progress import Watcher, watched_by
from baremo.local_model.cache import built_model

class Printer(Watcher):
    def progress(self, label, total):
        print(label)
        return super().progress(label, total)

with watched_by(Printer()):
    built_model(Path(sys.argv[1]))
"""


@pytest.fixture
def cache(tmp_path):
    yield tmp_path / "cache"
    shutil.rmtree(tmp_path / "cache")


def start_build(folder, cache):
    environment = os.environ | {"XDG_CACHE_HOME": str(cache), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-c", BUILD, folder]
    return psutil.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def peak_memory(processes):
    peak = 0
    while running := [process for process in processes if process.poll() is None]:
        peak = max(peak, *(process.memory_info().rss for process in running))
        time.sleep(0.02)
    return peak


def test_after_a_killed_build_two_at_once_build_it_once_in_under_2_gb(cache):
    fetch(TOKENIZER, None)
    folder = fetch(WEIGHTS, None).parent
    killed = start_build(folder, cache)
    while not any(cache.glob(f"*/*/{EMBEDDINGS_FILE}")):
        assert killed.poll() is None
        time.sleep(0.01)
    killed.kill()
    killed.communicate()

    builders = [start_build(folder, cache) for _ in range(2)]
    assert peak_memory(builders) < 2e9
    said = [builder.communicate()[0] for builder in builders]
    assert [builder.returncode for builder in builders] == [0, 0]
    assert sorted(said) == ["", "Building the local model\n"]
    (graph,) = cache.glob(f"*/*/{STATES_FILE}")
    assert graph.read_bytes() == (built_model(None) / STATES_FILE).read_bytes()
