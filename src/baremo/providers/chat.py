from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import orjson

from baremo.config.auth import AuthConfig
from baremo.config.connection import ConnectionConfig
from baremo.config.judge import ChatModelConfig, Provider
from baremo.domain.answers import Lost, Missing, Usage
from baremo.domain.errors import Stopped
from baremo.net.client import Response
from baremo.net.errors import TransportFault
from baremo.net.retry import Pause
from baremo.net.tokens import Tokens
from baremo.providers import (
    anthropic_protocol,
    converse_protocol,
    openai_protocol,
    responses_protocol,
)
from baremo.providers.access import Access
from baremo.providers.allowance import Allowance
from baremo.providers.catalog import DIALECTS
from baremo.providers.completion import Completion
from baremo.providers.endpoint import Endpoint, check_settings, endpoint
from baremo.providers.faults import Fault, FaultKind, classify, error_in, error_text, of_transport
from baremo.providers.options import Options
from baremo.providers.shapes import Json
from baremo.providers.unfinished import unfinished

T = TypeVar("T")

_PROTOCOLS = {
    "openai": (openai_protocol.request, openai_protocol.read),
    "anthropic": (anthropic_protocol.request, anthropic_protocol.read),
    "converse": (converse_protocol.request, converse_protocol.read),
    "responses": (responses_protocol.request, responses_protocol.read),
}
_WRITTEN = (FaultKind.UNUSABLE, FaultKind.CUT, FaultKind.ONLY_THOUGHT)
# So many rejections with no success are a fault of the settings, not of the cases.
_REJECTIONS_TO_STOP = 10
# A server that so many calls have never reached is not worth more waiting.
_UNREACHED_TO_GIVE_UP = 3


@dataclass(slots=True)
class _Call:
    messages: list[Json]
    tools: list[Json] | None
    schema: Json | None
    retried: set[FaultKind]
    limit: int | None = None
    # Whether the server is no longer asked to hold the reply to JSON.
    unheld: bool = False

    def may_name_a_field(self, status: int) -> bool:
        """Some servers answer a field that they do not know with 500 or 501."""
        return status in (400, 422) or (status in (500, 501) and FaultKind.PASSING in self.retried)


class ChatModel:
    """One model of one provider. Messages and tools are in OpenAI's shape for all of them.

    A model that is `judging` gets temperature 0 and a token limit, unless the config has its own.
    `open_tokens` is called on loading, since only a call needs the secrets of `auth`.
    """

    def __init__(
        self,
        provider: Provider,
        config: ChatModelConfig,
        *,
        timeout: float,
        retries: int,
        connection: ConnectionConfig | None = None,
        open_tokens: Callable[[AuthConfig], Tokens] | None = None,
        judging: bool = False,
    ) -> None:
        check_settings(provider, config)
        self._provider = provider
        self._config = config
        self._dialect = DIALECTS[provider]
        self._options = Options.of(self._dialect, config, judging=judging)
        limited = judging and not config.max_tokens
        self._allowance = Allowance(self._dialect.judge_tokens) if limited else None
        # A judge's JSON is read strictly, which shows a cut that the server does not name.
        self._whole_endings = (*config.whole_endings, *(("null", "") if judging else ()))
        self._retries = retries
        self._access = Access(timeout, connection)
        self._open_tokens = open_tokens
        self._pause = Pause()
        self._endpoint: Endpoint | None = None
        self._stopped: Stopped | None = None
        self._accepted = False
        self._rejections = 0
        self._unreached = 0

    def load(self) -> Endpoint:
        """Fails now, with a ConfigError, on a key or an address that is not there."""
        if self._endpoint is None:
            found = endpoint(self._provider, self._config)
            if self._config.auth:
                assert self._open_tokens
                self._access.tokens = self._open_tokens(self._config.auth)
            self._endpoint = found
        return self._endpoint

    async def complete(
        self,
        messages: list[Json],
        *,
        tools: list[Json] | None = None,
        json_schema: Json | None = None,
        resend: bool = True,
    ) -> Completion | Missing:
        """For a model under test: a cut-off reply or a timeout is a finding, so it is not retried.

        Without `resend`, nothing that may have reached the server is sent again.
        """
        retried = {FaultKind.UNSENT}
        if resend:
            retried |= {FaultKind.PASSING, FaultKind.BUSY}
        return await self._call(_Call(messages, tools, json_schema, retried), lambda whole: whole)

    async def complete_and_read(
        self,
        messages: list[Json],
        read: Callable[[Completion], T | Missing],
        *,
        json_schema: Json | None = None,
    ) -> T | Missing:
        """A reply that is late, cut off, filtered or of no use to `read` is asked for again."""
        retried = set(FaultKind) - {FaultKind.FINAL, FaultKind.REJECTED}
        return await self._call(_Call(messages, None, json_schema, retried), read)

    async def aclose(self) -> None:
        await self._access.aclose()

    async def _call(self, call: _Call, read: Callable[[Completion], T | Missing]) -> T | Missing:
        spent, attempt = Usage(), 0
        call.limit = self._config.max_tokens
        if self._allowance:  # in plain text, a cut that the server does not name would go unseen
            call.limit = self._allowance.first if call.schema else self._allowance.most
        while True:
            outcome = await self._attempt(call)
            spent += outcome.usage
            if isinstance(outcome, Completion):
                result = read(replace(outcome, usage=self._priced(spent), retries=attempt))
                if not isinstance(result, Missing):
                    self._learn(call, outcome)
                    return result
                outcome = Fault(FaultKind.UNUSABLE, result.cause, usage=outcome.usage)
            if self._asks_otherwise(call, outcome):
                continue
            if attempt == self._retries or not self._is_worth_retrying(call, outcome):
                self._unreached += outcome.kind is FaultKind.UNSENT
                tries = f" ({attempt + 1} tries)" if attempt else ""
                timed_out = outcome.kind is FaultKind.TIMED_OUT
                kind = Lost if outcome.outage else Missing
                return kind(outcome.cause + tries, timed_out, self._priced(spent))
            if outcome.kind not in _WRITTEN:
                busy = outcome.kind is FaultKind.BUSY
                await self._pause.before_retry(attempt, outcome.wait, everyone=busy)
            attempt += 1

    def _asks_otherwise(self, call: _Call, fault: Fault) -> bool:
        """Changes the call if baremo's own choice spoiled the reply, which takes no retry."""
        # Held to JSON from its first token, a model may never close its thinking.
        if fault.kind is FaultKind.ONLY_THOUGHT and call.schema and not call.unheld:
            call.unheld = True
            return True
        if self._allowance and call.limit and call.limit < self._allowance.most:
            # Some servers do not name a cut, so only a count under the limit rules one out.
            ended_early = 0 < fault.usage.output_tokens < call.limit
            if fault.kind is FaultKind.CUT or (fault.kind in _WRITTEN and not ended_early):
                call.limit = self._allowance.most
                return fault.kind is FaultKind.CUT
        return False

    def _learn(self, call: _Call, completion: Completion) -> None:
        if self._allowance:
            self._allowance.note(completion.usage.output_tokens or call.limit or 0)
        if call.unheld:
            self._options = replace(self._options, json_modes=())

    def _is_worth_retrying(self, call: _Call, fault: Fault) -> bool:
        absent = not self._accepted and self._unreached >= _UNREACHED_TO_GIVE_UP
        return fault.kind in call.retried and not (absent and fault.kind is FaultKind.UNSENT)

    async def _attempt(self, call: _Call) -> Completion | Fault:
        try:
            outcome = self._outcome(*await self._post(call), call.messages)
        except TransportFault as fault:
            outcome = of_transport(fault)
        except Stopped as stop:
            self._stopped = stop
            raise
        if isinstance(outcome, Completion) or outcome.kind in _WRITTEN:
            self._accepted = True
        elif outcome.kind is FaultKind.REJECTED and not self._accepted:
            self._count_rejection(outcome)
        return outcome

    async def _post(self, call: _Call) -> tuple[Response, str]:
        """The reply and its protocol. If the server complains of our options, posts with others."""
        server = self.load()
        options = first = self._options
        while True:
            await self._pause.over()
            if self._stopped:
                raise Stopped(self._stopped.cause, self._stopped.remedy)
            responses = bool(call.tools and options.responses)
            protocol = "responses" if responses else self._dialect.protocol
            request, _ = _PROTOCOLS[protocol]
            schema = None if call.unheld else call.schema
            body = request(call.messages, call.tools, schema, replace(options, limit=call.limit))
            url, model = server.responses if responses else (server.url, server.model)
            content = orjson.dumps({"model": model} | body if model else body)
            response = await self._access.post(server, url, content)
            if response.status == 200 and options is not first:
                self._options = options  # only what has worked is remembered
            mended = None
            if responses and response.status in (404, 405):  # a gateway may not have that API
                mended = replace(options, responses=False)
            elif call.may_name_a_field(response.status):
                complaint = error_text(response)
                mended = options.mended(complaint, self._dialect, asked_json=bool(schema))
            if mended is None:
                return response, protocol
            options = mended

    def _outcome(
        self, response: Response, protocol: str, messages: list[Json]
    ) -> Completion | Fault:
        try:
            document = orjson.loads(response.content)
        except orjson.JSONDecodeError:
            document = None
        title = self._dialect.title
        outcome: Completion | Fault
        if response.status != 200 or error_in(document):
            outcome = classify(response, document, title, self.load().credential)
        elif not isinstance(document, dict):
            what = "something other than JSON" if response.content.strip() else "a blank reply"
            outcome = Fault(FaultKind.PASSING, f"sent {what}")
        else:
            _, read = _PROTOCOLS[protocol]
            outcome = read(document)
        if isinstance(outcome, Completion):
            has_calls = bool(outcome.tool_calls)
            if fault := unfinished(outcome.ending, self._whole_endings, has_calls=has_calls):
                outcome = replace(fault, usage=outcome.usage)
            elif outcome.only_thought:
                cause = "sent a reply with reasoning and no content"
                outcome = Fault(FaultKind.ONLY_THOUGHT, cause, usage=outcome.usage)
        if self._dialect.cuts_long_prompts and _was_cut(messages, outcome.usage):
            cause = "read only part of the prompt; raise its context length"
            outcome = Fault(FaultKind.FINAL, cause)
        if isinstance(outcome, Fault):
            return replace(outcome, cause=f"{title} {outcome.cause}")
        return replace(outcome, seconds=response.seconds)

    def _count_rejection(self, fault: Fault) -> None:
        self._rejections += 1
        if self._rejections >= _REJECTIONS_TO_STOP:
            self._stopped = Stopped(
                f"Every call to the model has failed. {fault.cause}.",
                "Check provider, model, base_url, temperature and max_tokens in baremo.toml.",
            )
            raise self._stopped

    def _priced(self, usage: Usage) -> Usage:
        prices = self._config.prices
        if prices is None:
            return usage
        cached = prices.input if prices.cached_input is None else prices.cached_input
        cost = (
            (usage.input_tokens - usage.cached_tokens) * prices.input
            + usage.cached_tokens * cached
            + usage.output_tokens * prices.output
        )
        return replace(usage, cost=cost / 1_000_000)


def _was_cut(messages: list[Json], usage: Usage) -> bool:
    """A full context, and far fewer tokens than any language needs for this much text."""
    characters = sum(len(message.get("content") or "") for message in messages)
    return usage.input_tokens >= 2000 and characters > 6 * usage.input_tokens
