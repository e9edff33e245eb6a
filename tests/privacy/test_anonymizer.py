import asyncio
import json
import pickle
import threading
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from baremo.config.environment import remember_secret
from baremo.config.privacy import PrivacyConfig
from baremo.domain.errors import ConfigError, ModelError
from baremo.privacy.anonymizer import Anonymizer, Conversation
from baremo.privacy.detectors.checksums import rut_digit

PIECES = [
    *["12.345.678-5", "123456785", "+56 9 8765 4321", "4111 1111 1111 1111", "ana@ejemplo.cl"],
    *["Av. Matta 120", "me llamo Ana Soto", "ana", "rut", "clave es", "gato123", "pedido", "fono"],
    *["[RUT_1]", "[NAME_2]", "$", "%40", "\\n", "\\", "&amp;", "\u200b", "é", "@", "12", "9876"],
    *[" ", " ", " ", ", ", ".", "-", "/", "=", ":", '"', "\n"],
]


def anonymizer(**config):
    return Anonymizer(PrivacyConfig(**{"names": "rules", **config}))


def test_one_value_has_one_placeholder_however_it_is_written():
    assert anonymizer().mask_together(
        [
            "12.345.678-5, 11.111.111-1, +56 9 8765 4321, ana.soto@gmail.com",
            "rut 123456785, fono 987654321, ana punto soto arroba GMAIL punto com",
        ]
    ) == ["[RUT_1], [RUT_2], [PHONE_1], [EMAIL_1]", "rut [RUT_1], fono [PHONE_1], [EMAIL_1]"]


def test_numbers_follow_the_placeholders_already_there():
    assert anonymizer().mask_together(["12.345.678-5", "[RUT_2]"]) == ["[RUT_3]", "[RUT_2]"]


def test_each_conversation_is_numbered_by_itself():
    groups = [["12.345.678-5"], [], ["11.111.111-1", "12.345.678-5"]]
    assert anonymizer().mask_groups(groups) == [["[RUT_1]"], [], ["[RUT_1]", "[RUT_2]"]]


def test_what_is_found_once_is_masked_wherever_it_recurs():
    assert anonymizer().mask_together(
        [
            "xq ÑANCUPIL no sale, ni 70123456",
            "Me llamo Luz Ñancupil, cuenta 70123456",
            "pagar la luz",
        ]
    ) == [
        "xq [PART_B_OF_NAME_1] no sale, ni [ACCOUNT_1]",
        "Me llamo [NAME_1], cuenta [ACCOUNT_1]",
        "pagar la luz",
    ]


@pytest.mark.parametrize(
    ("request_", "reply", "masked"),
    [
        ("¿Cuál es tu RUT, sin dígito?", "es 12345678", "es [RUT_1]"),
        ("Indíqueme su número de cuenta.", "70123456", "[ACCOUNT_1]"),
        ("What is your date of birth?", "3/5/1990", "[BIRTH_DATE_1]"),
        ("¿Me das tu dirección?", "los aromos 45", "[ADDRESS_1]"),
        ("Ingresa el número de cuenta", "70123456", "[ACCOUNT_1]"),
        ("Qual é o número da sua conta?", "70123456", "[ACCOUNT_1]"),
        ("Ingresa tu contraseña. No la compartas.", "girasol", "[SECRET_1]"),
        ("Digite sua senha", "Girassol7", "[SECRET_1]"),
        ("Password:", "hunter2", "[SECRET_1]"),
        ("Clave incorrecta. Intenta de nuevo.", "girasol#78", "[SECRET_1]"),
        ("Ingresa tu contraseña", "Cancelar", "Cancelar"),
        ("Ingresa tu contraseña", "sol naciente 77", "[SECRET_1]"),
        ("Ingresa tu contraseña", "Perro Azul#9.", "[SECRET_1]."),
        ("Ingresa tu contraseña", "la clave es gatito", "la clave es [SECRET_1]"),
        ("Ingresa tu contraseña", "ahí va: gatito77", "ahí va: [SECRET_1]"),
        ("Ingresa tu contraseña", "creo que puse gato77, no?", "creo que puse [SECRET_1], no?"),
        ("Ingresa tu contraseña", "no la recuerdo", "no la recuerdo"),
        ("Ingresa tu contraseña", "tengo otra duda", "tengo otra duda"),
        ("Puedes cambiar tu contraseña en Ajustes.", "horarios", "horarios"),
        ("Ingresa tu clave en la app. ¿Qué más necesitas?", "horarios", "horarios"),
        ("Revisé tu cuenta. ¿Qué pedido es?", "70123456", "70123456"),
    ],
)
def test_the_turn_before_is_a_cue(request_, reply, masked):
    assert anonymizer().mask_together([request_, reply]) == [request_, masked]
    assert anonymizer().mask_together([reply, "", request_]) == [masked, "", request_]


def test_an_address_recurs_without_its_kind_of_street():
    masked = anonymizer().mask_together(["Av. Matta 120, depto 4", "no dice «Matta 120»"])
    assert masked == ["[ADDRESS_1]", "no dice «[PART_AB_OF_ADDRESS_1]»"]


def test_people_who_share_a_name_stay_apart():
    masked = anonymizer().mask_together(["Me llamo Ana Soto", "Me llamo Ana Rojas"])
    assert masked == ["Me llamo [NAME_1]", "Me llamo [NAME_2]"]


def test_allowed_values_stay_however_they_are_written():
    allowing = anonymizer(allow=["soporte@ejemplo.cl", "+56 2 2345 6789", "Av. Matta 120", "Sofía"])
    public = "SOPORTE@ejemplo.cl, fono 223456789, avenida matta #120 local 3. Me llamo Sofia"
    assert allowing.mask(public) == public
    assert (
        allowing.mask("mi.soporte@ejemplo.cl, porte@ejemplo.cl, Av. Matta 12. Me llamo Sofía Rojas")
        == "[EMAIL_1], [EMAIL_2], [ADDRESS_1]. Me llamo Sofía [NAME_1]"
    )


@pytest.mark.parametrize(
    ("allow", "text", "masked"),
    [
        (["camila", "SOTO"], "pan de Camila de Soto", "pan de Camila de Soto"),
        (["Camila"], "Juan Pérez de la Camila", "[NAME_1] de la Camila"),
        (["Camila"], "Juan Camila Pérez", "[NAME_1] Camila [NAME_2]"),
        (["Plan Camila"], "plan camila Juan Pérez, Camila Soto", "plan camila [NAME_1], [NAME_2]"),
        (["Juan"], "Juana Pérez", "[NAME_1]"),
        (["Camila"], "camila@correo.cl", "[EMAIL_1]"),
    ],
)
def test_an_allowed_word_stays_wherever_it_stands_in_a_name(allow, text, masked):
    allowing = anonymizer(allow=allow)
    assert allowing.mask(text) == allowing.mask(masked) == masked


def test_ids_are_derived_from_names_masked_whole():
    assert anonymizer(allow=["Sofía"]).without_model().mask("Soy Sofía Rojas") == "Soy [NAME_1]"


def test_users_patterns_name_their_placeholders():
    own = anonymizer(patterns={"poliza": r"POL-\d+", "SOCIO": r"(?i)socio (?P<value>\w+)"})
    masked = own.mask("ñ POL%2D77 del Socio a9")
    assert masked == "ñ [POLIZA_1] del Socio [SOCIO_1]"
    assert own.mask(masked) == pickle.loads(pickle.dumps(own)).mask(masked) == masked


def test_a_pattern_that_would_backtrack_for_ever_finishes():
    assert anonymizer(patterns={"SLOW": "(a+)+b"}).identifiers("a" * 50_000) == []


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ("[privacy.patterns]\nPOLIZA = '(a'", "RE2"),
        ("[privacy.patterns]\nPOLIZA = 'a*'", "empty"),
        ("[privacy.patterns]\n'mi póliza' = 'a'", "A to Z"),
        ("[privacy.test_values]\nRUN = '1-9'", "RUT"),
    ],
)
def test_a_mistaken_table_is_explained(make_project, table, said):
    with pytest.raises(ConfigError, match=said):
        make_project(table)


def test_a_secret_from_the_environment_is_masked():
    remember_secret("palabra-muy-reservada")
    assert anonymizer().mask("eco palabra-muy-reservada") == "eco [SECRET]"


def test_a_missing_model_is_never_replaced_by_rules(tmp_path):
    with pytest.raises(ModelError):
        Anonymizer(PrivacyConfig(), tmp_path).mask("hola")


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=10).map("".join), max_size=3))
def test_masking_twice_changes_nothing(texts):
    masked = anonymizer().mask_together(texts)
    assert anonymizer().mask_together(masked) == masked
    assert not any(map(anonymizer().identifiers, masked))


@given(st.text(st.characters() | st.sampled_from("\\%&#;u04 @.-[]_"), max_size=40))
def test_spans_are_code_points_of_the_text_as_given(noise):
    text = f"{noise} | 12.345.678-5"
    start, end, kind = anonymizer().identifiers(text)[-1]
    assert (text[start:end], kind) == ("12.345.678-5", "RUT")


@given(
    st.integers(1_000_001, 29_999_999).filter(lambda body: body % 1000),
    st.sampled_from([".", "", " ", ","]),
    st.sampled_from(["-", " - ", "", " ", "–"]),
    st.lists(st.sampled_from([json.dumps, quote]), max_size=3),
)
def test_a_valid_rut_is_found_in_any_writing_and_encoding(body, dot, dash, encodings):
    text = "es " + f"{body:,}".replace(",", dot) + dash + rut_digit(str(body)) + " gracias"
    looks_like_a_date = not dot and not dash and str(body)[:2] in ("19", "20") and body < 10**7
    for encode in encodings:
        text = encode(text)
    assert looks_like_a_date or f"{body % 1000:03}" not in anonymizer().mask(text).replace("%2", "")


@pytest.mark.model
def test_with_the_model_masking_twice_changes_nothing():
    texts = ["hola soy javiera millapán rut 123456785", "dile a javiera que la pancha ya pagó"]
    masked = Anonymizer(PrivacyConfig()).mask_together(texts)
    assert masked[0] == "hola soy [NAME_1] rut [RUT_1]"
    assert masked[1].startswith("dile a [PART_A_OF_NAME_1] que")
    assert Anonymizer(PrivacyConfig()).mask_together(masked) == masked


@pytest.mark.model
def test_labels_and_towns_beside_a_placeholder_stay():
    texts = ["hola soy catalina rut 12.345.678-5", "cambio a Av. Matta 120, Ñuñoa", "Soy Rut Soto"]
    assert Anonymizer(PrivacyConfig()).mask_groups([[text] for text in texts]) == [
        ["hola soy [NAME_1] rut [RUT_1]"],
        ["cambio a [ADDRESS_1], Ñuñoa"],
        ["Soy [NAME_1]"],
    ]


@pytest.mark.model
def test_the_model_works_off_the_loop_and_in_batches(monkeypatch):
    from baremo.privacy.names import by_model

    calls, find_names = [], by_model.find_names

    def watched(texts, folder):
        calls.append((threading.current_thread(), len(texts)))
        return find_names(texts, folder)

    monkeypatch.setattr(by_model, "find_names", watched)
    masking = Anonymizer(PrivacyConfig())

    async def mask(text):
        await masking.find_async(Conversation([text]))
        return masking.mask(text)

    async def mask_all():
        return await asyncio.gather(*(mask(f"Soy Pedro Rojas, van {n} días") for n in range(8)))

    assert asyncio.run(mask_all())[3] == "Soy [NAME_1], van 3 días"
    assert calls[0][1] == 8
    assert all(thread is not threading.main_thread() for thread, _ in calls)


def test_a_known_rut_is_masked_without_its_check_digit_too():
    said = ["soy 17.654.321-3", "KeyError: '17654321'", "17.654.321 debe $1.765.432"]
    assert anonymizer().mask_groups([said, said[1:]]) == [
        ["soy [RUT_1]", "KeyError: '[RUT_1]'", "[RUT_1] debe $1.765.432"],
        said[1:],
    ]
