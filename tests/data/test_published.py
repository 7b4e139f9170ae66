from pathlib import Path

import pandas as pd
import pytest

PUBLISHED = Path(__file__).parents[2] / "data" / "published"
KEYS = {
    "scores": ["model", "approach", "metric"],
    "settings": ["model", "approach", "parameter"],
    "targets": ["binning"],
    "features": ["feature"],
    "derived": ["feature", "statistic", "against"],
    "imputation": ["feature", "regressor"],
    "selection": ["fold"],
}


def published(name):
    return pd.read_csv(PUBLISHED / f"{name}.csv")


@pytest.mark.parametrize("name", KEYS)
def test_each_fact_is_given_once_with_its_source(name):
    table = published(name)
    assert not table.duplicated(KEYS[name]).any()
    assert table.source.str.match(r"(Table|Section) [\dB]\.\d|Abstract").all()


def test_the_tables_agree_with_each_other():
    assert set(published("imputation").feature) < set(published("features").feature)
    assert set(published("settings").model) < set(published("scores").model)
    assert {sum(map(int, counts.split("/"))) for counts in published("targets").counts} == {1503}
