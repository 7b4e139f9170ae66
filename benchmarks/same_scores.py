"""Run every family in four ways and compare the scores: python benchmarks/same_scores.py

The ways are a Dask cluster on loopback that loses a busy worker, one job, two jobs, and a run
that is killed at random moments until it ends.
"""

import os
import random
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import Client

from ennui.core.params import read_yaml, write_yaml

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@contextmanager
def started(*command: object) -> Iterator[subprocess.Popen]:
    """A program that is killed at the end, with all of its children."""
    with subprocess.Popen(list(map(str, command)), start_new_session=True, **QUIET) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def run(study: Path, *options: str) -> AbstractContextManager[subprocess.Popen]:
    return started("ennui", "run", "--out", study, "--profile", "quick", *options)


def on_cluster(study: Path) -> str:
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"tcp://127.0.0.1:{free.getsockname()[1]}"
    with ExitStack() as stack:
        local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--host"]
        stack.enter_context(started("dask", "scheduler", *local, address))
        workers = ["--nworkers", 2, "--nthreads", 1]
        stack.enter_context(started("dask", "worker", address, *workers, *local, "127.0.0.1"))
        client = stack.enter_context(Client(address))
        client.wait_for_workers(2)
        pids = client.run(os.getpid)
        process = stack.enter_context(run(study, "--scheduler", address))
        while not ((study / "results" / "models" / "tree").exists() and (busy := _busy(client))):
            if process.poll() is not None:
                raise SystemExit("The run ended before a worker could be killed.")
            time.sleep(0.05)
        os.kill(pids[busy[0]], signal.SIGKILL)
        if process.wait():
            raise SystemExit("The run on the cluster failed.")
    return "Dask, with a worker killed"


def _busy(client: Client) -> list[str]:
    return [worker for worker, tasks in client.processing().items() if tasks]


def with_jobs(study: Path, jobs: int) -> str:
    write_yaml(study / "params.yaml", {**read_yaml(study / "params.yaml"), "jobs": jobs})
    subprocess.run(["dvc", "repro", "--force", "scores"], cwd=study, check=True, **QUIET)
    return f"jobs: {jobs}"


def killed_again_and_again(study: Path) -> str:
    rng, kills = random.Random(0), 0
    while True:
        with run(study) as process, suppress(subprocess.TimeoutExpired):
            if process.wait(rng.uniform(5, 30)):
                log = (study / "results" / "run.log").read_text(encoding="utf-8")
                raise SystemExit(f"The run failed after {kills} kills:\n{log[-2000:]}")
            return f"killed {kills} times"
        kills += 1


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        first, second, found = Path(name, "first"), Path(name, "second"), set()
        ways = [(on_cluster, first), (with_jobs, first, 1), (with_jobs, first, 2)]
        for way, study, *arguments in [*ways, (killed_again_and_again, second)]:
            start, label = time.perf_counter(), way(study, *arguments)
            found.add((study / "reports" / "scores.csv").read_bytes())
            print(f"{label}: {time.perf_counter() - start:.0f} s", flush=True)
    if len(found) > 1:
        raise SystemExit("The scores differ.")
    print("scores.csv is the same to the byte.")
