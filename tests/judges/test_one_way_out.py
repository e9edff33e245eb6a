"""Nothing reaches an external judge except through `JudgeClient.send`, which masks it."""

import ast
import asyncio
import json
import traceback
from pathlib import Path

import pytest

import baremo
from baremo.app.workspace import Workspace
from baremo.domain.answers import Answer, ToolCall
from baremo.domain.cases import Case, Message
from baremo.net.client import Client
from baremo.privacy.anonymizer import Anonymizer
from baremo.scoring.judges.open import open_writer
from support.judging import RUBRIC, fenced, judge_table, label_lines, obedient, prompt_of, scores
from support.loopback import completion

RUT, EMAIL = "12.345.678-5", "maria.soto@correo.cl"
SOURCE = Path(baremo.__file__).parent
NETWORK_LIBRARIES = (
    "httpx",
    "httpx_aiohttp",
    "aiohttp",
    "requests",
    "urllib.request",
    "http.client",
)


def imports():
    """Each module of the package and of the flows, with all that it imports anywhere."""
    for root in (SOURCE, SOURCE.parents[1] / "flows"):
        for path in root.rglob("*.py"):
            names = set()
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.Import):
                    names |= {alias.name for alias in node.names}
                elif isinstance(node, ast.ImportFrom):
                    names |= {f"{node.module}.{alias.name}" for alias in node.names}
            yield path.relative_to(SOURCE if root == SOURCE else root.parent).as_posix(), names


@pytest.fixture(scope="module")
def importers():
    found = dict(imports())

    def of(*modules):
        prefixes = tuple(f"{module}." for module in modules)
        return {p for p, names in found.items() if any(f"{n}.".startswith(prefixes) for n in names)}

    return of


def test_only_the_outlet_and_the_chat_target_can_call_a_model(importers):
    assert importers("baremo.providers.chat") == {"scoring/judges/client.py", "targets/chat.py"}
    assert importers("baremo.providers.endpoint.endpoint") == {"providers/chat.py"}


def test_nothing_that_judges_has_a_connection_of_its_own(importers):
    connected = importers(
        "baremo.net.client",
        "baremo.net.service",
        "baremo.net.download",
        "socket",
        *NETWORK_LIBRARIES,
    )

    assert "providers/chat.py" in connected
    assert not [p for p in connected if p.startswith(("scoring/", "stages/calibrate/", "cases/"))]


def test_runs_calibration_and_suggestions_all_leave_through_it(
    make_project, serve, baremo, monkeypatch
):
    def handle(request):
        written = [{"input": "¿Venden repuestos?", "expected": "No lo sabe."}]
        return obedient(request) if fenced(request, "answer") else completion(json.dumps(written))

    judge, target = serve(handle), serve(lambda request: {"answer": f"Es {RUT}, {EMAIL}"})
    labels = label_lines([(2, 2)] * 7 + [(0, 0)] * 3, expected=RUT, context=EMAIL)
    project = make_project(
        f'repeats = 1\n[target]\nkind = "http"\nurl = "{target.url}"\nanswer = "answer"\n'
        + 'body = { question = "{input}" }\n'
        + judge_table(judge, f'instructions = "Como el caso de {EMAIL}"')
        + RUBRIC,
        {"cases/set.json": [{"id": "a", "input": "¿Cuál es mi RUT?"}], "labels.jsonl": labels},
    )
    through_outlet, send = [], Client.send

    def watched(self, method, url, **more):
        if url.startswith(judge.url):
            frames = [(Path(f.filename).name, f.name) for f in traceback.extract_stack()]
            through_outlet.append(("client.py", "send") in frames)
        return send(self, method, url, **more)

    monkeypatch.setattr(Client, "send", watched)
    steps = [
        lambda: baremo("calibrate", "labels.jsonl"),
        lambda: Workspace(project).calibration.check_drift(),
        lambda: baremo("run"),
        lambda: baremo("rescore", "last"),
        lambda: baremo("cases", "suggest"),
    ]
    for step in steps:
        before = len(judge.requests)
        outcome = step()
        assert len(judge.requests) > before, outcome

    assert through_outlet == [True] * len(judge.requests)
    traffic = "".join(map(prompt_of, judge.requests))
    assert RUT not in traffic
    assert EMAIL not in traffic


def everywhere(make_project, server, settings=""):
    rubric = RUBRIC.replace("Nunca cerramos", RUT).replace("inventada", RUT)
    judge = judge_table(server, f'instructions = "Ojo con {RUT}"\n{settings}')
    project = make_project(f'{judge}{rubric}[metrics]\ntono.criteria = "Como {RUT}"')
    turns = (Message("user", f"Soy {RUT}"), Message("assistant", RUT), Message("user", RUT))
    case = Case("c", turns, expected=(RUT,), criteria=f"Da {RUT}")
    answer = Answer(f"{RUT}, no 9.876.543-3", (RUT,), (ToolCall("buscar", {"rut": RUT}, RUT),))
    scores(project, *((case, answer, metric) for metric in project.config.selected_metrics))


def test_every_field_is_masked_with_one_placeholder_for_one_value(make_project, serve):
    server = serve(lambda request: completion({"reasoning": "Bien.", "score": 1}))

    everywhere(make_project, server)

    assert len(server.requests) == 2
    for request in server.requests:
        assert "345" not in prompt_of(request)
        assert fenced(request, "reference")[0][1] == "[RUT_1]"
        assert fenced(request, "answer")[0][1] == "[RUT_1], no [RUT_2]"


def test_an_internal_judge_sees_the_raw_answer(make_project, serve):
    server = serve(lambda request: completion({"reasoning": "Bien.", "score": 1}))

    everywhere(make_project, server, "external = false")

    assert fenced(server.requests[0], "answer")[0][1] == f"{RUT}, no 9.876.543-3"


def test_the_writer_masks_and_fences_its_texts(make_project, serve):
    server = serve(lambda request: completion("<think>borrador</think>Listo"))
    project = make_project(judge_table(server))

    async def write():
        writer = open_writer(project, Anonymizer.of(project))
        try:
            return await writer.write(f"Escribe como {EMAIL}", [f"Soy {RUT}", "Hola"])
        finally:
            await writer.aclose()

    assert asyncio.run(write()) == "Listo"
    assert [text for _, text in fenced(server.requests[0], "text")] == ["Soy [RUT_1]", "Hola"]
    assert EMAIL not in prompt_of(server.requests[0])


def test_the_embedded_judge_cannot_write(make_project):
    project = make_project('[judge]\nprovider = "local"')

    assert open_writer(project, Anonymizer.of(project)) is None
