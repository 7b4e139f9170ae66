import ast
import io
import json
import os
from contextlib import redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import settings
from matplotlib import rc_context
from PIL import Image
from sklearn.datasets import make_classification
from sklearn.preprocessing import minmax_scale

from ennui.models.family import Split
from ennui.models.space import draw

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("ENNUI_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("set ENNUI_DATA to the folder of public data sets")
    return folder


@pytest.fixture(scope="session")
def make_split():
    """A learnable split and its test labels."""

    def make(rows=240, features=8, seed=0):
        x, y = make_classification(rows, features, n_informative=4, flip_y=0.1, random_state=seed)
        x, cut = minmax_scale(x), rows * 3 // 4
        return Split(x[:cut].copy(), y[:cut], x[cut:].copy(), seed), y[cut:]

    return make


@pytest.fixture(scope="session")
def random_candidates():
    """Random chromosomes of a family, in the form that `build` and `batch` take."""

    def make(family, split, count, seed=0):
        rng, space = np.random.default_rng(seed), family.space(*split.x_train.shape)
        return [family.effective(family.fixed | draw(space, rng)) for _ in range(count)]

    return make


def pytest_collection_modifyitems(items):
    """The slowest files start first, so that both workers end together."""
    items.sort(key=lambda item: item.path.name not in ("test_repro.py", "test_honesty.py"))


@pytest.fixture
def run_cells(monkeypatch, tmp_path):
    """Run a notebook's cells in this process, on a study. Gives its `variables`, all the `text`
    that it showed, its `figures`, and the folder `out` that it saved them in."""
    from ennui.plots import render
    from ennui.report import page

    def run(notebook, study=ROOT, **parameters):
        texts, figures, variables = [], [], {}

        def display(shown, **options):
            shown = shown if options.get("raw") else {"text/plain": str(shown)}
            texts.extend(text for kind, text in shown.items() if kind.startswith("text"))

        def lay_out(figure, note):
            figures.append(figure)
            return figure.bbox_inches

        out = tmp_path / "chapters" / Path(notebook).stem
        with (
            monkeypatch.context() as patch,
            rc_context({"backend": "agg"}),
            redirect_stdout(io.StringIO()) as printed,
        ):
            patch.chdir(study)
            patch.setenv(page.CHAPTER_OUT, str(out))
            patch.setattr(page, "display", display)
            patch.setattr(render, "lay_out", lay_out)  # drawing is slow, and test_page.py's job
            patch.setattr(render, "image", lambda *_: Image.new("RGB", (2, 2)))
            patch.setattr(render, "pdf", lambda *_: b"")
            for cell in json.loads((ROOT / "notebooks" / notebook).read_bytes())["cells"]:
                if cell["cell_type"] == "code":
                    code = ast.parse("".join(cell["source"]))
                    last = code.body.pop() if isinstance(code.body[-1], ast.Expr) else None
                    exec(compile(code, notebook, "exec"), variables)
                    if last and (value := eval(ast.unparse(last), variables)) is not None:
                        texts.append(getattr(value, "_repr_html_", value.__repr__)())
                    if "parameters" in cell["metadata"].get("tags", []):
                        variables |= parameters
        text = "\n".join([*texts, printed.getvalue()])
        return SimpleNamespace(variables=variables, text=text, figures=figures, out=out)

    return run
