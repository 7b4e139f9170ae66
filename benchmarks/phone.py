"""Time the phone's commands on random logs: python benchmarks/phone.py [EVENTS] [FORM]...

The logs hold 833 events a day for each person, over 60 days, and 1% of them twice. The model is the
default study's, in reports/model.
"""

import os
import sqlite3
import subprocess
import sys
import time
import timeit
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from pyarrow import csv, table

from ennui.deploy import model

MODEL = Path(__file__).parents[1] / "reports" / "model"
START, SPAN, EACH = 1_583_020_800_000, 60 * 86_400_000, 50_000
SCREEN = np.array(["screen_off", "screen_on", "lock", "unlock"])
APPS = np.array(["com.whatsapp", "com.instagram.android", "android"])
FORMS = ["csv", "sqlite", "plain"]


def aware(events: int) -> dict[str, pd.DataFrame]:
    rng, people = np.random.default_rng(0), max(1, events // EACH)
    devices = np.array([f"simulated-{n:026}" for n in range(people)], object)

    def rows(share: float, **columns) -> pd.DataFrame:
        n = int(events * share)
        found = {
            "timestamp": START + rng.integers(SPAN, size=n),
            "device_id": rng.choice(devices, n),
        }
        found = pd.DataFrame(found | {name: draw(n) for name, draw in columns.items()})
        return found.iloc[np.r_[: n - n // 100, : n // 100]]

    axes = {f"double_values_{axis}": lambda n: rng.normal(5, 3, n).round(6) for axis in range(3)}
    return {
        "screen": rows(0.3, screen_status=lambda n: rng.integers(4, size=n)),
        "battery": rows(0.1, battery_level=lambda n: rng.integers(101, size=n)),
        "applications_notifications": rows(0.2, package_name=lambda n: rng.choice(APPS, n)),
        "accelerometer": rows(0.4, **axes),
    }


def as_plain(name: str, rows: pd.DataFrame) -> pd.DataFrame:
    event = SCREEN[rows.iloc[:, 2]] if name == "screen" else name.split("_")[-1].removesuffix("s")
    value = "" if name == "screen" else rows.iloc[:, 2].astype("str")
    time = rows["timestamp"].to_numpy().astype("datetime64[ms]")
    found = {"person": rows["device_id"], "time": pd.DatetimeIndex(time, tz="UTC")}
    return pd.DataFrame(found | {"event": event, "value": value})


def write(events: int, form: str, folder: Path) -> None:
    folder.mkdir()
    for name, rows in aware(events).items():
        if form == "sqlite":
            with closing(sqlite3.connect(folder / "aware.db")) as database:
                rows.to_sql(name, database, index=False, chunksize=100_000)
        else:
            rows = as_plain(name, rows) if form == "plain" else rows
            csv.write_csv(table(rows.reset_index(drop=True)), folder / f"{name}.csv")


def timed(label: str, *words: object) -> None:
    start = time.perf_counter()
    with subprocess.Popen(["ennui", *map(str, words)], stdout=subprocess.PIPE, text=True) as run:
        said = run.stdout.read()
        _, status, used = os.wait4(run.pid, 0)
    if status:
        raise SystemExit("The command failed.")
    size = next(line for line in said.splitlines() if line.startswith(("Windows", "Scored")))
    print(
        f"{label}: {time.perf_counter() - start:.1f} s, {used.ru_utime + used.ru_stime:.1f} CPU-s, "
        f"{used.ru_maxrss / 1e6:.2f} GB. {' '.join(size.split())}",
        flush=True,
    )


def main(events: str = "10000000", *forms: str) -> None:
    for form in forms or FORMS:
        with TemporaryDirectory() as name:
            logs, out = Path(name, "logs"), Path(name, "windows.csv")
            # In a process of its own, or its memory would count as the command's.
            writer = get_context("spawn").Process(target=write, args=(int(events), form, logs))
            writer.start()
            writer.join()
            zone = ["--timezone", "Europe/Lisbon"]
            timed(f"windows, {form}", "windows", logs, *zone, "--out", out)
            if form == "csv":
                timed("predict", "predict", MODEL, out, "--out", Path(name, "scored.csv"))
                timed("replay", "replay", MODEL, logs, *zone, "--out", Path(name, "nudges.csv"))
    exported = model.load(MODEL)
    row = np.zeros((1, len(exported.description.inputs)), np.float32)
    seconds = timeit.timeit(lambda: exported.run(features=row), number=10_000) / 10_000
    print(f"One prediction: {seconds * 1e6:.0f} µs, from a file of {len(exported.content):,} bytes")


if __name__ == "__main__":
    main(*sys.argv[1:])
