"""What `verify` makes of another processor. test_repro.py runs it for real."""

import pandas as pd
import pytest

from ennui import project
from ennui.core.study import read_json, write_csv, write_json
from ennui.project import verify


def scores(spectral=0.5, tree=0.5):
    rows = {"model": ["spectral", "tree"], "value": [spectral, tree], "low": 0.1, "high": 0.9}
    return pd.DataFrame({"protocol": "new_people", "approach": "1", "metric": "auc"} | rows)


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
    for module in (project, verify):
        monkeypatch.setattr(module, "repro", lambda *_: None)
    monkeypatch.setattr(verify, "recompute", lambda _: recomputed)
    study = project.run(tmp_path)
    write_csv(study.reports / "scores.csv", scores())
    stamp = verify.record(tmp_path) / "stamp.json"
    if elsewhere:
        write_json(stamp, read_json(stamp) | {"processor": "another"})
    write_csv(study.reports / "scores.csv", reported)
    outcome = verify.verify(tmp_path)
    assert outcome.passed == passes
    assert outcome.lines[-1].endswith("apart from spectral clustering.") == passes
