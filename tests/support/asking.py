"""Asking a configured target, as a run does."""

import asyncio
from contextlib import aclosing

from baremo.domain.cases import Case, Check, CheckKind, Message
from baremo.stages.ask import ask as ask_target
from baremo.targets.open import open_target


def case(given="Hola", id="c", **fields):
    if isinstance(given, list):
        given = tuple(Message(role, content) for role, content in given)
    return Case(id, given, **fields)


def checked(kind, value, given="Hola", **fields):
    return case(given, checks=(Check(CheckKind(kind), value),), **fields)


def ask_each(project, cases, at_once=False):
    async def ask():
        async with aclosing(open_target(project)) as target:
            if at_once:
                return await asyncio.gather(*(ask_target(target, one) for one in cases))
            return [await ask_target(target, one) for one in cases]

    return asyncio.run(ask())


def ask(project, one=None):
    return ask_each(project, [one or case()])[0]


def http_config(url, extra="", top="", body='{ question = "{input}" }'):
    body = f"body = {body}" if body else ""
    return f'{top}\n[target]\nkind = "http"\nurl = "{url}"\n{body}\n{extra}\n'
