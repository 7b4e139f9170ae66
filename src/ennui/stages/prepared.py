"""Load what the approach stages wrote."""

from dataclasses import replace

from ennui.core.study import Study
from ennui.evaluation.folds import Scope
from ennui.evaluation.nested import Rows


def load_rows(study: Study, approach: int, scope: Scope) -> Rows:
    if approach == 3:
        features = study.load(f"approaches/3/{scope.name}-features")
        kept = features[features["kept"]].groupby("fold")["feature"].agg(list).to_dict()
        return replace(load_rows(study, 2, scope), kept=kept)
    y = study.load("folds")["positive"].to_numpy(int)
    return Rows(study.load(f"approaches/{approach}/{scope.name}"), y, study.params.seed)
