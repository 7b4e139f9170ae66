"""What the stored results say about gene networks."""

import pandas as pd

from ennui.plots import words

ORGANISMS = {"arth800.expr": "Arabidopsis", "tcell.10": "T cells", "tcell.34": "T cells"}
SIMULATED = " (simulated)"


def experiment_name(name: str) -> str:
    """DREAM4 stands among the real data, but is simulated, and must be called so."""
    if name.startswith("dream4"):
        return name.replace("dream4", "DREAM4") + SIMULATED
    if name == "planted":
        return f"a planted network{SIMULATED}"
    organism = ORGANISMS.get(name)
    return f"{organism} ({name.removesuffix('.expr')})" if organism else name


def verdict(agreement: pd.Series, auc: pd.DataFrame) -> str:
    """The plain answer, from BCHC's agreement with itself and its AUCs, both by experiment."""
    if (unstable := agreement[agreement < 0.5]).size:
        return (
            f"**Not reliably. On {words.listed(unstable.index)}, two runs of the paper's search, "
            "BCHC, disagree on most of the edges that they draw.**"
        )
    agree = f"On {words.listed(agreement.index)}, runs of the paper's search, BCHC, mostly agree"
    if (auc["low"].reindex(agreement.index) > 0.5).all():
        return f"**Yes. {agree}, and rank the true edges better than guessing.**"
    return f"**Unclear. {agree}, but their edges are not shown to be the true ones.**"


def evidence(name: str, agreement: float, scores: pd.DataFrame) -> str:
    """What is known of BCHC on one experiment. `scores` are that experiment's."""
    value = scores.set_index(["model", "metric"])["value"]
    said = f"On {words.text(name)}, two runs share {agreement:.0%} of their edges"
    if ("bchc", "auc") in value:
        said += (
            f"; the AUC for the true edges is {value['bchc', 'auc']:.2f}, against "
            f"{value['lagged_correlation', 'auc']:.2f} for plain correlation"
        )
    if ("bchc", "r2") in value:
        said += (
            f"; the network predicts a new replicate with an R² of {value['bchc', 'r2']:z.2f}, "
            f"against {value['own_past_alone', 'r2']:z.2f} from each gene's own past"
        )
    return f"{said}."
