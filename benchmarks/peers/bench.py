"""One tool on one workload: measured as a whole process, and held to the same requests."""

import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from mock_server import Mock, Traffic
from tools import ARGUMENTS, HERE, Setting, environment, program
from workload import Workload


@dataclass(frozen=True)
class Figures:
    wall: float
    cpu: float
    megabytes: float
    target_requests: int
    judge_requests: int
    most_in_flight: int
    prompt_characters: int


class Bench:
    def __init__(self, peers: Path, scratch: Path) -> None:
        self._peers = peers
        self._scratch = scratch
        self._mock = Mock()
        self._warm: set[tuple[str, str]] = set()

    def measure(
        self, tools: list[str], workload: Workload | None, trials: int
    ) -> dict[str, Figures]:
        """Each tool's median over interleaved trials. With no workload, each runs `--help`."""
        for tool in tools:
            if (kind := (tool, workload.names if workload else "help")) not in self._warm:
                self._once(tool, workload and replace(workload, cases=5, latency=0))
                self._warm.add(kind)
        rounds = [{tool: self._once(tool, workload) for tool in tools} for _ in range(trials)]
        return {tool: _median([figures[tool] for figures in rounds]) for tool in tools}

    def _once(self, tool: str, workload: Workload | None) -> Figures:
        traffic = self._mock.traffic = Traffic(workload or Workload(0))
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        arguments: list[object] = ["--help"]
        if workload:
            arguments = ARGUMENTS[tool](Setting(workload, folder, self._mock.url, self._peers))
        log, command = folder / "output.log", [program(tool, self._peers), *arguments]
        timed = subprocess.run(
            [sys.executable, "-I", "-S", HERE / "stopwatch.py", log, *map(str, command)],
            cwd=folder,
            env=environment(self._peers, self._scratch),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            check=True,
        )
        code, wall, cpu, megabytes = map(float, timed.stdout.split())
        if fault := (f"exited with {code:g}" if code else traffic.fault()):
            sys.exit(f"{log.read_text(encoding='utf-8')[-3000:]}\n{tool} {fault}.")
        requests = traffic.asked.total(), traffic.judged.total(), traffic.most_in_flight
        return Figures(wall, cpu, megabytes, *requests, traffic.prompt_characters)


def _median(trials: list[Figures]) -> Figures:
    return replace(
        trials[0],
        wall=median(trial.wall for trial in trials),
        cpu=median(trial.cpu for trial in trials),
        megabytes=median(trial.megabytes for trial in trials),
    )
