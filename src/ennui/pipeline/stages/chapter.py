"""Run one notebook as one chapter."""

from ennui.core.study import Study
from ennui.pipeline.runner import run_notebook


def run(study: Study, notebook: str, chapter: str, *assignments: str) -> None:
    """Each assignment is `parameter=value`."""
    parameters = dict(assignment.split("=", 1) for assignment in assignments)
    source, target = study.root / notebook, study.reports / "chapters" / f"{chapter}.ipynb"
    for kind in ("figures", "tables"):
        (study.reports / kind / chapter).mkdir(parents=True, exist_ok=True)
    run_notebook(source, target, parameters)
