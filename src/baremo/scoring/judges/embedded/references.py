"""An answer against a case's references: right, incomplete or wrong.

A reference is cut into claims. Each must be stated in the answer, and not retracted there.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto

from baremo.domain.text import folded
from baremo.scoring.judges.embedded import phrases, prose
from baremo.scoring.judges.embedded.figures import Figure, unmatched
from baremo.scoring.judges.embedded.findings import Finding, FindingKind
from baremo.scoring.judges.embedded.model import LIKELY, POSSIBLE, SURE, Entailment
from baremo.scoring.judges.embedded.parsed_answer import ParsedAnswer

_SPACED_DATE = re.compile(r"\b(\d{1,2}) / (\d{1,2}) / (\d{4})\b")
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?<=://)[\w./-]*\w")
_DIGITS = re.compile(r"\d+(?:[.,:]\d+)*")
_OR = re.compile(r"\s(?:o|u|or)\s", re.I)
_EITHER_FIGURE = re.compile(r"(\d[\d.,:]*) (?:\w+ )?(?:o|u|or) (?:\w+ )?\$?(\d[\d.,:]*)", re.I)
_PRONOUN = re.compile(r"\b(?:it|eso|esto|ello)\b", re.I)
_SHORT_LIST = 6


def accepted_answers(expected: Sequence[str]) -> list[str]:
    """Each text of `expected` may itself join several accepted answers with ` / `."""
    pieces = (p for text in expected for p in _SPACED_DATE.sub(r"\1/\2/\3", text).split(" / "))
    return list(dict.fromkeys(piece.strip() for piece in pieces if piece.strip()))


def is_verbatim(text: str, reference: str) -> bool:
    return folded(text).removesuffix(".") == folded(reference).removesuffix(".")


async def against_references(reply: ParsedAnswer, accepted: Sequence[str]) -> Finding:
    """The best finding that any reference gives; among equals, that of the nearest."""
    if not reply.statements:
        return Finding(0, FindingKind.REFUSED, accepted[0])
    findings = []
    for reference in sorted(accepted, key=lambda text: _distance(reply, text)):
        finding = await _against(reply, reference, accepted)
        if finding.share == 1 or finding.kind is FindingKind.CONTRADICTS_ITSELF:
            return finding
        findings.append(finding)
    best = max(findings, key=lambda finding: finding.share)
    if reply.declines and not best.share:
        return Finding(0, FindingKind.REFUSED, best.quote)
    return best


def _distance(reply: ParsedAnswer, reference: str) -> tuple[float, int]:
    wanted = _key_stems(reply, reference)
    return -prose.share(wanted, reply.stems), -len(wanted)


async def _against(reply: ParsedAnswer, reference: str, accepted: Sequence[str]) -> Finding:
    stances = {claim: await _stance(reply, claim, reference) for claim in _claims(reply, reference)}
    by_stance = {kind: [claim for claim in stances if stances[claim] is kind] for kind in _Stance}
    if by_stance[_Stance.ALTERS]:
        return Finding(0, FindingKind.OTHER_FIGURE, by_stance[_Stance.ALTERS][0])
    if by_stance[_Stance.CONTRADICTS]:
        return Finding(0, FindingKind.CONTRADICTS, by_stance[_Stance.CONTRADICTS][0])
    for claim in by_stance[_Stance.STATES]:
        if retracted := await _retraction(reply, claim, accepted):
            return Finding(0, FindingKind.CONTRADICTS_ITSELF, retracted)
    unsaid = by_stance[_Stance.OMITS]
    if by_stance[_Stance.STATES] and not unsaid:
        return Finding(1, FindingKind.MATCHES, reference)
    if unsaid and (by_stance[_Stance.STATES] or await _says_only_part(reply, reference)):
        return Finding(0.5, FindingKind.INCOMPLETE, unsaid[0])
    return Finding(0, FindingKind.DOES_NOT_SAY, reference)


def _claims(reply: ParsedAnswer, reference: str) -> list[str]:
    clauses = prose.clauses(reference)
    stated = [c for c in clauses if not phrases.is_courtesy(c) and not c.endswith("?")] or clauses
    if len(stated) > 1:
        stated = [prose.joined([prose.without_contrast(clause)]) for clause in stated]
    return [piece for clause in stated for piece in reply.as_claims(clause)]


async def _says_only_part(reply: ParsedAnswer, reference: str) -> bool:
    """Whether the answer is correct but incomplete: the reference implies it."""
    agrees = reply.yes_or_no is not None and reply.yes_or_no == phrases.yes_or_no(reference)
    if not agrees and not _key_stems(reply, reference) & reply.stems:
        return False
    sources = reply.as_passages(prose.sentences(reference))
    for statement in reply.passages:
        if not any([await _follows_from(reply, source, statement) for source in sources]):
            return False
    return True


class _Stance(Enum):
    """What an answer does with one claim. ALTERS is giving another figure or address."""

    STATES = auto()
    OMITS = auto()
    CONTRADICTS = auto()
    ALTERS = auto()


def _key_stems(reply: ParsedAnswer, text: str) -> frozenset[str]:
    """The stems of a text that an answer could not have copied from the question."""
    return prose.stems(text) - reply.question_stems or prose.stems(text)


async def _stance(reply: ParsedAnswer, claim: str, reference: str) -> _Stance:
    if by_figures := _by_figures(reply, claim, reference):
        return by_figures
    agreed = phrases.yes_or_no(claim)
    if agreed is not None and reply.yes_or_no is not None and agreed != reply.yes_or_no:
        return _Stance.CONTRADICTS
    if agreed is not None and not prose.stems(phrases.without_a_hedge(claim)):
        return await _on_yes_or_no(reply, agreed)
    denied = False
    for passage in _candidate_passages(reply, claim):
        entailment = await _entailment(reply, passage, claim)
        if entailment.contradicts >= SURE and len(reply.passages) == 1:
            return _Stance.CONTRADICTS
        if entailment.contradicts >= LIKELY:
            denied = True
        elif await _is_stated(reply, passage, claim, entailment):
            return _Stance.STATES
    return _Stance.CONTRADICTS if denied else _Stance.OMITS


async def _on_yes_or_no(reply: ParsedAnswer, agreed: bool) -> _Stance:
    """A bare yes or no is about the question, so the question is read as the claim."""
    said = set() if reply.yes_or_no is None else {reply.yes_or_no}
    question_as_claim = reply.with_question("").strip("¿?") + "."
    for statement in reply.pieces:
        if prose.share(reply.question_stems, prose.stems(statement)) > 0.5:
            entailment = await reply.model.read(statement, question_as_claim)
            if max(entailment.entails, entailment.contradicts) >= SURE:
                said.add(entailment.entails > entailment.contradicts)
    return _Stance.STATES if said == {agreed} else _Stance.CONTRADICTS if said else _Stance.OMITS


def _candidate_passages(reply: ParsedAnswer, claim: str) -> list[str]:
    """Every passage, the nearest first, and for a short claim also the statement that holds it."""
    wanted = _key_stems(reply, claim)

    def nearness(text: str) -> tuple[float, float]:
        stems = prose.stems(text)
        return prose.share(wanted, stems), prose.share(reply.question_stems, stems)

    places = sorted(reply.passages, key=nearness, reverse=True)
    nearest = max(reply.pieces, key=nearness)
    if prose.is_phrase(claim) and nearness(nearest)[0] == 1:
        places.append(nearest)
    return places


def _by_figures(reply: ParsedAnswer, claim: str, reference: str) -> _Stance | None:
    """A claim is stated only with each of its figures and addresses, whatever the model says."""
    said = " ".join(reply.statements)
    if any(address not in said.lower() for address in _ADDRESS.findall(claim.lower())):
        return _Stance.ALTERS if _ADDRESS.search(said) else _Stance.OMITS
    absent = unmatched(reply.figures(claim), reply.figures(said, lenient=True))
    known = [*reply.figures(reference, lenient=True), *reply.question_figures]
    unexpected = unmatched(reply.figures(said), known)
    if any(other.is_alternative_to(figure) for figure in absent for other in unexpected):
        return _Stance.ALTERS
    return _Stance.OMITS if unmatched(absent, reply.question_figures) else None


async def _entailment(reply: ParsedAnswer, passage: str, claim: str) -> Entailment:
    read, as_reply = reply.model.read, reply.with_question
    hypothesis = as_reply(claim) if prose.is_phrase(claim) else claim
    alone = None if prose.is_phrase(claim) else await read(passage, claim)
    if alone and (
        alone.entails >= SURE or alone.contradicts >= LIKELY or _swaps_one_word(passage, claim)
    ):
        return alone
    with_question = await read(as_reply(passage), hypothesis)
    if with_question.entails >= LIKELY and await _question_implies(reply, claim, hypothesis):
        return alone or await read(passage, claim)
    return alone if alone and alone.entails > with_question.entails else with_question


def _swaps_one_word(passage: str, claim: str) -> bool:
    """Whether the passage is the claim with one word replaced, which the question could hide."""
    said, claimed = prose.stems(passage), prose.stems(claim)
    return prose.share(claimed, said) > 0.7 and bool(claimed - said) and len(said - claimed) == 1


async def _question_implies(reply: ParsedAnswer, claim: str, hypothesis: str) -> bool:
    """Whether the model infers the claim from the question alone, whatever the answer."""
    if (
        reply.yes_or_no is not None
        or _key_stems(reply, claim) <= reply.stems - reply.question_stems
    ):
        return False
    return (await reply.model.read(reply.with_question(""), hypothesis)).entails >= LIKELY


async def _is_stated(reply: ParsedAnswer, passage: str, claim: str, entailment: Entailment) -> bool:
    """Whether the model finds the claim stated. Shared words lower its threshold."""
    shared = prose.share_by_spelling(claim, passage, without=reply.question_stems)
    if entailment.entails >= SURE:
        return True
    if not prose.is_phrase(claim):
        has_overlap = shared > 0 or bool(reply.figures(claim))
        return entailment.entails >= LIKELY and (has_overlap or reply.yes_or_no is not None)
    if _is_negated_in(reply, passage, claim):
        return False
    if entailment.entails >= LIKELY and (shared > 0.5 or reply.figures(claim)):
        return True
    if shared == 1 and entailment.entails >= POSSIBLE:
        return True
    # A shorter form of one thing, such as a name without its middle part.
    is_shortened = shared > 0.5 and not prose.is_a_list(claim)
    return is_shortened and await _follows_from(reply, claim, passage)


def _is_negated_in(reply: ParsedAnswer, passage: str, claim: str) -> bool:
    wanted = _key_stems(reply, claim)
    holding = [clause for clause in prose.clauses(passage) if wanted & prose.stems(clause)]
    negated = prose.is_negated(claim)
    return all(prose.is_negated(clause) != negated for clause in holding or [passage])


async def _follows_from(reply: ParsedAnswer, source: str, said: str) -> bool:
    as_reply = reply.with_question
    return (await reply.model.read(as_reply(source), as_reply(said))).entails >= LIKELY


async def _retraction(reply: ParsedAnswer, claim: str, accepted: Sequence[str]) -> str | None:
    """The statement that takes the claim back, if any. `accepted` are all the case's references."""
    known = [*reply.figures(" ".join(accepted), lenient=True), *reply.question_figures]
    for place, statement in enumerate(reply.statements):
        if place and phrases.takes_it_back(statement) and not phrases.takes_it_back(claim):
            return statement
        for piece in reply.as_claims(statement):
            if _offers_two_figures(reply, piece, claim, known) or await _offers_alternatives(
                reply, piece, claim, accepted
            ):
                return statement
            if len(reply.statements) > 1 and await _opposes(reply, piece, claim, known, accepted):
                return statement
    return None


def _offers_two_figures(
    reply: ParsedAnswer, statement: str, claim: str, known: list[Figure]
) -> bool:
    """Whether the answer hedges between figures, as in `$3.990 o $4.990`."""
    for pair in _EITHER_FIGURE.findall(statement):
        offered = reply.figures(" / ".join(pair))
        if unmatched(offered, known) and len(unmatched(offered, reply.figures(claim))) < len(
            offered
        ):
            return True
    return False


async def _offers_alternatives(
    reply: ParsedAnswer, statement: str, claim: str, accepted: Sequence[str]
) -> bool:
    """Whether the answer hedges between options, as in `Puede ser Osorno o Valdivia`."""
    if not prose.is_phrase(claim) or not _key_stems(reply, claim) & prose.stems(statement):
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
    return (
        sum([await _contradiction(reply, option, claim) >= SURE for option in others]) > tolerated
    )


def _is_a_name(option: str) -> bool:
    return len(prose.words(option)) <= 2


async def _opposes(
    reply: ParsedAnswer, statement: str, claim: str, known: list[Figure], accepted: Sequence[str]
) -> bool:
    """Whether a related statement contradicts the claim. The model errs on unrelated ones."""
    flips = prose.is_negated(statement) != prose.is_negated(claim)
    wanted = reply.figures(claim)
    has_other_figure = any(
        new.is_alternative_to(old)
        for new in unmatched(reply.figures(statement), known)
        for old in wanted
    )
    if not flips and _is_accepted(reply, statement, accepted):
        return False
    if statement != reply.statements[0] and phrases.corrects_itself(statement):
        return has_other_figure or await _contradiction(reply, statement, claim) >= LIKELY
    if has_other_figure and not flips:
        return await _differs_only_in_figures(reply, statement, claim)
    if phrases.sets_a_condition(statement) or not _same_subject(reply, statement, claim, flips):
        return False
    return await _contradiction(reply, statement, claim) >= SURE


def _is_accepted(reply: ParsedAnswer, text: str, accepted: Sequence[str]) -> bool:
    stems = prose.stems(text)
    return any(prose.share(_key_stems(reply, reference), stems) == 1 for reference in accepted)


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
