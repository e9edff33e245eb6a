import hashlib
import subprocess
import sys
from contextlib import contextmanager

import pytest
from huggingface_hub import constants

from baremo.domain.errors import ModelError
from baremo.domain.progress import Watcher, watched_by
from baremo.local_model.cache import built_model
from baremo.local_model.files import REVISION, TOKENIZER, WEIGHTS, ModelFile, fetch
from support.loopback import Reply

CONTENT = b"weights!" * 400_000
FILE = ModelFile("small.bin", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())


class Bars(Watcher):
    def __init__(self):
        self.total, self.done = None, 0

    @contextmanager
    def progress(self, label, total):
        self.total = total
        yield lambda steps: setattr(self, "done", self.done + steps)


@pytest.fixture
def hub(serve, tmp_path, monkeypatch):
    def start(content=CONTENT, status=200):
        headers = {"X-Repo-Commit": REVISION, "ETag": FILE.sha256}
        server = serve(lambda request: Reply(content, status, headers))

        class Handler(server.RequestHandlerClass):
            def do_HEAD(self):
                self.send_response(status)
                for name, value in {**headers, "Content-Length": len(content)}.items():
                    self.send_header(name, value)
                self.end_headers()

        server.RequestHandlerClass = Handler
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        return server

    return start


def test_a_file_is_downloaded_once_at_the_pinned_revision_with_progress(hub):
    server, bars = hub(), Bars()
    with watched_by(bars):
        assert fetch(FILE, None).read_bytes() == fetch(FILE, None).read_bytes() == CONTENT
    (request,) = server.requests
    assert f"/resolve/{REVISION}/" in request.path
    assert bars.done == bars.total == 3


def test_a_damaged_download_is_fetched_again(hub):
    hub()
    fetch(FILE, None).write_bytes(b"damaged")
    assert fetch(FILE, None).read_bytes() == CONTENT


def test_other_content_from_the_hub_is_refused(hub):
    hub(CONTENT.upper())
    with pytest.raises(ModelError, match="not from revision"):
        fetch(FILE, None)


@pytest.mark.parametrize("status", [403, 404])
def test_a_refused_download_names_the_remedies(hub, status):
    hub(b"", status)
    with pytest.raises(ModelError, match=f"HTTP {status}") as caught:
        fetch(FILE, None)
    assert "BAREMO_MODEL_FOLDER" in caught.value.remedy
    assert 'names = "rules"' in caught.value.remedy


def test_offline_mode_is_named_as_the_cause(hub, monkeypatch):
    server = hub()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError) as caught:
        fetch(FILE, None)
    assert "HF_HUB_OFFLINE is set" in caught.value.cause
    assert server.requests == []


def test_a_named_folder_is_checked_by_content(tmp_path):
    (tmp_path / FILE.name).write_bytes(CONTENT)
    assert fetch(FILE, tmp_path) == tmp_path / FILE.name
    (tmp_path / FILE.name).write_bytes(CONTENT.upper())
    with pytest.raises(ModelError, match="not from revision"):
        fetch(FILE, tmp_path)


def test_a_folder_without_the_model_is_never_passed_over(tmp_path):
    with pytest.raises(ModelError, match=WEIGHTS.name):
        built_model(tmp_path)
    for file in (WEIGHTS, TOKENIZER):
        (tmp_path / file.name).write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(ModelError, match="incomplete"):
        built_model(tmp_path)


def test_a_cache_that_cannot_be_written_names_the_remedy(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    with pytest.raises(ModelError, match="XDG_CACHE_HOME"):
        built_model(None)


@pytest.mark.model
def test_a_built_model_runs_without_the_hub_or_the_builder():
    built_model(None)
    code = """
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
from baremo.privacy.names.by_model import find_names
print(find_names(["Soy Ana Soto"], None), {"huggingface_hub", "onnx"} & set(sys.modules))
print(os.environ["ORT_DISABLE_TELEMETRY"])
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["[[(4, 12)]] set()", "1"]
