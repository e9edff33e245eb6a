"""What a run is made with, and whether the last run was made with the same."""

import os
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime

from baremo import __version__
from baremo.app.runs.baselines import BaselineChoice, last_held_back
from baremo.app.runs.plan import Plan
from baremo.config.environment import REFERENCE
from baremo.config.project import CONFIG_FILE, Project
from baremo.domain.answers import Answer, ScoredAnswer
from baremo.domain.cases import Case
from baremo.domain.fingerprints import fingerprint
from baremo.domain.run_json import to_json
from baremo.domain.runs import CODE, Fingerprints, Run
from baremo.domain.verdicts import Verdict
from baremo.history.tracks import file_hashes, tracked
from baremo.privacy.anonymizer import Anonymizer
from baremo.scoring.judges import calibration_file
from baremo.scoring.own.functions import OwnCode
from baremo.scoring.scorer import Judge
from baremo.stages.decide import judge_calibration
from baremo.targets.open import definition

# These fields are hashed only where they are used, so that an earlier release's run still resumes.
_LATER_FIELDS = (
    *("simulator", "code", "variant", "simulated_user", "reads_tool_calls"),
    *("expected_sources", "retrieved_sources", "sources_in_vars"),
)


@dataclass(frozen=True)
class Identity:
    """`fingerprints` are stored with the run, and the hashes say whether it can be resumed.

    `target`, `set` and `privacy` are keyed hashes, since they cover unmasked text.
    """

    fingerprints: Fingerprints
    target: str
    set: str
    privacy: str
    judge: str


def new_run_id() -> tuple[str, datetime]:
    """An id made of the time, to the millisecond, and six random digits; and that time."""
    now = datetime.now(UTC)
    return f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 1000:03x}{secrets.token_hex(3)}", now


def identify(plan: Plan) -> Identity:
    """Reads the tracked files, and asks the target's `version_url` if it has one."""
    project = plan.project
    of_target = replace(tracked(project, plan.anonymizer), variant=project.variant)
    of_target = replace(of_target, target=fingerprint(definition(project)))
    if plan.simulator:
        of_target = replace(of_target, simulator=plan.simulator.fingerprint)
    fingerprints = with_scoring(of_target, plan.judge, plan.code, plan.anonymizer)
    return Identity(
        fingerprints,
        target=_keyed_hash(plan, _hashed_fields(of_target)),
        set=_keyed_hash(plan, [(_hashed_fields(case), plan.repeats(case)) for case in plan.filled]),
        privacy=_keyed_hash(plan, project.config.privacy.model_dump()),
        judge=fingerprint([fingerprints.judge, fingerprints.rubric]),
    )


def with_scoring(
    fingerprints: Fingerprints, judge: Judge | None, code: OwnCode, anonymizer: Anonymizer
) -> Fingerprints:
    """The judge's fingerprint leaves the rubric out, so that `compare` can say which changed."""
    config = code.project.config
    wording = sorted((m.name, m.criteria or "", m.levels) for m in config.selected_metrics)
    files = {kind: hashes for kind, hashes in fingerprints.files.items() if kind != CODE}
    if code.functions:
        named = fingerprint({key: (each.place, each.name) for key, each in code.functions.items()})
        files[CODE] = file_hashes(code.project, anonymizer, code.files) | {CONFIG_FILE: named}
    return replace(
        fingerprints,
        rubric=fingerprint(wording) if wording else "",
        code=fingerprint(files[CODE]) if code.functions else None,
        judge=judge.run_fingerprint(config.judged_metrics) if judge else "",
        files=files,
    )


def final_fingerprints(
    identity: Identity, masked_cases: Sequence[Case], answers: Sequence[ScoredAnswer]
) -> Fingerprints:
    """Adds what is known only at the end: the masked set, and the models that answered."""
    if not masked_cases:
        return identity.fingerprints
    served = {s.answer.model for s in answers if isinstance(s.answer, Answer) and s.answer.model}
    return replace(
        identity.fingerprints,
        set=fingerprint(sorted((case.id, case.fingerprint) for case in masked_cases)),
        served_models=tuple(sorted(served)),
    )


def inputs_hash(plan: Plan, identity: Identity, choice: BaselineChoice) -> str:
    """Covers all that must match for `--if-changed` to repeat a verdict."""
    project = plan.project
    config = project.config.model_dump_json(exclude={"variants"})
    variables = {name: os.environ.get(name) for name in REFERENCE.findall(config)}
    file = project.root / calibration_file.FILE
    calibration = file.read_bytes().hex() if file.is_file() else None
    status = judge_calibration(project, plan.judge)
    gates = [choice, project.config.threshold.written_pass_rate]
    return _keyed_hash(plan, [identity, config, variables, calibration, status, gates, __version__])


def tracks_something(project: Project) -> bool:
    """Whether a change of the target can be seen. A `chat` target tracks its prompt and model."""
    target = project.config.target
    return target is not None and (target.kind == "chat" or any(dict(target.tracks).values()))


class LastRun:
    """Compares a planned run with the last one in the store."""

    def __init__(self, plan: Plan, identity: Identity) -> None:
        self._plan = plan
        self._identity = identity
        self._store = plan.workspace.store

    def reusable(self, choice: BaselineChoice) -> Run | None:
        """The last run, if its Go or No-Go still stands."""
        if self._plan.selection.is_partial or not tracks_something(self._plan.project):
            return None
        last = self._if_unchanged(choice)
        if last is None or last.outcome.verdict is Verdict.INCONCLUSIVE:
            return None
        return None if self._store.runs.has_lost_cases(last) else last

    def still_held_back(self) -> Run | None:
        """The last run, if its baseline kept it from Go and nothing has changed since."""
        last = last_held_back(self._store, self._plan.project.variant)
        return last if last and last.inputs == self._inputs(BaselineChoice.of(last)) else None

    def unchanged_inconclusive(self) -> Run | None:
        """The last run, if it was Inconclusive with no score missing, and nothing has changed."""
        held = self.still_held_back()
        last = self._if_unchanged(BaselineChoice.of(held) if held else BaselineChoice())
        if last is None or last.outcome.missing:
            return None
        return last if last.outcome.verdict is Verdict.INCONCLUSIVE else None

    def _if_unchanged(self, choice: BaselineChoice) -> Run | None:
        runs = self._store.runs
        last = next(runs.newest(), None)
        if last is None or last["partial"] or last["inputs"] != self._inputs(choice):
            return None
        # A run that was imported since, or is unfinished, may have seen a failure.
        own_journals = 1 if last["missing"] else 0
        is_unfinished = len(self._store.journals.unfinished(last["variant"])) > own_journals
        if is_unfinished or last["run_id"] != runs.last_stored():
            return None
        return runs.load(last["run_id"])

    def _inputs(self, choice: BaselineChoice) -> str:
        return inputs_hash(self._plan, self._identity, choice)


def _hashed_fields(record: Case | Fingerprints) -> dict[str, object]:
    if isinstance(record, Case) and record.sources_in_vars:
        record = replace(record, expected_sources=(), retrieved_sources=None, sources_in_vars=False)
    return {
        each.name: getattr(record, each.name)
        for each in fields(record)
        if each.name not in _LATER_FIELDS or getattr(record, each.name) != each.default
    }


def _keyed_hash(plan: Plan, value: object) -> str:
    return plan.workspace.store.keyed_hash(to_json(value).decode())
