"""Puts the real values back into what a model wrote from masked text. They stay in memory."""

import os
import re
from collections.abc import Mapping, Sequence

from baremo.config.environment import REFERENCE
from baremo.domain.answers import Answer
from baremo.domain.cases import Case
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.fill import own_test_values, values_to_fill
from baremo.privacy.numbering import Numbering
from baremo.privacy.records import mask_for_judge


async def hidden_values(
    anonymizer: Anonymizer, case: Case, answer: Answer, extra: Sequence[str]
) -> dict[str, str]:
    """What each placeholder stands for, once `mask_for_judge` has masked these."""
    numbering = Numbering()
    await mask_for_judge(anonymizer, case, answer, extra, numbering)
    # Of the environment, only test values may come back: never a key.
    written = " ".join(value for _, value in own_test_values(anonymizer.config))
    variables = {
        name[0]: os.environ.get(name[1], "").strip() for name in REFERENCE.finditer(written)
    }
    masked = {held: unmasked(value, variables) for held, value in numbering.written.items()}
    return masked | variables | values_to_fill(case, anonymizer.config)


def unmasked(text: str, values: Mapping[str, str]) -> str:
    if not values:
        return text
    # One value may have several placeholders in a row, so the longest are tried first.
    placeholders = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    return re.sub(placeholders, lambda held: values[held[0]], text)
