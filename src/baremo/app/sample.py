"""Stored questions to candidate cases."""

from dataclasses import dataclass
from typing import Any

from baremo.app.coverage import as_question, comparable, stored_traffic
from baremo.app.workspace import Workspace
from baremo.cases.identity import derived_id
from baremo.cases.load import load_set
from baremo.cases.point import lost_question
from baremo.config.project import Project
from baremo.domain.candidates import Candidate, Status
from baremo.domain.cases import Case
from baremo.domain.errors import ConfigError
from baremo.domain.progress import stage
from baremo.stages.ingest.examples import conversation
from baremo.stages.sample.picks import Pick, pick
from baremo.store.store import Store


@dataclass(frozen=True, slots=True)
class SampleResult:
    """`questions` is how many distinct questions there were to pick from.

    `spoiled` is how many of them masking may have left with no point.
    """

    questions: int
    candidates: tuple[Candidate, ...]
    accepted: bool
    spoiled: int = 0


def sample(project: Project, *, n: int | None = None, accept: bool = False) -> SampleResult:
    if n is not None and n < 1:
        raise ConfigError("-n must be 1 or more.", "It is how many candidates to pick.")
    rows = stored_traffic(project)
    wanted = n or project.config.sample.n
    added = stage("sample", lambda: _add_picks(project, rows, wanted)) if rows else []
    if accept and added:
        Workspace(project).cases.accept([candidate.case.id for candidate in added], seen=False)
        ids = {candidate.case.id for candidate in added}
        added = [one for one in Store(project.store_folder).candidates.all() if one.case.id in ids]
    spoiled = sum(lost_question(conversation(row)) is not None for row in rows)
    return SampleResult(len(rows), tuple(added), accepted=accept, spoiled=spoiled)


def _add_picks(project: Project, rows: list[dict[str, Any]], n: int) -> list[Candidate]:
    store = Store(project.store_folder)
    in_set, proposed = load_set(project), store.candidates.all()
    spoiled = [case for case in (*in_set, *(one.case for one in proposed)) if _is_spoiled(case)]
    earlier = [one for one in proposed if not _is_spoiled(one.case)]
    covered = comparable(project, [case for case in in_set if not _is_spoiled(case)])
    covered += [one.case.question for one in earlier if one.status is Status.CANDIDATE]
    picks = pick(
        [as_question(row) for row in rows],
        n,
        covered=covered,
        # An accepted one that is no longer in the set was taken out on purpose.
        rejected=[one.case.question for one in earlier if one.status is not Status.CANDIDATE],
        spoiled=[case.question for case in spoiled],
        seed=project.config.sample.seed,
    )
    proposed = [_candidate(rows[each.index], each) for each in picks]
    erased = store.erasures.tombstones().case_ids
    return store.candidates.add([one for one in proposed if one.case.id not in erased])


def _is_spoiled(case: Case) -> bool:
    return lost_question(case.messages) is not None


def _candidate(row: dict[str, Any], picked: Pick) -> Candidate:
    asked = conversation(row) if row["history_json"] else row["text"]
    disliked = row["feedback"] == "disliked"
    return Candidate(
        Case(derived_id(asked), asked, tags=("disliked",) if disliked else ()),
        # Accepting makes it the reference, which a badly rated answer must not become.
        proposed=None if disliked else row["answer"],
        traffic=round(picked.traffic),
        share=picked.share,
        question_id=row["question_id"],
    )
