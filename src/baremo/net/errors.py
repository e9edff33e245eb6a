# A login, a limit or a gateway stood in the way, and the service itself did not fail.
OUTAGES = (401, 407, 408, 429, 502, 503, 504, 529)


class TransportFault(Exception):
    """A request that got no whole reply. `cause` holds no path, query, header or body.

    `sent` is false only when it is certain that the server received nothing. A fault that is
    not `passing` (an untrusted certificate, an endless reply) would come back on a retry.
    """

    def __init__(
        self, cause: str, *, sent: bool, timed_out: bool = False, passing: bool = True
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.sent = sent
        self.timed_out = timed_out
        self.passing = passing


class BadStatus(TransportFault):
    """A download was answered with something other than the file."""

    def __init__(self, cause: str, status: int) -> None:
        super().__init__(cause, sent=True, passing=status in (408, 429) or status >= 500)
        self.status = status
