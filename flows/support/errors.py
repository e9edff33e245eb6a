"""Prefect stores logs and exceptions, so both are masked before it sees them."""

from collections.abc import Callable
from typing import TypeVar

from baremo.app.runs.summary import without_quotes
from baremo.config.environment import without_secrets
from baremo.config.privacy import PrivacyConfig
from baremo.domain.case_ids import shorten_ids
from baremo.domain.errors import BaremoError, Crash, Stopped
from baremo.domain.text import printable
from baremo.privacy.anonymizer import Anonymizer

T = TypeVar("T")
_BY_RULES = Anonymizer.by_rules(PrivacyConfig())


class MaskedError(Exception):
    """An error as Prefect may see it. The `original` stays in memory, for the command."""

    def __init__(self, original: Exception) -> None:
        shown = original if isinstance(original, BaremoError) else Crash.of(original)
        if isinstance(shown, Stopped):
            shown = Stopped(f"{without_quotes(shown.cause)}.", shown.remedy)
        super().__init__(mask(str(shown)))
        self.original = original

    @property
    def is_transient(self) -> bool:
        error: BaseException | None = self.original
        while error is not None and not getattr(error, "transient", False):
            error = error.__context__
        return error is not None

    def __reduce__(self) -> tuple[type[Exception], tuple[str]]:
        return RuntimeError, (str(self),)


def mask(text: str) -> str:
    return printable(_BY_RULES.mask(shorten_ids(without_secrets(text))))


def with_masked_errors(work: Callable[[], T]) -> T:
    try:
        return work()
    except MaskedError:
        raise
    except Exception as error:
        masked = MaskedError(error)
    # Raised outside the handler, so that the original is not its __context__ either.
    raise masked
