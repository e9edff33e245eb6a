"""Reads and masks the files that `baremo run --json` printed on other machines."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from baremo.config.metrics import OWN_NAME
from baremo.domain.answers import Score, ScoredAnswer
from baremo.domain.errors import InputError
from baremo.domain.run_json import parse_run
from baremo.domain.runs import Run
from baremo.domain.verdicts import Outcome, Reason
from baremo.formats.text import decode
from baremo.history.tracks import masked_tracks
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_cases, mask_metrics, mask_scored
from baremo.runtime.blocking import run_sync
from baremo.verdict.decide import decide

_LARGEST_COUNT = 10**12
_MASKED_AT_ONCE = 256


def read_run_file(path: Path) -> Run:
    """The run, if its verdict and figures are what its own scores give."""
    try:
        run = parse_run(decode(path.read_bytes()), str(path))
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}.",
            "Give a file that `baremo run --json` printed.",
        ) from None
    if not _follows_from_its_scores(run):
        raise InputError(
            f"{path} has been altered: its figures do not follow from its scores.",
            "Give the file as `baremo run --json` printed it.",
        )
    return replace(run, started_at=_utc(run.started_at), finished_at=_utc(run.finished_at))


def _follows_from_its_scores(run: Run) -> bool:
    best = {metric.name: metric.best for metric in run.rules.metrics}
    if not all(_is_in_range(scored, best) for scored in run.answers):
        return False
    try:
        return _figures(decide(run.cases, run.answers, run.rules)) == _figures(run.outcome)
    except (ValueError, OverflowError):
        return False


def _is_in_range(scored: ScoredAnswer, best: dict[str, int]) -> bool:
    scores = [(name, s.value if isinstance(s, Score) else 0) for name, s in scored.scores.items()]
    scores += [(overrule.metric, overrule.value) for overrule in scored.overrules]
    if any(not OWN_NAME.fullmatch(check.kind) for check in scored.checks):
        return False
    usage = scored.usage
    counts = (scored.repeat, usage.input_tokens, usage.output_tokens, usage.cached_tokens)
    return all(name in best and 0 <= value <= best[name] for name, value in scores) and all(
        0 <= count < _LARGEST_COUNT for count in counts
    )


def _figures(outcome: Outcome) -> object:
    cases = [replace(result, bug=None) for result in outcome.cases]
    return outcome.verdict, outcome.mean, outcome.overall, outcome.pass_rate, cases


def _utc(time: datetime) -> datetime:
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def masked_run(anonymizer: Anonymizer, run: Run) -> Run:
    """The run masked again, since its own project may have masked less than this one."""
    return replace(
        run,
        cases=tuple(mask_cases(anonymizer, run.cases, run.answers)),
        answers=tuple(run_sync(_masked_answers(anonymizer, run))),
        outcome=replace(run.outcome, reasons=_masked_reasons(anonymizer, run.outcome.reasons)),
        rules=replace(
            run.rules,
            metrics=mask_metrics(anonymizer, run.rules.metrics),
            against_baseline=_masked_reasons(anonymizer, run.rules.against_baseline),
        ),
        fingerprints=masked_tracks(run.fingerprints, anonymizer),
    )


async def _masked_answers(anonymizer: Anonymizer, run: Run) -> list[ScoredAnswer]:
    cases = {case.id: case for case in run.cases}
    masked: list[ScoredAnswer] = []
    for start in range(0, len(run.answers), _MASKED_AT_ONCE):
        some = run.answers[start : start + _MASKED_AT_ONCE]
        masked += await asyncio.gather(
            *(mask_scored(anonymizer, cases[s.case_id], s) for s in some)
        )
    return masked


def _masked_reasons(anonymizer: Anonymizer, reasons: Sequence[Reason]) -> tuple[Reason, ...]:
    mask = anonymizer.mask_identifiers
    return tuple(
        Reason(reason.kind, mask(reason.text), {k: mask(v) for k, v in reason.facts.items()})
        for reason in reasons
    )
