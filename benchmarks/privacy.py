"""Recall and over-masking for each kind of personal data, beside Presidio.

    python benchmarks/privacy.py [FILE.jsonl ...] [--presidio PYTHON]

A file has {"text", "lang", "spans": [{"start", "end", "label"}]} a line. Words labelled OTHER count
neither way. A seeded set of Chilean chat messages is always measured too. PYTHON is an interpreter
with presidio-analyzer and spaCy's en_core_web_md and es_core_news_md.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

WORD = re.compile(r"[^\W_]+")
MODELS = {"en": "en_core_web_md", "es": "es_core_news_md"}
# Presidio finds these too, but they are not personal, and would count against it.
NOT_PERSONAL = {"DATE_TIME", "NRP", "ORGANIZATION", "URL"}
HOSTILE = (
    *("1", "1 ", "1.", "1-", "1234 ", "12.345.", "(1", "+1 ", "a", "a.", "a@", "@a", "a@b.cl "),
    *("a punto ", "a arroba ", "\\", "%25", "&amp;", "[A_", "calle ", "calle a 1 ", "vivo en "),
    *("clave=", "nací ", "?a=", "/users/", "a:", "Aa1", "eyJ", "sk-", "patente ", "Soy Ana "),
    *('{"a":', '"rut":"', "['a', ", '\\"', "a=", "a='", "rut,", "rut,1\n", '"a,', "| rut ", "<td>"),
    *("<a>", "<a ", "</a>", "a: b, ", "rut:\n ", " ", "-3.1234, ", "codigo ", "[NAME_1] 123 "),
)
TEMPLATES = """hola soy {PERSON} rut {RUT} y no me llega el pedido {order}
me cobraron {price} dos veces en la tarjeta {CARD} el {day}
porfa llamenme al {PHONE} despues de las {hour}
manden la boleta {order} a {EMAIL}
quiero cambiar el despacho a {ADDRESS}, {town}
vivo en {ADDRESS} y el {product} llegó malo
transferí {price} desde mi cuenta corriente {ACCOUNT} y no aparece
choqué el {day}, la patente es {PLATE}
nací el {BIRTH_DATE}, puedo contratar el seguro de {price}?
les escribí por insta, soy {HANDLE}
la app {version} no me deja entrar desde la ip {IP}
mi clave es {SECRET} y no funciona
{RUT}
datos: {PERSON} {RUT} {PHONE} {EMAIL}
cuánto sale el {product} en {town}? lo vi a {price}
el pedido {order} era para el {day} a las {hour}""".splitlines()


def chat_values(rng):
    from stdnum import luhn
    from stdnum.cl import rut

    def digits(count):
        return "".join(rng.choices("0123456789", k=count))

    def one(*choices):
        return rng.choice(choices)

    given = one("Catalina", "Matías", "Rayen", "Luz", "Ignacio", "Fernanda", "Nacho", "Bastián")
    surname = one("Antileo", "Sepúlveda", "Paz", "Huenchullán", "San Martín", "Oyarzún", "Toro")
    body, dot, gap = rng.randrange(4_000_000, 27_000_000), one(".", "", " "), one(" ", "", "-")
    card, user = "4" + digits(14), f"{given[0]}{surname[:3]}{digits(2)}".lower()
    street = one("Los Canelos", "Vicuña Mackenna", "Las Rejas Sur", "5 de Abril", "Lo Ovalle")
    day, month = rng.randint(1, 28), rng.randint(1, 12)
    return {
        "PERSON": one(given, f"{given} {surname}"),
        "RUT": f"{body:,}".replace(",", dot)
        + one("-", "-", "", " ")
        + rut.calc_check_digit(str(body)),
        "PHONE": one("+56 ", "+56", "", "56")
        + gap.join(["9", f"{rng.randint(3000, 9999)}", digits(4)]),
        "EMAIL": user
        + one("@gmail.com", "@ejemplo.cl", " arroba gmail punto com", " @ hotmail.com"),
        "CARD": gap.join(re.findall("....", card + luhn.calc_check_digit(card))),
        "ACCOUNT": one(digits(8), f"00-{digits(3)}-{digits(5)}-{digits(2)}"),
        "ADDRESS": f"{one('Av. ', 'pasaje ', 'calle ', '')}{street} {one('', '#')}"
        f"{rng.randint(10, 9000)}{one('', ' depto 304', ' casa 7')}",
        "PLATE": one(
            gap.join(["".join(rng.choices("BCDFGHJKLPRST", k=4)), digits(2)]), f"XA{digits(4)}"
        ),
        "BIRTH_DATE": one(f"{day}/{month}/19{rng.randint(40, 99)}", f"{day} de julio del 87"),
        "HANDLE": f"@{user}",
        "IP": ".".join(str(rng.randint(11, 126)) for _ in range(4)),
        "SECRET": one(digits(4), f"{one('gato', 'Sur', 'lluvia.')}{digits(4)}"),
        "order": one("", "#", "n° ") + str(rng.randrange(10**5, 10**10)),
        "price": one("$", "$ ", "")
        + f"{rng.randrange(5, 3000) * 1000 - one(0, 10):,}".replace(",", "."),
        "day": one(f"{day}/{month}", f"{day:02}-{month:02}-2026", f"{day} de marzo"),
        "hour": f"{rng.randint(8, 21)}:{one('00', '30')}",
        "town": one("Ñuñoa", "Temuco", "La Serena", "Puerto Varas", "San Bernardo"),
        "product": one("Galaxy A55", "refrigerador Mademsa", "notebook Lenovo", "iPhone 15"),
        "version": f"{rng.randint(1, 12)}.{rng.randint(0, 30)}.{rng.randint(0, 9)}",
    }


def chat_rows(count=640):
    rng = random.Random(4)
    for number in range(count):
        values, text, spans = chat_values(rng), "", []
        for place, part in enumerate(re.split(r"[{}]", TEMPLATES[number % len(TEMPLATES)])):
            written = values[part] if place % 2 else part
            if place % 2 and part.isupper():
                spans.append({"start": len(text), "end": len(text) + len(written), "label": part})
            text += written
        yield {"text": rng.choice([str, str.lower, str.upper])(text), "lang": "es", "spans": spans}


def by_baremo(rows):
    from baremo.config.privacy import PrivacyConfig
    from baremo.privacy.anonymizer import Anonymizer

    return Anonymizer(PrivacyConfig()).spans([row["text"] for row in rows])


def by_presidio(python, rows):
    command = [python, __file__, "--as-presidio"]
    done = subprocess.run(
        command, input=json.dumps(rows).encode(), stdout=subprocess.PIPE, check=True
    )
    return json.loads(done.stdout)


def as_presidio():
    """Runs in Presidio's own interpreter."""
    import tldextract
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NlpEngineProvider

    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=())  # or it would fetch a list
    models = [{"lang_code": lang, "model_name": name} for lang, name in MODELS.items()]
    provider = NlpEngineProvider(nlp_configuration={"nlp_engine_name": "spacy", "models": models})
    engine = AnalyzerEngine(nlp_engine=provider.create_engine(), supported_languages=list(MODELS))
    results = [engine.analyze(row["text"], row["lang"]) for row in json.load(sys.stdin)]
    spans = [
        [
            (one.start, one.end, one.entity_type)
            for one in found
            if one.entity_type not in NOT_PERSONAL
        ]
        for found in results
    ]
    json.dump(spans, sys.stdout)


def measure(rows, found):
    """Values by label, those masked whole, unlabelled words masked by kind, and all such words."""
    values, caught, over, plain = Counter(), Counter(), Counter(), 0
    for row, spans in zip(rows, found, strict=True):
        text = row["text"]
        masked = {at: str(kind) for start, end, kind in spans for at in range(start, end)}
        labelled = set()
        for span in row["spans"]:
            places = range(span["start"], span["end"])
            labelled.update(places)
            values[span["label"]] += 1
            caught[span["label"]] += all(at in masked for at in places if text[at].isalnum())
        for word in WORD.finditer(text):
            if labelled.isdisjoint(places := range(*word.span())):
                plain += 1
                if kind := next((masked[at] for at in places if at in masked), None):
                    over[kind] += 1
    del values["OTHER"]
    return values, caught, over, plain


def report(name, rows, found_by):
    measured = {tool: measure(rows, found) for tool, found in found_by.items()}
    values = measured["baremo"][0]
    print(f"\n{name}, {len(rows)} texts: masked whole")
    print(f"  {'kind':<12}{'values':>7}" + "".join(f"{tool:>10}" for tool in measured))
    for label, count in sorted(values.items()):
        shares = "".join(f"{caught[label] / count:>10.1%}" for _, caught, _, _ in measured.values())
        print(f"  {label:<12}{count:>7}{shares}")
    for tool, (_, _, over, plain) in measured.items():
        kinds = ", ".join(f"{kind} {count / plain:.2%}" for kind, count in over.most_common())
        print(f"  {tool} masked {over.total() / plain:.2%} of {plain:,} other words. {kinds}")


def report_growth():
    """Texts built to make patterns backtrack: four times the text should take four times longer."""
    from baremo.config.privacy import PrivacyConfig
    from baremo.privacy.anonymizer import Anonymizer

    def seconds(unit, length):
        anonymizer, start = Anonymizer(PrivacyConfig(names="rules")), time.process_time()
        anonymizer.mask("rut 12345 clave @ arroba calle = : / " + unit * (length // len(unit)))
        return time.process_time() - start

    ratios = []
    for unit in HOSTILE:
        pairs = [(seconds(unit, 25_000), seconds(unit, 100_000)) for _ in range(5)]
        ratios.append(statistics.median(long / short for short, long in pairs))
    print(f"\n{len(HOSTILE)} hostile texts, 4 × as long: at worst {max(ratios):.1f} × the CPU time")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--presidio", metavar="PYTHON")
    parser.add_argument("--as-presidio", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.as_presidio:
        return as_presidio()
    sets = {"Chilean chat (generated)": list(chat_rows())}
    for path in arguments.files:
        sets[path.stem] = [json.loads(line) for line in path.read_bytes().splitlines()]
    every_row = [row for rows in sets.values() for row in rows]
    found_by = {"baremo": iter(by_baremo(every_row))}
    if arguments.presidio:
        found_by["Presidio"] = iter(by_presidio(arguments.presidio, every_row))
    for name, rows in sets.items():
        report(name, rows, {tool: [next(found) for _ in rows] for tool, found in found_by.items()})
    return report_growth()


if __name__ == "__main__":
    main()
