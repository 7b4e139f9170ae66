import json
import subprocess
import sys
import time

import nbformat
import pandas as pd
import psutil
import pytest

from ennui.core.errors import InputError
from ennui.pipeline import reads
from ennui.pipeline.runner import run_notebook


@pytest.fixture
def notebook(tmp_path):
    def write(code):
        cells = [nbformat.v4.new_code_cell("size = 1", metadata={"tags": ["parameters"]})]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        made = nbformat.v4.new_notebook(
            cells=[*cells, nbformat.v4.new_code_cell(code)], metadata={"kernelspec": kernel}
        )
        nbformat.write(made, tmp_path / "source.ipynb")
        return tmp_path / "source.ipynb"

    return write


def test_a_misspelt_parameter_is_an_error(notebook, tmp_path):
    with pytest.raises(InputError, match="no parameter sise"):
        run_notebook(notebook("size"), {"sise": "2"}, {})


@pytest.mark.parametrize(
    ("code", "parameters", "said"),
    [
        ("\n\nb = 1\nb / size\nb = 2", {"size": 0}, "at `b / size`: ZeroDivisionError"),
        ("b = 1\nb b", {}, "at `b b`: SyntaxError"),
    ],
)
def test_a_failure_names_the_authors_cell_and_line(notebook, code, parameters, said):
    with pytest.raises(InputError, match=f"^code cell 2 of source.ipynb, {said}[^\n]*$"):
        run_notebook(notebook(code), parameters, {})


def test_a_figure_that_is_cut_off_is_logged_by_name(notebook, caplog):
    code = "import ennui, matplotlib.pyplot as plt; figure = plt.figure(figsize=(1, 1))\n"
    code += "figure.suptitle('long ' * 20); ennui.Report().figure(figure, 'gaps', 'Gaps.')"
    run_notebook(notebook(code), {}, {})
    [said] = [record.getMessage() for record in caplog.records if record.name == "ennui"]
    assert said.startswith("Warning in source.ipynb: Part of the figure 'gaps' lies beyond")
    assert "/" not in said


def test_a_notebook_starts_afresh_and_what_it_read_is_watched(notebook, tmp_path):
    (table := tmp_path / "mine.csv").write_text("a\n1")
    (module := tmp_path / "mine.py").write_text("b = 1")
    pd.read_csv(table).to_parquet(stored := tmp_path / "mine.parquet")
    code = "import mine, pandas as pd; assert not hasattr(pd, 'x'); pd.x = pd.read_csv('mine.csv')"
    code += "; pd.read_parquet('mine.parquet')"
    for changed in (table, module, stored):
        _, read = run_notebook(notebook(code), {}, {})
        reads.record(record := tmp_path / "reads.json", "code", read, tmp_path)
        assert set(json.loads(record.read_text())["read"]) == {table.name, module.name, stored.name}
        assert reads.is_current(record, "code", tmp_path)
        assert not reads.is_current(record, "other code", tmp_path)
        changed.write_bytes(changed.read_bytes() + b"\n")
        assert not reads.is_current(record, "code", tmp_path)


def test_the_kernel_is_this_interpreter_whatever_jupyter_has(notebook, tmp_path, monkeypatch):
    other = tmp_path / "kernels" / "python3"
    other.mkdir(parents=True)
    spec = {"argv": ["no-such-python"], "display_name": "Other", "language": "python"}
    (other / "kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    code = "import sys, warnings; warnings.warn('careful'); print(sys.executable, size + 1)"
    executed, _ = run_notebook(notebook(code), {"size": 2}, {})
    [output] = executed.cells[-1].outputs
    assert output.text == f"{sys.executable} 3\n"


def test_a_killed_stage_leaves_no_kernel_behind(notebook):
    path = notebook("import os, time; print(os.getpid(), file=open('pid', 'w')); time.sleep(99)")
    program = "from ennui.pipeline.runner import *; run_notebook(Path(sys.argv[1]), {}, {})"
    stage, noted = subprocess.Popen([sys.executable, "-c", program, path]), path.with_name("pid")
    while stage.poll() is None and not (noted.exists() and noted.read_text()):
        time.sleep(0.1)
    kernel = psutil.Process(int(noted.read_text()))
    stage.kill()
    stage.wait()
    assert psutil.wait_procs([kernel], timeout=60)[1] == []
