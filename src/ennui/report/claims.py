"""The ledger of the thesis's claims: what each says, and how to measure it on a table of scores."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from ennui.core.study import GUESSES
from ennui.plots import words

PRIVATE = (
    "Not on the thesis's data, which are private. Other data show only whether it carries over."
)


class Results(NamedTuple):
    scores: pd.DataFrame  # the published ones, or ours under the thesis protocol
    binnings: pd.DataFrame | None  # each one's best accuracy and class counts, if they were run


class Claim(NamedTuple):
    claim: str
    where: str
    measure: Callable[[Results], str] | None
    checkable: str = PRIVATE
    needs: tuple[str, ...] = ()  # the models that it is about

    def measured(self, results: Results) -> str:
        if absent := sorted(set(self.needs) - set(results.scores["model"])):
            return f"not run: {words.listed(map(words.family, absent))}"
        return self.measure(results) if self.measure else ""


def _best(results: Results, metric: str = "f1") -> pd.Series:
    return results.scores[results.scores["metric"] == metric].groupby("model")["value"].max()


def _shown(score: pd.Series, digits: int = 3) -> str:
    flag = words.constant(score)
    return f"{score['value']:.{digits}f}" + f" ({flag})" * bool(flag)


def _best_shown(results: Results, model: str, metric: str = "f1", digits: int = 3) -> str:
    best = words.best_rows(results.scores[results.scores["metric"] == metric]).loc[model]
    weak = model == "adaboost" and best.get("outdated", False)
    return _shown(best, digits) + " (its base may have been too weak)" * bool(weak)


def majority_share(binnings: pd.DataFrame, column: str = "counts") -> pd.Series:
    """The accuracy of always naming the commonest class, by binning. Counts may be as in 7/3."""
    counts = binnings.set_index("binning")[column].astype(str).str.split("/").explode().astype(int)
    return counts.groupby("binning").max() / counts.groupby("binning").sum()


def _network_accuracy(results: Results) -> str:
    best = _best(results, "accuracy")
    share = best.get("always_positive") or majority_share(results.binnings)["two_intervals"]
    network = _best_shown(results, "ann", "accuracy", 2)
    return f"accuracy {network}, always the commoner class {max(share, 1 - share):.2f}"


def _binning(results: Results) -> str:
    if results.binnings is None:
        return ""
    accuracy = results.binnings.set_index("binning")["accuracy"]
    best = accuracy.idxmax()
    return (
        f"best: {words.BINNINGS[best]}, accuracy {accuracy[best]:.2f}, always the commonest class "
        f"{majority_share(results.binnings)[best]:.2f}"
    )


def _network_rank(results: Results) -> str:
    if "ann" not in (best := _best(results).drop(GUESSES, errors="ignore")):
        return "first; its score is on a missing page"
    return f"rank {best.rank(ascending=False, method='min')['ann']:.0f} of {len(best)}"


def _spectral(results: Results) -> str:
    best = _best(results)
    always = f", always positive {best['always_positive']:.3f}" if "always_positive" in best else ""
    return f"F1 {_best_shown(results, 'spectral')}{always}"


def _against_tree(model: str) -> Callable[[Results], str]:
    return lambda results: (
        f"F1 {_best_shown(results, model)} against {_best_shown(results, 'tree')}"
    )


def _tree_by_approach(results: Results) -> str:
    tree = results.scores.query("model == 'tree' and metric == 'f1'").sort_values("approach")
    return "F1 " + ", ".join(_shown(score) for _, score in tree.iterrows())


CLAIMS = [
    Claim(
        "A network can tell boredom from a phone",
        "Abstract, chapter 6",
        _network_accuracy,
        needs=("ann",),
    ),
    Claim("Two equal intervals of the rating give the best accuracy", "Table 3.6", _binning),
    Claim("The network has the highest F1", "Chapter 6", _network_rank, needs=("ann",)),
    Claim(
        "Spectral clustering is among the best models",
        "Section 5.1.2, Table 5.12",
        _spectral,
        needs=("spectral",),
    ),
    Claim(
        "The forest does worse than a single tree",
        "Tables 5.6 and 5.7, chapter 6",
        _against_tree("forest"),
        needs=("forest", "tree"),
    ),
    Claim(
        "AdaBoost does not improve on a single tree",
        "Tables 5.6 and 5.8, chapter 6",
        _against_tree("adaboost"),
        needs=("adaboost", "tree"),
    ),
    Claim(
        "The tree does best in approach 2, and worst in 3",
        "Table 5.6",
        _tree_by_approach,
        needs=("tree",),
    ),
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


def ledger(published: Results, ours: dict[str, Results]) -> pd.DataFrame:
    """`ours` holds each data set's results under its title. Challengers are not the thesis's."""
    of_thesis = f"protocol == 'thesis' and (approach.notna() or model in {GUESSES})"
    comparable = {title: r._replace(scores=r.scores.query(of_thesis)) for title, r in ours.items()}
    sources = {"published": published, **comparable}
    return pd.DataFrame(
        {"claim": claim.claim, "where": claim.where}
        | {name: claim.measured(results) for name, results in sources.items()}
        | {"can it be checked?": claim.checkable}
        for claim in CLAIMS
    )
