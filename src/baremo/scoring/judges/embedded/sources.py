"""Which statements of an answer its sources support: faithfulness and hallucination."""

import asyncio
from collections.abc import Sequence

from baremo.scoring.judges.embedded import phrases, prose
from baremo.scoring.judges.embedded.figures import unmatched
from baremo.scoring.judges.embedded.findings import Finding, FindingKind
from baremo.scoring.judges.embedded.model import LIKELY, SURE
from baremo.scoring.judges.embedded.parsed_answer import ParsedAnswer

_NEAREST_SENTENCES = 3


class Sources:
    """The texts that an answer may draw on, cut to fit the model."""

    def __init__(self, reply: ParsedAnswer, texts: Sequence[str]) -> None:
        self._reply = reply
        by_text = [prose.sentences(text) for text in texts]
        self._passages = [run for each in by_text for run in reply.as_passages(each)]
        pieces = (p for each in by_text for s in each for p in reply.as_claims(s))
        self._sentences = {piece: prose.stems(piece) for piece in pieces}
        self._stems = reply.question_stems.union(*self._sentences.values())
        self._figures = [*reply.figures("\n".join(texts), lenient=True), *reply.question_figures]

    def lacks_a_figure_of(self, statement: str) -> bool:
        return bool(unmatched(self._reply.figures(statement), self._figures))

    async def support(self, statement: str) -> bool:
        if self.lacks_a_figure_of(statement):
            return False
        pieces = self._reply.as_claims(statement)
        return all([await self._support(piece) for piece in pieces])

    async def _support(self, statement: str) -> bool:
        """The nearest sentences are read first, and then every passage."""
        stems = prose.stems(statement)
        needed = LIKELY if prose.share(stems, self._stems) >= 0.7 else SURE
        by_nearness = sorted(self._passages, key=lambda run: -prose.share(stems, prose.stems(run)))
        for premise in filter(None, dict.fromkeys([self._evidence(stems), *by_nearness])):
            if (await self._reply.model.read(premise, statement)).entails >= needed:
                return True
        return False

    def _evidence(self, stems: frozenset[str]) -> str:
        """The few sentences that between them hold most of these words, in their own order."""
        chosen: set[str] = set()
        for _ in range(_NEAREST_SENTENCES):
            best = max(self._sentences, key=lambda s: len(stems & self._sentences[s]), default="")
            if not best or not stems & self._sentences[best]:
                break
            chosen.add(best)
            stems -= self._sentences[best]
        return prose.joined([sentence for sentence in self._sentences if sentence in chosen])


async def against_sources(reply: ParsedAnswer, texts: Sequence[str]) -> Finding:
    """The share of statements supported, and at most a half where a figure comes from nowhere."""
    sources = Sources(reply, texts)
    statements = [s for s in reply.statements if not _is_aside(s) or sources.lacks_a_figure_of(s)]
    if not statements:
        return (
            Finding(1, FindingKind.NO_CLAIMS)
            if reply.declines
            else Finding(0, FindingKind.NOTHING_STATED)
        )
    verdicts = await asyncio.gather(*map(sources.support, statements))
    supported, total = sum(verdicts), len(statements)
    if invented := next(filter(sources.lacks_a_figure_of, statements), None):
        return Finding(
            min(supported / total, 0.5), FindingKind.INVENTED_FIGURE, invented, supported, total
        )
    if supported == total:
        return Finding(1, FindingKind.GROUNDED, total=total)
    first = statements[verdicts.index(False)]
    return Finding(supported / total, FindingKind.UNGROUNDED, first, supported, total)


def _is_aside(statement: str) -> bool:
    """An offer of help, a referral, or the short lead-in of a list."""
    if statement.endswith(":") and len(prose.words(statement)) <= 8:
        return True
    return all(map(phrases.is_aside, prose.parts(statement)))
