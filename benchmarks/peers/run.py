"""baremo against promptfoo, DeepEval and a bare client, on one loopback mock (Linux only).

    python benchmarks/peers/run.py --peers DIR [--rows latency small] [--tools bare baremo]

Install the peers once. promptfoo needs Node 22 or later, on the PATH or in DIR/node/bin:

    npm install --prefix DIR/promptfoo promptfoo@0.126.0
    uv venv DIR/deepeval && uv pip install --python DIR/deepeval deepeval==4.3.1

Each figure is of a whole process in a new folder, after one unmeasured warm-up. All of it runs
in a network namespace that has only loopback, since promptfoo posts an event even with its
telemetry off. The benchmark stops unless each tool passes, and asks the target and the judge
about each case once a repeat with no more requests in flight than the row allows. The peers
mask nothing, so baremo has names = "rules" in every row but `passages` and `names`.
It always stores its run; the peers do not.
"""

import argparse
import math
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from bench import Bench
from rows import EVERY_TOOL, ROWS, Results, Row
from tools import BAREMO, program
from workload import PROSE, Workload


def main() -> None:
    options = _options()
    if not options.isolated:
        _start_again_in_isolation(options)
    PROSE[:] = options.prose or PROSE
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.peers.resolve(), Path(scratch))
        for name in options.rows:
            _run_row(name, ROWS[name], bench, options)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--peers", type=Path, default=Path(), help="where they are installed")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--tools", nargs="+", choices=EVERY_TOOL, default=EVERY_TOOL)
    parser.add_argument("--trials", type=int, default=1, help="report the median of so many")
    parser.add_argument("--share", type=float, default=1, help="of the cases, for a quick try")
    parser.add_argument("--prose", nargs="+", type=Path, help="JSONL to cut the passages from")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    for tool in {tool for row in options.rows for tool in ROWS[row].tools} & {*options.tools}:
        if not program(tool, options.peers).exists():
            parser.error(f"there is no {program(tool, options.peers)}; --help says how to install")
    return options


def _start_again_in_isolation(options: argparse.Namespace) -> None:
    if {"names", "passages"} & {*options.rows} and "baremo" in options.tools:
        _fetch_name_model()
    unshare = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
    with_loopback = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    os.execvp("unshare", [*unshare, *with_loopback, sys.executable, *sys.argv, "--isolated"])


def _fetch_name_model() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "line.txt").write_text("Hola, soy Camila Rojas.", encoding="utf-8")
        subprocess.run([BAREMO, "anonymize", "line.txt"], cwd=folder, stdout=subprocess.DEVNULL)


def _run_row(name: str, row: Row, bench: Bench, options: argparse.Namespace) -> None:
    def sized(workload: Workload) -> Workload:
        return replace(workload, cases=math.ceil(workload.cases * options.share))

    tools = [tool for tool in row.tools if tool in options.tools]
    if not tools:
        return
    workload = row.workload and sized(row.workload)
    print(f"\n{name}: {_described(workload)}", flush=True)
    results = bench.measure(tools, workload, options.trials)
    if row.against:
        results["smaller"] = bench.measure(tools, sized(row.against), options.trials)["baremo"]
    _print(results)
    if "baremo" in results:
        for goal in row.goals(results):
            print(f"  {goal}", flush=True)


def _described(work: Workload | None) -> str:
    if work is None:
        return "--help"
    return (
        f'{work.cases:,} cases × {work.repeats}, {work.latency:g} s replies, names = "{work.names}"'
    )


def _print(results: Results) -> None:
    unit = "bare" if "bare" in results else next(iter(results))
    titles = ["wall s", "CPU s", "peak MB", "wall ratio"]
    titles += ["to target", "to judge", "at once", "prompt chars"]
    print(" " * 12 + "".join(f"{title:>13}" for title in titles))
    for tool, at in results.items():
        times = [f"{at.wall:.2f}", f"{at.cpu:.2f}", f"{at.megabytes:.0f}"]
        counts = (at.target_requests, at.judge_requests, at.most_in_flight, at.prompt_characters)
        cells = [*times, f"{at.wall / results[unit].wall:.2f}", *(f"{n:,}" for n in counts)]
        print(f"  {tool:<10}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
