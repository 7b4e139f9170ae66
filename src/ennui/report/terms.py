"""The terms that a stepwise model chose."""

import numpy as np
import pandas as pd

from ennui.models.linear.forward_selection import RIDGE, StepwiseClassifier
from ennui.report import privacy


def chosen_terms(
    model: StepwiseClassifier, X: pd.DataFrame, y: pd.Series, people: pd.Series
) -> pd.DataFrame:
    """A row for each term of a model that was fitted on these rows, in the order of choice.

    It has the `columns` that the term multiplies, by position, its `name`, whether it rests on
    enough people to be `publishable`, and the ridge `penalty` on its weight. The model keeps no
    penalties, but at the optimum each is the log-likelihood's slope divided by the weight.
    """
    terms, z = model.path_.terms[: model.terms], model.path_.standardise(X.to_numpy(float))
    residual = y.to_numpy() - model.predict_proba(X, people.to_numpy())[:, 1]
    slopes = np.array([residual @ z[:, term].prod(axis=1) for term in terms])
    weights = model.path_.fits[len(terms)].weights[1:]
    penalty = np.divide(slopes, weights, out=np.full(len(terms), RIDGE), where=weights != 0)
    public = set(privacy.publishable(X.iloc[:, np.unique(np.concatenate(terms))], people))
    return pd.DataFrame(
        {
            "columns": [list(term) for term in terms],
            "name": [" \N{MULTIPLICATION SIGN} ".join(X.columns[list(term)]) for term in terms],
            "publishable": [public.issuperset(X.columns[list(term)]) for term in terms],
            "penalty": penalty.clip(min=RIDGE),  # rounding decides it where a weight is all but 0
        }
    )
