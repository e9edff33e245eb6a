from datetime import datetime, timedelta

import pytest

from baremo.app.runs import identity
from support.wire_fixtures import wire  # noqa: F401


@pytest.fixture
def set_clock(monkeypatch):
    """set_clock(hours) moves the clock that runs take their id and start from."""

    def move(hours):
        class Moved(datetime):
            @classmethod
            def now(cls, tz=None):
                return datetime.now(tz) + timedelta(hours=hours)

        monkeypatch.setattr(identity, "datetime", Moved)

    return move
