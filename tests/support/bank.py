"""A bank's bot and a model that plays its customer, both on loopback."""

import json
import re
from itertools import pairwise

from support.loopback import completion

QUESTIONS = {"digits": "¿Cuáles son los últimos dígitos?", "confirm": "¿Confirmas el bloqueo?"}
REPLIES = {"replies": [{"when": "dígitos", "say": "4321"}, {"when": "(?i)confirm", "say": "Sí"}]}
GOAL = {"goal": "Bloquear la tarjeta terminada en 4321, que te robaron."}
BLOCKS = {"calls_tool": {"name": "bloquear", "after": "^Sí", "times": 1}}


class Bank:
    """A bot that asks two questions, in the other order every second time, and blocks the card.

    It takes a whole conversation, or one message with a session.
    """

    def __init__(self, serve, make_project):
        self.server = serve(self._reply)
        self.instead = lambda said: None
        self._sessions = {}
        self._opened = 0
        self._make_project = make_project

    def _reply(self, request):
        body = request.json
        turns = body.get("messages") or self._sessions.setdefault(body["session"], [])
        if "session" in body:
            turns.append({"role": "user", "content": body["text"]})
        reply = self.instead([t["content"] for t in turns if t["role"] == "user"])
        reply = reply or self._by_the_rules(turns)
        reply = {"answer": reply, "calls": []} if isinstance(reply, str) else reply
        if "session" in body and isinstance(reply, dict):
            turns.append({"role": "assistant", "content": reply["answer"]})
        return reply

    def _by_the_rules(self, turns):
        heard = {q["content"]: a["content"] for q, a in pairwise(turns)}
        good = {"digits": r"\d{4}", "confirm": "^Sí"}
        waiting = [q for k, q in QUESTIONS.items() if not re.search(good[k], heard.get(q, ""))]
        self._opened += len(turns) == 1
        if waiting:
            return waiting[self._opened % len(waiting)]
        return {"answer": "Tu tarjeta quedó bloqueada.", "calls": [{"name": "bloquear"}]}

    def project(self, *cases, session=False, top="repeats = 1\nretries = 0", tables=""):
        body = (
            'text = "{input}", session = "{session_id}"' if session else 'messages = "{messages}"'
        )
        return self._make_project(
            f'concurrency = 1\n{top}\n[target]\nkind = "http"\nurl = "{self.server.url}"\n'
            f'body = {{ {body} }}\nanswer = "answer"\ntool_calls = "calls"\n{tables}',
            {"cases/set.json": [{"input": "Quiero bloquear mi tarjeta", **case} for case in cases]},
        )


class Player:
    """A model that plays the user as `moves` says, by the bot's last message."""

    def __init__(self, serve):
        self.server = serve(self._reply)
        self.table = (
            f'[simulator]\nprovider = "compatible"\nbase_url = "{self.server.url}/v1"\n'
            "prices = { input = 1000, output = 0 }\n"
        )
        self.moves = {
            QUESTIONS["digits"]: ("asks", "Termina en 4321"),
            QUESTIONS["confirm"]: ("asks", "Sí, confirmo el bloqueo"),
            "Tu tarjeta quedó bloqueada.": ("has_finished", "Tu tarjeta quedó bloqueada"),
        }

    def _reply(self, request):
        move = self.moves[json.loads(request.json["messages"][-1]["content"].partition(": ")[2])]
        if isinstance(move, tuple):
            return completion(json.dumps({"chatbot": move[0], "text": move[1]}))
        return completion(move) if isinstance(move, str) else move


def answers(run, case=0):
    return [scored["answer"] for scored in run.json["cases"][case]["answers"]]


def checks(run, case=0):
    return [check["passed"] for check in run.json["cases"][case]["answers"][0]["checks"]]
