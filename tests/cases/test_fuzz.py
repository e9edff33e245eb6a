"""Whatever a file holds, it gives cases that can be written and read again, or a clear error."""

import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from baremo.cases.bugs.reports import read_reports
from baremo.cases.fields import ALIASES
from baremo.cases.load import load_set
from baremo.cases.write import write_cases
from baremo.domain.cases import Case
from baremo.domain.errors import InputError
from baremo.domain.run_json import to_json

KEYS = st.sampled_from(
    [
        *ALIASES,
        *["tests", "defaultTest", "scenarios", "config", "options", "type", "value", "$ref"],
        *["role", "content", "name", "arguments", "__expected", "threshold", "cases", "item"],
        *["title", "body", "number", "labels", "metadata", "assertionTemplates", "path", "x"],
    ]
)
WORDS = ["", " ", "user", "assistant", "contains", "latency", "assert-set", "file://", "{{x}}", "["]
LEAVES = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(WORDS)
    | st.text(max_size=5)
)
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
ROWS = st.builds(
    lambda start, rest: start | rest,
    st.sampled_from([{"input": "q"}, {"vars": {"x": "q"}}, {"title": "t", "number": 1}, {}]),
    st.dictionaries(KEYS, VALUES, max_size=3),
)
PIECES = [
    *"\n\t ,;\"'[]{}:-#&*!|>?\0\x85\ufeff\\ñ1",
    *["input", "input: ", "- ", "\n  ", "checks", "&a ", "*a", "<<: ", "---\n", "sep=;", "{{"],
]


def loads_or_explains(project, path, content):
    path.write_bytes(content)
    for read in (lambda: load_set(project), lambda: [r.case for r in read_reports(path, "")[0]]):
        try:
            cases = read()
        except InputError as error:
            assert error.remedy
        else:
            assert len(json.loads(to_json(cases))) == len(cases)
            write_cases(project.root / "again.yaml", cases)


@given(
    document=st.lists(ROWS, max_size=2)
    | ROWS
    | st.fixed_dictionaries({"tests": st.lists(ROWS, max_size=2)})
)
def test_any_structure(make_project, document):
    project = make_project('cases = "a.json"')
    loads_or_explains(project, project.root / "a.json", json.dumps(document).encode())


@pytest.mark.parametrize("name", ["a.csv", "a.yaml", "a.jsonl"])
@given(content=st.lists(st.sampled_from(PIECES)).map(lambda p: "".join(p).encode()) | st.binary())
def test_any_text(make_project, name, content):
    project = make_project(f'cases = "{name}"')
    start = {"a.csv": b"input,checks\n", "a.yaml": b"- input: ", "a.jsonl": b'{"input": "'}[name]
    for text in (content, start + content):
        loads_or_explains(project, project.root / name, text)


@given(
    at=st.integers(0, 10**6),
    patch=st.sampled_from([b"", b"9999999", b'"', b"-1", b"<", b"nan", b"\0"]),
)
def test_any_damage_to_a_workbook(make_project, at, patch):
    project = make_project('cases = "a.xlsx"')
    path = project.root / "a.xlsx"
    write_cases(path, [Case("a", "q", repeats=2)])
    whole, damaged = path.read_bytes(), io.BytesIO()

    def hurt(content):
        return content[: at % len(content)] + patch + content[at % len(content) + 1 :]

    with zipfile.ZipFile(io.BytesIO(whole)) as source, zipfile.ZipFile(damaged, "w") as archive:
        for name in source.namelist():
            archive.writestr(
                name, hurt(source.read(name)) if "sheet1" in name else source.read(name)
            )
    for content in (hurt(whole), damaged.getvalue()):
        loads_or_explains(project, path, content)
