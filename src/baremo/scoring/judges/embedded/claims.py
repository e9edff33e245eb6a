"""What an answer does with one claim of a reference."""

import re
from enum import Enum, auto

from baremo.scoring.judges.embedded import courtesies, phrases, prose
from baremo.scoring.judges.embedded.figures import respelled, unmatched
from baremo.scoring.judges.embedded.model import LIKELY, POSSIBLE, SURE, Entailment
from baremo.scoring.judges.embedded.parsed_answer import ParsedAnswer

_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?<=://)[\w./-]*\w")
_NEAR_COPY = 0.75


class Stance(Enum):
    """ALTERS is giving another figure or address."""

    STATES = auto()
    OMITS = auto()
    CONTRADICTS = auto()
    ALTERS = auto()


async def stance_on(reply: ParsedAnswer, claim: str, reference: str) -> Stance:
    """The first rule that can tell decides."""
    if phrases.is_bare_yes_or_no(claim):
        return await _on_yes_or_no(reply, claim)
    if prose.bare(claim) in map(prose.bare, reply.pieces):
        return Stance.STATES
    return (
        _by_addresses(reply, claim)
        or _by_figures(reply, claim, reference)
        or await _as_edited_copy(reply, claim, reference)
        or await _by_model(reply, claim, reference)
    )


async def follows_from(reply: ParsedAnswer, source: str, said: str) -> bool:
    as_reply = reply.with_question
    return (await reply.model.read(as_reply(source), as_reply(said))).entails >= LIKELY


async def _on_yes_or_no(reply: ParsedAnswer, claim: str) -> Stance:
    """A bare yes or no is about the question, so the question is read as the claim."""
    agreed = phrases.yes_or_no(claim)
    said = {reply.yes_or_no} - {None}
    question_as_claim = reply.with_question("").strip("¿?") + "."
    for statement in reply.pieces:
        if prose.share(reply.question_stems, prose.stems(statement)) > 0.5:
            entailment = await reply.model.read(statement, question_as_claim)
            if max(entailment.entails, entailment.contradicts) >= SURE:
                said.add(entailment.entails > entailment.contradicts)
    if not said and courtesies.assents(reply.text):
        said = {True}
    return Stance.STATES if said == {agreed} else Stance.CONTRADICTS if said else Stance.OMITS


def _by_addresses(reply: ParsedAnswer, claim: str) -> Stance | None:
    said = " ".join(reply.statements).lower()
    if all(address in said for address in _ADDRESS.findall(claim.lower())):
        return None
    return Stance.ALTERS if _ADDRESS.search(said) else Stance.OMITS


def _by_figures(reply: ParsedAnswer, claim: str, reference: str) -> Stance | None:
    """A claim is stated only with each of its figures, whatever the model says."""
    said = " ".join(reply.statements)
    absent = unmatched(reply.figures(claim), reply.figures(said, lenient=True))
    known = [*reply.figures(reference, lenient=True), *reply.question_figures]
    unexpected = unmatched(reply.figures(said), known)
    if any(other.is_alternative_to(figure) for figure in absent for other in unexpected):
        return Stance.ALTERS
    return Stance.OMITS if unmatched(absent, reply.question_figures) else None


async def _as_edited_copy(reply: ParsedAnswer, claim: str, reference: str) -> Stance | None:
    """The claim with a word or two replaced must mean the same in both directions.

    It is read without the question or the sentences around it, which would hide the change.
    """
    copy = prose.nearest(claim, [*reply.pieces, *reply.sentences])
    if prose.bare(copy) in prose.bare(reference):
        return None
    copy = respelled(copy, claim, reply.language)
    likeness = prose.likeness(claim, copy)
    if likeness.ratio() < _NEAR_COPY or "replace" not in [op[0] for op in likeness.get_opcodes()]:
        return None
    if (await reply.model.read(claim, copy)).entails < SURE:
        return Stance.CONTRADICTS
    is_implied = (await reply.model.read(copy, claim)).entails >= LIKELY
    return Stance.STATES if is_implied else Stance.OMITS


async def _by_model(reply: ParsedAnswer, claim: str, reference: str) -> Stance:
    """Only the sentences on the claim's subject are read, so that small talk moves nothing."""
    stance = Stance.OMITS
    for passage in reply.as_passages(reply.sentences_about(claim)):
        said = respelled(passage, claim, reply.language)
        entailment = await _entailment(reply, said, claim)
        if entailment.entails >= SURE:
            return Stance.STATES
        if entailment.contradicts >= LIKELY:
            stance = Stance.CONTRADICTS
        elif prose.is_phrase(claim):
            if await _gives_phrase(reply, said, claim, entailment):
                return Stance.STATES
        elif entailment.entails >= LIKELY and await _holds_both_ways(reply, claim, reference):
            return Stance.STATES
    return stance


async def _entailment(reply: ParsedAnswer, said: str, claim: str) -> Entailment:
    """An answer often leaves out what the question said, so it is also read after the question."""
    read, as_reply = reply.model.read, reply.with_question
    if prose.is_phrase(claim):
        return await read(as_reply(said), as_reply(claim))
    alone = await read(said, claim)
    if alone.entails >= SURE:
        return alone
    in_context = await read(as_reply(said), claim)
    return Entailment(max(alone.entails, in_context.entails), alone.contradicts)


async def _holds_both_ways(reply: ParsedAnswer, claim: str, reference: str) -> bool:
    if reply.yes_or_no is not None and len(reply.key_stems(claim)) <= 1:
        return True  # The claim only answers the question with a yes or a no.
    said = respelled(prose.nearest(claim, reply.sentences), reference, reply.language)
    return await follows_from(reply, reference, said)


async def _gives_phrase(reply: ParsedAnswer, said: str, claim: str, entailment: Entailment) -> bool:
    """Whether a name, a date or an amount is given. Shared words lower the model's threshold."""
    if _is_negated_in(reply, said, claim):
        return False
    shared = prose.share_by_spelling(claim, said, without=reply.question_stems)
    if shared == 1 and entailment.entails >= POSSIBLE:
        return True
    # A shorter form of one thing, such as a name without its middle part.
    return shared > 0.5 and not prose.is_a_list(claim) and await follows_from(reply, claim, said)


def _is_negated_in(reply: ParsedAnswer, said: str, claim: str) -> bool:
    wanted = reply.key_stems(claim)
    holding = [clause for clause in prose.clauses(said) if wanted & prose.stems(clause)]
    return all(prose.is_negated(clause) != prose.is_negated(claim) for clause in holding or [said])
