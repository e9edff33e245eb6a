"""An answer against a case's references: right, incomplete or wrong."""

import re
from collections.abc import Sequence

from baremo.domain.text import folded
from baremo.scoring.judges.embedded import claims, phrases, prose
from baremo.scoring.judges.embedded.claims import Stance
from baremo.scoring.judges.embedded.findings import Finding, Found
from baremo.scoring.judges.embedded.reply import CLAIM, PASSAGE, ParsedAnswer
from baremo.scoring.judges.embedded.retractions import retraction

_SPACED_DATE = re.compile(r"\b(\d{1,2}) / (\d{1,2}) / (\d{4})\b")


def accepted_answers(expected: Sequence[str]) -> list[str]:
    """Each text of `expected` may itself join several accepted answers with ` / `."""
    pieces = (p for text in expected for p in _SPACED_DATE.sub(r"\1/\2/\3", text).split(" / "))
    return list(dict.fromkeys(piece.strip() for piece in pieces if piece.strip()))


def is_verbatim(text: str, reference: str) -> bool:
    return folded(text).removesuffix(".") == folded(reference).removesuffix(".")


async def against_references(reply: ParsedAnswer, accepted: Sequence[str]) -> Finding:
    """The best finding that any reference gives; among equals, that of the nearest."""
    if not reply.statements:
        return Finding(0, Found.REFUSED, accepted[0])
    findings = []
    for reference in sorted(accepted, key=lambda text: _distance(reply, text)):
        finding = await _against(reply, reference, accepted)
        if finding.share == 1 or finding.found is Found.CONTRADICTS_ITSELF:
            return finding
        findings.append(finding)
    best = max(findings, key=lambda finding: finding.share)
    return Finding(0, Found.REFUSED, best.quote) if reply.declines and not best.share else best


def _distance(reply: ParsedAnswer, reference: str) -> tuple[float, int]:
    wanted = claims.telling(reply, reference)
    return -prose.share(wanted, reply.stems), -len(wanted)


async def _against(reply: ParsedAnswer, reference: str, accepted: Sequence[str]) -> Finding:
    stances = {
        claim: await claims.stance(reply, claim, reference) for claim in _claims(reply, reference)
    }
    having = {kind: [claim for claim in stances if stances[claim] is kind] for kind in Stance}
    if having[Stance.ALTERS]:
        return Finding(0, Found.OTHER_FIGURE, having[Stance.ALTERS][0])
    if having[Stance.DENIES]:
        return Finding(0, Found.CONTRADICTS, having[Stance.DENIES][0])
    for claim in having[Stance.MAKES]:
        if undone := await retraction(reply, claim, accepted):
            return Finding(0, Found.CONTRADICTS_ITSELF, undone)
    unsaid = having[Stance.OMITS]
    if having[Stance.MAKES] and not unsaid:
        return Finding(1, Found.MATCHES, reference)
    if unsaid and (having[Stance.MAKES] or await _says_only_part(reply, reference)):
        return Finding(0.5, Found.INCOMPLETE, unsaid[0])
    return Finding(0, Found.DOES_NOT_SAY, reference)


def _claims(reply: ParsedAnswer, reference: str) -> list[str]:
    clauses = prose.clauses(reference)
    stated = [c for c in clauses if not phrases.is_courtesy(c) and not c.endswith("?")] or clauses
    if len(stated) > 1:
        stated = [prose.joined([prose.without_its_turn(clause)]) for clause in stated]
    return [piece for clause in stated for piece in prose.fitted(clause, reply.reader.size, CLAIM)]


async def _says_only_part(reply: ParsedAnswer, reference: str) -> bool:
    """Whether the reference implies the answer, and the answer holds something of it."""
    agrees = reply.yes_or_no is not None and reply.yes_or_no == phrases.yes_or_no(reference)
    if not agrees and not claims.telling(reply, reference) & reply.stems:
        return False
    sources = prose.passages(prose.sentences(reference), reply.reader.size, PASSAGE)
    for statement in reply.passages:
        if not any([await claims.follows_from(reply, source, statement) for source in sources]):
            return False
    return True
