"""The `http` target: sessions, login and retries around each call."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from baremo.config.project import Project
from baremo.config.target import HttpTargetConfig
from baremo.domain.answers import Answer, Lost, Missing
from baremo.domain.cases import Case
from baremo.domain.errors import Stopped
from baremo.domain.text import counted
from baremo.net.client import Client
from baremo.net.errors import OUTAGES, TransportFault
from baremo.net.retry import Pace, Pause
from baremo.net.tokens import Tokens
from baremo.targets.http_call import ErrorStatus, HttpCall
from baremo.targets.outage import Outage
from baremo.targets.replies import Observer, Reply, ReplyReader
from baremo.targets.target import GetReply, Session, Target

_MOST_RENEWALS = 3
_DOWN = (401, 407, 502, 503)
# Once any call has worked, these speak of a case and not of the config.
_NOT_THERE = (*range(300, 400), 403, 404, 405)
_MISCONFIGURED = (*_NOT_THERE, 400, 415, 422)


class HttpTarget(Target):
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
        self.replays = config.conversation == "turns" or (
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
            if not self.replays:
                return (
                    "it is a conversation; put {messages} in the request to send it whole, or "
                    "{session_id} to replay it turn by turn"
                )
            if any(message.role not in ("user", "assistant") for message in case.messages):
                return "it has a system or tool message, which only {messages} can carry"
        return self._refuse_tool_checks(
            case, "set `tool_calls` in [target] to their path in the reply"
        )

    def requests_for(self, case: Case) -> int:
        return max(sum(m.role == "user" for m in case.messages), 1) if self.replays else 1

    def open(self, case: Case) -> Session:
        return Session(case, partial(self._reply, {} if self.replays else None))

    async def retrying(
        self, case: Case, converse: GetReply, may_restart: Callable[[Session], bool]
    ) -> Answer | Missing:
        """Each try is a new session, so that the bot never hears a turn twice."""
        retries = 0
        while True:
            session = self.open(case)
            try:
                answer = await converse(session)
            except TransportFault as fault:
                if not (self._may_retry(case, fault, retries) and may_restart(session)):
                    return session.result(self._lost(case, fault, retries))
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

    async def _reply(self, cookies: dict[str, str] | None, session: Session) -> Answer | Missing:
        case = session.case
        values: dict[str, Any] = {f"vars.{name}": case.vars[name] for name in self._vars}
        values["input"] = session.transcript.question
        values |= {"messages": session.messages, "session_id": session.id}
        reply = await self._logged_in(case, cookies, values)
        self._ever_accepted = True
        return reply if isinstance(reply, Missing) else self._reader.read(reply, case)

    async def _logged_in(
        self, case: Case, cookies: dict[str, str] | None, values: dict[str, Any]
    ) -> Reply | Missing:
        renewals = 0
        while True:
            await self._pause.over()
            if self._pace:  # before the token is taken, which could expire in the queue
                await self._pace.turn()
            if self._tokens is None:
                return await self._call.send(values, cookies)
            values["token"], issued = await self._tokens.current(), self._tokens.issued
            try:
                return await self._call.send(values, cookies)
            except ErrorStatus as error:
                if error.status != 401:
                    raise
                self._tokens.refused(issued)
                if renewals == _MOST_RENEWALS or case.is_irreversible:
                    raise
                renewals += 1

    def _may_retry(self, case: Case, fault: TransportFault, retries: int) -> bool:
        if case.is_irreversible and fault.sent:
            return False
        worth_it = fault.passing and not fault.timed_out and not self._outage.is_likely
        return worth_it and retries < self._retries

    def _lost(self, case: Case, fault: TransportFault, retries: int) -> Missing:
        status, said = (fault.status, fault.said) if isinstance(fault, ErrorStatus) else (None, "")
        stale_token = self._tokens and case.is_irreversible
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
        elif case.is_irreversible and fault.sent and (fault.passing or status == 401):
            cause += "; an irreversible action is never sent again"
        unreached = not fault.sent or status in OUTAGES or (misconfigured and status in _NOT_THERE)
        kind = Lost if unreached else Missing
        return kind(f"{cause}: {said}" if said else cause, fault.timed_out)
