import json
import sys

import nbformat
import pytest

from ennui.core.errors import InputError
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
        run_notebook(notebook("size"), tmp_path / "out.ipynb", {"sise": "2"})


def test_a_failed_cell_names_the_chapter_and_the_cause(notebook, tmp_path):
    with pytest.raises(InputError, match=r"chapter lesson .*ZeroDivisionError"):
        run_notebook(notebook("1 / size"), tmp_path / "lesson.ipynb", {"size": "0"})
    assert not (tmp_path / "lesson.ipynb").exists()


def test_the_kernel_is_this_interpreter_whatever_jupyter_has(notebook, tmp_path, monkeypatch):
    other = tmp_path / "kernels" / "python3"
    other.mkdir(parents=True)
    spec = {"argv": ["no-such-python"], "display_name": "Other", "language": "python"}
    (other / "kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    code = "import sys, warnings; warnings.warn('careful'); print(sys.executable, size + 1)"
    run_notebook(notebook(code), tmp_path / "out.ipynb", {"size": "2"})
    [output] = nbformat.read(tmp_path / "out.ipynb", 4).cells[-1].outputs
    assert output.text == f"{sys.executable} 3\n"
