"""However the work is spread or interrupted, the results are the same."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

from ennui.core import lock, workers
from ennui.core.checkpoint import step
from ennui.core.errors import InputError
from ennui.core.study import Study
from ennui.data.simulate import simulate

STAGE = [sys.executable, "-m", "ennui.stage", "search", "forest"]


def results(study):
    return {p.name: p.read_bytes() for p in (study.results / "models" / "forest").iterdir()}


def wait_for(condition):
    for _ in range(6000):
        if found := condition():
            return found
        time.sleep(0.01)
    raise TimeoutError


@pytest.fixture(scope="module")
def finished(in_process):
    study = in_process(simulate().table().iloc[::4].reset_index(drop=True), ["forest"])
    study.prepare()
    study.stage("search", "forest")
    return study


@pytest.fixture
def searched(finished, tmp_path):
    """A copy without the search's results, and what they were."""
    shutil.copytree(finished.root, tmp_path / "study", ignore=shutil.ignore_patterns("models"))
    return type(finished)(tmp_path / "study"), results(finished)


@pytest.fixture
def cluster(monkeypatch):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as running, Client(running) as client:
        monkeypatch.setenv(workers.SCHEDULER, running.scheduler_address)
        yield client


def test_a_killed_stage_resumes_and_ends_the_same(searched):
    study, expected = searched
    with subprocess.Popen(STAGE, cwd=study.root, start_new_session=True) as killed:
        wait_for(lambda: list(study.results.glob("unfinished/*/*/*.pickle")))
        os.killpg(killed.pid, signal.SIGKILL)
    outputs = [subprocess.check_output(STAGE, cwd=study.root, text=True) for _ in range(2)]
    assert ["Resuming" in output for output in outputs] == [True, False]
    assert results(study) == expected


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(searched, cluster):
    study, expected = searched
    pids, killed = cluster.run(os.getpid), []

    def kill_a_busy_worker():
        busy = wait_for(lambda: [name for name, tasks in cluster.processing().items() if tasks])
        os.kill(pids[busy[0]], signal.SIGKILL)
        killed.append(busy[0])

    threading.Thread(target=kill_a_busy_worker).start()
    study.stage("search", "forest")
    assert len(killed) == 1
    assert results(study) == expected


def test_a_worker_with_other_code_is_refused(searched, cluster, monkeypatch):
    monkeypatch.setattr(workers, "code_fingerprint", lambda: "an edited copy")
    with pytest.raises(InputError, match="other code"):
        workers.run_all(searched[0], "Sums", sum, [([1, 2],)])


def test_only_unfinished_steps_of_the_same_inputs_are_skipped(searched):
    study, taken, fails = searched[0], [], {"b2"}

    def take(name):
        if name in fails:
            raise KeyboardInterrupt
        taken.append(name)
        return name

    def task(letter):
        return [step(f"{n}", lambda n=n: take(f"{letter}{n}")) for n in (1, 2)]

    for tasks in ("ab", "ab", "cb"):
        with pytest.raises(KeyboardInterrupt):
            workers.run_all(study, "Steps", task, [(letter,) for letter in tasks])
    fails.clear()
    assert workers.run_all(study, "Steps", task, [("a",), ("b",)]) == [["a1", "a2"], ["b1", "b2"]]
    assert taken == ["a1", "a2", "b1", "c1", "c2", "b1", "b2"]


def test_steps_taken_on_a_cluster_are_not_taken_again(searched, cluster):
    def task(mark):
        taken = step("first", lambda: mark.exists())
        if not mark.exists():
            for _ in range(3000):  # until the step has reached the study
                time.sleep(
                    0 if any(mark.parent.glob("results/unfinished/*/*/0/*.pickle")) else 0.01
                )
            raise ValueError("interrupted")
        return taken

    mark = searched[0].root / "second attempt"
    with pytest.raises(ValueError, match="interrupted"):
        workers.run_all(searched[0], "Relayed", task, [(mark,)])
    mark.touch()
    assert workers.run_all(searched[0], "Relayed", task, [(mark,)]) == [False]


@pytest.fixture
def locked(tmp_path, searched):
    (tmp_path / "params.yaml").write_bytes((searched[0].root / "params.yaml").read_bytes())
    (tmp_path / "dvc.lock").write_bytes((Path(__file__).parents[2] / "dvc.lock").read_bytes())
    return Study(tmp_path)


def test_a_stage_is_computed_again_only_once_dvc_has_recorded_it(locked):
    calls = []

    def attempt():
        lock.start_stage(locked)
        workers.run_all(locked, "Counted", calls.append, [("call",)])
        return len(calls)

    assert [attempt(), attempt()] == [1, 1]
    os.utime(locked.root / "dvc.lock", ns=(1, 1))
    assert attempt() == 2


def test_a_lock_file_that_was_cut_anywhere_is_mended(locked):
    path = locked.root / "dvc.lock"
    whole = path.read_bytes()
    for cut in [*range(0, len(whole), 8192), whole.index(b"\n  scores:") + 1]:
        lock.start_stage(locked)
        path.write_bytes(whole[:cut])
        lock.restore_lockfile(locked)
        assert path.read_bytes() == whole
    lock.start_stage(locked)
    path.write_bytes(newer := whole.replace(b"md5: ", b"md5: 0"))
    lock.restore_lockfile(locked)
    assert path.read_bytes() == newer
