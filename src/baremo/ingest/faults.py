from baremo.domain.errors import InputError


class Unreadable(InputError):
    """Its cause goes on from the log's name, which is masked by whoever shows it."""


class Unfinished(Exception):
    """The log ends in the middle of a record: its writer has not finished."""
