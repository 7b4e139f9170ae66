"""What the chapters of all companions have in common."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ennui.companions.shared.settings import HOME
from ennui.core.study import read_json
from ennui.plots import dots, style, words
from ennui.report.chapter import Chapter

PROTOCOLS = {name: words.PROTOCOLS[name] for name in ("thesis", "new_people")}
NAMES = {"fdcn": "FDCN", "fm": "FM", "xgboost": "XGBoost", "mfcc": "MFCC", "knn": "k-NN"}
NAMES |= {
    "bchc": "BCHC",
    "metropolis": "Metropolis",
    "bayes": "Bayes",
    "ndcg": "NDCG",
    "auc": "AUC",
}
NAMES |= {"f1": "F1"}


def label(name: str) -> str:
    return " ".join(NAMES.get(word, word) for word in name.split("_"))


def verdict(difference: pd.Series) -> str:
    if pd.isna(difference["low"]):
        return "too few people to tell"
    if difference["low"] > 0 or difference["high"] < 0:
        return "better" if difference["low"] > 0 else "worse"
    return "no difference shown"


def signed(difference: pd.Series) -> str:
    if pd.isna(difference["low"]):
        return f"{difference['value']:+z.3f}"
    return "{value:+z.3f} ({low:+z.3f} to {high:+z.3f})".format(**difference)


class CompanionChapter(Chapter):
    key: str
    title: str

    def __init__(self, study: str, source: str) -> None:
        super().__init__(study, f"{self.key}/{source}")
        self.source, self.folder = source, self.study.reports / self.name
        self.about = read_json(self.folder / "stamp.json")
        self.params = self.about["params"]

    @property
    def simulated(self) -> bool:
        return self.source == "simulated"

    @property
    def scores(self) -> pd.DataFrame:
        return self.load("scores")

    def load(self, name: str) -> pd.DataFrame:
        return pd.read_csv(self.folder / f"{name}.csv", keep_default_na=False, na_values=[""])

    def published(self, name: str = "published") -> pd.DataFrame:
        return pd.read_csv(self.study.root / HOME / self.key / f"{name}.csv")

    def score(self, **keys: Any) -> pd.Series:
        return where(self.scores, **keys).iloc[0]

    def opening(self) -> None:
        self.say(f"# {self.title}: {self.source} data")
        if self.simulated:
            self.say(
                "> **Simulated data.** They test the method, and say nothing about its source."
            )
        else:
            self.say(f"> **Data:** {words.text(self.about['credit'])}.")

    def stamp(self) -> None:
        data = "" if self.simulated else f" and data {self.about['data_sha256'][:12]}"
        self.say(
            f"These results are from commit {self.about['commit']}{data}. Every score and setting "
            f"is in `reports/{self.name}/`, and `make companions STUDY={self.key}"
            f"{'' if self.simulated else ' DATA=DIR'}` computes them again."
        )

    def grid(self, name: str, scores: pd.DataFrame, rows: list[str], columns: str) -> None:
        """Scores with their intervals, with a column for each value of `columns`."""
        order = scores.set_index(rows).index.unique(), scores[columns].unique()
        table = words.intervals(scores, rows, columns).loc[order]
        table = table.rename(columns=label).reset_index()
        self.table(name, table.assign(**table.filter(["model"]).map(label)))

    def paired(self, name: str, differences: pd.DataFrame) -> None:
        table = differences[["model", "less"]].map(label)
        table["difference"] = differences.apply(signed, axis="columns")
        self.table(name, table.assign(verdict=differences.apply(verdict, axis="columns")))


def where(table: pd.DataFrame, **keys: Any) -> pd.DataFrame:
    return table[(table[list(keys)] == pd.Series(keys, dtype=object)).all(axis=1)]


def panels(
    parts: dict[str, pd.DataFrame], baseline: str, axis: str, names: dict[str, str] = PROTOCOLS
) -> Figure:
    """A panel for each titled part: a row for each model, and a line at the baseline's score."""
    order = [m for m in pd.concat(parts.values())["model"].unique() if m != baseline]
    height = 1.2 + (0.2 + 0.07 * len(names)) * len(order)
    figure, grid = style.canvas(height, 1, len(parts), sharex=True, sharey=True, squeeze=False)
    for axes, (title, scores) in zip(grid.flat, parts.items(), strict=True):
        dots.by_protocol(axes, scores, "model", order, names)
        guess = where(scores, model=baseline)["value"].iloc[-1]
        axes.axvline(guess, color=style.GREY, linewidth=1, label=f"baseline: {label(baseline)}")
        axes.set(title=title)
    figure.supxlabel(f"{axis}, with its 95% interval", size=style.FONT_SIZE)
    grid.flat[0].set_yticks(range(len(order)), map(label, order))
    style.legend_above(figure, grid.flat[0])
    return figure
