"""The real pipeline, through DVC, on the quick profile."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ennui
from ennui import models
from ennui.evaluation.metrics import METRICS

BIN = Path(sys.executable).parent
HOSTILE = "<script>alert(1)</script> $x^$ *cost*"


def call(folder, program, *arguments):
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        [BIN / program, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def repro(folder, *arguments):
    """The stages that ran."""
    return re.findall(r"Running stage '(.+)'", call(folder, "dvc", "repro", *arguments))


def reports(folder):
    return {p: p.read_bytes() for p in (folder / "reports").rglob("*") if p.is_file()}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    parent = tmp_path_factory.mktemp("repro")
    call(parent, "ennui", "run", "--out", "a study", "--profile", "quick")
    return parent / "a study"


@pytest.fixture(scope="module")
def own_table(tmp_path_factory):
    """A small two-valued table with no time and no gaps, in which one feature matters."""
    parent, rng = tmp_path_factory.mktemp("table"), np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(300, 3)), columns=[HOSTILE, "=1+1", "steps"])
    rows["tense"] = np.where(rows[HOSTILE] + rng.normal(size=300) > 0, "yes", "no")
    rows["id"] = [f"secret{number // 15}" for number in range(300)]
    rows["name"], rows.loc[0, "steps"] = "Ms " + rows["id"], 7654.321
    rows["place"] = ["secret place", *rng.choice(["home", "${work}"], 299)]
    rows.to_excel(parent / "my ${rows}.xlsx", index=False)
    options = "--person id --rating tense --models logistic --profile quick --jobs 1 --out out"
    call(parent, "ennui", "run", "my ${rows}.xlsx", *options.split())
    return parent / "out"


def test_every_model_approach_and_protocol_is_scored(study):
    scores = pd.read_csv(study / "reports" / "scores.csv")
    assert list(scores)[:7] == ["protocol", "approach", "model", "metric", "value", "low", "high"]
    expected = {(model, approach) for model in models.names() for approach in (1, 2, 3)}
    expected |= {(model, 0) for model in ("selected", "always_positive", "person_mean")}
    groups = scores.fillna({"approach": 0}).groupby(["protocol", "metric"])
    protocols = ["new_people", "thesis", "thesis_unshuffled"]
    assert set(groups.groups) == {(protocol, m) for protocol in protocols for m in METRICS}
    for _, rows in groups:
        assert sorted(zip(rows["model"], rows["approach"], strict=True)) == sorted(expected)
    assert scores["value"].between(scores["low"], scores["high"]).all()


def test_dvc_shows_the_metrics_and_the_plot(study):
    assert "new_people.auc" in call(study, "dvc", "metrics", "show")
    assert "label_spreading" in call(study, "dvc", "plots", "show", "--json")


def test_every_page_says_that_it_is_simulated_and_gives_its_budget(study):
    pages = [*study.glob("reports/**/*.html"), *study.glob("reports/chapters/*.ipynb")]
    assert len(pages) == 1 + 2 * (3 + 3 + 14 + 1)
    for page in pages:
        text = page.read_text(encoding="utf-8")
        assert "Simulated data" in text
        assert "profile quick" in text


def test_the_book_needs_no_network_and_has_no_broken_link(study):
    for page in study.glob("reports/**/*.html"):
        links = re.findall(r'(?:href|src)="(?!data:|#)([^"]+)"', page.read_text(encoding="utf-8"))
        assert len(links) > 20
        assert [link for link in links if not (page.parent / link).is_file()] == []


def test_reports_hold_no_local_path_and_no_id(study, own_table):
    for folder, an_id in ((study, b"simulated-0"), (own_table, b"secret")):
        for path, content in reports(folder).items():
            for private in (os.fsencode(folder.parent), os.fsencode(sys.prefix), an_id):
                assert private not in content, path


def test_a_second_repro_runs_nothing(study):
    assert repro(study) == []


def test_forced_stages_write_the_same_bytes_with_another_number_of_workers(study):
    before, params = reports(study), study / "params.yaml"
    params.write_text(re.sub(r"(?m)^jobs: 0", "jobs: 1", params.read_text()))
    searches = ["search@forest", "search@ann"]
    forced = ["approach2", "approach3", *searches, "scores", "model@forest", "book"]
    assert repro(study, "--force", "--single-item", *forced) == forced
    assert reports(study) == before
    assert repro(study) == []


def test_a_changed_figure_redraws_its_chapter_alone(study):
    source = study / "src" / "ennui" / "report" / "targets.py"
    source.write_text(source.read_text().replace("style.PLAIN", "style.INK"))
    assert repro(study) == ["binnings", "book"]


def test_a_users_table_is_scored_and_is_not_called_simulated(own_table):
    scores = pd.read_csv(own_table / "reports" / "scores.csv")
    headline = scores.query("model == 'selected' and protocol == 'new_people' and metric == 'auc'")
    assert headline["low"].item() > 0.5
    front = (own_table / "reports" / "index.html").read_text(encoding="utf-8")
    assert "detect tense" in front
    for page in own_table.glob("reports/**/*.html"):
        prose = re.sub(r'src="data:[^"]+"', "", page.read_text(encoding="utf-8"))
        assert not re.search("(?i)simulated|bored|7654", prose), page


def test_a_dataframe_gets_the_same_scores_in_one_call(own_table):
    rows = pd.read_excel(own_table / "input" / "table.xlsx")
    scores = ennui.run(
        rows, person="id", rating="tense", models="logistic", profile="quick", jobs=1
    )
    stored = pd.read_csv(own_table / "reports" / "scores.csv", dtype={"approach": "Int64"})
    pd.testing.assert_frame_equal(scores, stored)


def test_a_failure_in_an_edited_chapter_is_one_message_and_the_edit_stays(own_table):
    notebook = own_table / "notebooks" / "03_targets.ipynb"
    original = notebook.read_text()
    notebook.write_text(edited := original.replace("chapter.grid()", "1 / 0"))
    done = subprocess.run(
        [BIN / "ennui", "run", "--out", own_table], capture_output=True, text=True
    )
    assert (done.returncode, notebook.read_text()) == (1, edited)
    assert re.fullmatch(r"Error: The chapter targets failed .*division by zero\n", done.stderr)
    assert re.findall(r"Running stage '(.+)'", done.stdout) == ["binnings"]


def test_a_users_column_names_stay_text(own_table):
    page = (own_table / "reports" / "book" / "exploration.html").read_text(encoding="utf-8")
    assert page.count("&lt;script&gt;") >= 2
    assert "<script>" not in page
    assert "<em>cost</em>" not in page
    table = own_table / "reports" / "tables" / "exploration" / "descriptive.csv"
    assert "\n'=1+1," in table.read_text(encoding="utf-8")
