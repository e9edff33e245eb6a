"""Whether an answer makes one claim of a reference."""

import re
from enum import Enum, auto

from baremo.judges.embedded import phrases, prose
from baremo.judges.embedded.figures import lacking
from baremo.judges.embedded.prose import is_phrase
from baremo.judges.embedded.reader import Reading
from baremo.judges.embedded.reply import Reply

LIKELY = 0.5
SURE = 0.8
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?<=://)[\w./-]*\w")


class Stance(Enum):
    MAKES = auto()
    OMITS = auto()
    DENIES = auto()
    ALTERS = auto()


def telling(reply: Reply, text: str) -> frozenset[str]:
    """The words of a text that an answer could not have taken from the question."""
    return prose.stems(text) - reply.question_stems or prose.stems(text)


async def stance(reply: Reply, claim: str, reference: str) -> Stance:
    if by_figures := _by_figures(reply, claim, reference):
        return by_figures
    agreed = phrases.yes_or_no(claim)
    if agreed is not None and reply.yes_or_no is not None and agreed != reply.yes_or_no:
        return Stance.DENIES
    wanted = telling(reply, claim)
    denied = False
    for passage in sorted(reply.passages, key=lambda p: -prose.share(wanted, prose.stems(p))):
        reading = await _reading(reply, passage, claim)
        if reading.clashes >= LIKELY:
            denied = True
        elif await _is_enough(reply, passage, claim, reading):
            return Stance.MAKES
    return Stance.DENIES if denied else Stance.OMITS


def _by_figures(reply: Reply, claim: str, reference: str) -> Stance | None:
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


async def _reading(reply: Reply, passage: str, claim: str) -> Reading:
    read, asked = reply.reader.read, reply.after_question
    hypothesis = asked(claim) if is_phrase(claim) else claim
    alone = None if is_phrase(claim) else await read(passage, claim)
    if alone and max(alone.follows, alone.clashes) >= SURE:
        return alone
    in_reply = await read(asked(passage), hypothesis)
    if in_reply.follows >= LIKELY and await _question_gives_it_away(reply, claim, hypothesis):
        return alone or await read(passage, claim)
    return alone if alone and alone.follows > in_reply.follows else in_reply


async def _question_gives_it_away(reply: Reply, claim: str, hypothesis: str) -> bool:
    """The model takes `¿Abren los sábados?` to say that they do, whatever comes after it."""
    if reply.yes_or_no is not None or telling(reply, claim) <= reply.stems - reply.question_stems:
        return False
    return (await reply.reader.read(reply.after_question(""), hypothesis)).follows >= LIKELY


async def _is_enough(reply: Reply, passage: str, claim: str, reading: Reading) -> bool:
    """Shared words lower how sure the model must be, but never stand in for it."""
    shared = prose.share(telling(reply, claim), prose.stems(passage))
    has_a_foothold = shared > 0 or reply.yes_or_no is not None or bool(reply.figures(claim))
    if reading.follows >= (LIKELY if has_a_foothold else SURE):
        return True
    if not is_phrase(claim) or prose.is_negated(claim):
        return False
    if shared == 1 and reading.follows > reading.clashes and reading.follows >= 0.1:
        return True
    # A shorter form of one thing, such as a name without its middle part.
    is_shortened = shared > 0.5 and len(prose.parts(claim)) == 1
    return is_shortened and await follows_from(reply, claim, passage)


async def follows_from(reply: Reply, source: str, said: str) -> bool:
    asked = reply.after_question
    return (await reply.reader.read(asked(source), asked(said))).follows >= LIKELY
