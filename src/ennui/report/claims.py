"""The ledger of the thesis's claims: what each says, and how to measure it on a table of scores."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from ennui.report.page import words

PRIVATE = (
    "Not on the thesis's data, which are private. Other data show only whether it carries over."
)


class Claim(NamedTuple):
    claim: str
    where: str
    measure: Callable[[pd.DataFrame], str] | None  # of the thesis protocol's or published scores
    checkable: str = PRIVATE


def _best(scores: pd.DataFrame, metric: str = "f1") -> pd.Series:
    return scores[scores["metric"] == metric].groupby("model")["value"].max()


def _network_accuracy(scores: pd.DataFrame) -> str:
    return f"accuracy {_best(scores, 'accuracy')['ann']:.2f}"


def _network_rank(scores: pd.DataFrame) -> str:
    if "ann" not in (best := _best(scores).drop(words.GUESSES, errors="ignore")):
        return "first; its score is on a missing page"
    return f"rank {best.rank(ascending=False, method='min')['ann']:.0f} of {len(best)}"


def _spectral(scores: pd.DataFrame) -> str:
    best = _best(scores)
    always = f", always positive {best['always_positive']:.3f}" if "always_positive" in best else ""
    return f"F1 {best['spectral']:.3f}{always}"


def _against_tree(model: str) -> Callable[[pd.DataFrame], str]:
    return lambda scores: "F1 {:.3f} against {:.3f}".format(*_best(scores)[[model, "tree"]])


def _tree_by_approach(scores: pd.DataFrame) -> str:
    tree = scores.query("model == 'tree' and metric == 'f1'").sort_values("approach")
    return "F1 " + ", ".join(f"{value:.3f}" for value in tree["value"])


CLAIMS = [
    Claim("A network can tell boredom from a phone", "Abstract, chapter 6", _network_accuracy),
    Claim("The network has the highest F1", "Chapter 6", _network_rank),
    Claim("Spectral clustering is among the best models", "Section 5.1.2, Table 5.12", _spectral),
    Claim(
        "The forest does worse than a single tree",
        "Tables 5.6 and 5.7, chapter 6",
        _against_tree("forest"),
    ),
    Claim(
        "AdaBoost does not improve on a single tree",
        "Tables 5.6 and 5.8, chapter 6",
        _against_tree("adaboost"),
    ),
    Claim("The tree does best in approach 2, and worst in 3", "Table 5.6", _tree_by_approach),
    Claim(
        "People are less bored on Christmas Day",
        "Chapter 6",
        None,
        "No. It gives no number, and the day of the month that it rests on covers other days too.",
    ),
    Claim(
        "Random newcomers would help the genetic search",
        "Chapter 6, as a proposal",
        None,
        "Yes, as a matter of method. The manual's page on the method has the trial.",
    ),
]


def ledger(published: pd.DataFrame, ours: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """`ours` holds each data set's scores under its title. Challengers are not the thesis's."""
    comparable = {
        title: s[
            (s["protocol"] == "thesis") & (s["approach"].notna() | s["model"].isin(words.GUESSES))
        ]
        for title, s in ours.items()
    }
    return pd.DataFrame(
        {"claim": claim, "where": where}
        | {
            name: measure(s) if measure else ""
            for name, s in {"published": published, **comparable}.items()
        }
        | {"can it be checked?": checkable}
        for claim, where, measure, checkable in CLAIMS
    )
