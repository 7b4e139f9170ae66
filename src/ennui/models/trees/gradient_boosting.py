"""A challenger: XGBoost, which learns at each split where a missing value belongs."""

from xgboost import XGBClassifier

from ennui.models.family import Family, Prediction, Split, one_by_one
from ennui.models.space import Choice, Integer, Settings, Space, key

MOST_ROUNDS = 150


def space(rows: int, features: int) -> Space:
    return {"n_estimators": Integer(10, MOST_ROUNDS), "max_depth": Choice(1, 2, 4, 6)}


def build(settings: Settings, seed: int) -> XGBClassifier:
    return XGBClassifier(**settings, max_bin=64, n_jobs=1, random_state=seed)


def predict(settings: Settings, split: Split) -> Prediction:
    """Fewer rounds are the start of a longer run."""
    rounds = settings["n_estimators"]
    longest = settings | {"n_estimators": max(rounds, MOST_ROUNDS)}
    booster = split.shared(
        ("trees", key(longest)),
        lambda: build(longest, split.seed).fit(split.x_train, split.y_train).get_booster(),
    )
    score = booster.inplace_predict(split.x_test, iteration_range=(0, rounds))
    return Prediction(score.astype(float))


FAMILY = Family(
    name="gradient_boosting",
    title="Gradient boosting",
    paradigm="supervised",
    space=space,
    build=build,
    batch=one_by_one(predict),
    fixed={"learning_rate": 0.08, "min_child_weight": 5, "colsample_bytree": 0.7},
    features="raw",
)
