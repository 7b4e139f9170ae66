"""For each approach and scope, the model to boost: the best on inner folds that takes weights."""

import json

import pandas as pd

from ennui.core.study import Study
from ennui.evaluation.scoring import pick


def run(study: Study) -> None:
    boostable = [
        study.load(f"models/{model}/winners")
        for model in sorted(study.params.models)
        if study.load_json(f"models/{model}/about")["boostable"]
    ]
    bases = {}
    if boostable:
        for best in pick(pd.concat(boostable, ignore_index=True), "scope", "approach").itertuples():
            settings = {"base": best.model, "base_settings": json.loads(best.settings)}
            bases[f"{best.scope} {best.approach}"] = settings
    study.save_json("boosters/bases", bases)
