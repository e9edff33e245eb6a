"""What a run is made with: fingerprints for its record, keyed hashes for reusing its work."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

from baremo import __version__
from baremo.app.runs.baselines import Gate
from baremo.app.runs.conclude import judge_calibration
from baremo.app.runs.plan import Plan
from baremo.config.environment import REFERENCE
from baremo.domain.cases import Case
from baremo.domain.fingerprints import fingerprint
from baremo.domain.metrics import Metric
from baremo.domain.run_json import to_json
from baremo.domain.runs import Fingerprints
from baremo.history.tracks import tracked
from baremo.scoring.scorer import Judge
from baremo.stages.calibrate import records
from baremo.store.store import Store
from baremo.targets.open import definition

_ANY_METRIC = Metric("g_eval", threshold=0)


@dataclass(frozen=True)
class Identity:
    """`target`, `set` and `privacy` are keyed, since they cover unmasked text."""

    fingerprints: Fingerprints
    target: str
    set: str
    privacy: str
    judge: str


def identify(plan: Plan, store: Store) -> Identity:
    project = plan.project
    of_target = replace(tracked(project, plan.anonymizer), target=fingerprint(definition(project)))
    fingerprints = with_scoring(of_target, plan.judge, project.config.selected_metrics)
    asked = [(case, plan.repeats(case)) for case in plan.filled]
    return Identity(
        fingerprints,
        target=_keyed(store, of_target),
        set=_keyed(store, asked),
        privacy=_keyed(store, project.config.privacy.model_dump()),
        judge=fingerprint([fingerprints.judge, fingerprints.rubric]),
    )


def with_scoring(
    fingerprints: Fingerprints, judge: Judge | None, metrics: Sequence[Metric]
) -> Fingerprints:
    """The judge's fingerprint leaves the rubric out, so that `compare` can say which changed."""
    if judge is None:
        return replace(fingerprints, rubric="", judge="")
    return replace(
        fingerprints,
        rubric=fingerprint(sorted((m.name, m.criteria or "", m.levels) for m in metrics)),
        judge=judge.fingerprint(_ANY_METRIC),
    )


def set_fingerprint(masked_cases: Sequence[Case]) -> str:
    return fingerprint(sorted((case.id, case.fingerprint) for case in masked_cases))


def inputs(plan: Plan, store: Store, identity: Identity, gate: Gate) -> str:
    """All that must match for `--if-changed` to repeat a verdict."""
    config = plan.project.config.model_dump_json()
    standing = judge_calibration(plan.project, plan.judge)
    variables = {name: os.environ.get(name) for name in REFERENCE.findall(config)}
    calibration = plan.project.root / records.FILE
    calibrated = calibration.read_bytes().hex() if calibration.is_file() else None
    gates = [gate, plan.project.config.threshold.written_pass_rate]
    return _keyed(store, [identity, config, variables, calibrated, standing, gates, __version__])


def _keyed(store: Store, value: object) -> str:
    return store.keyed_hash(to_json(value).decode())
