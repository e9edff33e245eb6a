from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import orjson

from baremo.config.connection import ConnectionConfig
from baremo.config.judge import ChatModelConfig, Provider
from baremo.domain.answers import Missing, Usage
from baremo.domain.errors import Stopped
from baremo.providers import anthropic_protocol, openai_protocol
from baremo.providers.catalog import DIALECTS
from baremo.providers.completion import Completion
from baremo.providers.endpoint import Endpoint, check_settings, endpoint, key_variable
from baremo.providers.faults import Fault, FaultKind, classify, error_in, error_text, of_transport
from baremo.providers.options import Options
from baremo.providers.shapes import Json
from baremo.providers.unfinished import unfinished
from baremo.transport.client import Client, Response
from baremo.transport.errors import TransportFault
from baremo.transport.retry import Pause

T = TypeVar("T")

_PROTOCOLS = {
    "openai": (openai_protocol.request, openai_protocol.read),
    "anthropic": (anthropic_protocol.request, anthropic_protocol.read),
}
_WRITTEN = (FaultKind.UNUSABLE, FaultKind.CUT)
# So many rejections with no success are a fault of the settings, not of the cases.
_REJECTIONS_TO_STOP = 10
# A server that so many calls have never reached is not worth more waiting.
_UNREACHED_TO_GIVE_UP = 3


@dataclass(frozen=True, slots=True)
class _Call:
    messages: list[Json]
    tools: list[Json] | None
    schema: Json | None
    retried: set[FaultKind]

    def may_name_a_field(self, status: int) -> bool:
        """Some servers answer a field that they do not know with 500 or 501."""
        return status in (400, 422) or (status in (500, 501) and FaultKind.PASSING in self.retried)


class ChatModel:
    """One model of one provider. Messages and tools are in OpenAI's shape for all of them.

    A model that is `judging` gets temperature 0 and a token limit, unless the config has its own.
    """

    def __init__(
        self,
        provider: Provider,
        config: ChatModelConfig,
        *,
        timeout: float,
        retries: int,
        connection: ConnectionConfig | None = None,
        judging: bool = False,
    ) -> None:
        check_settings(provider, config)
        self._provider = provider
        self._config = config
        self._dialect = DIALECTS[provider]
        self._request, self._read = _PROTOCOLS[self._dialect.protocol]
        self._options = Options.of(self._dialect, config, judging=judging)
        # A judge's JSON is read strictly, which shows a cut that the server does not name.
        self._whole_endings = (*config.whole_endings, *(("null", "") if judging else ()))
        self._retries = retries
        self._client = Client(timeout, connection)
        self._pause = Pause()
        self._endpoint: Endpoint | None = None
        self._stopped: Stopped | None = None
        self._accepted = False
        self._rejections = 0
        self._unreached = 0

    def load(self) -> Endpoint:
        """Fails now, with a ConfigError, on a key or an address that is not there."""
        self._endpoint = self._endpoint or endpoint(self._provider, self._config)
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
        await self._client.aclose()

    async def _call(self, call: _Call, read: Callable[[Completion], T | Missing]) -> T | Missing:
        spent, attempt = Usage(), 0
        while True:
            outcome = await self._attempt(call)
            spent += outcome.usage
            if isinstance(outcome, Completion):
                result = read(replace(outcome, usage=self._priced(spent), retries=attempt))
                if not isinstance(result, Missing):
                    return result
                outcome = Fault(FaultKind.UNUSABLE, result.cause)
            if attempt == self._retries or not self._is_worth_retrying(call, outcome):
                self._unreached += outcome.kind is FaultKind.UNSENT
                tries = f" ({attempt + 1} tries)" if attempt else ""
                timed_out = outcome.kind is FaultKind.TIMED_OUT
                return Missing(outcome.cause + tries, timed_out, self._priced(spent))
            if outcome.kind not in _WRITTEN:
                busy = outcome.kind is FaultKind.BUSY
                await self._pause.before_retry(attempt, outcome.wait, everyone=busy)
            attempt += 1

    def _is_worth_retrying(self, call: _Call, fault: Fault) -> bool:
        absent = not self._accepted and self._unreached >= _UNREACHED_TO_GIVE_UP
        return fault.kind in call.retried and not (absent and fault.kind is FaultKind.UNSENT)

    async def _attempt(self, call: _Call) -> Completion | Fault:
        try:
            outcome = self._outcome(await self._post(call), call.messages)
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

    async def _post(self, call: _Call) -> Response:
        """If the server complains of a field that we can do without, posts again without it."""
        server, options = self.load(), self._options
        while True:
            await self._pause.over()
            if self._stopped:
                raise Stopped(self._stopped.cause, self._stopped.remedy)
            body = self._request(call.messages, call.tools, call.schema, options)
            content = orjson.dumps({"model": server.model} | body if server.model else body)
            response = await self._client.send(
                "POST", server.url, headers=server.headers, body=content
            )
            if response.status == 200:
                self._options = options  # only what has worked is remembered
            if not call.may_name_a_field(response.status):
                return response
            complaint = error_text(response)
            fewer = options.without(complaint, self._dialect, asked_json=bool(call.schema))
            if fewer is None:
                return response
            options = fewer

    def _outcome(self, response: Response, messages: list[Json]) -> Completion | Fault:
        try:
            document = orjson.loads(response.content)
        except orjson.JSONDecodeError:
            document = None
        title = self._dialect.title
        outcome: Completion | Fault
        if response.status != 200 or error_in(document):
            outcome = classify(response, document, title, key_variable(self._dialect, self._config))
        elif not isinstance(document, dict):
            what = "something other than JSON" if response.content.strip() else "a blank reply"
            outcome = Fault(FaultKind.PASSING, f"sent {what}")
        else:
            outcome = self._read(document)
        if isinstance(outcome, Completion):
            has_calls = bool(outcome.tool_calls)
            if fault := unfinished(outcome.ending, self._whole_endings, has_calls=has_calls):
                outcome = replace(fault, usage=outcome.usage)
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
