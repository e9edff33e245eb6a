"""The `http` target: any endpoint, with its login, cookies and retries."""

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
from baremo.net.errors import OUTAGE_STATUSES, Fault, TransportFault
from baremo.net.request import build_request
from baremo.net.retry import Breaker
from baremo.net.service import Service
from baremo.net.tokens import Tokens
from baremo.targets.http_request import RequestTemplate, Values
from baremo.targets.passages import with_passages_sent
from baremo.targets.replies.http import ErrorStatus, HttpReader
from baremo.targets.replies.reader import Observer, Reply, ReplyReader
from baremo.targets.target import GetReply, Session, Target

_TOKEN_RENEWALS = 3
_CASES_TO_STOP = 25
_SECONDS_TO_STOP = 30.0
_DOWN_STATUSES = (401, 407, 502, 503)
# These point to a wrong config, unless some call has already worked.
_WRONG_ADDRESS = (*range(300, 400), 403, 404, 405)
_WRONG_CONFIG = (*_WRONG_ADDRESS, 400, 415, 422)


class HttpTarget(Target):
    """Sends a conversation whole if the request has {messages}, and otherwise turn by turn."""

    def __init__(
        self, project: Project, config: HttpTargetConfig, observer: Observer | None
    ) -> None:
        used = config.placeholders
        connection = config.located(project.path)
        self._service = Service(project.config.timeout, project.config.retries, connection)
        self._template = RequestTemplate(config)
        self._http_reader = HttpReader(config)
        if config.auth:
            self._service.tokens = Tokens(project, config.auth, connection)
        self._reader = ReplyReader(config, observer)
        self._vars = sorted(name.removeprefix("vars.") for name in used if name.startswith("vars."))
        self._sends_whole = "messages" in used
        self.replays = config.conversation == "turns" or (
            "session_id" in used and not self._sends_whole
        )
        self._breaker = Breaker(_CASES_TO_STOP, _SECONDS_TO_STOP)
        self._ever_accepted = False
        self.gives_context = self._reader.gives_context
        self.shows_tool_calls = self._reader.shows_tool_calls

    def refuse(self, case: Case) -> str | None:
        if lacking := [name for name in self._vars if name not in case.vars]:
            return f"the request uses {{vars.{lacking[0]}}}, and the case's `vars` lack it"
        if (len(case.messages) > 1 or case.simulated_user) and not self._sends_whole:
            if not self.replays:
                return (
                    "it is a conversation; put {messages} in the request to send it whole, or "
                    "{session_id} to replay it turn by turn"
                )
            if any(message.role not in ("user", "assistant") for message in case.messages):
                return "it has a system or tool message, which only {messages} can carry"
        remedy = "set `tool_calls` in [target] to their path in the reply"
        return self._refuse_tool_checks(case, remedy)

    def requests_for(self, case: Case) -> int:
        return max(sum(m.role == "user" for m in case.messages), 1) if self.replays else 1

    def open(self, case: Case) -> Session:
        return Session(case, partial(self._reply, {} if self.replays else None))

    async def retrying(
        self, case: Case, converse: GetReply, may_restart: Callable[[Session], bool]
    ) -> Answer | Missing:
        """Each try is a new session, so that the bot never hears a turn twice."""
        sessions: list[Session] = []

        async def attempt(retries: int) -> Answer | Missing:
            sessions.append(self.open(case))
            answer = await converse(sessions[-1])
            self._breaker.succeeded()
            if retries and isinstance(answer, Answer):
                return replace(answer, retries=retries)
            return answer

        def should_retry(fault: Fault) -> bool:
            return self._is_worth_retrying(case, fault) and may_restart(sessions[-1])

        try:
            return await self._service.retry.call(attempt, should_retry)
        except TransportFault as fault:
            return sessions[-1].result(self._failure(case, fault))

    async def aclose(self) -> None:
        await self._service.aclose()

    async def _reply(self, cookies: dict[str, str] | None, session: Session) -> Answer | Missing:
        case = session.case
        values: dict[str, Any] = {f"vars.{name}": case.vars[name] for name in self._vars}
        values["input"] = session.transcript.question
        values |= {"messages": session.messages, "session_id": session.id}
        reply = await self._service.request(
            lambda token: self._send(values | {"token": token}, cookies),
            renewals=0 if case.is_irreversible else _TOKEN_RENEWALS,
        )
        self._ever_accepted = True
        answer = reply if isinstance(reply, Missing) else self._reader.read(reply, case)
        if isinstance(answer, Missing) or self.gives_context:
            return answer
        return with_passages_sent(answer, case, (case.vars[name] for name in self._vars))

    async def _send(self, values: Values, cookies: dict[str, str] | None) -> Reply | Missing:
        """Make one request with the conversation's `cookies`, adding those that the reply sets."""
        filled, method = self._template.request(values), self._template.method
        if cookies:
            pairs = [filled.headers.get("cookie"), *map("=".join, cookies.items())]
            filled.headers["cookie"] = "; ".join(filter(None, pairs))
        request = build_request(method, filled.url, filled.headers, filled.params, filled.body)
        async with self._service.client.stream(request) as stream:
            reply = await self._http_reader.read(stream)
            if cookies is not None:
                cookies.update(stream.cookies)
            return reply

    def _is_worth_retrying(self, case: Case, fault: Fault) -> bool:
        if not isinstance(fault, TransportFault) or (case.is_irreversible and fault.sent):
            return False
        return fault.transient and not fault.timed_out and not self._breaker.is_open

    def _failure(self, case: Case, fault: TransportFault) -> Missing:
        """The missing answer for a fault: `Lost` if the bot itself was never reached."""
        status, said = (fault.status, fault.said) if isinstance(fault, ErrorStatus) else (None, "")
        stale_token = self._service.tokens and case.is_irreversible
        if status == 401 and not (self._ever_accepted or self._vars or stale_token):
            raise Stopped(
                "The target refuses the credentials (HTTP 401).",
                "Check `headers` or [target.auth] in baremo.toml, and the variables that they use.",
            ) from None
        misconfigured = status in _WRONG_CONFIG and not self._ever_accepted
        if misconfigured or status in _DOWN_STATUSES or not fault.sent:
            self._count_outage(case, fault)
        cause = fault.cause
        if fault.retries:
            cause += f", after {counted(fault.retries, 'retry', 'retries')}"
        elif case.is_irreversible and fault.sent and (fault.transient or status == 401):
            cause += "; an irreversible action is never sent again"
        unreached = (
            not fault.sent
            or status in OUTAGE_STATUSES
            or (misconfigured and status in _WRONG_ADDRESS)
        )
        kind = Lost if unreached else Missing
        return kind(f"{cause}: {said}" if said else cause, fault.timed_out)

    def _count_outage(self, case: Case, fault: TransportFault) -> None:
        self._breaker.failed(case.id, fault.cause)
        if self._breaker.should_stop:
            raise Stopped(
                f"The target failed {self._breaker.failures} cases in a row: {fault.cause}.",
                "Check that it is running, and [target] in baremo.toml; `baremo check --live` "
                "makes one call.",
            ) from None
