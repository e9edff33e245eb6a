"""Reading ids from replies and from case files, and when two of them match."""

import csv
import io
import unicodedata

import pytest
from openpyxl import Workbook

from baremo.cases.load import load_set
from baremo.domain.errors import InputError
from baremo.domain.source_ids import look_alike
from baremo.targets.replies.sources import read_sources


@pytest.mark.parametrize(
    ("documents", "path", "ids"),
    [
        (
            [{"docs": [{"id": 7}, {"id": " b "}, {"id": 7.0}, {"id": 0}]}],
            "docs.*.id",
            ("7", "b", "0"),
        ),
        ([{"docs": [{"meta": {"source": "a"}}]}], "docs.meta.source", ("a",)),
        ([{"ids": [["a", "b"], []]}], "ids", ("a", "b")),
        ([{"id": "a, b"}], "id", ("a, b",)),
        ([{"steps": [{"say": "x"}, {"docs": [{"id": 1}]}]}], "steps.*.docs.*.id", ("1",)),
        (
            [{"docs": None}, {"docs": [{"id": 2}]}, "x", {"docs": [{"id": 1}]}],
            "docs.*.id",
            ("2", "1"),
        ),
        ([{"docs": []}], "docs.*.id", ()),
        ([{"answer": "x"}], "docs.*.id?", ()),
        ([{"docs": [{"id": 1}, {"id": None}, {}]}], "docs.*.id?", ("1",)),
        ([{"answer": "x"}], "docs.*.id", None),
        ([{"ids": None}], "ids", None),
        ([{"docs": [{"name": "a"}]}], "docs.*.id", None),
        ([{"docs": [{"id": 1}, {"name": "a"}]}], "docs.*.id", None),
        ([{"docs": [{"id": 1}, {"name": "a"}]}], "docs.id", None),
        ([{"docs": [{"id": 1}, {"id": None}]}], "docs.*.id", None),
        ([{"docs": [{"id": 1}]}], "docs?", None),
        ([{"docs": [True]}], "docs", None),
    ],
)
def test_a_path_that_finds_nothing_is_not_an_empty_retrieval(documents, path, ids):
    assert read_sources(documents, path) == ids


CELLS = {
    "['a, b.pdf', \"o'higgins.md\"]": ("a, b.pdf", "o'higgins.md"),
    "[12, 15, 12]": ("12", "15"),
    "[12, 'a']": ("12", "a"),
    "['a b' 'c'\n 'd']": ("a b", "c", "d"),
    "[ 9 12]": ("9", "12"),
    "[12. 15.]": ("12", "15"),
    "[np.int64(12), np.str_('a')]": ("12", "a"),
    "12.0": ("12",),
    "0012, 1.10": ("0012", "1.10"),
    "[a.md, b.md]": ("a.md", "b.md"),
    "[2024] Informe [v2]": ("[2024] Informe [v2]",),
    "[RUT_1]": ("[RUT_1]",),
    "Términos, anexo.pdf; Guía de uso.pdf": ("Términos, anexo.pdf", "Guía de uso.pdf"),
    "a.md,\nb.md": ("a.md", "b.md"),
    "https://x.cl/?d=1,2, https://x.cl/b": ("https://x.cl/?d=1,2", "https://x.cl/b"),
    unicodedata.normalize("NFD", "guía.md"): ("guía.md",),
    "[]": (),
}


def test_a_cell_gives_the_same_ids_in_csv_and_in_excel(make_project):
    header = ("user_input", "reference_context_ids", "retrieved_context_ids")
    rows = [header, *((f"q{n}", cell, cell) for n, cell in enumerate(CELLS)), ("blank", "", "")]
    text, book, content = io.StringIO(), Workbook(), io.BytesIO()
    csv.writer(text).writerows(rows)
    for row in [*rows, ("number", 12.0, 12)]:
        book.active.append(row)
    book.save(content)
    files = {
        "cases/a.csv": text.getvalue().encode(),
        "cases/b.xlsx": content.getvalue(),
        "cases/c.json": [dict(zip(header, ("json", [12.0, "a, b"], []), strict=True))],
    }
    read = [(c.expected_sources, c.retrieved_sources) for c in load_set(make_project("", files))]
    sheet = [*((ids, ids) for ids in CELLS.values()), ((), None)]
    assert read == [*sheet, *sheet, (("12",), ("12",)), (("12", "a, b"), ())]


def test_a_list_of_records_is_refused(make_project):
    project = make_project("", {"cases/a.yaml": "- {input: a, expected_sources: [{id: 1}]}"})
    with pytest.raises(InputError, match="'expected_sources' is not a list of ids"):
        load_set(project)


def test_cases_are_as_they_were_when_these_columns_were_variables(make_project):
    def read(prefix, config=""):
        header = f"user_input,reference,{prefix}reference_context_ids,{prefix}retrieved_context_ids"
        rows = "\nq,r,\"['a', 'b']\",[1]\nq,r,c,[1]\nq,r,c,[2]"
        return load_set(make_project(config, {"cases/a.csv": header + rows}))

    before, now, scored = read("vars."), read(""), read("", "[metrics]\nretrieval_recall = true")
    assert [(c.id, c.fingerprint, c.vars) for c in now] == [
        (c.id, c.fingerprint, c.vars) for c in before
    ]
    assert [(c.id, c.vars) for c in scored] == [(c.id, {}) for c in before]
    # What was retrieved belongs to the target, so a change in it is no edit of the case.
    assert scored[0].fingerprint != scored[1].fingerprint == scored[2].fingerprint


@pytest.mark.parametrize(
    ("expected", "other", "is_alike"),
    [
        ("tarifas.md", "C:\\docs\\Tarifas.PDF", True),
        ("Guía de uso", "https://x.cl/kb/gu%C3%ADa-de-uso/#3", True),
        ("12", "0012", True),
        ("Términos", "Términos, anexo.pdf", True),
        ("12", "120", False),
        ("tarifas-2024.md", "tarifas-2025.md", False),
        ("0", "/", False),
    ],
)
def test_another_spelling_is_only_hinted_at(expected, other, is_alike):
    assert look_alike(expected, ["otro.md", other]) == (other if is_alike else None)
