"""`baremo cases freeze`: a simulated user's failing conversation becomes an ordinary case."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

from baremo.app.workspace import Workspace
from baremo.cases.files import new_file_for, shown_path
from baremo.cases.frozen import Cut, first_fault
from baremo.cases.load import load_set
from baremo.cases.masking import lost_point
from baremo.cases.write import write_cases
from baremo.config.environment import REFERENCE
from baremo.domain.answers import Missing, ScoredAnswer, Transcript, Turn
from baremo.domain.candidates import Candidate, Status
from baremo.domain.case_ids import short_id
from baremo.domain.cases import Case, Check, Message
from baremo.domain.errors import InputError
from baremo.domain.text import counted
from baremo.privacy.fields import fields_of, map_answer_text, map_case_text
from baremo.privacy.fill import fill_placeholders, values_to_fill
from baremo.privacy.placeholders import PLACEHOLDER
from baremo.privacy.unmasking import unmasked
from baremo.scoring.scorers import Scorers
from baremo.targets.open import open_target
from baremo.verdict.case_records import CaseRecord, case_records
from baremo.verdict.scores import effective_score


@dataclass(frozen=True)
class Frozen:
    """`left_out` names the checks and fields of the original that were about other turns.

    `flags` say what a person must look at before the case can be trusted.
    """

    case: Case
    file: str
    why: str
    left_out: tuple[str, ...]
    flags: tuple[str, ...]


def freeze(
    workspace: Workspace, case_id: str, run: str, repeat: int | None, turn: int | None
) -> Frozen:
    record = _simulated_record(workspace, case_id, run)
    scored, case = _failing_repeat(record, repeat), record.case
    results = zip(case.all_checks, scored.checks, strict=True)
    failed = [check for check, result in results if result.passed is False]
    whole = Transcript.of(case, scored.answer)
    transcript = whole if turn is None else _up_to(whole, turn)
    breaks = partial(_breaks, workspace, case)
    fault = first_fault(transcript, failed, breaks)
    is_early = bool(fault) or transcript != whole
    cut = Cut(fault or transcript, is_early, open_target(workspace.project).replays, breaks)
    checks = cut.checks(case)
    if failed and not any(kept for check, kept in checks if check in failed):
        raise InputError(
            f"No ordinary case would fail as {case.id} did: its check is about other turns than "
            "the one that such a case would ask for.",
            "Keep the simulated user, and give it `replies` to make it repeatable.",
        )
    reads_criteria = workspace.project.config.judge.provider != "local"
    frozen = cut.case(case, [kept for _, kept in checks if kept], with_goal=reads_criteria)
    left_out = [str(check.kind) for check, kept in checks if not kept]
    left_out += ["expected"] * (frozen.expected != case.expected)
    left_out += ["expected_sources"] * (frozen.expected_sources != case.expected_sources)
    in_set = {one.id: one for one in load_set(workspace.project)}
    added, file = _add(workspace, frozen, in_set)
    flags = tuple(_flags(added, in_set.get(case.id)))
    return Frozen(added, file, record.explanation(scored), tuple(left_out), flags)


def _flags(frozen: Case, written: Case | None) -> Iterator[str]:
    """The stored run is masked, and may have lost an account's RUT or a word such as "dale"."""
    said = tuple(message for message in frozen.messages if message.role == "user")
    needed = _placeholders(replace(frozen, input=said, bad_answer=None))
    if hidden := sorted(needed - (_placeholders(written) if written else set())):
        yield (
            f"Masking put {', '.join(hidden)} in what the user says or the case expects, and a run "
            "fills them with test values. Write back any that the bot or a check needs."
        )
    if flag := lost_point(frozen):
        yield flag
    if any(check.kind == "tool_order" for check in frozen.checks):
        yield "tool_order wants every one of its calls, which a good bot may make at another turn."


def _placeholders(case: Case) -> set[str]:
    texts = (text for text, _ in fields_of(case, map_case_text))
    return {held[0] for text in texts for held in PLACEHOLDER.finditer(text)}


def _simulated_record(workspace: Workspace, case_id: str, name: str) -> CaseRecord:
    run = workspace.store.runs.load(name)
    for record in case_records(run).values():
        if short_id(record.case.id) == short_id(case_id) and record.case.simulated_user:
            return record
    raise InputError(
        f"Run {run.run_id} has no case '{case_id[:60]}' with a simulated user.",
        "Check the id, or name another run with --run.",
    )


def _failing_repeat(record: CaseRecord, repeat: int | None) -> ScoredAnswer:
    failing = [scored for scored in record.answers if _fails(record, scored)]
    if not failing:
        raise InputError(
            f"No conversation of {record.case.id} failed in that run, so there is none to freeze.",
            "Name another run with --run.",
        )
    for scored in failing:
        if scored.repeat == (record.worst.repeat if repeat is None else repeat):
            return scored
    raise InputError(
        f"Repeat {repeat} of {record.case.id} is not one that failed.",
        f"Give --repeat as one of: {', '.join(str(scored.repeat) for scored in failing)}.",
    )


def _fails(record: CaseRecord, scored: ScoredAnswer) -> bool:
    scores = ((effective_score(scored, metric.name), metric) for metric in record.metrics)
    is_low = any(score is not None and score < metric.threshold for score, metric in scores)
    return scored.failed_a_check or is_low


def _up_to(transcript: Transcript, turn: int) -> Transcript:
    exchanges = transcript.exchanges
    if not 1 <= turn <= len(exchanges):
        raise InputError(
            f"The bot gave {counted(len(exchanges), 'reply', 'replies')} in that conversation.",
            "Give --turn as the number of one of them, from 1.",
        )
    before, reply = exchanges[turn - 1]
    return Transcript((*before.turns, reply))


def _breaks(workspace: Workspace, case: Case, check: Check, turns: Sequence[Turn]) -> bool:
    """The stored texts are masked, and `no_personal_data` can see a leak only in a filled one."""
    privacy = workspace.project.config.privacy
    probe = replace(case, input=tuple(Message(t.role, t.text) for t in turns), checks=(check,))
    values = values_to_fill(probe, privacy)
    said = map_answer_text(Missing("", turns=tuple(turns)), lambda text, _: unmasked(text, values))
    assert isinstance(said, Missing)
    results = Scorers(workspace.anonymizer).check_unanswered(
        fill_placeholders(probe, privacy), said
    )
    return results[0].passed is False


def _add(workspace: Workspace, frozen: Case, in_set: Mapping[str, Case]) -> tuple[Case, str]:
    """Write the case to a file of its own, under an id that is free."""
    project = workspace.project
    # A test value from the environment is stored as its variable's name, which no run would fill.
    placeholders = {
        value: f"[{kind}_{number}]"
        for kind, values in project.config.privacy.test_values.items()
        for number, value in enumerate(values, 1)
        if REFERENCE.search(value)
    }
    frozen = map_case_text(frozen, lambda text, _: unmasked(text, placeholders))
    ids = (f"{frozen.id}-frozen" + (f"-{number}" if number > 1 else "") for number in count(1))
    while (case_id := next(ids)) in in_set:
        if in_set[case_id].input == frozen.input:
            raise InputError(
                f"That conversation is already in the set, as {case_id}.",
                "To freeze it afresh, delete that case first.",
            )
    case, file = replace(frozen, id=case_id), new_file_for(project, case_id)
    write_cases(file, [case])
    # With its origin on record, erasing the original erases this copy too.
    copy = Candidate(case, status=Status.ACCEPTED, made_from=(frozen.id,))
    workspace.store.candidates.record([copy])
    return case, shown_path(file, project.root)
