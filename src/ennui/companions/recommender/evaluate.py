"""A stage: how well each ranker orders a listener's held-out ratings."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import ndcg_score

from ennui.companions.recommender import music
from ennui.companions.recommender.hybrid import Hybrid
from ennui.companions.recommender.mood import emotion_codes
from ennui.companions.recommender.rankers import FEATURES, Bayes, Neighbours, Popularity, Ranker
from ennui.companions.recommender.recommend import ranker_input, track_moods
from ennui.companions.recommender.settings import Settings
from ennui.companions.recommender.simulate import simulate_music
from ennui.companions.recommender.split import train_test_masks, untimed
from ennui.companions.shared import protocols
from ennui.companions.shared.run import CompanionRun
from ennui.core.errors import InputError
from ennui.data.table import FEWEST_PEOPLE
from ennui.evaluation.intervals import mean_over_people
from ennui.evaluation.metrics import auc

TOP = 5  # of NDCG
PAIRS = [
    ("bayes", "random"),
    ("bayes", "bayes_median_cut"),
    ("bayes_and_mood", "bayes"),
    ("hybrid", "hybrid_without_mood"),
    *(("hybrid", other) for other in ("random", "popularity", "neighbours", "bayes")),
]


def compute(run: CompanionRun) -> None:
    settings = run.settings(Settings)
    found = (
        [simulate_music(settings.seed)]
        if run.simulated
        else list(map(music.read_collection, music.collections(run.data("music"))))
    )
    scores, differences, facts = [], [], {}
    for name, _, tracks, given in found:
        catalogue = music.usable(tracks)
        # A track that the listener has rated before would be no recommendation.
        first = given.drop_duplicates(["listener", "track"])
        try:
            ratings = ranker_input(catalogue, first, music.lowest_liked(given["rating"]))
            each = pd.concat(by_listener(catalogue, ratings, settings)).assign(data=name)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        scores.append(_means(each, ["protocol", "model", "metric", "data"], (0, 1)))
        differences.append(_differences(each.query("protocol == 'known_people'")))
        listeners = ratings["listener"].nunique()
        facts[name] = {
            "tracks": len(catalogue),
            "ratings": len(ratings),
            "repeated": len(given) - len(first),
            "of unknown tracks": len(first) - len(ratings),
            "liked": ratings["liked"].mean() if listeners >= FEWEST_PEOPLE else np.nan,
            "listeners": listeners,
            "listeners split at random": ratings.loc[untimed(ratings), "listener"].nunique(),
            "listeners scored": each["listener"].nunique(),
            "above the cut in arousal": (catalogue["arousal"] > settings.cut).mean(),
            "above the cut in valence": (catalogue["valence"] > settings.cut).mean(),
        }
    run.save_aggregate("evaluate/scores", protocols.long_form(pd.concat(scores)))
    run.save_aggregate("evaluate/differences", pd.concat(differences))
    run.save_aggregate(
        "evaluate/data", pd.DataFrame.from_dict(facts, "index").reset_index(names="data")
    )
    run.save_json("evaluate/about", {"credit": "; ".join(dict.fromkeys(m.credit for m in found))})


def by_listener(
    catalogue: pd.DataFrame, ratings: pd.DataFrame, settings: Settings
) -> Iterator[pd.DataFrame]:
    """Both protocols score each listener's held-out third, if it holds a like and a dislike."""
    people = ratings.rename(columns={"listener": "person", "liked": "truth"})
    known, held_out = (ratings[mask] for mask in train_test_masks(ratings, settings.seed))
    held_out = held_out[held_out.groupby("listener")["liked"].transform("nunique") == 2]
    if held_out.empty:
        raise InputError("No listener has both a like and a dislike among their held-out ratings.")
    splits = [("known_people", known, held_out)]
    if (count := min(settings.folds, ratings["listener"].nunique())) > 1:
        splits += [
            ("new_people", ratings.iloc[fold.train], held_out[held_out.index.isin(fold.test)])
            for fold in protocols.folds("new_people", people, count, settings.seed)
        ]
    with_moods = held_out[list(music.MOODS)].notna().any(axis=None)
    for protocol, train, test in splits:
        for model, score in _models(
            catalogue, train.reset_index(drop=True), settings, with_moods
        ).items():
            for listener, own in test.groupby("listener"):
                liked, moods = own["liked"].to_numpy(), own[list(music.MOODS)].to_numpy()
                ranked = score(listener, own["row"].to_numpy(), moods).round(12)
                values = {"auc": auc(liked, ranked), "ndcg": ndcg_score([liked], [ranked], k=TOP)}
                found = pd.DataFrame(values.items(), columns=["metric", "value"])
                yield found.assign(protocol=protocol, model=model, listener=listener)


def _models(
    catalogue: pd.DataFrame, train: pd.DataFrame, settings: Settings, with_moods: bool
) -> dict[str, Callable[[str, np.ndarray, np.ndarray], np.ndarray]]:
    """Each ranker's scoring function. `random` is a constant, as both metrics average over ties."""
    bayes = Bayes(catalogue, train, settings.cuts)
    found = {
        "random": lambda listener, rows, moods: np.zeros(len(rows)),
        "popularity": Popularity(catalogue, train).score,
        "neighbours": Neighbours(catalogue, train, settings.neighbours).score,
        "bayes": bayes.score,
        "bayes_median_cut": Bayes(catalogue, train, catalogue[FEATURES].median().to_numpy()).score,
    }
    if with_moods:
        found["bayes_and_mood"] = partial(
            _filtered, bayes, emotion_codes(*track_moods(catalogue).T)
        )
        found["hybrid_without_mood"] = Hybrid(
            catalogue, train.assign(**dict.fromkeys(music.MOODS, 0.0))
        ).score
    return found | {"hybrid": Hybrid(catalogue, train).score}


def _filtered(
    ranker: Ranker, emotions: np.ndarray, listener: str, rows: np.ndarray, moods: np.ndarray
) -> np.ndarray:
    """The tracks that the filter would keep go before all others."""
    kept = (emotions[rows] == emotion_codes(*moods.T)) & np.isfinite(moods).all(axis=1)
    return ranker.score(listener, rows, moods) + kept


def _means(each: pd.DataFrame, keys: list[str], limits: tuple[int, int]) -> pd.DataFrame:
    return pd.DataFrame(
        dict(zip(keys, names, strict=True)) | mean_over_people(values.to_numpy(), limits)
        for names, values in each.groupby(keys, sort=False)["value"]
    ).drop(columns="folds")


def _differences(each: pd.DataFrame) -> pd.DataFrame:
    wide = each.pivot(index=["data", "metric", "listener"], columns="model", values="value")
    paired = pd.concat(
        (wide[model] - wide[baseline]).reset_index(name="value").assign(model=model, less=baseline)
        for model, baseline in PAIRS
        if model in wide and baseline in wide
    )
    return _means(paired, ["data", "model", "less", "metric"], (-1, 1))
