"""The `http` target: sessions, login and retries around each call."""

import uuid
from dataclasses import dataclass, field, replace
from typing import Any

from baremo.config.project import Project
from baremo.config.target import HttpTargetConfig
from baremo.domain.answers import Answer, Lost, Missing, ReplayedAnswer, Usage
from baremo.domain.cases import Case, Critical
from baremo.domain.errors import Stopped
from baremo.domain.text import counted
from baremo.net.client import Client
from baremo.net.errors import OUTAGES, TransportFault
from baremo.net.retry import Pace, Pause
from baremo.net.tokens import Tokens
from baremo.targets.http_call import ErrorStatus, HttpCall
from baremo.targets.outage import Outage
from baremo.targets.replies import Observer, Reply, ReplyReader
from baremo.targets.target import chat_messages, unseen_tools

_MOST_RENEWALS = 3
_DOWN = (401, 407, 502, 503)
# Once any call has worked, these speak of a case and not of the config.
_NOT_THERE = (*range(300, 400), 403, 404, 405)
_MISCONFIGURED = (*_NOT_THERE, 400, 415, 422)


@dataclass(slots=True)
class _Session:
    """One try at one case. A retry starts another, so that no bot hears a turn twice."""

    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    cookies: dict[str, str] | None = None
    turns_answered: int = 0


class HttpTarget:
    def __init__(
        self, project: Project, config: HttpTargetConfig, observer: Observer | None
    ) -> None:
        used = config.placeholders
        connection = config.located(project.path).model_copy(update={"requests_per_minute": None})
        self._call = HttpCall(config, Client(project.config.timeout, connection))
        self._tokens = Tokens(project, config.auth, connection) if config.auth else None
        self._reader = ReplyReader(config, observer)
        self._retries = project.config.retries
        self._vars = sorted(name.removeprefix("vars.") for name in used if name.startswith("vars."))
        self._sends_whole = "messages" in used
        self._by_turns = config.conversation == "turns" or (
            "session_id" in used and not self._sends_whole
        )
        self._pause = Pause()
        self._pace = Pace(config.requests_per_minute) if config.requests_per_minute else None
        self._outage = Outage()
        self._ever_accepted = False
        self.gives_context = self._reader.gives_context
        self.shows_tool_calls = self._reader.shows_tool_calls

    def refuse(self, case: Case) -> str | None:
        if lacking := [name for name in self._vars if name not in case.vars]:
            return f"the request uses {{vars.{lacking[0]}}}, and the case's `vars` lack it"
        if len(case.messages) > 1 and not self._sends_whole:
            if not self._by_turns:
                return (
                    "it is a conversation; put {messages} in the request to send it whole, or "
                    "{session_id} to replay it turn by turn"
                )
            if any(message.role not in ("user", "assistant") for message in case.messages):
                return "it has a system or tool message, which only {messages} can carry"
        return unseen_tools(self, case, "set `tool_calls` in [target] to their path in the reply")

    def requests_for(self, case: Case) -> int:
        return max(sum(m.role == "user" for m in case.messages), 1) if self._by_turns else 1

    async def ask(self, case: Case, repeat: int) -> Answer | Missing:
        retries = 0
        while True:
            session = _Session()
            try:
                answer = await self._converse(case, session)
            except TransportFault as fault:
                if not self._may_retry(case, session, fault, retries):
                    return self._lost(case, fault, retries)
                hint = fault.wait if isinstance(fault, ErrorStatus) else None
                busy = isinstance(fault, ErrorStatus) and fault.status == 429
                await self._pause.before_retry(retries, hint, everyone=busy)
                retries += 1
                continue
            self._outage.answered()
            if retries and isinstance(answer, Answer):
                return replace(answer, retries=retries)
            return answer

    async def aclose(self) -> None:
        await self._call.aclose()
        if self._tokens:
            await self._tokens.aclose()

    async def _converse(self, case: Case, session: _Session) -> Answer | Missing:
        messages = chat_messages(case)
        if not self._by_turns or self.requests_for(case) == 1:
            return await self._turn(case, session, case.question, messages)
        session.cookies = {}
        heard: list[dict[str, str]] = []
        answers = []
        for message in messages:
            if message["role"] != "assistant":
                heard.append(message)
            if message["role"] == "user":
                answer = await self._turn(case, session, message["content"], heard)
                if isinstance(answer, Missing):
                    return answer
                answers.append(answer)
                heard.append({"role": "assistant", "content": answer.text})
        return _as_one(answers)

    async def _turn(
        self, case: Case, session: _Session, text: str, messages: list[dict[str, str]]
    ) -> Answer | Missing:
        values: dict[str, Any] = {f"vars.{name}": case.vars[name] for name in self._vars}
        values |= {"input": text, "messages": messages, "session_id": session.id}
        reply = await self._logged_in(case, session, values)
        self._ever_accepted = True
        session.turns_answered += 1
        return reply if isinstance(reply, Missing) else self._reader.read(reply, case)

    async def _logged_in(
        self, case: Case, session: _Session, values: dict[str, Any]
    ) -> Reply | Missing:
        renewals = 0
        while True:
            await self._pause.over()
            if self._pace:  # before the token is taken, which could expire in the queue
                await self._pace.turn()
            if self._tokens is None:
                return await self._call.send(values, session.cookies)
            values["token"], issued = await self._tokens.current(), self._tokens.issued
            try:
                return await self._call.send(values, session.cookies)
            except ErrorStatus as error:
                if error.status != 401:
                    raise
                self._tokens.refused(issued)
                if renewals == _MOST_RENEWALS or _is_irreversible(case):
                    raise
                renewals += 1

    def _may_retry(
        self, case: Case, session: _Session, fault: TransportFault, retries: int
    ) -> bool:
        if _is_irreversible(case) and (fault.sent or session.turns_answered):
            return False
        worth_it = fault.passing and not fault.timed_out and not self._outage.is_likely
        return worth_it and retries < self._retries

    def _lost(self, case: Case, fault: TransportFault, retries: int) -> Missing:
        status, said = (fault.status, fault.said) if isinstance(fault, ErrorStatus) else (None, "")
        stale_token = self._tokens and _is_irreversible(case)
        if status == 401 and not (self._ever_accepted or self._vars or stale_token):
            raise Stopped(
                "The target refuses the credentials (HTTP 401).",
                "Check `headers` or [target.auth] in baremo.toml, and the variables that they use.",
            )
        misconfigured = status in _MISCONFIGURED and not self._ever_accepted
        if misconfigured or status in _DOWN or not fault.sent:
            self._outage.lost(case.id, fault.cause)
        cause = fault.cause
        if retries:
            cause += f", after {counted(retries, 'retry', 'retries')}"
        elif _is_irreversible(case) and fault.sent and (fault.passing or status == 401):
            cause += "; an irreversible action is never sent again"
        unreached = not fault.sent or status in OUTAGES or (misconfigured and status in _NOT_THERE)
        kind = Lost if unreached else Missing
        return kind(f"{cause}: {said}" if said else cause, fault.timed_out)


def _is_irreversible(case: Case) -> bool:
    return case.critical is Critical.IRREVERSIBLE_ACTION


def _as_one(turns: list[Answer]) -> Answer:
    """The last reply, with the calls and context of every turn and the time of the slowest."""
    *earlier, last = turns
    return ReplayedAnswer(
        last.text,
        earlier_replies=tuple(turn.text for turn in earlier),
        model=last.model,
        first_token_seconds=last.first_token_seconds,
        context=tuple(dict.fromkeys(passage for turn in turns for passage in turn.context)),
        tool_calls=tuple(call for turn in turns for call in turn.tool_calls),
        seconds=max(turn.seconds for turn in turns),
        usage=sum((turn.usage for turn in turns), Usage()),
    )
