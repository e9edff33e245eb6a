"""Has the judge's model word references and questions, and checks its wording."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from typing import Any

from baremo.cases.suggestions.by_model import json_in
from baremo.domain.answers import Missing
from baremo.privacy.placeholders import PLACEHOLDER
from baremo.scoring.judges.embedded.figures import figures, unmatched
from baremo.scoring.judges.embedded.prose import is_negated, language, share, stems
from baremo.scoring.judges.remote import Writer

WORD_REFERENCE = (
    "You write the reference answer of a test case. The first text is a conversation that ends in "
    "a user's question. The other texts are passages of the documents, numbered from 1. If one "
    "passage answers the question, answer it in one or two sentences, in that passage's language, "
    "with its facts alone, keeping figures and placeholders such as [EMAIL_1] as they are written. "
    'Reply with one JSON object and nothing else: {"passage": 1, "answer": "..."}, or '
    '{"passage": null} if no passage answers it.'
)
WRITE_QUESTION = (
    "The text is a passage of the documents that an assistant answers from. Write one question, in "
    "its language, that a user might ask and that it answers. The question must make sense alone. "
    'Reply with one JSON object and nothing else: {"question": "..."}.'
)
_LONGEST = 1_000
_LEAST_SHARED_WORDS = 0.5


async def replies_to(
    writer: Writer, task: str, requests: Sequence[Sequence[str]], concurrency: int
) -> list[dict[str, Any] | Missing]:
    """The JSON object of the reply to each request, which is the texts for the task."""
    turn = asyncio.Semaphore(concurrency)

    async def ask(texts: Sequence[str]) -> dict[str, Any] | Missing:
        async with turn:
            reply = await writer.write(task, texts)
        if isinstance(reply, Missing):
            return reply
        value = json_in(reply)
        return value if isinstance(value, dict) else Missing("The judge's reply is no JSON object")

    async with aclosing(writer):
        return await asyncio.gather(*map(ask, requests))


def text_in(reply: dict[str, Any], key: str) -> str | None:
    text = reply.get(key)
    return text.strip() if isinstance(text, str) and 0 < len(text.strip()) <= _LONGEST else None


def is_supported(wording: str, passage: str, question: str) -> bool:
    """Whether it adds no figure, placeholder or denial to the passage, and keeps to its words."""
    spoken = language(passage)
    own, source = (PLACEHOLDER.sub(" ", text) for text in (wording, passage))
    return (
        not unmatched(figures(own, spoken), figures(source, spoken, lenient=True))
        and all(held[0] in passage for held in PLACEHOLDER.finditer(wording))
        and (is_negated(passage) or not is_negated(wording))
        and share(stems(wording), stems(f"{passage} {question}")) >= _LEAST_SHARED_WORDS
    )
