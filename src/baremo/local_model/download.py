"""Downloads a file of the model from Hugging Face, showing progress."""

from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import OfflineModeIsEnabled
from huggingface_hub.utils.tqdm import tqdm

from baremo.domain.errors import ModelError
from baremo.domain.progress import Advance, notice, progress
from baremo.local_model.files import MANUAL_INSTALL, ModelFile

_MEGABYTE = 1_000_000


def download(file: ModelFile, *, again: bool = False) -> Path:
    """The file's path in Hugging Face's cache. With `again`, a cached copy is replaced."""
    cached = try_to_load_from_cache(file.repository, file.name, revision=file.revision)
    if isinstance(cached, str) and not again:
        return Path(cached)
    megabytes = file.size // _MEGABYTE
    notice(f"Downloading the local model's {file.name} ({megabytes} MB), once.")
    with progress(f"Downloading {file.name}, MB", megabytes) as advance:
        try:
            path = hf_hub_download(
                file.repository,
                file.name,
                revision=file.revision,
                force_download=again,
                tqdm_class=_bar_reporting_to(advance),
            )
        # The hub's client lets through the errors of several libraries, whose text may hold a
        # proxy's password.
        except Exception as error:
            raise ModelError(
                f"Cannot download the local model's {file.name}: {_cause(error)}.",
                "Check the connection, the proxy (HTTPS_PROXY) and the free space, "
                f"and try again. Or put {MANUAL_INSTALL}",
            ) from None
    return Path(path)


def _cause(error: BaseException) -> str:
    if status := getattr(getattr(error, "response", None), "status_code", None):
        return f"the hub answered HTTP {status}"
    if isinstance(error, OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return _cause(error.__cause__) if error.__cause__ else "the hub cannot be reached"


def _bar_reporting_to(advance: Advance) -> type[tqdm]:
    class Bar(tqdm):
        received = 0

        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            before = self.received // _MEGABYTE
            self.received += int(n or 0)
            advance(self.received // _MEGABYTE - before)

        def update_transfer(self, n: float | None = 1) -> None:
            """Without this method, the hub's Xet client counts each byte on a second bar too."""

    return Bar
