import json
import runpy
import sys
from pathlib import Path

from support.loopback import Reply

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "judge.py"


def test_it_scores_the_judge_that_a_project_names(make_project, serve, monkeypatch, capsys):
    def judge(request):
        verdict = {"reasoning": "Leído.", "score": int("Valdivia" in str(request.json["messages"]))}
        return Reply({"choices": [{"message": {"content": json.dumps(verdict)}}]})

    labels = [("Valdivia", 1), ("Valdivia", 1), ("Valdivia", 0), ("Osorno", 0)]
    rows = [{"input": "¿Dónde?", "output": a, "metric": "g_eval", "human": h} for a, h in labels]
    config = f'[judge]\nprovider = "compatible"\nmodel = "m"\nbase_url = "{serve(judge).url}"'
    make_project(config, {"labelled/places.jsonl": "\n".join(map(json.dumps, rows))})
    monkeypatch.setattr(sys, "argv", ["judge.py", "labelled", "--project", "."])

    assert runpy.run_path(str(BENCHMARK))["main"]() == 0
    assert "| places | g_eval | 4 | 0.750 | 0.500 |" in capsys.readouterr().out
