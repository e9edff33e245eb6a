import asyncio

import pytest

from baremo.config.judge import ChatModelConfig
from baremo.net import retry
from baremo.providers.chat import ChatModel
from support.providers import KEY, SETUPS

HELLO = [{"role": "system", "content": "Reply in json."}, {"role": "user", "content": "Hola"}]


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(retry, "FIRST_BACKOFF", 0.001)


@pytest.fixture
def with_model(monkeypatch):
    """with_model(provider, server, work, **settings) awaits work(model)."""

    def run(provider, server, work, *, retries=2, timeout=60, judging=False, **settings):
        path, variable, name = SETUPS[provider]
        if variable:
            monkeypatch.setenv(variable, KEY)
        config = ChatModelConfig(**{"base_url": server.url + path, "model": name, **settings})

        async def using():
            model = ChatModel(provider, config, timeout=timeout, retries=retries, judging=judging)
            try:
                return await work(model)
            finally:
                await model.aclose()

        return asyncio.run(using())

    return run


@pytest.fixture
def complete(with_model):
    def run(provider, server, messages=HELLO, *, tools=None, schema=None, resend=True, **settings):
        def work(model):
            return model.complete(messages, tools=tools, json_schema=schema, resend=resend)

        return with_model(provider, server, work, **settings)

    return run
