"""`baremo cases suggest`: candidates for the sources that logs do not give."""

import asyncio
import math
from collections.abc import Iterator, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest

from baremo.cases.identity import derived_id
from baremo.cases.load import load_set
from baremo.cases.suggestions import by_code, by_model
from baremo.cases.suggestions.material import SOURCES, Material
from baremo.cases.suggestions.wording import wording_for
from baremo.config.project import Project
from baremo.domain.answers import Missing
from baremo.domain.candidates import Candidate
from baremo.domain.cases import Case, Source
from baremo.domain.errors import BaremoError, ConfigError, InputError
from baremo.domain.progress import stage
from baremo.domain.text import counted, folded
from baremo.history.tracks import tracked_files
from baremo.judges.open import open_writer
from baremo.judges.writer import Writer
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_cases
from baremo.store.cases import add_candidates, candidates
from baremo.store.erasure import tombstones
from baremo.store.store import Store
from baremo.tables.encoding import read_text
from baremo.targets.open import open_target

_MOST_SEEDS = 100
_MOST_OF_A_KIND = 10
Written = dict[str, list[Candidate]]


@dataclass(frozen=True)
class Suggested:
    """`notes` say what could not be made, and why."""

    candidates: tuple[Candidate, ...]
    notes: tuple[str, ...]


def suggest(project: Project, *, n: int = 20, sources: Sequence[str] = ()) -> Suggested:
    kinds = [kind for kind, source in SOURCES.items() if not sources or source in sources]
    if n < 1:
        raise ConfigError("-n must be 1 or more.", "Leave it out for 20.")
    store, anonymizer, cases = (
        Store(project.store_folder),
        Anonymizer.of(project),
        load_set(project),
    )
    notes: list[str] = []
    material = stage("gather", lambda: _material(project, anonymizer, cases, notes))
    each = min(math.ceil(n / len(kinds)), _MOST_OF_A_KIND)
    written = stage("write", lambda: _written(project, anonymizer, material, kinds, each, notes))
    known = [*cases, *(one.case for one in candidates(store))]
    taken = {folded(case.question) for case in known} | {case.id for case in known}
    taken |= tombstones(store).case_ids
    made = [chain(written.get(kind, ()), by_code.MAKERS[kind](material)) for kind in kinds]
    offers = [_new(_judgeable(project, some), taken) for some in made]
    in_turn = (one for turn in zip_longest(*offers) for one in turn if one)
    added = stage("store", lambda: add_candidates(store, list(islice(in_turn, n))))
    return Suggested(tuple(added), tuple(dict.fromkeys(notes)))


def _judgeable(project: Project, offered: Iterator[Candidate]) -> Iterator[Candidate]:
    """The local judge reads no criteria and needs a reference, or a run would refuse the case."""
    if project.config.judge.provider != "local":
        yield from offered
        return
    for one in offered:
        if one.case.expected:
            yield replace(one, case=replace(one.case, criteria=None))


def _new(offered: Iterator[Candidate], taken: set[str]) -> Iterator[Candidate]:
    for one in offered:
        marks = {one.case.id, folded(one.case.question)}
        if taken.isdisjoint(marks):
            taken |= marks
            yield one


def _material(
    project: Project, anonymizer: Anonymizer, cases: Sequence[Case], notes: list[str]
) -> Material:
    plain = [
        case
        for case in cases
        if case.source is Source.REAL and len(case.messages) == 1 and case.question.strip()
        if not (case.critical or case.synthetic or case.unsupported)
    ]
    plain.sort(key=lambda case: (not case.expected, case.id))
    documents, unread = _texts(project, "documents")
    if not plain:
        notes.append("Most edges are variants of real cases, and the set has none yet.")
    if unread:
        notes.append(
            f"{counted(unread, 'tracked document')} could not be read as text: check that the "
            "unanswerable questions are not answered there."
        )
    elif not documents:
        notes.append(
            "No `documents` are listed under [target.tracks], so the only unanswerable questions "
            "are those that nobody could answer."
        )
    return Material(
        wording_for((case.question for case in cases), project.config.language),
        mask_cases(anonymizer, plain[:_MOST_SEEDS]),
        documents,
        _risky_tools(project),
    )


def _texts(project: Project, kind: str) -> tuple[list[str], int]:
    files, texts = tracked_files(project, kind), []
    for file in files:
        with suppress(InputError):
            texts.append(read_text(file))
    return texts, len(files) - len(texts)


def _risky_tools(project: Project) -> list[str]:
    """None where the target's calls cannot be seen, since a run would refuse such a check."""
    names = by_code.risky_tools("\n".join(_texts(project, "tools")[0]))
    with suppress(ConfigError):
        if names and open_target(project).shows_tool_calls:
            return names
    return []


def _written(
    project: Project,
    anonymizer: Anonymizer,
    material: Material,
    kinds: Sequence[str],
    each: int,
    notes: list[str],
) -> Written:
    requests = {
        kind: request
        for kind in kinds
        if kind in by_model.KINDS and (request := by_model.request_for(kind, material, each))
    }
    by_code_alone = "Code made all of these; an LLM judge would add some on your own subject."
    try:
        if not (writer := open_writer(project, anonymizer)):
            notes.append(by_code_alone)
            return {}
        writer.load()
        replies = asyncio.run(_ask(writer, list(requests.values())))
    except BaremoError as error:
        notes.append(f"{by_code_alone} {error.cause}")
        return {}
    written = {}
    for (kind, request), reply in zip(requests.items(), replies, strict=True):
        if isinstance(reply, Missing):
            notes.append(f"The judge wrote no '{kind}' cases: {anonymizer.mask(reply.cause)}")
        elif made := by_model.candidates_from(kind, material, request, reply):
            written[kind] = _masked(anonymizer, made)
        else:
            notes.append(f"The judge wrote no usable '{kind}' cases.")
    return written


async def _ask(writer: Writer, requests: Sequence[by_model.Request]) -> list[str | Missing]:
    async with aclosing(writer):
        return [await writer.write(request.instructions, request.texts) for request in requests]


def _masked(anonymizer: Anonymizer, made: Sequence[Candidate]) -> list[Candidate]:
    masked = mask_cases(anonymizer, [one.case for one in made])
    return [
        replace(one, case=replace(case, id=derived_id(case.input)))
        for one, case in zip(made, masked, strict=True)
    ]
