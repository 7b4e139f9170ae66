"""What `verify` makes of another processor. test_repro.py runs it for real."""

import pandas as pd
import pytest

from ennui.core.study import read_json, write_csv, write_json
from ennui.pipeline import project, verify


def scores(spectral=0.5, tree=0.5):
    rows = {"model": ["spectral", "tree"], "value": [spectral, tree], "low": 0.1, "high": 0.9}
    return pd.DataFrame({"protocol": "new_people", "approach": "1", "metric": "auc"} | rows)


def outcome_of(tmp_path, monkeypatch, recorded, recomputed, reported, elsewhere=True):
    for module in (project, verify):
        monkeypatch.setattr(module, "repro", lambda *_: None)
    monkeypatch.setattr(verify, "recompute", lambda _: recomputed)
    study = project.run(tmp_path)
    write_csv(study.reports / "scores.csv", recorded)
    stamp = verify.record(tmp_path) / "stamp.json"
    if elsewhere:
        write_json(stamp, read_json(stamp) | {"processor": "another"})
    write_csv(study.reports / "scores.csv", reported)
    return verify.verify(tmp_path)


@pytest.mark.parametrize(
    ("elsewhere", "recomputed", "reported", "passes"),
    [
        (True, scores(0.6), scores(), True),
        (True, scores(0.6), scores(0.6), True),
        (True, scores(0.6), scores(0.7), False),
        (True, scores(), scores(0.6), False),
        (True, scores(tree=0.6), scores(), False),
        (True, scores()[1:], scores(), False),
        (False, scores(0.6), scores(), False),
    ],
)
def test_only_spectral_clustering_on_another_processor_is_excused(
    tmp_path, monkeypatch, elsewhere, recomputed, reported, passes
):
    outcome = outcome_of(tmp_path, monkeypatch, scores(), recomputed, reported, elsewhere)
    assert outcome.passed == passes
    assert outcome.lines[-1].endswith("apart from spectral clustering.") == passes


@pytest.mark.parametrize(
    ("picked", "passes"), [("spectral, approach 1", True), ("stepwise", False)]
)
def test_selected_is_excused_only_where_it_is_spectral(tmp_path, monkeypatch, picked, passes):
    def selected(value):
        return scores(value).assign(model=["selected", "tree"], picked=[picked, None])

    assert (
        outcome_of(tmp_path, monkeypatch, selected(0.5), selected(0.6), selected(0.5)).passed
        == passes
    )
