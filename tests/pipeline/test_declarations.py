"""What dvc.yaml says that a stage depends on is what the stage really uses."""

import ast
import copy
import json
from pathlib import Path

import pytest
from dvc.repo import Repo

from ennui import models
from ennui.core.errors import InputError
from ennui.core.params import Section, read_yaml, validate
from ennui.data.simulate import simulate
from ennui.pipeline import outputs

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "src"


@pytest.fixture(scope="module")
def every_stage():
    with Repo(str(ROOT), config={"core": {"no_scm": True}}) as repo:
        return [stage for stage in repo.index.stages if stage.cmd]


@pytest.fixture(scope="module")
def stages(every_stage):
    return {stage.name: stage for stage in every_stage if Path(stage.path).parent == ROOT}


def imported_by(code):
    """The project's own files that some code imports."""
    for node in ast.walk(ast.parse(code)):
        names = [alias.name for alias in getattr(node, "names", []) if isinstance(alias, ast.alias)]
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{name}" for name in names]
        for name in names:
            parts = name.split(".")
            for depth in range(1, len(parts) + 1):
                path = SOURCE.joinpath(*parts[:depth])
                yield from filter(Path.exists, [path.with_suffix(".py"), path / "__init__.py"])


def needed_by(command):
    _, script, name, *arguments = command.split()
    pending = [ROOT / script, SOURCE / "ennui" / "stages" / f"{name}.py"]
    if name == "search":
        pending.append(SOURCE / "ennui" / "models" / f"{arguments[0]}.py")
    if name == "companion":
        pending.append(SOURCE / "ennui" / "companions" / arguments[0] / f"{arguments[1]}.py")
    if name == "companion_chapters":
        arguments = [f"notebooks/companions/{arguments[0]}/{arguments[0]}.ipynb"]
    if name in ("chapter", "companion_chapters"):
        cells = json.loads((ROOT / arguments[0]).read_bytes())["cells"]
        for cell in (cell for cell in cells if cell["cell_type"] == "code"):
            pending += imported_by("".join(cell["source"]))
    found = set()
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            pending += imported_by(path.read_bytes())
    found.remove(SOURCE / "ennui" / "__init__.py")  # it only names what Python users import
    return {path for path in found if len(ast.parse(path.read_bytes()).body) > 1}


def test_declared_dependencies_cover_the_imports(every_stage):
    watching = [stage for stage in every_stage if not stage.always_changed]
    assert len(watching) > 80
    for stage in watching:
        declared = [Path(dependency.fs_path) for dependency in stage.deps]
        missed = [p for p in needed_by(stage.cmd) if not any(p.is_relative_to(d) for d in declared)]
        assert not missed, stage.addressing


def test_no_fitting_stage_depends_on_a_notebook_or_on_report_code(stages):
    fitting = [s for s in stages.values() if s.cmd.split()[2] not in ("chapter", "book")]
    assert len(fitting) == 28
    for dependency in (d.def_path for stage in fitting for d in stage.deps):
        assert not dependency.startswith(("notebooks", "reports/chapters", "src/ennui/report"))


@pytest.mark.filterwarnings("ignore:_NoneStep")  # DVC's own use of pygtrie
def test_the_main_pipeline_reaches_only_the_companions_chapters(stages):
    """It must need neither their data nor their libraries."""
    index, found, pending = stages["book"].repo.index, set(), list(stages.values())
    while pending:
        found.add(stage := pending.pop())
        pending += set(index.graph.successors(stage)) - found
    others = [stage for stage in found if stage.cmd and stage.name not in stages]
    assert [stage.name for stage in others] == ["chapters"] * 5
    for stage in [*others, *stages.values()]:
        assert not any(
            p.is_relative_to(SOURCE / "ennui" / "companions") for p in needed_by(stage.cmd)
        )


def test_dvc_deletes_no_report_and_the_stage_clears_the_same_ones(every_stage):
    for stage in every_stage:
        reports = [out for out in stage.outs if out.def_path.startswith("reports/")]
        assert all(out.persist for out in reports), stage.addressing
        if not stage.always_changed:
            cleared = [f"reports/{name}" for name in outputs.of_stage(*stage.cmd.split()[2:])]
            assert sorted(out.def_path for out in reports) == sorted(cleared)


def test_imports_run_one_way():
    layers = ["core", "data", "models", "search", "evaluation", "phone", "report"]
    for height, layer in enumerate(layers):
        for path in (SOURCE / "ennui" / layer).rglob("*.py"):
            used = {
                p.relative_to(SOURCE / "ennui").parts[0] for p in imported_by(path.read_bytes())
            }
            assert used <= {"__init__.py", *layers[: height + 1]}, path


class Watched:
    """Parameters that note which of their keys are read."""

    def __init__(self, section, read, path=""):
        self.section, self.read, self.path = section, read, path

    def __getattr__(self, name):
        value = getattr(self.section, name)
        path = self.path + ("profiles.standard" if name == "budget" else name)
        if isinstance(value, Section):
            return Watched(value, self.read, f"{path}.")
        self.read.update(["models", "boosters"] if name == "all_models" else [path])
        return value


def test_fitting_stages_declare_the_keys_that_they_read_and_no_others(stages, in_process):
    study = in_process(simulate().table().iloc[::5].reset_index(drop=True), ["svm"], ["adaboost"])
    params = study.params
    order = "folds targets approach1 approach2 approach3 search@svm bases boost@adaboost"
    order += " scores evidence export"
    for name in order.split():
        read = set()
        vars(study)["params"] = Watched(params, read)
        study.stage(*stages[name].cmd.split()[2:])
        declared = {key for dependency in stages[name].params for key in dependency.params}
        if "@" in name:  # a search looks up its own entry in these two
            read = read - {"models", "boosters"}
            declared = {key for key in declared if not key.endswith(name.partition("@")[2])}
        covering = {key: [d for d in declared if f"{key}.".startswith(f"{d}.")] for key in read}
        assert {key for key, found in covering.items() if not found} <= {"jobs"}, name
        assert {d for found in covering.values() for d in found} == declared, name


def test_every_family_is_listed_and_has_a_lesson():
    params = validate(read_yaml(ROOT / "params.yaml"))
    assert sorted(params.all_models) == sorted(models.names())
    assert set(read_yaml(ROOT / "notebooks" / "models.yaml")) == set(models.names())


def test_the_thesis_profile_is_the_thesiss_budget():
    budget = validate(read_yaml(ROOT / "params.yaml")).profiles["thesis"]
    assert (budget.search.population, budget.search.generations, budget.folds.rows) == (70, 50, 10)


@pytest.mark.parametrize(
    ("change", "named"),
    [({"sede": 1}, "sede"), ({"profile": "fast"}, "quick"), ({"jobs": -2}, "jobs")],
)
def test_a_wrong_parameter_is_named(change, named):
    params = copy.deepcopy(read_yaml(ROOT / "params.yaml"))
    with pytest.raises(InputError, match=named):
        validate({**params, **change})


def test_a_wrong_setting_of_a_model_is_named():
    with pytest.raises(InputError, match=r"epoch\. It takes epochs"):
        models.check("ann", {"epoch": 3})


def test_source_notebooks_hold_no_output():
    notebooks = list((ROOT / "notebooks").rglob("*.ipynb"))
    assert len(notebooks) >= 7
    for path in notebooks:
        assert not any(cell.get("outputs") for cell in json.loads(path.read_bytes())["cells"])
