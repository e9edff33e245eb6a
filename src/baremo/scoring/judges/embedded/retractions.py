"""An answer that makes a claim in one place and goes against it in another."""

import re
from collections.abc import Sequence

from baremo.scoring.judges.embedded import phrases, prose
from baremo.scoring.judges.embedded.claims import LIKELY, SURE, telling
from baremo.scoring.judges.embedded.figures import Figure, lacking
from baremo.scoring.judges.embedded.reply import CLAIM, ParsedAnswer

_DIGITS = re.compile(r"\d+(?:[.,:]\d+)*")
_OR = re.compile(r"\s(?:o|u|or)\s", re.I)
_EITHER_FIGURE = re.compile(r"(\d[\d.,:]*) (?:\w+ )?(?:o|u|or) (?:\w+ )?\$?(\d[\d.,:]*)", re.I)
_PRONOUN = re.compile(r"\b(?:it|eso|esto|ello)\b", re.I)
_SHORT_LIST = 6


async def retraction(reply: ParsedAnswer, claim: str, accepted: Sequence[str]) -> str | None:
    """The statement that undoes the claim, if any. `accepted` are all the case's references."""
    known = [*reply.figures(" ".join(accepted), generous=True), *reply.question_figures]
    for place, statement in enumerate(reply.statements):
        if place and phrases.takes_it_back(statement) and not phrases.takes_it_back(claim):
            return statement
        for piece in prose.fitted(statement, reply.reader.size, CLAIM):
            if _offers_two_figures(reply, piece, claim, known) or await _offers_rivals(
                reply, piece, claim, accepted
            ):
                return statement
            if len(reply.statements) > 1 and await _opposes(reply, piece, claim, known, accepted):
                return statement
    return None


def _offers_two_figures(
    reply: ParsedAnswer, statement: str, claim: str, known: list[Figure]
) -> bool:
    """`$3.990 o $4.990` holds the reference and commits to nothing."""
    for pair in _EITHER_FIGURE.findall(statement):
        offered = reply.figures(" / ".join(pair))
        if lacking(offered, known) and len(lacking(offered, reply.figures(claim))) < len(offered):
            return True
    return False


async def _offers_rivals(
    reply: ParsedAnswer, statement: str, claim: str, accepted: Sequence[str]
) -> bool:
    """So does `Puede ser Osorno o Valdivia`, or a bare list of candidates."""
    if not prose.is_phrase(claim) or not telling(reply, claim) & prose.stems(statement):
        return False
    options = [option for side in _OR.split(statement) for option in prose.parts(side)]
    others = [option for option in options if not _is_accepted(reply, option, accepted)]
    is_guess = phrases.guesses(statement) or len(prose.words(statement)) <= _SHORT_LIST
    if _OR.search(statement) and not _OR.search(claim) and is_guess:
        tolerated = 0
    elif len(accepted) == len(prose.parts(claim)) == 1 and all(map(_is_a_name, options)):
        tolerated = 2
    else:
        return False
    return sum([await _clash(reply, option, claim) >= SURE for option in others]) > tolerated


def _is_a_name(option: str) -> bool:
    return len(prose.words(option)) <= 2


async def _opposes(
    reply: ParsedAnswer, statement: str, claim: str, known: list[Figure], accepted: Sequence[str]
) -> bool:
    """The model sees a clash between most unlike sentences, so rules pick those on one subject."""
    flips = prose.is_negated(statement) != prose.is_negated(claim)
    wanted = reply.figures(claim)
    rivalled = any(
        new.rivals(old) for new in lacking(reply.figures(statement), known) for old in wanted
    )
    if not flips and _is_accepted(reply, statement, accepted):
        return False
    if statement != reply.statements[0] and phrases.corrects_itself(statement):
        return rivalled or await _clash(reply, statement, claim) >= LIKELY
    if rivalled and not flips:
        return await _differs_only_in_figures(reply, statement, claim)
    if phrases.sets_a_condition(statement) or not _same_subject(reply, statement, claim, flips):
        return False
    return await _clash(reply, statement, claim) >= SURE


def _is_accepted(reply: ParsedAnswer, text: str, accepted: Sequence[str]) -> bool:
    stems = prose.stems(text)
    return any(prose.share(telling(reply, reference), stems) == 1 for reference in accepted)


def _same_subject(reply: ParsedAnswer, statement: str, claim: str, flips: bool) -> bool:
    said, claimed = prose.stems(statement), prose.stems(claim)
    subject = claimed & reply.question_stems or reply.question_stems
    new = said - claimed - reply.question_stems
    if not new or (subject <= said and len(new) <= 3):
        return True
    if prose.is_phrase(claim) and prose.share(subject, said) >= 0.5 and len(new) == 1:
        return True
    if not said & (claimed | subject):
        return len(said) <= 2
    # `No abrimos los domingos` after `Abrimos los sábados` keeps the verb and changes the subject.
    denies_a_word = flips and (not claimed & reply.question_stems or _PRONOUN.search(statement))
    return bool(denies_a_word) and len(new) <= 4


async def _differs_only_in_figures(reply: ParsedAnswer, statement: str, claim: str) -> bool:
    """`El envío vale $4.990` does; `A regiones cuesta $5.990` is about something else."""
    new = prose.stems(statement) - prose.stems(claim) - reply.question_stems
    if all(stem.isdecimal() for stem in new):
        return True
    alike = reply.after_question(_DIGITS.sub("10", claim)), _DIGITS.sub("10", statement)
    return (await reply.reader.read(*alike)).follows >= SURE


async def _clash(reply: ParsedAnswer, statement: str, claim: str) -> float:
    asked = reply.after_question
    in_reply = await reply.reader.read(asked(statement), asked(claim))
    if prose.is_phrase(claim) or not prose.stems(statement) & prose.stems(claim):
        return in_reply.clashes
    return max(in_reply.clashes, (await reply.reader.read(statement, claim)).clashes)
