import os
from pathlib import Path
from typing import Any

from baremo.domain.errors import ModelError


def open_session(model: Path | bytes, *, one_thread: bool) -> Any:
    """An onnxruntime session that tells nobody of itself, and whose idle threads sleep."""
    # Read at import, which is when onnxruntime would send its first event.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime
    except ImportError as error:
        raise ModelError(
            f"Cannot load onnxruntime, which runs the local model: {error}.",
            "Reinstall it. On Windows it needs the Microsoft Visual C++ Redistributable.",
        ) from None

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1 if one_thread else usable_cores()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(
        model, options, providers=["CPUExecutionProvider"], enable_fallback=False
    )


def usable_cores() -> int:
    """At most 8: the model gains little from more, and a container may see all its host's."""
    allowed = getattr(os, "sched_getaffinity", None)
    return min(len(allowed(0)) if allowed else os.cpu_count() or 1, 8)
