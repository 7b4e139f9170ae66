"""Time `ennui run` on simulated cohorts put end to end: python benchmarks/scale.py standard 1 10

Besides time and memory it reports the longest stretch of work that no checkpoint covered, which
is the most that a kill at the worst moment would have cost.
"""

import argparse
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil

from ennui.data.simulate import simulate

OPTIONS = "--person person --rating rating --time time --threshold 50 --out study --profile"
POLL_SECONDS = 0.5


def write_cohorts(count: int, path: Path) -> int:
    cohorts = (simulate(seed).table() for seed in range(count))
    table = pd.concat(t.assign(person=t["person"] + f"-{n}") for n, t in enumerate(cohorts))
    table.to_csv(path, index=False)
    return len(table)


class Unsaved:
    """Watches a study's checkpoints from outside.

    A worker saves steps in a folder for its task, then the task's result beside that folder, and
    goes straight on to another task. DVC saves each stage in dvc.lock.
    """

    def __init__(self, study: Path, workers: int) -> None:
        self.study, self.workers, self.longest = study, workers, 0.0
        self.stage_start = self.last_save = time.time()
        self.tasks: dict[Path, float] = {}  # when each last saved
        self.ends: list[float] = []

    def look(self) -> None:
        with suppress(OSError):  # files go while they are listed
            paths = self.study.glob("results/unfinished/*/*/*")
            found = {path: path.stat().st_mtime for path in paths if path.stem.isdecimal()}
            for path, saved in sorted(found.items(), key=lambda item: item[1]):
                task = path.with_suffix("")
                if saved > max(self.stage_start, self.tasks.get(task, 0)):
                    self._saved(task, saved, ended=path != task)
            if (recorded := (self.study / "dvc.lock").stat().st_mtime) > self.stage_start:
                self.longest = max(self.longest, recorded - self.last_save)
                self.stage_start = self.last_save = recorded
                self.tasks, self.ends = {}, []

    def _saved(self, task: Path, saved: float, ended: bool) -> None:
        # Tasks start in order, each when a worker comes free.
        starts = [self.stage_start] * self.workers + self.ends
        before = self.tasks.get(task) or starts[min(int(task.name), len(starts) - 1)]
        self.longest = max(self.longest, saved - before)
        self.tasks[task] = self.last_save = saved
        self.ends += [saved] if ended else []


def memory(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return sum(p.memory_info().rss for p in [process, *process.children(recursive=True)])
    return 0


def cpu_seconds() -> float:
    """Of the runs that have ended. Unlike the clock, it ignores other work on the machine."""
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


def measure(profile: str, cohorts: int, folder: Path, more: list[str]) -> str:
    rows = write_cohorts(cohorts, folder / "table.csv")
    start, peak, unsaved = time.perf_counter(), 0, Unsaved(folder / "study", psutil.cpu_count())
    busy = cpu_seconds()
    run = psutil.Popen(["ennui", "run", "table.csv", *OPTIONS.split(), profile, *more], cwd=folder)
    while run.poll() is None:
        peak = max(peak, memory(run))
        unsaved.look()
        time.sleep(POLL_SECONDS)
    if run.returncode:
        raise SystemExit("The run failed.")
    return (
        f"{profile}, {rows:,} rows: {time.perf_counter() - start:.0f} s, "
        f"{cpu_seconds() - busy:.0f} CPU-s, {peak / 1e9:.1f} GB, "
        f"at most {unsaved.longest:.0f} s between checkpoints"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profile")
    parser.add_argument("cohorts", type=int, nargs="+", help="of 1,503 rows each; a run for each")
    options, more = parser.parse_known_args()  # such as --models, for `ennui run`
    for count in options.cohorts:
        with TemporaryDirectory() as name:
            print(measure(options.profile, count, Path(name), more), flush=True)
