"""The terms that a stepwise model chose."""

import numpy as np
import pandas as pd

from ennui.models.linear.forward_selection import RIDGE, StepwiseClassifier


def chosen_terms(
    model: StepwiseClassifier, X: pd.DataFrame, y: pd.Series, people: pd.Series
) -> pd.DataFrame:
    """A row for each term, in the order of choice: the `columns` that it multiplies, by position,
    its `name`, and the ridge `penalty` on its weight. The model was fitted on these rows.

    The model keeps no penalties. At the optimum each is the likelihood's slope over the weight.
    """
    terms, z = model.path_.terms[: model.terms], model.path_.standardise(X.to_numpy(float))
    residual = y.to_numpy() - model.predict_proba(X, people.to_numpy())[:, 1]
    slopes = np.array([residual @ z[:, term].prod(axis=1) for term in terms])
    weights = model.path_.fits[len(terms)].weights[1:]
    penalty = np.divide(slopes, weights, out=np.full(len(terms), RIDGE), where=weights != 0)
    return pd.DataFrame(
        {
            "columns": [list(term) for term in terms],
            "name": [" \N{MULTIPLICATION SIGN} ".join(X.columns[list(term)]) for term in terms],
            "penalty": penalty.clip(min=RIDGE),  # rounding decides it where a weight is all but 0
        }
    )
