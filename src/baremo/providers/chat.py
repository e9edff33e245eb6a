"""Calls a chat model of any provider, with retries, billing and the options that it accepts."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import orjson

from baremo.config.connection import AuthConfig, ConnectionConfig
from baremo.config.costs import UsageConfig, priced
from baremo.config.judge import ChatModelConfig, Provider
from baremo.domain.answers import Lost, Missing, Usage
from baremo.domain.errors import Stopped
from baremo.formats.json_values import JsonObject
from baremo.net.errors import Fault, TransportFault
from baremo.net.response import BadStatus, Response
from baremo.net.retry import Breaker
from baremo.net.service import Service
from baremo.net.tokens import Tokens
from baremo.providers import probabilities
from baremo.providers.catalog import DIALECTS
from baremo.providers.completion import ChatRequest, Completion, Opening
from baremo.providers.endpoint import Endpoint, check_settings, endpoint
from baremo.providers.faults import (
    BAD_REPLIES,
    FaultKind,
    ModelFault,
    check_ending,
    document_of,
    error_text,
    of_transport,
)
from baremo.providers.options import RequestOptions, TokenLimit
from baremo.providers.protocols import anthropic, converse, openai, responses

T = TypeVar("T")

_PROTOCOLS = {
    "openai": (openai.request, openai.read),
    "anthropic": (anthropic.request, anthropic.read),
    "converse": (converse.request, converse.read),
    "responses": (responses.request, responses.read),
}
# So many rejections with no success are a fault of the settings, not of the cases.
_REJECTIONS_TO_STOP = 10
# A token that another worker has just fetched may be as stale as the one before.
_TOKEN_RENEWALS = 2


@dataclass(slots=True, kw_only=True)
class _Call(ChatRequest):
    """A request through all its tries. `retried` are the faults that it is tried again after."""

    retried: set[FaultKind]
    dropped_schema: bool = False
    billed: Usage = field(default_factory=Usage)
    last_billed: Usage = field(default_factory=Usage)

    def may_be_about_a_field(self, status: int) -> bool:
        """Some servers answer a field that they do not know with 500 or 501."""
        may_resend = FaultKind.TRANSIENT in self.retried
        return status in (400, 422) or (status in (500, 501) and may_resend)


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
        usage: UsageConfig | None = None,
        judging: bool = False,
    ) -> None:
        check_settings(provider, config)
        self._provider = provider
        self._config = config
        self._usage = usage or UsageConfig(path="usage")
        self._dialect = DIALECTS[provider]
        self._options = RequestOptions.of(self._dialect, config, judging=judging)
        limited = judging and not config.max_tokens
        self._token_limit = TokenLimit(self._dialect.judge_tokens) if limited else None
        # A judge's JSON is read strictly, which shows a cut that the server does not name.
        self._whole_endings = (*config.whole_endings, *(("null", "") if judging else ()))
        self._service = Service(timeout, retries, connection)
        self._open_tokens = open_tokens
        self._endpoint: Endpoint | None = None
        self._breaker = Breaker(_REJECTIONS_TO_STOP)
        self._has_replied = False
        self._stopped: Stopped | None = None

    def load(self) -> Endpoint:
        """Fails now, with a ConfigError, on a key or an address that is not there."""
        if self._endpoint is None:
            found = endpoint(self._provider, self._config)
            if self._config.auth:
                assert self._open_tokens
                self._service.tokens = self._open_tokens(self._config.auth)
            self._endpoint = found
        return self._endpoint

    async def complete(
        self,
        messages: list[JsonObject],
        *,
        tools: list[JsonObject] | None = None,
        json_schema: JsonObject | None = None,
        resend: bool = True,
    ) -> Completion | Missing:
        """For a model under test: a cut-off reply or a timeout is a finding, so it is not retried.

        Without `resend`, nothing that may have reached the server is sent again.
        """
        retried = {FaultKind.UNSENT}
        if resend:
            retried |= {FaultKind.TRANSIENT, FaultKind.BUSY}
        call = _Call(messages, tools, json_schema, retried=retried)
        return await self._call(call, lambda completion: completion)

    async def complete_and_read(
        self,
        messages: list[JsonObject],
        read: Callable[[Completion], T | Missing],
        *,
        json_schema: JsonObject | None = None,
        opening: Opening | None = None,
    ) -> T | Missing:
        """A reply that is late, cut off, filtered or of no use to `read` is asked for again."""
        retried = set(FaultKind) - {FaultKind.FINAL, FaultKind.REJECTED}
        call = _Call(messages, None, json_schema, opening=opening, retried=retried)
        return await self._call(call, read)

    async def aclose(self) -> None:
        await self._service.aclose()

    async def _call(self, call: _Call, read: Callable[[Completion], T | Missing]) -> T | Missing:
        call.limit = self._config.max_tokens
        if call.opening:
            call.limit = max(call.opening.tokens, self._dialect.fewest_tokens)
        elif self._token_limit:
            # In plain text, a cut that the server does not name would go unseen.
            call.limit = self._token_limit.first if call.schema else self._token_limit.most
        attempt = partial(self._attempt, call, read)
        try:
            return await self._service.retry.call(attempt, partial(self._should_retry, call))
        except ModelFault as fault:
            self._count_failure(call, fault)
            tries = f" ({fault.retries + 1} tries)" if fault.retries else ""
            kind = Lost if fault.outage else Missing
            timed_out = fault.kind is FaultKind.TIMED_OUT
            return kind(fault.cause + tries, timed_out, self._priced(call.billed))
        except Stopped as stop:
            self._stopped = stop
            raise

    async def _attempt(
        self, call: _Call, read: Callable[[Completion], T | Missing], retries: int
    ) -> T:
        """One try, and any more that `_loosen` grants without counting them."""
        while True:
            try:
                completion = await self._completion(call)
                result = read(replace(completion, usage=self._priced(call.billed), retries=retries))
                if isinstance(result, Missing):
                    raise ModelFault(FaultKind.UNUSABLE, result.cause)
            except ModelFault as fault:
                self._has_replied |= fault.kind in BAD_REPLIES
                if not self._loosen(call, fault):
                    raise
            else:
                self._learn_from(call)
                return result

    def _loosen(self, call: _Call, fault: ModelFault) -> bool:
        """Relax a default option that spoiled the reply. True if that earns an uncounted try."""
        # Held to JSON from its first token, a model may never close its thinking.
        if fault.kind is FaultKind.ONLY_THOUGHT and call.schema:
            call.schema, call.dropped_schema = None, True
            return True
        if call.opening:
            return False
        if self._token_limit and call.limit and call.limit < self._token_limit.most:
            # Some servers do not name a cut, so only a count under the limit rules one out.
            ended_early = 0 < call.last_billed.output_tokens < call.limit
            if fault.kind is FaultKind.CUT or (fault.kind in BAD_REPLIES and not ended_early):
                call.limit = self._token_limit.most
                return fault.kind is FaultKind.CUT
        return False

    def _learn_from(self, call: _Call) -> None:
        """Remember the options that made this call work, for later calls."""
        self._has_replied = True
        if self._token_limit:
            self._token_limit.note(call.last_billed.output_tokens or call.limit or 0)
        if call.dropped_schema:
            self._options = replace(self._options, json_modes=())

    def _should_retry(self, call: _Call, fault: Fault) -> bool:
        if not isinstance(fault, ModelFault) or fault.kind not in call.retried:
            return False
        never_there = self._breaker.is_open and not self._has_replied
        return not (never_there and fault.kind is FaultKind.UNSENT)

    def _count_failure(self, call: _Call, fault: ModelFault) -> None:
        """Once the model has replied, the settings are right, and a failure is the call's own."""
        if self._has_replied or fault.kind not in (FaultKind.REJECTED, FaultKind.UNSENT):
            return
        self._breaker.failed(object(), fault.kind.name)
        if fault.kind is FaultKind.REJECTED and self._breaker.should_stop:
            self._stopped = Stopped(
                f"Every call to the model has failed. {fault.cause}.",
                "Check provider, model, base_url, temperature and max_tokens in baremo.toml.",
            )
            raise self._stopped from None

    async def _completion(self, call: _Call) -> Completion:
        call.last_billed = Usage()
        try:
            response, protocol = await self._negotiate(call)
            return self._read(call, response, protocol)
        except TransportFault as fault:
            raise of_transport(fault) from None
        except ModelFault as fault:
            fault.cause = f"{self._dialect.title} {fault.cause}"
            raise

    async def _negotiate(self, call: _Call) -> tuple[Response, str]:
        """The reply and its protocol. If the server complains of our options, posts with others."""
        server = self.load()
        options = first = self._options
        while True:
            to_responses = bool(call.tools and options.responses)
            protocol = "responses" if to_responses else self._dialect.protocol
            request, _ = _PROTOCOLS[protocol]
            body = request(call, options)
            url, model = server.responses if to_responses else (server.url, server.model)
            response = await self._post(url, {"model": model} | body if model else body)
            if response.status == 200 and options is not first:
                self._options = options  # only what has worked is remembered
            amended = None
            if to_responses and response.status in (404, 405):  # a gateway may not have that API
                amended = replace(options, responses=False)
            elif call.may_be_about_a_field(response.status):
                complaint = error_text(response)
                amended = options.amended(complaint, self._dialect, asked_json=bool(call.schema))
            if amended is None:
                return response, protocol
            options = amended

    async def _post(self, url: str, document: JsonObject) -> Response:
        body = orjson.dumps(document)

        async def send(token: str | None) -> Response:
            if self._stopped:
                raise Stopped(self._stopped.cause, self._stopped.remedy)
            headers = self.load().headers_for(url, body, token)
            response = await self._service.client.send("POST", url, headers=headers, body=body)
            return response.raise_for_status()

        try:
            return await self._service.request(send, renewals=_TOKEN_RENEWALS)
        except BadStatus as refusal:
            return refusal.response

    def _read(self, call: _Call, response: Response, protocol: str) -> Completion:
        if call.wants_probabilities:
            probabilities.check_accepted(response, self._dialect.title)
        document = document_of(response, self._dialect.title, self.load().credential)
        call.last_billed = self._usage.read(document)
        call.billed += call.last_billed
        if self._dialect.cuts_long_prompts and _was_cut(call.messages, call.last_billed):
            cause = "read only part of the prompt; raise its context length"
            raise ModelFault(FaultKind.FINAL, cause)
        _, read = _PROTOCOLS[protocol]
        completion = read(document)
        endings = (*self._whole_endings, "length") if call.opening else self._whole_endings
        check_ending(completion.ending, endings, has_calls=bool(completion.tool_calls))
        if call.wants_probabilities:
            probabilities.check_given(completion, self._dialect.title)
        if completion.only_thought:
            raise ModelFault(FaultKind.ONLY_THOUGHT, "sent a reply with reasoning and no content")
        return replace(completion, seconds=response.seconds)

    def _priced(self, usage: Usage) -> Usage:
        return priced(usage, self._config.prices)


def _was_cut(messages: list[JsonObject], usage: Usage) -> bool:
    """Whether the server truncated the prompt: a full context, but too few tokens for the text."""
    characters = sum(len(message.get("content") or "") for message in messages)
    return usage.input_tokens >= 2000 and characters > 6 * usage.input_tokens
