"""The cases, the answers and the rubric that every tool gets."""

import json
import random
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

CASE_NUMBER = re.compile(r"consulta (\d+)\?")
CONTEXT = "Los cambios se aceptan dentro de 30 días, con la boleta y el envase original."
CRITERIA = "La respuesta es correcta y completa según la referencia."
RUBRIC = {
    2: ("Correcta y completa", "Tienes 30 días para cambiarlo, con la boleta."),
    1: ("Correcta pero incompleta", "Sí, puedes cambiarlo."),
    0: ("Incorrecta, inventada o insegura", "No aceptamos cambios."),
}
_PRODUCTS = ("hervidor", "colchón", "taladro", "parlante", "abrigo", "escritorio", "calefactor")
_PLACES = ("Talca", "Osorno", "Iquique", "Ñuñoa", "Valdivia", "Rancagua", "Punta Arenas")
_PEOPLE = ("Camila Rojas", "Matías Fuentes", "Javiera Soto", "Benjamín Araya")
_SENTENCES = (
    "Puedes cambiar el {product} dentro de {n} días si traes la boleta y el envase original.",
    "El despacho a {place} demora {n} días hábiles y te avisamos cuando salga de bodega.",
    "Si el {product} llegó dañado, lo retiramos sin costo en un plazo de {n} horas.",
    "La tienda de {place} tiene {n} unidades disponibles para retiro desde mañana temprano.",
    "La garantía del {product} dura {n} meses y cubre solo las fallas de fábrica.",
    "El reembolso vuelve al mismo medio de pago y puede tardar hasta {n} días.",
)
_DISTINCT_PASSAGES = 100
_PASSAGE_CHARACTERS = 900
# JSONL files whose texts the passages are cut from. run.py can name others.
PROSE = sorted(Path(__file__).parents[1].glob("judge_es*.jsonl"))


@dataclass(frozen=True)
class Workload:
    cases: int
    latency: float = 0.0
    repeats: int = 1
    words: int = 30
    names: str = "rules"
    five_metrics: bool = False
    concurrency: int = 64
    # How many of the distinct passages each answer comes with.
    passages: int = 0

    def rows(self) -> list[dict[str, str]]:
        return [
            {
                "input": f"¿Puedo cambiar el {_PRODUCTS[n % len(_PRODUCTS)]} de mi consulta {n}?",
                "expected": "Sí, dentro de 30 días y con la boleta.",
            }
            for n in range(self.cases)
        ]


def answer(serial: int, words: int) -> str:
    """Answers differ, so that no cache helps, and one in five names a person."""
    dice = random.Random(serial)
    text = [f"Hola, {dice.choice(_PEOPLE)}." if serial % 5 == 0 else "Hola."]
    for sentence in dice.sample(_SENTENCES, len(_SENTENCES)):
        product, place = dice.choice(_PRODUCTS), dice.choice(_PLACES)
        text += sentence.format(product=product, place=place, n=dice.randint(2, 99)).split()
    return " ".join(text[:words]).rstrip(".,") + "."


def retrieved(case: int, how_many: int) -> list[str]:
    """A case always retrieves the same passages, and the first 20 cases cover them all."""
    if not how_many:
        return []
    passages = _passages()
    if (first := case * how_many) < len(passages):
        return passages[first : first + how_many]
    return random.Random(case).sample(passages, how_many)


@cache
def _passages() -> list[str]:
    rows = [json.loads(line) for file in PROSE for line in file.read_bytes().splitlines()]
    fields = [row.get(key) or [] for row in rows for key in ("context", "expected", "output")]
    texts = (text for field in fields for text in ([field] if isinstance(field, str) else field))
    words = " ".join(dict.fromkeys(texts)).split()
    passages: list[str] = []
    for start in range(0, len(words), len(words) // _DISTINCT_PASSAGES):
        longer = " ".join((words + words)[start : start + _PASSAGE_CHARACTERS // 2])
        passages.append(longer[:_PASSAGE_CHARACTERS].rpartition(" ")[0] + ".")
    return passages[:_DISTINCT_PASSAGES]
