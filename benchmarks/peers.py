"""Compare GeneticSearchCV with sklearn-genetic-opt and Optuna, which drive the plain libraries.

Needs the packages in benchmarks/requirements.txt. A run that was stopped resumes where it was.
"""

import argparse
import os
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from filelock import FileLock
from sklearn.metrics import get_scorer
from sklearn.model_selection import StratifiedKFold, train_test_split
from summary import summary
from tools import TOOLS, Budget, Candidate, Problem, with_ennui

from ennui.core.errors import InputError
from ennui.core.params import read_yaml, validate
from ennui.core.threads import ONE_THREAD_ENV
from ennui.core.writing import ensure_parent
from ennui.data.sources import read
from ennui.data.table import features
from ennui.evaluation.approaches.scaling import as_prepared
from ennui.models.space import draw

ROOT = Path(__file__).resolve().parents[1]
FOLDS, HELD_OUT, SMOKE_ROWS = 3, 0.25, 150

# After the first generation, ennui asks for about two thirds of a population in each, and
# sklearn-genetic-opt, which does not count the first, for two populations.
LARGE = Budget(65, ennui=(23, 4), genetic=(13, 2))
MEDIUM = Budget(28, ennui=(10, 4), genetic=(4, 3))
SMALL = Budget(10, ennui=(6, 3), genetic=(2, 2))
LEAST = Budget(6, ennui=(4, 2), genetic=(2, 1))
BUDGETS = {  # costliest first, and sized so that the peers finish in about 40 CPU-minutes
    "ann": LEAST,
    "adaboost": SMALL,
    "forest": SMALL,
    "logistic": MEDIUM,
    "spectral": MEDIUM,
    "knn": LARGE,
    "birch": LARGE,
    "svm": LARGE,
    "label_propagation": LARGE,
    "label_spreading": LARGE,
    "kmeans": LARGE,
    "agglomerative": LARGE,
    "tree": LARGE,
    "naive_bayes": LARGE,
}


@dataclass(frozen=True)
class Cohort:
    name: str
    x: pd.DataFrame
    y: np.ndarray
    missing_code: float

    def split(self, model: str, seed: int) -> tuple[Problem, np.ndarray, np.ndarray]:
        """The search's problem, and the held-out rows and labels."""
        train, test = train_test_split(
            np.arange(len(self.y)), test_size=HELD_OUT, stratify=self.y, random_state=seed
        )
        x = as_prepared(self.x, train, self.missing_code).to_numpy()
        return _problem(model, x[train], self.y[train], seed), x[test], self.y[test]


def cohorts(folder: Path | None, rows: int | None = None) -> list[Cohort]:
    defaults = read_yaml(ROOT / "params.yaml")
    sources = {"simulated": (ROOT, validate(defaults))}
    if folder:
        studies = read_yaml(ROOT / "notebooks" / "real_data" / "params.yaml")["studies"]
        changes = dict(studies["studentlife"]["params"])
        changes["data"] = {**defaults["data"], "reader": "table", **changes["data"]}
        sources["studentlife"] = folder, validate({**defaults, **changes})
    found = []
    for name, (root, params) in sources.items():
        table = read(root / params.data.path, params.data).table
        table = table.sample(rows, random_state=0) if rows else table
        y = (table["rating"] >= params.threshold).to_numpy(int)
        found.append(Cohort(name, features(table), y, params.approaches.missing_code))
    return found


def _problem(model: str, x: np.ndarray, y: np.ndarray, seed: int) -> Problem:
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(x, y)
    return Problem(model, x, y, list(folds), seed)


def warm_up(model: str, columns: int) -> None:
    """Import and compile everything, on random rows of the same width."""
    rng = np.random.default_rng(0)
    x, y = rng.random((SMOKE_ROWS, columns)), np.arange(SMOKE_ROWS) % 2
    problem = _problem(model, x, y, 0)
    with_ennui(problem, Budget(16, ennui=(16, 1), genetic=(16, 0)))
    Candidate(problem.plain, **draw(problem.flat_space, rng)).fit(x, y).predict(x)
    for search in TOOLS.values():
        # Optuna's sampler starts work after ten random trials.
        search(_problem("naive_bayes", x, y, 0), Budget(12, ennui=(12, 1), genetic=(4, 1)))


def measure(cohort: Cohort, model: str, budget: Budget, seed: int, tool: str) -> dict[str, object]:
    problem, x_test, y_test = cohort.split(model, seed)
    Candidate.refused.clear()
    cpu, wall = time.process_time(), time.perf_counter()
    found = TOOLS[tool](problem, budget)
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    if found.asked != budget.candidates:
        raise RuntimeError(f"{tool} asked for {found.asked} candidates, not {budget.candidates}.")
    winner = found.winner.fit(problem.x, problem.y)
    return {
        "data": cohort.name,
        "model": model,
        "seed": seed,
        "tool": tool,
        "asked": found.asked,
        "fitted": found.fitted,
        "refused": len(Candidate.refused),
        "seconds": cpu,
        "wall_seconds": wall,
        "search_f1": found.score,
        "f1": get_scorer("f1")(winner, x_test, y_test),
        "auc": get_scorer("roc_auc")(winner, x_test, y_test),
    }


def run(cohort: Cohort, model: str, budget: Budget, runs: list[tuple[int, str]], out: Path) -> str:
    warnings.simplefilter("ignore")  # The plain libraries warn about many chromosomes.
    warm_up(model, cohort.x.shape[1])
    for seed, tool in runs:
        row = pd.DataFrame([measure(cohort, model, budget, seed, tool)])
        with FileLock(out.with_suffix(".lock")):
            header = not out.exists()
            row.to_csv(
                out, mode="a", header=header, index=False, float_format="%.6g", lineterminator="\n"
            )
    return f"{model} on {cohort.name}"


def recorded(out: Path, budgets: dict[str, Budget]) -> pd.DataFrame:
    """The rows so far for these families, less any that were measured under another budget."""
    if not out.exists():
        return pd.DataFrame(columns=["data", "model", "seed", "tool"])
    rows = pd.read_csv(out)
    return rows[rows["asked"] == rows["model"].map({m: b.candidates for m, b in budgets.items()})]


def compare(
    data: list[Cohort], budgets: dict[str, Budget], seeds: int, jobs: int, out: Path
) -> str:
    done = {
        (r.data, r.model, r.seed, r.tool)
        for r in recorded(ensure_parent(out), budgets).itertuples()
    }
    every = [(seed, tool) for seed in range(seeds) for tool in TOOLS]
    os.environ.update(ONE_THREAD_ENV)
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        futures = [
            pool.submit(run, cohort, model, budget, runs, out)
            for model, budget in budgets.items()
            for cohort in data
            if (runs := [each for each in every if (cohort.name, model, *each) not in done])
        ]
        for number, future in enumerate(as_completed(futures), start=1):
            print(
                f"{number}/{len(futures)} {future.exception() or future.result()}", file=sys.stderr
            )
    for future in futures:
        future.result()
    out.with_suffix(".lock").unlink(missing_ok=True)

    rows = recorded(out, budgets)
    rows = rows[rows["data"].isin([cohort.name for cohort in data]) & (rows["seed"] < seeds)]
    sizes = ", ".join(f"{c.name} {len(c.x):,} x {c.x.shape[1]}" for c in data)
    budget = (
        f"Budget: the candidates shown, on {FOLDS} folds, with {seeds} seeds and {HELD_OUT:.0%} of "
        f"rows held out. Each search has one core; start-up and refit are left out. Data: {sizes}."
    )
    return f"{budget}\n\n{summary(rows)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, help="the folder with studentlife/; without it, simulated data only")
    add("--models", default=",".join(BUDGETS), help="families, with commas between them")
    add("--seeds", type=int, default=5, help="how many")
    add("--jobs", type=int, default=2, help="searches at a time")
    add("--out", type=Path, default=ROOT / "benchmarks" / "results" / "peers.csv")
    add("--smoke", action="store_true", help=f"one small search on {SMOKE_ROWS} rows; not saved")
    options = parser.parse_args()
    chosen = options.models.split(",")
    if unknown := set(chosen) - set(BUDGETS):
        parser.error(f"There is no model called {min(unknown)}. Choose from {', '.join(BUDGETS)}.")
    if min(options.seeds, options.jobs) < 1:
        parser.error("--seeds and --jobs must be at least 1.")
    budgets = {model: budget for model, budget in BUDGETS.items() if model in chosen}
    try:
        data = cohorts(options.data, SMOKE_ROWS if options.smoke else None)
    except InputError as error:
        parser.error(str(error))
    if options.smoke:
        with TemporaryDirectory() as folder:
            least = dict.fromkeys(budgets, LEAST)
            print(compare(data, least, 1, options.jobs, Path(folder, "peers.csv")))
    else:
        print(compare(data, budgets, options.seeds, options.jobs, options.out))


if __name__ == "__main__":
    main()
