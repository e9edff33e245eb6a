"""How each tool is set up. Each function writes its files in a folder and gives its command."""

import json
import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from workload import CONTEXT, CRITERIA, RUBRIC, Workload

HERE = Path(__file__).resolve().parent
BAREMO = shutil.which("baremo", path=Path(sys.executable).parent) or "baremo"
_QUIET_PEERS = {
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "DEEPEVAL_UPDATE_WARNING_OPT_IN": "0",
    "PROMPTFOO_CACHE_ENABLED": "false",
    "PROMPTFOO_CONFIG_DIR": ".promptfoo",
    "PROMPTFOO_DISABLE_DEBUG_LOG": "1",
    "PROMPTFOO_DISABLE_REMOTE_GENERATION": "1",
    "PROMPTFOO_DISABLE_SHARING": "1",
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
}


@dataclass(frozen=True)
class Setting:
    workload: Workload
    folder: Path
    url: str
    peers: Path


def environment(peers: Path, scratch: Path) -> dict[str, str]:
    """Every tool starts from compiled code, whatever its installer did."""
    unwanted = ("PYTHONDONTWRITEBYTECODE", "PREFECT_API_URL", "BAREMO_HOME")
    return {
        **{name: value for name, value in os.environ.items() if name not in unwanted},
        **_QUIET_PEERS,
        "PATH": os.pathsep.join([str(peers / "node" / "bin"), os.environ["PATH"]]),
        "PYTHONPYCACHEPREFIX": str(scratch / "bytecode"),
        "NODE_COMPILE_CACHE": str(scratch / "node"),
    }


def program(tool: str, peers: Path) -> Path:
    return {
        "bare": Path(sys.executable),
        "baremo": Path(BAREMO),
        "deepeval": peers / "deepeval" / "bin" / "python",
        "promptfoo": peers / "promptfoo" / "node_modules" / ".bin" / "promptfoo",
    }[tool]


def _bare(at: Setting) -> list[object]:
    _write(at.folder / "cases.json", at.workload.rows())
    work = at.workload
    return [HERE / "bare_client.py", at.url.rpartition(":")[2], work.concurrency, work.repeats]


def _baremo(at: Setting) -> list[object]:
    work = at.workload
    levels = [f'{n} = {{ means = "{m}", example = "{e}" }}' for n, (m, e) in RUBRIC.items()]
    scoring, model, extra = ["[rubric]", *levels], "rubric", {}
    if work.five_metrics:
        names = ("faithfulness", "answer_relevancy", "hallucination", "bias")
        scoring = ["[metrics]", f'g_eval = {{ criteria = "{CRITERIA}" }}']
        scoring += [f"{name} = true" for name in names]
        model, extra = "metric", {"context": CONTEXT}
    config = [
        f'cases = ["cases.json"]\nrepeats = {work.repeats}\nconcurrency = {work.concurrency}',
        f'[target]\nkind = "http"\nurl = "{at.url}/ask"\nbody = {{ question = "{{input}}" }}',
        'context = "passages"' if work.passages else "",
        f'[judge]\nprovider = "compatible"\nbase_url = "{at.url}/v1"\nmodel = "{model}"',
        "require_calibration = false",
        f'[privacy]\nnames = "{work.names}"',
        *scoring,
    ]
    (at.folder / "baremo.toml").write_text("\n".join(config), encoding="utf-8")
    _write(at.folder / "cases.json", [row | extra for row in work.rows()])
    return ["run"]


def _deepeval(at: Setting) -> list[object]:
    _write(at.folder / "cases.json", at.workload.rows())
    scoring = "metrics" if at.workload.five_metrics else "rubric"
    return [
        HERE / "deepeval_suite.py",
        at.url,
        at.workload.repeats,
        at.workload.concurrency,
        scoring,
    ]


def _promptfoo(at: Setting) -> list[object]:
    target = {
        "url": f"{at.url}/ask",
        "method": "POST",
        "headers": {"Content-Type": "application/json"},
        "body": {"question": "{{prompt}}"},
        "transformResponse": "json.answer",
    }
    judge = {"apiBaseUrl": f"{at.url}/v1", "apiKey": "none"}
    levels = [f"{n / 2}: {means}. Ejemplo: {like}" for n, (means, like) in RUBRIC.items()]
    rubric = "\n".join(["Pregunta: {{input}}", "Referencia: {{expected}}", *levels])
    config = {
        "prompts": ["{{input}}"],
        "providers": [{"id": "http", "config": target}],
        "defaultTest": {
            "options": {"provider": {"id": "openai:chat:promptfoo", "config": judge}},
            "assert": [{"type": "llm-rubric", "value": rubric}],
        },
        "tests": [{"vars": row} for row in at.workload.rows()],
    }
    _write(at.folder / "promptfooconfig.json", config)
    return [
        *("eval", "--config", "promptfooconfig.json"),
        *("--max-concurrency", at.workload.concurrency),
        *("--repeat", at.workload.repeats, "--no-cache", "--no-table", "--no-progress-bar"),
        "--no-write",
    ]


def _write(path: Path, document: object) -> None:
    path.write_text(json.dumps(document, ensure_ascii=False), encoding="utf-8")


ARGUMENTS: dict[str, Callable[[Setting], list[object]]] = {
    "bare": _bare,
    "baremo": _baremo,
    "deepeval": _deepeval,
    "promptfoo": _promptfoo,
}
