"""The sample flow: load the stored questions, pick some, and add them as candidates."""

from collections.abc import Sequence

from baremo.app.traffic import CaseIds, Loaded, SampleResult, Sampling
from baremo.app.workspace import Workspace
from baremo.domain.candidates import Status
from baremo.domain.text import counted, short_list

from .support.decorators import FlowResult, flow, task
from .support.ui import log


@flow("sample")
def sample(project: str, n: int | None = None, accept: bool = False) -> FlowResult:
    """Pick common, varied questions that the set does not cover, as candidates."""
    result = run_sample(Workspace.open(project), n, accept=accept)
    return FlowResult(message=what_was_added(result), value=result)


def run_sample(
    workspace: Workspace,
    n: int | None = None,
    *,
    accept: bool = False,
    after: Sequence[object] = (),
) -> SampleResult:
    job = Sampling(workspace, n, accept=accept)
    loaded = load_questions(job, wait_for=after)
    picked = pick(job, wait_for=[loaded])
    added = add_candidates(job, wait_for=[picked])
    if accept:
        accept_candidates(job, wait_for=[added])
    return job.result


@task("load questions")
def load_questions(job: Sampling) -> Loaded:
    loaded = job.load_questions()
    spoiled = f"; masking may have spoiled {loaded.spoiled:,}" if loaded.spoiled else ""
    log(f"Loaded {counted(loaded.questions, 'distinct question')}{spoiled}.")
    return loaded


@task("pick")
def pick(job: Sampling) -> CaseIds:
    picked = job.pick()
    log(f"Picked {counted(len(picked.ids), 'question')} that the set does not cover.")
    return picked


@task("add candidates")
def add_candidates(job: Sampling) -> CaseIds:
    added = job.add_candidates()
    log(f"New candidates: {', '.join(added.ids) or 'none'}.")
    return added


@task("accept")
def accept_candidates(job: Sampling) -> CaseIds:
    accepted = job.accept()
    log(f"Accepted {counted(len(accepted.ids), 'candidate')} into the set.")
    return accepted


def what_was_added(result: SampleResult) -> str:
    if not result.questions:
        return "Added no candidate: no question has been ingested."
    questions, ids = counted(result.questions, "question"), [c.case.id for c in result.candidates]
    if not ids:
        return f"Added no candidate: there is nothing new among {questions}."
    added = f"Added {counted(len(ids), 'candidate')} from {questions}: {short_list(ids)}."
    waiting = sum(one.status is Status.CANDIDATE for one in result.candidates)
    if result.accepted:
        added += f" {len(ids) - waiting:,} went into the set."
    if waiting:
        added += f" {counted(waiting, 'waits', 'wait')} for `baremo cases review`."
    return added
