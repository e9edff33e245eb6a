"""Why the reading of a log ends early."""

from baremo.domain.errors import InputError


class Unreadable(InputError):
    """Its cause lacks a subject ("is damaged."): whoever shows it puts the masked name first."""


class Unfinished(Exception):
    """The log ends in the middle of a record: its writer has not finished."""
