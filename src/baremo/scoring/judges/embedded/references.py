"""An answer against a case's references: right, incomplete or wrong.

A reference is cut into claims. Each must be stated in the answer, and not retracted there.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from baremo.scoring.judges.embedded import phrases, prose
from baremo.scoring.judges.embedded.claims import Stance, follows_from, stance_on
from baremo.scoring.judges.embedded.figures import Figure
from baremo.scoring.judges.embedded.findings import Finding, FindingKind
from baremo.scoring.judges.embedded.parsed_answer import ParsedAnswer
from baremo.scoring.judges.embedded.retractions import retraction


def is_verbatim(reply: ParsedAnswer, reference: str) -> bool:
    """Whether the answer is the reference, but for courtesies and capitals."""
    wanted = replace(reply, text=reference).clauses or [reference]
    return list(map(prose.bare, reply.clauses or [reply.text])) == list(map(prose.bare, wanted))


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
    wanted = reply.key_stems(reference)
    return -prose.share(wanted, reply.stems), -len(wanted)


async def _against(reply: ParsedAnswer, reference: str, accepted: Sequence[str]) -> Finding:
    if _swaps_figures(reply, reference):
        return Finding(0, FindingKind.OTHER_FIGURE, reference)
    claims = _claims(reply, reference)
    stances = {claim: await stance_on(reply, claim, reference) for claim in claims}
    by_stance = {kind: [claim for claim in claims if stances[claim] is kind] for kind in Stance}
    if by_stance[Stance.ALTERS]:
        return Finding(0, FindingKind.OTHER_FIGURE, by_stance[Stance.ALTERS][0])
    if by_stance[Stance.CONTRADICTS]:
        return Finding(0, FindingKind.CONTRADICTS, by_stance[Stance.CONTRADICTS][0])
    if retracted := await retraction(reply, by_stance[Stance.STATES], accepted):
        return Finding(0, FindingKind.CONTRADICTS_ITSELF, retracted)
    unsaid = by_stance[Stance.OMITS]
    if by_stance[Stance.STATES] and not unsaid:
        return Finding(1, FindingKind.MATCHES, reference)
    if unsaid and (by_stance[Stance.STATES] or await _says_only_part(reply, reference)):
        return Finding(0.5, FindingKind.INCOMPLETE, unsaid[0])
    return Finding(0, FindingKind.DOES_NOT_SAY, reference)


def _claims(reply: ParsedAnswer, reference: str) -> list[str]:
    """Where the reference declines something, an answer that declines has said that part."""
    wanted = replace(reply, text=reference)
    stated = wanted.statements if reply.declines else [c for c in wanted.clauses if c[-1] != "?"]
    stated = stated or prose.clauses(reference)
    if len(stated) > 1:
        # In `Sí. Cuesta $500.`, an answer that gives the price has said yes.
        if reply.yes_or_no is None and phrases.is_bare_yes_or_no(stated[0]):
            stated = stated[1:]
        stated = [prose.joined([prose.without_contrast(clause)]) for clause in stated]
    return [piece for clause in stated for piece in reply.as_claims(clause)]


def _swaps_figures(reply: ParsedAnswer, reference: str) -> bool:
    """Whether two figures have changed places, which the model often misses."""
    wanted = _words_by_figure(reply, prose.clauses(reference))
    said = _words_by_figure(reply, reply.statements)
    for one, other in combinations([figure for figure in wanted if figure in said], 2):
        of_one, of_other = wanted[one] - wanted[other], wanted[other] - wanted[one]
        is_kept = said[one] & of_one or said[other] & of_other
        if said[one] & of_other and said[other] & of_one and not is_kept:
            return True
    return False


def _words_by_figure(reply: ParsedAnswer, clauses: list[str]) -> dict[Figure, frozenset[str]]:
    """The words of the part that holds each figure, and of the parts that lead to it."""
    found: dict[Figure, frozenset[str]] = {}
    words: frozenset[str] = frozenset()
    for part in (part for clause in clauses for part in prose.parts(clause)):
        words |= set(filter(str.isalpha, prose.stems(part)))
        if figures := reply.figures(part):
            found |= {figure: words | found.get(figure, words) for figure in figures}
            words = frozenset()
    return found


async def _says_only_part(reply: ParsedAnswer, reference: str) -> bool:
    """Whether the answer is correct but incomplete: the reference implies it."""
    agrees = reply.yes_or_no is not None and reply.yes_or_no == phrases.yes_or_no(reference)
    if not agrees and not reply.key_stems(reference) & reply.stems:
        return False
    sources = reply.as_passages(prose.sentences(reference))
    for passage in reply.as_passages(reply.sentences_about(reference)):
        if not any([await follows_from(reply, source, passage) for source in sources]):
            return False
    return True
