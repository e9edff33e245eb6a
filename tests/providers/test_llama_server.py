"""The `compatible` provider against a real server. Its model is a peer, and no good as a judge."""

import asyncio
import shutil
import socket
import subprocess
import time

import pytest

from baremo.config.judge import ChatModelConfig
from baremo.domain.answers import Answer, Missing, Score
from baremo.domain.cases import Case
from baremo.net.client import send_now
from baremo.net.errors import TransportFault
from baremo.providers.chat import ChatModel
from support.judging import scores

pytestmark = [
    pytest.mark.llama,
    pytest.mark.skipif(not shutil.which("llama-server"), reason="llama-server is not on PATH"),
]

CONFIG = """
timeout = 240
retries = 0
[judge]
provider = "compatible"
base_url = "{url}/v1"
max_tokens = {max_tokens}
scoring = "{scoring}"
[rubric]
2 = {{ means = "Correct", example = "Two and two make four." }}
1 = {{ means = "Incomplete", example = "More than three." }}
0 = {{ means = "Wrong", example = "Two and two make five." }}
"""
CAPITAL = Case("capital", "What is the capital of France?", expected=("Paris",))


@pytest.fixture(scope="module")
def url():
    from support.gguf_model import model_file

    model = model_file()
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = ["llama-server", "--model", model, "--alias", "smol", "--host", "127.0.0.1"]
    command += ["--port", str(port), "--ctx-size", "1024", "--parallel", "1", "--threads", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while not _is_ready(port):
                assert server.poll() is None, "llama-server did not start"
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def _is_ready(port):
    try:
        return send_now("GET", f"http://127.0.0.1:{port}/health").status == 200
    except TransportFault:
        return False


def judged(make_project, url, *answers, max_tokens=200, scoring="text"):
    project = make_project(CONFIG.format(url=url, max_tokens=max_tokens, scoring=scoring))
    (rubric,) = project.config.selected_metrics
    return scores(project, *((CAPITAL, Answer(answer), rubric) for answer in answers))


def test_its_verdicts_are_read(make_project, url):
    # One at a time, so that the last is sure to find the prompt's start in the server's cache.
    answers = ("Paris.", "It is Lyon.", "The capital is Paris.")
    results = [result for answer in answers for result in judged(make_project, url, answer)]

    read = [result for result in results if isinstance(result, Score)]
    # So small a model may ramble to the limit, and that is the only failure allowed.
    assert all("cut the reply off" in r.cause for r in results if isinstance(r, Missing))
    assert read
    for score in read:
        assert score.value in (0, 1, 2)
        assert score.model == "smol"
        assert score.usage.input_tokens > 100
        assert score.usage.output_tokens > 5
    assert read[-1].usage.cached_tokens > 100 or len(read) == 1


def test_a_score_is_read_from_its_probabilities(make_project, url):
    (score,) = judged(make_project, url, "It is Lyon.", max_tokens=3, scoring="probabilities")

    assert score.value in (0, 1, 2)
    assert score.usage.output_tokens <= 1 + 3
    assert "No reason" not in score.explanation


def test_a_cut_off_verdict_is_missing(make_project, url):
    (result,) = judged(make_project, url, "Paris.", max_tokens=3)

    assert "cut the reply off" in result.cause


def test_a_prompt_beyond_the_context_is_missing(make_project, url):
    (result,) = judged(make_project, url, "Paris is lovely. " * 1000)

    assert "too long for the model" in result.cause


def test_it_answers_as_a_target(url):
    async def ask():
        config = ChatModelConfig(base_url=f"{url}/v1", temperature=0, max_tokens=200)
        model = ChatModel("compatible", config, timeout=240, retries=0)
        try:
            return await model.complete([{"role": "user", "content": CAPITAL.question}])
        finally:
            await model.aclose()

    assert "Paris" in asyncio.run(ask()).text
