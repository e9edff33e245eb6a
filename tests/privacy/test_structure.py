"""Records as APIs and bots give them. The examples are model-written."""

import asyncio
import json
import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from baremo.config.privacy import PrivacyConfig
from baremo.domain.answers import Answer, ToolCall
from baremo.domain.cases import Case
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.guard import leaked_kinds
from baremo.privacy.placeholders import PLACEHOLDER
from baremo.privacy.records import mask_data, mask_for_judge
from support.marks import MARK, marked, unmarked

ANONYMIZER = Anonymizer(PrivacyConfig(names="rules"))
DOCUMENTS = Path(__file__).with_name("documents.txt").read_text("utf-8").splitlines()
TEXTS = [
    "| RUT | Teléfono | Nacimiento |\n|---|---|---|\n"
    "| «RUT:19444555» | «PHONE:32109876» | «BIRTH_DATE:12/08/1991» |",
    "Estos son:\n\n**Cliente** | **Dirección** | Deuda\n:--|:--|--:\n"
    "«NAME:Eloy Brunet» | «ADDRESS:El Roble 45», Maipú | 976543218\n\nSon 2 en total.",
    "| Dato | Valor |\n|-|-|\n| Fono | «PHONE:32109876» |\n| Pedido | 976543218 |\n"
    "| Calle | «ADDRESS:El Roble» |\n| Número | «ADDRESS:45» |",
    "| | Titular |\n|-|-|\n| Saldo | 1234567 |\n| N° de cuenta | `«ACCOUNT:7012345»` |",
    "| Producto | Precio |\n|-|-|\n| Teléfono | 1234567 |\n| Tarjeta | 2500 |",
    "rut,fono,cuenta\n«RUT:18333444»,«PHONE:43210987»,«ACCOUNT:123498765»\n«RUT:9333444»,,",
    'Clientes: id;"Dirección";RUT\r\n7;"«ADDRESS:El Roble 45»; Maipú";«RUT:18333444»\r\n',
    'nota,celular\n"dos\nlíneas",«PHONE:43210987»\nuna,«PHONE:9.56781234E8»',
    "monto\tcedula\n45990\t«ID:79456123»",
    "          rut      fono\n0  «RUT:18333444.0»  «PHONE:43210987»",
    "rut\n«RUT:18333444»\n«RUT:19444555»",
    "<table><tr><th colspan=2>Clientes</th></tr><tr><th>RUT</th><th><b>Fono</b></th></tr>"
    '<tr><td class="n">«RUT:19444555»</td><td><i>«PHONE:32109876»</i></td></tr></table>',
    "<TABLE>\n<TR><TH>Fecha de nacimiento<TD>«BIRTH_DATE:12-08-1991»\n"
    "<TR><TH>Total<TD>1234567\n<TR><TH>Tel&eacute;fono<TD>«PHONE:32109876»\n</TABLE>",
    "<dl><dt>Calle</dt><dd>«ADDRESS:El Roble»</dd><dt>DNI</dt><dd>«ID:30123456»</dd></dl>",
    "<ns:Cliente><ns:Direccion><Calle>«ADDRESS:El Roble»</Calle><Numero>«ADDRESS:45»</Numero>"
    "</ns:Direccion><Monto>976543218</Monto></ns:Cliente>",
    '<campo nombre="rut"><![CDATA[«RUT:13579246»]]></campo>',
    '<input name="fono" value="«PHONE:32109876»"><input name="total" value="1234567">',
    "[{'telefono': {'pais': 56, 'numero': «PHONE:76543210»}, 'calle': \"«ADDRESS:O'Brien»\"}]",
    "Cliente(direccion=Direccion(calle='«ADDRESS:El Roble»', numero=«ADDRESS:45»), puntos=1200)",
    "{ nationalId: «ID:16111222», total: 1234567 }",
    "level=info nationalId=«ID:16111222» ms=120",
    'Resultado: {"a": {"telefono": {"anexo": 12, "tipo": "fijo", "numero": "«PHONE:7654321»',
    "Sus datos:\n- **Calle:** «ADDRESS:Los Aromos»\n- **Número:** «ADDRESS:4417»\n"
    "- **Comuna:** Maipú",
    "Teléfonos:\n- «PHONE:32109876»\n- «PHONE:43210987»\n\nTiene 1234567 visitas.",
    "<ul><li><b>Calle:</b> «ADDRESS:Los Aromos»</li><li>Estado: activo</li></ul>",
    "Cliente: Hola Buenas\nAgente: ¿En qué ayudo?\nCliente: calle: no sé\nClave: olvidada",
    "Necesito nombre, apellido, RUT\nLuego, espera, por favor",
    "Calle, número y comuna",
    "| Usuario | Clave |\n|-|-|\n| «HANDLE:asoto88» | «SECRET:gatito» |",
    "| Clave | Valor |\n|-|-|\n| Color | Rojo |\n| Tamaño pantalla | 55 |",
    "Estado: activo | Calle: «ADDRESS:El Roble» | Comuna: Maipú",
    "| Fono | Nacimiento | |---|---| | «PHONE:32109876» | «BIRTH_DATE:12/08/1991» |",
    "Dirección: «ADDRESS:Av. Matta 120», abierto de 9 a 18\nDespacho a domicilio: 3 días",
    "Teléfono: no disponible\nCuenta: Corriente, con $1.250.000\nTarjeta: **** 4321",
    "Cambio de clave:\n1. Entra a la app\n2. Toca Perfil",
    "Contraseña:\n- Mínimo 8 caracteres\n- Una mayúscula",
]
PIECES = [*"{}[]()\"':,;=|<>/\\\n\t -", "rut", "calle", "valor", "<td>", "</td>", "<tr>", "12"]
PIECES += [
    "18333444",
    "Los Aromos",
    "clave",
    "[RUT_1]",
    "campo",
    '"rut":',
    "<a>",
    "</a>",
    "columns",
]


def without_values(text):
    return PLACEHOLDER.sub(r"\1", MARK.sub(r"\1", text)).replace('"', "")


@pytest.mark.parametrize("example", DOCUMENTS + TEXTS, ids=lambda text: ascii(text[:50]))
def test_exactly_the_marked_values_are_found_in_text(example):
    assert marked(ANONYMIZER, unmarked(example)) == example
    masked = ANONYMIZER.mask(unmarked(example))
    assert ANONYMIZER.mask(masked) == masked


@pytest.mark.parametrize("example", DOCUMENTS, ids=lambda text: ascii(text[:50]))
def test_and_in_data(example):
    (masked,) = mask_data(ANONYMIZER, [json.loads(unmarked(example))])
    assert without_values(json.dumps(masked, ensure_ascii=False)) == without_values(example)
    assert mask_data(ANONYMIZER, [masked]) == [masked]


@pytest.mark.parametrize(
    "written",
    [
        lambda data: json.dumps(data, indent=2),
        lambda data: json.dumps({"result": json.dumps({"body": json.dumps(data)})}),
        lambda data: f"Encontré esto (creo):\n```python\n{data!r}\n```",
    ],
    ids=["indented", "json in json", "python"],
)
def test_however_it_is_serialized(written):
    for example in DOCUMENTS + TEXTS:
        data = json.loads(unmarked(example)) if example in DOCUMENTS else {"a": unmarked(example)}
        kinds = [span.kind for span in ANONYMIZER.identifiers(written(data))]
        assert kinds == [kind for kind, _ in MARK.findall(example)], example


def test_yaml_is_read_by_its_indentation():
    documents = [json.loads(unmarked(example)) for example in DOCUMENTS[:6]]
    for data, example in zip(documents, DOCUMENTS, strict=False):
        masked = ANONYMIZER.mask(yaml.safe_dump(data, sort_keys=False, allow_unicode=True))
        assert not [value for _, value in MARK.findall(example) if value in masked]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_broken_structure_is_masked_once_and_for_all(text):
    masked = ANONYMIZER.mask(text)
    assert ANONYMIZER.mask(masked) == masked


@pytest.mark.parametrize("opening", ['{"a":', "[[", "<a>", "a:\n ", '"a": "'])
def test_no_nesting_is_too_deep(opening):
    assert ANONYMIZER.mask(opening * 1500 + "</a> 12.345.678-5").endswith(" [RUT_1]")


def sent(anonymizer, answer):
    return asyncio.run(mask_for_judge(anonymizer, Case("a", "hola"), answer))[1]


def test_a_tools_name_is_a_cue_for_plain_arguments():
    calls = (
        ToolCall("validar_rut", {"valor": 13579246, "sistema": 20240101}),
        ToolCall("verifyOtp", {"code": 482913}, "ok"),
        ToolCall("verify_password", {}, "correcta"),
        ToolCall("get_phone", {}, "76543210"),
        ToolCall("cambiar_direccion", {"nueva": "El Roble 45", "motivo": "mudanza"}, "Envío 5521"),
    )
    assert sent(ANONYMIZER, Answer("", tool_calls=calls)).tool_calls == (
        ToolCall("validar_rut", {"valor": "[RUT_1]", "sistema": 20240101}),
        ToolCall("verifyOtp", {"code": "[SECRET_1]"}, "ok"),
        ToolCall("verify_password", {}, "correcta"),
        ToolCall("get_phone", {}, "[PHONE_1]"),
        ToolCall("cambiar_direccion", {"nueva": "[ADDRESS_1]", "motivo": "mudanza"}, "Envío 5521"),
    )


def test_an_answer_can_be_checked_against_the_record_that_it_came_from():
    record = '{"rut": 17845221.0, "calle": "Los Aromos", "numero": 4417, "fono": 956781234.0}'
    said = "RUT 17.845.221-5, fono +56 9 5678 1234, vive en Los Aromos 4417"
    assert sent(ANONYMIZER, Answer(said, (record,))) == Answer(
        "RUT [RUT_1], fono [PHONE_1], vive en [ADDRESS_1]",
        (
            '{"rut": [RUT_1], "calle": "[PART_A_OF_ADDRESS_1]", '
            '"numero": [PART_B_OF_ADDRESS_1], "fono": [PHONE_1]}',
        ),
    )


@pytest.mark.model
def test_the_name_of_a_thing_stays_and_a_persons_goes():
    things = [
        {"product": {"name": "Sofá Valentina"}, "estado": "mora", "comuna": "Pedro Aguirre Cerda"},
        {"items": [{"sku": "A1", "name": "Perfume Carolina Herrera"}]},
        {"nombre": "Cama Martina", "precio": 199990},
        {"name": "marco", "arguments": {"campos": [{"campo": "rut", "valor": None}]}},
        "| Producto | Stock |\n|---|---|\n| Silla Amelia | 3 |",
    ]
    people = [
        {"items": [{"name": "Carolina Herrera"}]},
        {"nombre": "Carolina Herrera", "precio": 25000},
        {"producto": "Torta para Carolina Herrera"},
        {"estado": "Recibió Carolina Herrera"},
        {"producto": {"vendedor": {"nombre": "Carolina Herrera"}}},
    ]
    anonymizer = Anonymizer(PrivacyConfig())
    for written in (lambda data: data, lambda data: json.dumps(data, ensure_ascii=False)):
        assert mask_data(anonymizer, list(map(written, things))) == list(map(written, things))
        assert "Herrera" not in str(mask_data(anonymizer, list(map(written, people))))


def test_a_table_is_no_leak_if_the_user_gave_its_values():
    answer = Answer(unmarked(TEXTS[0]))
    own = Case("a", "soy 19.444.555-1, +56 9 3210 9876, del 12 de agosto de 1991")
    assert leaked_kinds(ANONYMIZER, Case("a", "hola"), answer) == ["BIRTH_DATE", "PHONE", "RUT"]
    assert leaked_kinds(ANONYMIZER, own, answer) == []


def test_no_record_reaches_the_judge_or_the_store_and_a_table_is_no_go(shop, make_project, baremo):
    examples = DOCUMENTS + TEXTS
    values = {value for _, value in MARK.findall("".join(examples)) if len(value) > 6}
    calls = [
        {"name": "buscar", "arguments": json.loads(text), "result": json.loads(text)}
        for text in map(unmarked, DOCUMENTS)
    ]
    replies = {
        "datos": {"answer": "nota=2", "docs": list(map(unmarked, examples)), "calls": calls},
        "tabla": {"answer": unmarked(TEXTS[0]), "docs": [], "calls": []},
    }
    shop.answer = lambda request: {"model": "bot-1", **replies[request.json["question"]]}
    paths = 'model = "model"\ncontext = "docs"\ntool_calls = "calls"'
    cases = [
        {"id": "datos", "input": "datos"},
        {"id": "tabla", "input": "tabla", "critical": "personal_data"},
    ]
    make_project(
        shop.config("repeats = 1").replace('model = "model"', paths), {"cases/s.json": cases}
    )
    run = baremo("run", "--json")
    assert run.json["verdict"] == "no_go"
    assert "holds personal data: BIRTH_DATE, PHONE, RUT" in run.out
    prompt = shop.judge.requests[0].json["messages"][-1]["content"]
    store = baremo("sql", "SELECT * FROM answers", "--json").out
    for seen in (prompt, store, run.out):
        assert not [value for value in values if re.search(rf"(?<!\d){value}", seen)]
        assert "en_camino" in seen and "45990" in seen
