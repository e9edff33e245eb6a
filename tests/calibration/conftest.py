import pytest

from support.judging import RUBRIC, judge_table, label_lines, obedient

GOOD = [(2, 2)] * 6 + [(1, 1)] * 2 + [(0, 0)] * 4


@pytest.fixture
def judge(serve):
    return serve(obedient)


@pytest.fixture
def project_with(make_project, judge):
    """Again with other arguments, it rewrites the config of the same project."""

    def make(tables=RUBRIC, files=None, settings=""):
        target = 'repeats = 1\nretries = 0\n[target]\nkind = "recorded"\n'
        defaults = {
            "good.jsonl": label_lines(GOOD, labeller="Ana"),
            "cases/set.json": [{"id": "hola", "input": "Hola", "answer": "Buenas"}],
        }
        return make_project(
            target + judge_table(judge, settings) + tables, defaults | (files or {})
        )

    return make
