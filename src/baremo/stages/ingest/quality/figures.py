"""The figures that are checked in a log, each with a range that its earlier ingests set."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from baremo.config.settings import FieldsConfig
from baremo.stages.ingest.log_formats.times import HOUR
from baremo.stages.ingest.quality.profile import MIN_LINES, Figure, LogProfile, large_enough
from baremo.stages.ingest.quality.volume import volume

# Volume is compared with the last four weeks.
HISTORY_DAYS = 35
# What is usual comes from these last days of ingests, so a lasting change soon stops warning.
_USUAL_SECONDS = 14 * 24 * HOUR
_STANDARD_ERRORS = 3
_LENGTH_FACTOR = 3
_MASKING_MARGIN = 0.2
_MASKING_FALL = 4


@dataclass(frozen=True)
class _Share:
    """The share `count / of` of a profile. It may exceed the usual one by `margin`, plus chance."""

    count: str
    of: str
    margin: float
    problem: str
    remedy: str
    # The [ingest.fields] key of a value that a log need not have at all.
    optional_field: str | None = None


_SHARES = {
    "malformed_share": _Share(
        "malformed",
        "lines",
        0.02,
        "new lines are malformed",
        "Check what writes the log. Lines that you mend are read at the next ingest.",
    ),
    "no_question_share": _Share(
        "unknown",
        "lines",
        0.15,
        "new lines have no question in a known format",
        "If the field was renamed, set `question` under [ingest.fields] and ingest again.",
        optional_field="question",
    ),
    "no_time_share": _Share(
        "no_time",
        "questions",
        0.1,
        "new questions have no time that can be read",
        "If the field was renamed, set `time` under [ingest.fields]. Until then, questions take "
        "the time of their ingest.",
        optional_field="time",
    ),
    "no_answer_share": _Share(
        "no_answer",
        "questions",
        0.15,
        "new questions have no answer",
        "If the field was renamed, set `answer` under [ingest.fields]. Otherwise check that the "
        "application is answering.",
        optional_field="answer",
    ),
    "garbled_share": _Share(
        "garbled",
        "kept",
        0.02,
        "kept questions have garbled text, such as Ã± or ? for ñ",
        "Check the encoding of what writes or exports the log: it should be UTF-8 throughout.",
    ),
}
FIGURES = (*_SHARES, "volume", "mean_length", "masking_rate")


def figures(
    new: LogProfile, history: Sequence[LogProfile], mapped: FieldsConfig
) -> dict[str, Figure]:
    """Those of FIGURES for which there is enough data. `history` is oldest first."""
    earlier, waiting = large_enough(history)
    new = LogProfile.total([waiting, new])
    # A log that gives no question at all never becomes the usual.
    earlier = [profile for profile in earlier if profile.questions]
    recent = [profile for profile in earlier if profile.time >= earlier[-1].time - _USUAL_SECONDS]
    found = {"volume": volume(new, earlier)}
    if new.lines >= MIN_LINES:
        found |= {name: _share(share, new, recent, mapped) for name, share in _SHARES.items()}
        found["mean_length"] = _mean_length(new, recent)
        found["masking_rate"] = _masking_rate(new, recent)
    return {name: figure for name, figure in found.items() if figure}


def _share(
    share: _Share, new: LogProfile, earlier: Sequence[LogProfile], mapped: FieldsConfig
) -> Figure | None:
    count, total = getattr(new, share.count), getattr(new, share.of)
    if not total:
        return None
    usual, usual_total = _usual(earlier, share.count, lambda profile: getattr(profile, share.of))
    if usual is not None:
        high = _with_chance(usual + share.margin, 1 / (1 / total + 1 / usual_total))
    elif share.optional_field is None:
        high = _with_chance(share.margin, total)
    elif share.of == "questions" and (count < total or getattr(mapped, share.optional_field)):
        # A first ingest: the log is meant to have the field, so most questions should.
        high = _with_chance(0.5, total)
    else:
        return None
    compared = "there should be few" if usual is None else f"usually {usual:.0%}"
    warning = (
        f"{count:,} of {total:,} {share.problem} ({count / total:.0%}; {compared}). {share.remedy}"
    )
    return Figure(count / total, usual, None, high, warning, count)


def _mean_length(new: LogProfile, earlier: Sequence[LogProfile]) -> Figure | None:
    usual, _ = _usual(earlier, "characters", lambda profile: profile.questions)
    if usual is None or new.questions < MIN_LINES:
        return None
    mean = new.characters / new.questions
    warning = (
        f"the new questions are about {mean:,.0f} characters long (usually {usual:,.0f}). Check "
        "that the log still holds the user's own words, whole and with no template around them."
    )
    return Figure(mean, usual, usual / _LENGTH_FACTOR, usual * _LENGTH_FACTOR, warning)


def _masking_rate(new: LogProfile, earlier: Sequence[LogProfile]) -> Figure | None:
    usual, usual_total = _usual(
        earlier, "masked", lambda profile: profile.questions if profile.kept else 0
    )
    if usual is None or not new.kept:
        return None
    rate, size = new.masked / new.questions, 1 / (1 / new.kept + 1 / usual_total)
    low = min(usual / _MASKING_FALL, 1 - _with_chance(1 - usual, size))
    remedy = (
        "`baremo anonymize --report LOG` shows whether ordinary words are taken for names."
        if rate > usual
        else "Check that personal data is not being missed: read some with `baremo sql "
        '"FROM questions"`, and review [privacy].'
    )
    warning = f"{rate:.0%} of the new questions had something masked (usually {usual:.0%}). "
    high = _with_chance(usual + _MASKING_MARGIN, size)
    return Figure(rate, usual, low, high, warning + remedy)


def _usual(
    earlier: Sequence[LogProfile], count: str, of: Callable[[LogProfile], int]
) -> tuple[float | None, int]:
    """The median of `count / of` over the ingests, weighted by `of`, and the sum of `of`."""
    totals = [(getattr(profile, count), of(profile)) for profile in earlier if of(profile)]
    if not totals:
        return None, 0
    counts, weights = np.array(totals).T
    median = np.quantile(counts / weights, 0.5, weights=weights, method="inverted_cdf")
    return float(median), int(weights.sum())


def _with_chance(share: float, size: float) -> float:
    """The highest share that chance gives in a sample of this size."""
    share = min(share, 1)
    return share + _STANDARD_ERRORS * math.sqrt(share * (1 - share) / size)
