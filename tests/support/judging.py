"""A project with a loopback judge that gives each answer the score written in it."""

import asyncio
import json
import re

from baremo.privacy.anonymizer import Anonymizer
from baremo.scoring.judges.open import open_judge
from support.loopback import completion

RUBRIC = """
[rubric]
2 = { means = "Correcta y completa", example = "Abrimos de lunes a viernes, de 9 a 18." }
1 = { means = "Correcta pero incompleta", example = "Abrimos en la semana." }
0 = { means = "Incorrecta o inventada", example = "Nunca cerramos." }
"""


def judge_table(server, more=""):
    return f'[judge]\nprovider = "compatible"\nbase_url = "{server.url}/v1"\n{more}\n'


def prompt_of(request):
    return "\n".join(message["content"] for message in request.json["messages"])


def fenced(request, tag):
    return re.findall(rf"<{tag}-([a-z]{{8}})>\n(.*?)\n</{tag}-\1>", prompt_of(request), re.DOTALL)


def obedient(request, model="mock-1"):
    """`merece 1` in an answer gets 1, `merece nada` gets no verdict, and anything else 2."""
    ((_, answer),) = fenced(request, "answer")
    written = re.search(r"merece (\S+)", answer)
    if written and written[1] == "nada":
        return completion("No sé.", model)
    score = float(written[1]) if written else 2
    return completion({"reasoning": f"Vale {score:g}.", "score": score}, model)


def lenient(request):
    return completion({"reasoning": "Todo bien.", "score": 2})


def label_lines(pairs, **more):
    """JSONL, from (label, what the obedient judge says) pairs."""
    rows = (
        {
            "input": f"Pregunta {n}",
            "answer": f"Respuesta {n} merece {score}",
            "label": label,
            **more,
        }
        for n, (label, score) in enumerate(pairs)
    )
    return "".join(json.dumps(row) + "\n" for row in rows)


def scores(project, *requests):
    """The project's judge on each (case, answer, metric)."""

    async def score_all():
        judge = open_judge(project, Anonymizer.of(project))
        try:
            return await asyncio.gather(*(judge.score(*request) for request in requests))
        finally:
            await judge.aclose()

    return asyncio.run(score_all())
