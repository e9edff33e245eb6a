"""`baremo serve` as a real process, and its Prefect API."""

import json
import os
import signal
import subprocess
import sys
import time

import httpx

NO_SCHEDULES = """
[schedule]
ingest_and_sample = false
bug_inbox = false
eval = false
eval_on_change = false
trends = false
judge_drift = false
"""


def wait_for(find, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return found


class Served:
    """Serves the project in `root`, writing one with no schedules if there is none."""

    def __init__(self, root, *flags, environment=None):
        if not (root / "baremo.toml").exists():
            (root / "baremo.toml").write_text(NO_SCHEDULES)
        self.home = root / ".baremo" / "prefect"
        self.log = root / "serve.log"
        own = {k: v for k, v in os.environ.items() if k not in ("PREFECT_API_URL", "BAREMO_HOME")}
        # By default a run that waits for another's slot is tried again only after 30 seconds.
        own["PREFECT_SERVER_DEPLOYMENTS_CONCURRENCY_SLOT_WAIT_SECONDS"] = "1"
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "baremo", "serve", "--port", "0", "--json", *flags],
                cwd=root,
                env=own | (environment or {}),
                stdout=subprocess.PIPE,
                stderr=log,
            )
        printed = b""
        for line in self.process.stdout:
            printed += line
            if line.rstrip() == b"}":
                break
        assert printed, self.log.read_text()
        self.document = json.loads(printed)
        self.url = self.document["url"]
        self.api_url = f"{self.url}/api"
        self._client = httpx.Client(timeout=60, limits=httpx.Limits(max_keepalive_connections=0))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        if self.process.returncode is not None:
            return
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
        try:
            self.process.communicate(timeout=90)
        finally:
            self.process.kill()

    def flush(self):
        """Send what flows in this process still hold for the server."""
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker

        APILogWorker.drain_all()
        EventsWorker.drain_all()

    def get(self, path):
        return self.call("GET", path).json()

    def post(self, path, **body):
        return self.call("POST", path, body).json()

    def call(self, method, path, body=None):
        def answered():
            reply = self._client.request(method, f"{self.api_url}/{path}", json=body)
            return reply.status_code != 503 and reply  # 503: its SQLite file is busy

        return wait_for(answered).raise_for_status()

    def last_flow_run(self):
        started = {"start_time": {"is_null_": False}}
        return self.post("flow_runs/filter", flow_runs=started, sort="START_TIME_DESC", limit=1)[0]

    def of_flow_run(self, what, flow_run):
        return self.post(f"{what}/filter", flow_runs={"id": {"any_": [flow_run["id"]]}})

    def artifacts(self, flow_run):
        found = self.of_flow_run("artifacts", flow_run)
        return {each["key"] or each["type"]: each["data"] for each in found}

    def logs(self, flow_run):
        self.flush()
        return self.post("logs/filter", logs={"flow_run_id": {"any_": [flow_run["id"]]}})

    def graph(self, flow_run, tasks):
        """Each task's name and those of its inputs, once the server has recorded `tasks` tasks."""

        def recorded():
            found = self.of_flow_run("task_runs", flow_run)
            return len(found) >= tasks and found

        self.flush()
        runs = wait_for(recorded, 60)
        names = {run["id"]: run["name"] for run in runs}
        return {
            run["name"]: {
                names[each["id"]] for some in run["task_inputs"].values() for each in some
            }
            for run in runs
        }

    def start(self, deployment):
        """`deployment` is FLOW/NAME."""
        found = self.get(f"deployments/name/{deployment}")
        return self.post(f"deployments/{found['id']}/create_flow_run")

    def ended(self, flow_run):
        def final():
            now = self.get(f"flow_runs/{flow_run['id']}")
            return now["state_type"] in ("COMPLETED", "FAILED", "CRASHED", "CANCELLED") and now

        return wait_for(final)
