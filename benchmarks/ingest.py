"""Time and peak memory of `baremo ingest` on 100,000 and 1,000,000 lines, half of them distinct.

python benchmarks/ingest.py [--names rules] [--files 10] [--answer-words 60]
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

OPENINGS = ("Hola, ", "", "", "Buenas tardes, ", "Soy Marta Soto, RUT 12.345.678-5, ")
NEEDS = ("dónde está", "cómo devuelvo", "puedo cambiar", "cuándo llega", "qué garantía tiene")
THINGS = ("la tetera", "el hervidor", "la bicicleta", "el colchón", "la estufa", "el taladro")
ANSWER = "puedes revisar el estado de tu compra en la sección de pedidos con tu número de orden"


def question(number: int) -> str:
    opening, need, thing = OPENINGS[number % 5], NEEDS[number // 5 % 5], THINGS[number // 25 % 6]
    return f"{opening}¿{need} {thing} del pedido {100_000 + number}?"


def record(line: int, asked: int, answer_words: int, chance: random.Random) -> dict[str, object]:
    answer = " ".join(chance.choices(ANSWER.split(), k=answer_words))
    messages = [
        {"role": "system", "content": "Eres el asistente de una tienda. Responde con cortesía."},
        {"role": "user", "content": question(asked)},
    ]
    return {
        "timestamp": 1_772_000_000 + line,
        "request": {"model": "m", "user": f"u{chance.randrange(line + 1)}", "messages": messages},
        "response": {
            "id": f"chatcmpl-{line}",
            "choices": [{"index": 0, "message": {"role": "assistant", "content": answer}}],
            "usage": {"prompt_tokens": 40, "completion_tokens": answer_words},
        },
    }


def write_logs(folder: Path, lines: int, files: int, answer_words: int) -> None:
    """Every other line is a new question. The rest repeat one, the earliest most often."""
    chance = random.Random(0)
    folder.mkdir()
    for part in range(files):
        with (folder / f"{part}.jsonl").open("w", encoding="utf-8") as log:
            for line in range(part * lines // files, (part + 1) * lines // files):
                asked = int((line // 2 + 1) ** chance.random()) - 1 if line % 2 else line // 2
                logged = record(line, asked, answer_words, chance)
                log.write(json.dumps(logged, ensure_ascii=False) + "\n")


def measure(project: Path) -> dict[str, float]:
    command = [sys.executable, "-m", "baremo", "ingest", "logs", "--json"]
    started, peak, cpu = time.perf_counter(), 0, 0.0
    with (project / "result.json").open("wb") as output:
        process = psutil.Popen(command, cwd=project, stdout=output, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
                cpu = sum(process.cpu_times()[:2])
            time.sleep(0.02)
    if process.returncode:
        sys.exit(f"baremo ingest exited with {process.returncode}")
    result = json.loads((project / "result.json").read_bytes())
    return {
        "seconds": time.perf_counter() - started,
        "CPU seconds": cpu,
        "peak MB": peak / 1e6,
        "questions": result["questions"],
        "kept": result["kept"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--names", choices=("model", "rules"), default="model")
    parser.add_argument("--files", type=int, default=1)
    parser.add_argument("--answer-words", type=int, default=30)
    parser.add_argument("--lines", type=int, nargs="+", default=[100_000, 1_000_000])
    arguments = parser.parse_args()
    figures = []
    for lines in arguments.lines:
        with tempfile.TemporaryDirectory() as folder:
            project = Path(folder)
            (project / "baremo.toml").write_text(f'[privacy]\nnames = "{arguments.names}"', "utf-8")
            write_logs(project / "logs", lines, arguments.files, arguments.answer_words)
            figures.append(measure(project))
        if figures[-1]["questions"] != lines:
            sys.exit("Not every question was counted.")
        print(f"{lines:>9,} lines:", ", ".join(f"{v:,.0f} {k}" for k, v in figures[-1].items()))
    for name in ("seconds", "CPU seconds", "peak MB"):
        print(f"{name}: {figures[-1][name] / figures[0][name]:.2f} × those of the smallest")


if __name__ == "__main__":
    main()
