"""The chapter on gene networks."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ennui.companions.shared.chapter import CompanionChapter, label, panels, where
from ennui.plots import style, words

MOST_DRAWN = 40  # genes in a network


class Genes(CompanionChapter):
    key, title = "genes", "Gene networks"

    def answer(self) -> None:
        auc = where(self.scores, metric="auc").groupby("model")["value"].mean()
        agreement = where(self.load("runs"), model="bchc")["agreement"]
        text = (
            f"Two runs of BCHC share {agreement.min():.0%} of their edges"
            + f" at worst, and {agreement.max():.0%} at best" * (len(agreement) > 1)
        )
        if len(auc):
            known = where(self.scores, metric="auc")["data"].drop_duplicates()
            kind = "simulated" if known.str.startswith("dream4").all() else "known"
            text = (
                f"Against {words.count(len(known), f'{kind} network')}, BCHC has a mean AUC "
                f"of **{auc['bchc']:.2f}**, lagged correlation {auc['lagged_correlation']:.2f} "
                f"and trees {auc['trees']:.2f}. Metropolis visits with each gene's own past have "
                f"{auc['metropolis_visits_own_past']:.2f}. {text}"
            )
        self.say(f"{text}.")

    def data(self) -> None:
        table = self.load("data")
        self.table("data", table.assign(data=table["data"].map(_titled)))

    def recovery(self, metric: str) -> None:
        if (scores := where(self.scores, metric=metric)).empty:
            return self.say("None of these experiments has a known network.")
        parts = {_titled(name, "\n"): rows for name, rows in scores.groupby("data")}
        figure = panels(parts, "random", label(metric), {"thesis": "all replicates"})
        return self.figure(metric, figure, "How well each method ranks the true edges first.")

    def networks(self) -> None:
        """Of the first experiment with a known network, and of the first without."""
        data = self.load("data").query("`genes used` <= @MOST_DRAWN")
        for number, name in enumerate(
            data.groupby(data["true edges"] == "unknown")["data"].first()
        ):
            edges = where(self.load("edges"), data=name).set_index(["parent", "child"])
            runs, shown = edges.filter(like="run "), self.params["shown"]
            figure, (left, right) = style.canvas(4.8, 1, 2, width_ratios=[3, 2])
            _draw_network(left, edges.assign(weight=runs.mean(axis=1)).query("weight >= @shown"))
            left.set_title(_titled(name, "\n"))
            _draw_consistency(right, runs, shown)
            known = " Green edges are true, and grey ones false." * bool(edges["true"].any())
            self.figure(
                f"network_{number + 1}",
                figure,
                f"{name}: the edges whose mean probability over BCHC's runs is {shown} or more, "
                f"and each run's probabilities.{known}",
            )

    def agreement(self) -> None:
        table = self.load("runs").pivot_table("agreement", "model", "data", sort=False)
        table = table.map("{:.0%}".format).rename(index=label, columns=_titled)
        self.table("agreement", table.rename_axis(columns=None).reset_index())

    def new_replicates(self) -> None:
        if (scores := where(self.scores, metric="r2")).empty:
            return self.say("There are too few replicates to hold one out.")
        titled = scores.assign(data=scores["data"].map(_titled))
        self.grid("new_replicates", titled, ["data"], "model")
        r2 = scores.pivot(index="data", columns="model", values="value")
        return self.say(
            f"BCHC's network has the higher R² in {(r2['bchc'] > r2['own_past_alone']).sum()} of "
            f"{words.count(len(r2), 'experiment')}, against each gene's own past with no network."
            + " The others have too few replicates."
            * (len(r2) < len(self.load("data")))
        )


def _titled(name: str, gap: str = " ") -> str:
    """DREAM4 stands among the real data, but is simulated, and must be called so."""
    return f"{name}{gap}(simulated)" if name.startswith("dream4") else name


def _draw_network(axes: Any, edges: pd.DataFrame) -> None:
    genes = sorted({gene for edge in edges.index for gene in edge})
    angles = dict(zip(genes, np.linspace(0, 360, len(genes), endpoint=False), strict=True))
    place = {g: np.array([np.cos(np.radians(a)), np.sin(np.radians(a))]) for g, a in angles.items()}
    for gene, angle in angles.items():
        left = 90 < angle < 270
        axes.plot(*place[gene], "o", color=style.INK, markersize=4)
        turned = {"rotation": angle - 180 * left, "rotation_mode": "anchor", "size": 7}
        axes.text(*1.05 * place[gene], gene, ha="right" if left else "left", va="center", **turned)
    for (parent, child), edge in edges.iterrows():
        colour = style.APPROACH_COLOURS[1] if edge["true"] else style.GREY
        arrow = {"arrowstyle": "-|>", "color": colour, "lw": 1.5 * edge["weight"]}
        axes.annotate(
            "", place[child], place[parent], arrowprops=arrow | {"connectionstyle": "arc3,rad=0.1"}
        )
    axes.set(xlim=(-1.5, 1.5), ylim=(-1.5, 1.5), aspect="equal")
    axes.axis("off")


def _draw_consistency(axes: Axes, runs: pd.DataFrame, shown: float) -> None:
    runs = runs.iloc[np.argsort(-runs.mean(axis=1).to_numpy(), kind="stable")]
    rank = np.arange(len(runs)) + 1
    axes.hlines(rank, runs.min(axis=1), runs.max(axis=1), color=style.PALE, linewidth=0.6)
    for (name, values), marker in zip(runs.items(), "ox+" * len(runs.columns), strict=False):
        axes.plot(values, rank, marker, color=style.PLAIN, ms=4, mfc="none", mew=0.8, label=name)
    axes.axvline(shown, color=style.GREY, linewidth=1)
    axes.set(xlabel="probability", ylabel="edges, by their mean probability")
    axes.invert_yaxis()
    axes.legend(
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=3,
        frameon=False,
        columnspacing=0.5,
        handletextpad=0,
    )
