"""Statements that take back a claim which the answer has made. The model reads past them."""

import re
from collections.abc import Sequence
from itertools import product

from baremo.scoring.judges.embedded import phrases, prose
from baremo.scoring.judges.embedded.figures import Figure, unmatched
from baremo.scoring.judges.embedded.model import LIKELY, SURE
from baremo.scoring.judges.embedded.parsed_answer import ParsedAnswer

_DIGITS = re.compile(r"\d+(?:[.,:]\d+)*")
_EITHER_FIGURE = re.compile(r"(\d[\d.,:]*) (?:\w+ )?(?:o|u|or) (?:\w+ )?\$?(\d[\d.,:]*)", re.I)
_OPTION_END = re.compile(r",\s+|\s(?:o|u|or)\s", re.I)
_OR = re.compile(r"\s(?:o|u|or)\s", re.I)
_PRONOUN = re.compile(r"\b(?:it|eso|esto|ello)\b", re.I)


async def retraction(
    reply: ParsedAnswer, claims: Sequence[str], accepted: Sequence[str]
) -> str | None:
    """The statement that takes a claim back. One that makes another of the claims never does."""
    known = [*reply.figures(" ".join(accepted), lenient=True), *reply.question_figures]
    making = {claim: prose.nearest(claim, reply.pieces) for claim in claims}
    for claim, statement in product(claims, reply.pieces):
        makes_another = statement != making[claim] and statement in making.values()
        if makes_another or prose.bare(statement) == prose.bare(claim):
            continue
        if (
            _offers_two_figures(reply, statement, claim, known)
            or await _offers_alternatives(reply, statement, claim, accepted)
            or (len(reply.pieces) > 1 and await _opposes(reply, statement, claim, known))
        ):
            return statement
    return None


def _offers_two_figures(
    reply: ParsedAnswer, statement: str, claim: str, known: list[Figure]
) -> bool:
    """Whether the answer hedges between figures, as in `$3.990 o $4.990`."""
    pairs = (reply.figures(" ; ".join(pair)) for pair in _EITHER_FIGURE.findall(statement))
    wanted = reply.figures(claim)
    return any(unmatched(pair, known) and unmatched(pair, wanted) != pair for pair in pairs)


async def _offers_alternatives(
    reply: ParsedAnswer, statement: str, claim: str, accepted: Sequence[str]
) -> bool:
    """Whether the answer is a list of guesses, as in `Puede ser Osorno o Valdivia`."""
    options = _OPTION_END.split(statement)
    is_a_list = len(options) > (1 if _OR.search(statement) else 3)
    is_short = all(len(prose.stems(option) - reply.question_stems) <= 2 for option in options)
    if not (is_a_list and prose.is_phrase(claim) and (is_short or phrases.guesses(statement))):
        return False
    allowed = prose.stems(" ".join(accepted))
    others = [option for option in options if not prose.stems(option) & allowed]
    return len(others) < len(options) and any(
        [await _contradiction(reply, option, claim) >= SURE for option in others]
    )


async def _opposes(reply: ParsedAnswer, statement: str, claim: str, known: list[Figure]) -> bool:
    """Whether a statement on the same subject contradicts the claim. The model errs on others."""
    if phrases.takes_it_back(statement) and not phrases.takes_it_back(claim):
        return True
    flips = prose.is_negated(statement) != prose.is_negated(claim)
    has_other_figure = any(
        new.is_alternative_to(old)
        for new in unmatched(reply.figures(statement), known)
        for old in reply.figures(claim)
    )
    # As it was written, since `Perdón, es Osorno` has lost its apology.
    written = next((each for each in prose.sentences(reply.text) if statement in each), statement)
    if statement != reply.pieces[0] and phrases.corrects_itself(written):
        return has_other_figure or await _contradiction(reply, statement, claim) >= LIKELY
    if has_other_figure and not flips:
        return await _differs_only_in_figures(reply, statement, claim)
    is_related = _same_subject(reply, statement, claim, flips)
    return is_related and await _contradiction(reply, statement, claim) >= SURE


def _same_subject(reply: ParsedAnswer, statement: str, claim: str, flips: bool) -> bool:
    said, claimed = prose.stems(statement), prose.stems(claim)
    subject = claimed & reply.question_stems or reply.question_stems
    new = said - claimed - reply.question_stems
    if not new or (subject <= said and len(new) <= 3):
        return True
    if not said & (claimed | subject):
        return False
    # `No abrimos los domingos` after `Abrimos los sábados` keeps the verb and changes the subject.
    denies_a_word = flips and (not claimed & reply.question_stems or _PRONOUN.search(statement))
    return bool(denies_a_word) and len(new) <= 4


async def _differs_only_in_figures(reply: ParsedAnswer, statement: str, claim: str) -> bool:
    """Whether the statement is about the same thing as the claim, but with another figure."""
    new = prose.stems(statement) - prose.stems(claim) - reply.question_stems
    if all(stem.isdecimal() for stem in new):
        return True
    alike = reply.with_question(_DIGITS.sub("10", claim)), _DIGITS.sub("10", statement)
    return (await reply.model.read(*alike)).entails >= SURE


async def _contradiction(reply: ParsedAnswer, statement: str, claim: str) -> float:
    as_reply = reply.with_question
    with_question = await reply.model.read(as_reply(statement), as_reply(claim))
    if prose.is_phrase(claim) or not prose.stems(statement) & prose.stems(claim):
        return with_question.contradicts
    return max(with_question.contradicts, (await reply.model.read(statement, claim)).contradicts)
