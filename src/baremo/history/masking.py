"""A run from another machine, which may have masked less than this project does."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from baremo.domain.answers import ScoredAnswer
from baremo.domain.runs import Run
from baremo.domain.verdicts import Reason
from baremo.history.tracks import masked_tracks
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_cases, mask_metrics, mask_scored
from baremo.runtime.blocking import run_sync

_MASKED_AT_ONCE = 256


def masked_run(anonymizer: Anonymizer, run: Run) -> Run:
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
