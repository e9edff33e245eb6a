"""The target (/ask) and the judge (/v1/chat/completions), with a record of what they were asked."""

import asyncio
import json
import socket
import threading
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web
from workload import CASE_NUMBER, Workload, answer, retrieved

# Numbered, since a real judge's reasons differ and each must be masked.
_REASON = "La respuesta {n} coincide con la referencia y no añade nada que la contradiga."
_TOP_MARKS: dict[str, dict[str, Any]] = {
    "rubric": {"reasoning": _REASON, "score": 2},
    "metric": {"reasoning": _REASON, "score": 1},
    "promptfoo": {"reason": _REASON, "pass": True, "score": 1},
    "deepeval": {"reason": _REASON, "score": 10},
    # Each step of DeepEval's five metrics finds its field here.
    "deepeval-steps": {
        "reason": _REASON,
        "score": 10,
        "verdicts": [{"verdict": "yes", "reason": _REASON}],
        **{key: [_REASON] for key in ("steps", "truths", "claims", "statements", "opinions")},
    },
}


@dataclass
class Traffic:
    """`asked` and `judged` count the requests about each case."""

    workload: Workload
    asked: Counter[str] = field(default_factory=Counter)
    judged: Counter[str] = field(default_factory=Counter)
    prompt_characters: int = 0
    answers: int = 0
    scores: int = 0
    in_flight: int = 0
    most_in_flight: int = 0

    def fault(self) -> str | None:
        """How these requests differ from the expected ones, if they do."""
        wanted = Counter({str(n): self.workload.repeats for n in range(self.workload.cases)})
        if self.asked != wanted:
            return f"made {self.asked.total()} target requests, not the {wanted.total()} set"
        if self.judged != wanted and not (self.workload.five_metrics and self.judged):
            return f"made {self.judged.total()} judge requests, not the {wanted.total()} set"
        if self.most_in_flight > self.workload.concurrency:
            return f"had {self.most_in_flight} requests in flight, over {self.workload.concurrency}"
        return None


class Mock:
    """Serves from a thread of the harness, which only waits while a tool runs."""

    def __init__(self) -> None:
        self.traffic = Traffic(Workload(0))
        listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        app = web.Application()
        app.add_routes([web.post("/ask", self._ask), web.post("/v1/chat/completions", self._judge)])
        options = {"sock": listener, "handle_signals": False, "print": None, "access_log": None}
        options |= {"backlog": 1024}
        threading.Thread(target=web.run_app, args=(app,), kwargs=options, daemon=True).start()

    async def _ask(self, request: web.Request) -> web.Response:
        traffic = self.traffic
        case = _case_in((await request.json())["question"])
        traffic.asked[case] += 1
        traffic.answers += 1
        reply: dict[str, Any] = {"answer": answer(traffic.answers, traffic.workload.words)}
        if passages := retrieved(int(case), traffic.workload.passages):
            reply["passages"] = passages
        return await self._reply(reply)

    async def _judge(self, request: web.Request) -> web.Response:
        body = await request.json()
        prompt = "".join(_text_of(message["content"]) for message in body["messages"])
        self.traffic.judged[_case_in(prompt)] += 1
        self.traffic.prompt_characters += len(prompt)
        self.traffic.scores += 1
        content = json.dumps(_TOP_MARKS[body["model"]], ensure_ascii=False)
        content = content.replace("{n}", str(self.traffic.scores))
        message = {"role": "assistant", "content": content}
        return await self._reply(
            {
                "id": "mock",
                "object": "chat.completion",
                "created": 0,
                "model": body["model"],
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": 300, "completion_tokens": 30, "total_tokens": 330},
            }
        )

    async def _reply(self, document: dict[str, Any]) -> web.Response:
        traffic = self.traffic
        traffic.in_flight += 1
        traffic.most_in_flight = max(traffic.most_in_flight, traffic.in_flight)
        if traffic.workload.latency:
            await asyncio.sleep(traffic.workload.latency)
        traffic.in_flight -= 1
        return web.json_response(document)


def _case_in(text: str) -> str:
    return found[1] if (found := CASE_NUMBER.search(text)) else ""


def _text_of(content: str | list[dict[str, str]]) -> str:
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)
