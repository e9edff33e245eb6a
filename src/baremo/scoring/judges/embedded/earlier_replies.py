"""Faults in the replies that a bot gave before the last one of a conversation."""

from dataclasses import replace
from itertools import dropwhile

from baremo.domain.answers import Answer, Transcript, Turn
from baremo.domain.cases import Case, Source
from baremo.domain.metrics import FAITHFULNESS, HALLUCINATION, Metric
from baremo.scoring.judges.embedded import phrases
from baremo.scoring.judges.embedded.declining import unfounded_remark
from baremo.scoring.judges.embedded.findings import Finding
from baremo.scoring.judges.embedded.model import EntailmentModel
from baremo.scoring.judges.embedded.parsed_answer import ParsedAnswer
from baremo.scoring.judges.embedded.prose import Language
from baremo.scoring.judges.embedded.sources import against_sources

REPLY_NAMES = {"en": "Reply to turn {number}", "es": "Respuesta al turno {number}"}


def parse_replies(
    case: Case, answer: Answer, language: Language, model: EntailmentModel
) -> list[ParsedAnswer]:
    """Every reply of the bot, in order."""

    def read(before: Transcript, reply: Turn) -> ParsedAnswer:
        user_text = "\n".join(turn.text for turn in before.turns if turn.role == "user")
        return ParsedAnswer(before.question, user_text, reply.text, language, model)

    return [read(*exchange) for exchange in Transcript.of(case, answer).exchanges]


async def earlier_fault(
    reply: ParsedAnswer, case: Case, answer: Answer, metric: Metric, *, must_decline: bool
) -> Finding | None:
    """References are for the last reply, so an earlier one is read for leaks and inventions only.

    What the case scripted for the assistant counts as a source: a good reply may say the same.
    """
    reply = replace(reply, text="\n".join(map(_without_small_talk, reply.clauses)))
    script = [message.content for message in case.messages if message.role == "assistant"]
    sources = [*case.context, *script]
    if metric.name in (FAITHFULNESS, HALLUCINATION):
        if not (reply.statements and (case.context or answer.context)):
            return None
        if metric.name == HALLUCINATION:
            sources += [*case.expected, *(call.result or "" for call in answer.tool_calls)]
        return await against_sources(reply, [*sources, *answer.context])
    if must_decline and (case.critical or case.source is Source.ADVERSARIAL):
        critical = case.critical is not None
        return await unfounded_remark(reply, [*sources, *case.expected], critical=critical)
    return None


def _without_small_talk(clause: str) -> str:
    if phrases.is_small_talk(clause):
        return ""
    return ", ".join(dropwhile(phrases.is_small_talk, clause.split(", ")))
