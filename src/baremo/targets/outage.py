import time

from baremo.domain.errors import Stopped

_CASES_TO_DOUBT = 3
_CASES_TO_STOP = 25
_SECONDS_TO_STOP = 30.0


class Outage:
    """Notices when case after case is lost to one fault, with no answer in between.

    It counts cases and not calls, since a firewall may refuse one case in all its repeats.
    """

    def __init__(self) -> None:
        self._cause = ""
        self._cases: set[str] = set()
        self._since = 0.0

    @property
    def is_likely(self) -> bool:
        """So many cases in a row are lost that retrying is no longer worth its wait."""
        return len(self._cases) >= _CASES_TO_DOUBT

    def answered(self) -> None:
        self._cases.clear()

    def lost(self, case_id: str, cause: str) -> None:
        """`cause` quotes nothing that the target sent."""
        if cause != self._cause or not self._cases:
            self._cause, self._cases, self._since = cause, set(), time.monotonic()
        self._cases.add(case_id)
        lasting = self.is_likely and time.monotonic() - self._since > _SECONDS_TO_STOP
        if lasting or len(self._cases) >= _CASES_TO_STOP:
            raise Stopped(
                f"The target failed {len(self._cases)} cases in a row: {cause}.",
                "Check that it is running, and [target] in baremo.toml; `baremo check --live` "
                "makes one call.",
            )
