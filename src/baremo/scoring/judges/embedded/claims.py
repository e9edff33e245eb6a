"""Whether an answer makes one claim of a reference."""

import re
from enum import Enum, auto

from baremo.scoring.judges.embedded import phrases, prose
from baremo.scoring.judges.embedded.figures import lacking
from baremo.scoring.judges.embedded.prose import is_phrase
from baremo.scoring.judges.embedded.reader import Entailment
from baremo.scoring.judges.embedded.reply import ParsedAnswer

_POSSIBLE = 0.1
LIKELY = 0.5
SURE = 0.8
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?<=://)[\w./-]*\w")


class Stance(Enum):
    MAKES = auto()
    OMITS = auto()
    DENIES = auto()
    ALTERS = auto()


def telling(reply: ParsedAnswer, text: str) -> frozenset[str]:
    """The words of a text that an answer could not have taken from the question."""
    return prose.stems(text) - reply.question_stems or prose.stems(text)


async def stance(reply: ParsedAnswer, claim: str, reference: str) -> Stance:
    if by_figures := _by_figures(reply, claim, reference):
        return by_figures
    agreed = phrases.yes_or_no(claim)
    if agreed is not None and reply.yes_or_no is not None and agreed != reply.yes_or_no:
        return Stance.DENIES
    if agreed is not None and not prose.stems(phrases.without_a_hedge(claim)):
        return await _on_yes_or_no(reply, agreed)
    denied = False
    for passage in _where_to_look(reply, claim):
        reading = await _reading(reply, passage, claim)
        if reading.clashes >= SURE and len(reply.passages) == 1:
            return Stance.DENIES
        if reading.clashes >= LIKELY:
            denied = True
        elif await _is_enough(reply, passage, claim, reading):
            return Stance.MAKES
    return Stance.DENIES if denied else Stance.OMITS


async def _on_yes_or_no(reply: ParsedAnswer, agreed: bool) -> Stance:
    """A bare yes or no is about the question, so the question is read as the claim."""
    said = set() if reply.yes_or_no is None else {reply.yes_or_no}
    for statement in reply.pieces:
        if prose.share(reply.question_stems, prose.stems(statement)) > 0.5:
            reading = await reply.reader.read(statement, reply.after_question("").strip("¿?") + ".")
            if max(reading.follows, reading.clashes) >= SURE:
                said.add(reading.follows > reading.clashes)
    return Stance.MAKES if said == {agreed} else Stance.DENIES if said else Stance.OMITS


def _where_to_look(reply: ParsedAnswer, claim: str) -> list[str]:
    """Every passage, the nearest first. A phrase gets lost in one, so its statement is read too."""
    wanted = telling(reply, claim)

    def nearness(text: str) -> tuple[float, float]:
        stems = prose.stems(text)
        return prose.share(wanted, stems), prose.share(reply.question_stems, stems)

    places = sorted(reply.passages, key=nearness, reverse=True)
    nearest = max(reply.pieces, key=nearness)
    if is_phrase(claim) and nearness(nearest)[0] == 1:
        places.append(nearest)
    return places


def _by_figures(reply: ParsedAnswer, claim: str, reference: str) -> Stance | None:
    """A claim is not made without each of its figures and addresses, whatever the model says."""
    said = " ".join(reply.statements)
    if any(address not in said.lower() for address in _ADDRESS.findall(claim.lower())):
        return Stance.ALTERS if _ADDRESS.search(said) else Stance.OMITS
    absent = lacking(reply.figures(claim), reply.figures(said, generous=True))
    known = [*reply.figures(reference, generous=True), *reply.question_figures]
    foreign = lacking(reply.figures(said), known)
    if any(other.rivals(figure) for figure in absent for other in foreign):
        return Stance.ALTERS
    return Stance.OMITS if lacking(absent, reply.question_figures) else None


async def _reading(reply: ParsedAnswer, passage: str, claim: str) -> Entailment:
    read, asked = reply.reader.read, reply.after_question
    hypothesis = asked(claim) if is_phrase(claim) else claim
    alone = None if is_phrase(claim) else await read(passage, claim)
    if alone and (alone.follows >= SURE or alone.clashes >= LIKELY or _mirrors(passage, claim)):
        return alone
    in_reply = await read(asked(passage), hypothesis)
    if in_reply.follows >= LIKELY and await _question_gives_it_away(reply, claim, hypothesis):
        return alone or await read(passage, claim)
    return alone if alone and alone.follows > in_reply.follows else in_reply


def _mirrors(passage: str, claim: str) -> bool:
    """The claim with a word swapped. The question would lend it the word that it dropped."""
    said, claimed = prose.stems(passage), prose.stems(claim)
    return prose.share(claimed, said) > 0.7 and bool(claimed - said) and len(said - claimed) == 1


async def _question_gives_it_away(reply: ParsedAnswer, claim: str, hypothesis: str) -> bool:
    """The model takes `¿Abren los sábados?` to say that they do, whatever comes after it."""
    if reply.yes_or_no is not None or telling(reply, claim) <= reply.stems - reply.question_stems:
        return False
    return (await reply.reader.read(reply.after_question(""), hypothesis)).follows >= LIKELY


async def _is_enough(reply: ParsedAnswer, passage: str, claim: str, reading: Entailment) -> bool:
    """Shared words lower how sure the model must be, but never stand in for it."""
    shared = prose.share_as_spelt(claim, passage, without=reply.question_stems)
    if reading.follows >= SURE:
        return True
    if not is_phrase(claim):
        has_a_foothold = shared > 0 or bool(reply.figures(claim))
        return reading.follows >= LIKELY and (has_a_foothold or reply.yes_or_no is not None)
    if _is_negated_in(reply, passage, claim):
        return False
    if reading.follows >= LIKELY and (shared > 0.5 or reply.figures(claim)):
        return True
    if shared == 1 and reading.follows >= _POSSIBLE:
        return True
    # A shorter form of one thing, such as a name without its middle part.
    is_shortened = shared > 0.5 and not prose.is_a_list(claim)
    return is_shortened and await follows_from(reply, claim, passage)


def _is_negated_in(reply: ParsedAnswer, passage: str, claim: str) -> bool:
    wanted = telling(reply, claim)
    holding = [clause for clause in prose.clauses(passage) if wanted & prose.stems(clause)]
    negated = prose.is_negated(claim)
    return all(prose.is_negated(clause) != negated for clause in holding or [passage])


async def follows_from(reply: ParsedAnswer, source: str, said: str) -> bool:
    asked = reply.after_question
    return (await reply.reader.read(asked(source), asked(said))).follows >= LIKELY
