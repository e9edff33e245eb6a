"""Prefect stores logs and exceptions, so nothing reaches it unmasked."""

from baremo.config.environment import without_secrets
from baremo.config.privacy import PrivacyConfig
from baremo.domain.crashes import Crash
from baremo.domain.errors import BaremoError
from baremo.domain.text import printable
from baremo.privacy.anonymizer import Anonymizer

_BY_RULES = Anonymizer(PrivacyConfig(names="rules"), None)


class FlowFault(Exception):
    """Stands for an error inside Prefect. The error itself stays in memory, for the caller."""

    def __init__(self, error: BaseException) -> None:
        told = error if isinstance(error, BaremoError) else Crash.of(error)
        super().__init__(clean(str(told)))
        self.error = error

    @property
    def is_passing(self) -> bool:
        error: BaseException | None = self.error
        while error is not None and not getattr(error, "passing", False):
            error = error.__context__
        return error is not None

    def __reduce__(self) -> tuple[type[Exception], tuple[str]]:
        return RuntimeError, (str(self),)


def clean(text: str) -> str:
    return printable(_BY_RULES.mask(without_secrets(text)))
