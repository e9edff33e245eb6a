import traceback
from pathlib import Path

from baremo.domain.errors import BaremoError


class Crash(BaremoError):
    """A bug, told by where it happened and not by its message, which may quote personal data."""

    exit_code = 4

    @classmethod
    def of(cls, error: BaseException) -> "Crash":
        frames = traceback.extract_tb(error.__traceback__)[-6:]
        trail = "\n".join(f"  {Path(f.filename).name}:{f.lineno} in {f.name}" for f in frames)
        return cls(
            f"baremo crashed with {type(error).__name__}:\n{trail}",
            "This is a bug. BAREMO_DEBUG=1 shows the whole error, which may hold personal data.",
        )
