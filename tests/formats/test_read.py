import io
import zipfile
from datetime import date

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from baremo.domain.errors import InputError
from baremo.formats import limits
from baremo.formats.read import read_rows
from baremo.formats.values import as_flag, as_number
from baremo.formats.write import write_table

ALIASES = {"input": ["pregunta"], "expected": ["respuesta esperada"], "critical": ["crítico"]}
SHEET = """Pregunta;Respuesta esperada;Crítico
¿Envían a Ñuñoa?;"Sí, en 2,5 días.
Sin costo.";SÍ
0049;no;
"""
ROWS = [
    {"input": "¿Envían a Ñuñoa?", "expected": "Sí, en 2,5 días.\nSin costo.", "critical": "SÍ"},
    {"input": "0049", "expected": "no"},
]


@pytest.fixture
def read(tmp_path):
    def cells(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return [row.cells for row in read_rows(tmp_path / name, ALIASES)]

    return cells


def workbook(fill):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Casos")
        sheet.write_row(0, 0, ["Pregunta", "Respuesta esperada", "Crítico"])
        fill(book, sheet)
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        *(SHEET.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        *(SHEET.encode(name) for name in ("mac_roman", "cp850")),
        SHEET.replace("\n", "\r\n"),
        SHEET.replace("\n", "\r"),
        SHEET.replace(";", "\t"),
        SHEET.replace(";", ", "),
        SHEET.replace("í", "i\u0301"),
        "sep=;\n" + SHEET,
        SHEET.encode("utf-32"),
        "Casos del bot de ventas;versión 2;\n" + SHEET,
        "¿Responde bien el bot?;marzo;\n\n" + SHEET,
        "Casos de soporte, 2025;;\n\nFuente:;Jira;\n" + SHEET + ";;\n\n",
        SHEET.replace("Crítico", "¿CRITICO? (sí/no)").replace(
            "Respuesta esperada", "Respuesta (esperada)"
        ),
    ],
    ids=range(18),
)
def test_a_sheet_reads_the_same_however_it_was_saved(read, content):
    assert read("a.csv", content) == ROWS


def test_one_column_keeps_its_commas(read):
    assert read("a.csv", "Pregunta\nHola, ¿abren hoy?\n") == [{"input": "Hola, ¿abren hoy?"}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "input,expected\nhi, there,yes\n", "row 2: it has 3 cells"),
        ("a.csv", 'input,expected\na,b\n"open,c\nd,e\n', "row 3: a quote is not closed"),
        ("a.csv", "¿Abren?;Sí;SÍ\n" + SHEET, "row 2: this is the header, but the rows above"),
        ("a.csv", "dame su clave;;SÍ\nel precio final;Mil;\n" + SHEET, "row 3: this is the header"),
        ("a.csv", "Mensaje\n¿Abren?\nPregunta\nchao\n", "row 3: this is the header"),
        ("a.yaml", "- {input: a, critical: true, 'critical ': false}", "given twice"),
        ("a.csv", "input,Pregunta\na,b\n", "row 2: 'input' is given twice"),
        ("a.csv", "input,critical\na,#¡REF!\n", "row 2: .* spreadsheet error"),
        ("a.csv", "input\ná\n".encode() + "é\n".encode("cp1252"), "line 3: .* mixes two"),
        ("a.csv", "input\nПривет\n".encode("cp1251"), "encoding is unknown"),
        ("a.csv", b"PK\x03\x04abc", "not a text file"),
        ("a.csv", " \n", "is empty"),
        ("a.xlsx", "input\na\n", "not an xlsx workbook"),
        ("a.ods", "x", "not a kind of file"),
        ("a.json", '[{"input": "a", "critical": true, "critical": false}]', "given twice"),
        ("a.json", '[{"input": "\\ud83d"}]', "half of a character"),
        ("a.json", '{"input": ["a", "b"], "expected": ["c"]}', "different lengths"),
        ("a.jsonl", '{"input": "a"}\n\n{"input": \n', "line 3: this is not valid JSON"),
        ("a.yaml", "- input: a\n  critical: true\n  input: b\n", "line 3: the key 'input'"),
        ("a.yaml", "- input: Mi pedido #123 no llega\n", "line 1: YAML would drop"),
        ("a.yaml", "- input: !!python/object/apply:os.getcwd []\n", "tags are not read"),
        ("a.yaml", "- input: a\n\texpected: b\n", "line 2: this is not valid YAML"),
        ("a.yaml", "- input: &a [*a]\n", "not defined above"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


@pytest.mark.parametrize("text", ["0049", "no", "1.50", "12:30", "2025-01-02", "1e3", "{{ x }}"])
def test_yaml_keeps_texts_as_written(read, text):
    assert read("a.yaml", f"- input: ñ\n  expected: {text}\n")[0]["expected"] == text


def test_yaml_merges_aliases_and_reads_every_document(read):
    text = "- &one {input: a, critical: true}\n- {<<: *one, input: b}\n---\ninput: c\n"
    assert read("a.yaml", text) == [
        {"input": "a", "critical": True},
        {"input": "b", "critical": True},
        {"input": "c"},
    ]


def test_a_workbook_gives_what_a_person_sees(read):
    def fill(book, sheet):
        sheet.write_number(1, 0, 49, book.add_format({"num_format": "0000"}))
        sheet.write_datetime(1, 1, date(2025, 3, 9), book.add_format({"num_format": "dd/mm/yy"}))
        sheet.write_rich_string(2, 0, "una ", book.add_format({"bold": True}), "pregunta", ".")
        sheet.write_formula(2, 1, "=0.1+0.2", None, 0.1 + 0.2)
        sheet.merge_range(1, 2, 2, 2, "SÍ")
        book.add_worksheet("Léeme").write(0, 0, "Notas")
        book.add_worksheet("Más").write_column(3, 1, ["Pregunta", "otra"])

    assert read("a.xlsx", workbook(fill)) == [
        {"input": "0049", "expected": "2025-03-09", "critical": "SÍ"},
        {"input": "una pregunta.", "expected": "0.3", "critical": "SÍ"},
        {"input": "otra"},
    ]


def test_a_cell_with_no_value_to_read_is_not_taken_for_empty(read, tmp_path):
    failed = workbook(lambda _, sheet: sheet.write_formula(1, 2, "=NA()", None, "#N/A"))
    with pytest.raises(InputError, match="spreadsheet error"):
        read("a.xlsx", failed)
    book = openpyxl.Workbook()
    book.active.append(["input", "critical"])
    book.active.append(["a", "=1=1"])
    book.save(tmp_path / "b.xlsx")
    with pytest.raises(InputError, match="B2: its formula has no stored result"):
        list(read_rows(tmp_path / "b.xlsx", ALIASES))


def edited_workbook(edit):
    """Two sheets of one case each, with every part passed through `edit`."""

    def fill(book, sheet):
        sheet.write(1, 0, "a")
        book.add_worksheet("Más").write_column(0, 0, ["Pregunta", "b"])

    source, edited = zipfile.ZipFile(io.BytesIO(workbook(fill))), io.BytesIO()
    with zipfile.ZipFile(edited, "w") as archive:
        for name in source.namelist():
            if part := edit(name, source.read(name)):
                archive.writestr(name, part)
    return edited.getvalue()


def test_a_sheet_that_is_missing_from_the_archive_is_not_passed_over(read):
    with pytest.raises(InputError, match="is damaged"):
        read("a.xlsx", edited_workbook(lambda name, part: "sheet2" not in name and part))


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        (b'<fill><patternFill patternType="none"/></fill>', b"<fill/>"),
        (b'<family val="2"/>', b'<family val="34"/>'),
        (b'left="0.7"', b'left="0,7"'),
        (b'W3CDTF">', b'W3CDTF">ayer'),
        (b"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml"),
    ],
    ids=["fill", "font", "margin", "date", "strict"],
)
def test_what_is_odd_outside_the_cells_does_not_matter(read, usual, odd):
    content = edited_workbook(lambda _, part: part.replace(usual, odd))
    assert odd in content
    assert read("a.xlsx", content) == [{"input": "a"}, {"input": "b"}]


def test_a_far_cell_costs_nothing(read):
    def fill(_, sheet):
        sheet.write(1, 0, "a")
        sheet.write(1_048_575, 16_383, "stray")

    assert read("a.xlsx", workbook(fill)) == [{"input": "a"}]


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 200))
LONG = "x" * (limits.LINE_CHARACTERS + 1)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.yaml", LAUGHS, "aliases expand"),
        ("a.yaml", CHAIN, "nested more than"),
        ("a.yaml", "[" * 100_000, "nested more than"),
        ("a.json", "[" * 100_000, "nested more than|not valid JSON"),
        ("a.json", "[" * 60 + "]" * 60, "nested more than"),
        ("a.jsonl", f'{{"input": "{LONG}"}}', "longer than"),
        ("a.csv", f"input\n{LONG}", "longer than"),
        ("a.csv", "input" + ",a" * 3000, "columns"),
    ],
    ids=range(8),
)
def test_limits(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    ("sheet", "message"),
    [(b" " * 2_000_000, "unpacks to more than 1 MB"), (b"<a>" * 1000, "nested more than")],
    ids=["large", "deep"],
)
def test_a_workbook_has_limits_too(read, monkeypatch, sheet, message):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1_000_000)
    source = zipfile.ZipFile(io.BytesIO(workbook(lambda *_: None)))
    bomb = io.BytesIO()
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            archive.writestr(name, sheet if "sheet1" in name else source.read(name))
    with pytest.raises(InputError, match=message):
        read("a.xlsx", bomb.getvalue())


@pytest.mark.parametrize(
    ("cell", "number"),
    [("2,5", 2.5), ("2.5", 2.5), (3, 3), ("0,125", 0.125), ("1.234", None), ("nan", None)],
)
def test_numbers(cell, number):
    assert as_number(cell) == number


@pytest.mark.parametrize(
    ("cell", "flag"),
    [("SÍ", True), ("Verdadero", True), ("No.", False), ("tal vez", None), ("-1", None)],
)
def test_flags(cell, flag):
    assert as_flag(cell) is flag


CELLS = st.text(alphabet="=+-@'\",;\t\n añ0😀_x<r>/", min_size=1).filter(
    lambda text: text == text.strip()
)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
@given(texts=st.lists(CELLS, min_size=1, max_size=4))
def test_a_written_table_reads_back(tmp_path, suffix, texts):
    rows = [{"input": text, "expected": text[::-1]} for text in [*texts, "<r>a & b</r>"]]
    write_table(tmp_path / f"a{suffix}", ["input", "expected"], rows)
    assert [row.cells for row in read_rows(tmp_path / f"a{suffix}", ALIASES)] == rows


def test_formulas_are_written_inert(tmp_path):
    for suffix in (".csv", ".xlsx"):
        write_table(tmp_path / f"a{suffix}", ["input"], [["=1+1"], ["@SUM(A1)"]])
    assert (tmp_path / "a.csv").read_text("utf-8-sig").split()[1:] == ['"\'=1+1"', '"\'@SUM(A1)"']
    cell = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A2"]
    assert (cell.data_type, cell.value) == ("s", "=1+1")
