"""Run a companion's notebook once for each source of data that it has published results for."""

from ennui.core.study import Study
from ennui.pipeline.stages import chapter


def run(study: Study, name: str) -> None:
    for stamp in sorted(study.reports.glob(f"{name}/*/stamp.json")):
        source, notebook = stamp.parent.name, f"notebooks/companions/{name}/{name}.ipynb"
        chapter.run(study, notebook, f"{name}/{source}", f"source={source}")
