"""The benchmark's raw rows as Markdown."""

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, t

OURS = "ennui"
QUALITY = (
    f"A difference is {OURS} minus the peer, averaged over families and data sets, ± its standard "
    "error over seeds. A case is one family on one data set. It is worse if a one-sided paired "
    "t-test says so at 5%, which one case in twenty does by chance; the last column allows for "
    "the number of cases, by Benjamini and Hochberg's method."
)


def summary(rows: pd.DataFrame) -> str:
    parts, speed_ups = [], {}
    for data, of_data in rows.groupby("data"):
        lines = []
        for model, runs in of_data.groupby("model"):
            by_seed = runs.pivot(index="seed", columns="tool", values=["seconds", "f1", "auc"])
            seconds = by_seed["seconds"].sum()
            speed_ups[model, data] = seconds.drop(OURS).min() / seconds[OURS]
            lines.append(
                {
                    "Family": model,
                    "Candidates": runs["asked"].iloc[0],
                    "Seconds": _each(seconds, ".2f"),
                    "Speed-up": f"{speed_ups[model, data]:.1f}x",
                    "F1": _each(by_seed["f1"].mean(), ".3f"),
                    "F1 difference": _difference(by_seed["f1"]),
                    "AUC": _each(by_seed["auc"].mean(), ".3f"),
                    "AUC difference": _difference(by_seed["auc"]),
                }
            )
        parts += [f"## {data}", _table(pd.DataFrame(lines))]
    ratios = pd.Series(speed_ups)
    legend = (
        f"Triples are {' / '.join(sorted(set(rows['tool'])))}. Seconds are CPU time, summed over "
        "seeds, and the speed-up is over the faster peer. F1 and AUC are of the refitted winner on "
        f"held-out rows, averaged over seeds. A difference is {OURS} minus the peer with the "
        "better mean, paired by seed, ± its standard error."
    )
    verdict = (
        f"Speed-up: geometric mean {np.exp(np.log(ratios).mean()):.1f}x, "
        f"minimum {ratios.min():.1f}x ({', '.join(ratios.idxmin())}). "
        f"The plain libraries refused {rows['refused'].sum()} fits, which scored 0."
    )
    return "\n\n".join(
        [legend, *parts, verdict, "## Held-out scores", _table(_quality(rows)), QUALITY]
    )


def _quality(rows: pd.DataFrame) -> pd.DataFrame:
    lines = []
    for metric in ("f1", "auc"):
        scores = rows.pivot(index=["data", "model", "seed"], columns="tool", values=metric)
        for peer in scores.columns.drop(OURS):
            gaps = (scores[OURS] - scores[peer]).unstack("seed")
            p = t.cdf(gaps.mean(axis=1) / gaps.sem(axis=1), gaps.shape[1] - 1)
            p = np.nan_to_num(p, nan=1)  # where every seed is a tie
            lines.append(
                {
                    "Metric": metric.upper(),
                    "Peer": peer,
                    "Its mean": f"{scores[peer].mean():.3f}",
                    "Difference": f"{gaps.mean().mean():+.3f} ± {gaps.mean().sem():.3f}",
                    f"Worse, of {len(gaps)} cases": (p < 0.05).sum(),
                    "After correction": (false_discovery_control(p) < 0.05).sum(),
                }
            )
    return pd.DataFrame(lines)


def _each(by_tool: pd.Series, style: str) -> str:
    return " / ".join(format(value, style) for value in by_tool.sort_index())


def _difference(scores: pd.DataFrame) -> str:
    gaps = scores[OURS] - scores[scores.drop(columns=OURS).mean().idxmax()]
    return f"{gaps.mean():+.3f}" + (f" ± {gaps.sem():.3f}" if len(gaps) > 1 else "")


def _table(table: pd.DataFrame) -> str:
    lines = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
