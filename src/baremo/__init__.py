"""baremo: the regression suite for AI features."""

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from baremo.api import BaremoError, Result, assert_go, run

__version__ = "0.2.0"
__all__ = ["BaremoError", "Result", "assert_go", "run"]

# Dependencies read these when they are imported, so they are set before any of them is.
for _name, _value in {
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
}.items():
    os.environ.setdefault(_name, _value)


def __getattr__(name: str) -> Any:
    # On demand, so that the command line starts without the pipeline.
    if name in __all__:
        from baremo import api

        return getattr(api, name)
    raise AttributeError(f"module 'baremo' has no attribute '{name}'")
