"""A bot and a judge on loopback, and a project that uses them.

The bot answers each question from `answers`, and the judge reads its score off the answer.
"""

import re

from support.loopback import Reply, completion

RUBRIC = """
[rubric]
2 = { means = "Correcta y completa", example = "Abrimos de 9 a 18." }
1 = { means = "Correcta pero incompleta", example = "Abrimos a las 9." }
0 = { means = "Incorrecta", example = "No abrimos." }
"""


class Shop:
    def __init__(self, serve):
        self.answers = {}
        self.bot = serve(lambda request: self.answer(request))
        self.judge = serve(lambda request: self.score(request))

    def answer(self, request):
        reply = self.answers.get(request.json["question"], "nota=2")
        reply = reply.pop(0) if isinstance(reply, list) else reply
        return reply if isinstance(reply, Reply) else {"answer": reply, "model": "bot-1"}

    def score(self, request):
        marked = re.search(r"nota=([\d.]+)", request.json["messages"][-1]["content"])
        if not marked:
            return completion("No sé.")
        return completion({"reasoning": f"Merece un {marked[1]}.", "score": float(marked[1])})

    def config(self, top="repeats = 2", scoring=RUBRIC, judge="require_calibration = false"):
        return "\n".join(
            [
                top,
                "retries = 0",
                f'[target]\nkind = "http"\nurl = "{self.bot.url}/ask"',
                'body = { question = "{input}" }\nanswer = "answer"\nmodel = "model"',
                f'[judge]\nprovider = "compatible"\nbase_url = "{self.judge.url}/v1"\n{judge}',
                scoring,
                "",
            ]
        )


def cases(count, **extra):
    """{"cases/set.json": ...} of q1, q2...; q1={"critical": True} adds to that case."""
    ids = [f"q{number}" for number in range(1, count + 1)]
    return {"cases/set.json": [{"id": id, "input": id, **extra.get(id, {})} for id in ids]}
