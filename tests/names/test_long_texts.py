"""Long texts are read a sentence at a time, once, and what is found is kept for later runs."""

import pytest

from baremo.config.privacy import PrivacyConfig
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.names import by_model
from support.on_disk import files_with
from support.shop import cases

POLICY = (
    "Los cambios se aceptan con la boleta y el envase original durante treinta jornadas. "
    "El reembolso vuelve por la misma forma de pago y puede tardar hasta cinco semanas. "
    "Los productos usados o sin etiqueta no tienen cambio ni devolución en ninguna sucursal. "
    "La garantía cubre solo las fallas de fabricación que se informen por escrito. "
)


@pytest.fixture
def read(monkeypatch):
    """Each text that the real model is given."""
    texts, find_names = [], by_model.find_names

    def recording(some, folder):
        texts.extend(some)
        return find_names(some, folder)

    monkeypatch.setattr(by_model, "find_names", recording)
    return texts


@pytest.mark.parametrize(
    ("sentence", "name"),
    [
        ("El reclamo lo atiende Yasna Huenchullán en la oficina de partes.", "Huenchullán"),
        ("Camila revisa las solicitudes que llegan por la tarde a la oficina.", "Camila"),
        ("Las solicitudes de la tarde las revisa la señora luz en la oficina.", "luz"),
        ("Las solicitudes de la tarde las revisa rosa flores en la oficina.", "rosa"),
        ("Las solicitudes de la tarde las firma el Sr. Bravo en la oficina.", "Bravo"),
        ("Las solicitudes de la tarde las revisa J. P. Toro en la oficina.", "Toro"),
        ("Pato me dijo que el pedido llegaba el lunes por la tarde.", "Pato"),
        ("Conejo revisa las solicitudes que llegan por la tarde a la oficina.", "Conejo"),
        ("El pedido lo puede retirar mi hija libertad cuando salga del colegio.", "libertad"),
        ("Gracias por la espera y por la paciencia.\nAtentamente,\nPaz", "Paz"),
    ],
)
def test_a_name_is_found_among_sentences_that_have_none(sentence, name):
    masked = Anonymizer(PrivacyConfig()).mask(f"{POLICY}{sentence}\n{POLICY}")
    assert (name in masked, masked.count(POLICY.strip())) == (False, 2)


def test_only_the_sentences_that_may_hold_a_name_are_read(read):
    sentence = "El reclamo lo atiende Yasna Huenchullán en la oficina de partes."
    Anonymizer(PrivacyConfig()).mask_together([f"{POLICY}{sentence}", f"{sentence} {POLICY}"])
    assert read.count(sentence) == 1
    assert not any("envase original" in text for text in read)


def test_a_later_run_reads_no_passage_again_until_an_erasure(shop, make_project, baremo, read):
    passage = f"{POLICY}El reclamo lo atiende Yasna Huenchullán en la oficina de partes."
    shop.answer = lambda _: {"answer": "nota=2", "docs": [passage]}
    config = shop.config().replace("[judge]", 'context = "docs"\n[judge]')
    project = make_project(config + "[privacy]\n", cases(2))

    def reads_of_the_name():
        read.clear()
        assert baremo("run").code == 0
        assert files_with(project.store_folder, "Huenchullán", "Yasna") == []
        return sum("Huenchullán" in text for text in read)

    assert [reads_of_the_name(), reads_of_the_name()] == [1, 0]
    cache = project.store_folder / "cache/names.json"
    assert b"reclamo" not in cache.read_bytes()
    assert baremo("forget", "--case", "q1").code == 0
    assert not cache.exists()
    make_project(config + "[privacy]\n", {"cases/set.json": [{"id": "q2", "input": "q2"}]})
    assert reads_of_the_name() == 1
    cache.write_bytes(cache.read_bytes()[:-9])
    assert reads_of_the_name() == 1


def test_a_context_past_the_limit_is_missing_and_never_read(shop, make_project, baremo):
    shop.answer = lambda _: {"answer": "nota=2", "docs": [f"{n} {POLICY}" for n in range(1600)]}
    make_project(shop.config().replace("[judge]", 'context = "docs"\n[judge]'), cases(1))
    result = baremo("run")
    assert (result.code, shop.judge.requests) == (3, [])
    assert "the context is longer than 500,000 characters" in result.out
