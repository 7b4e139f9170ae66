"""The public functions take the commands' options, and say what each is."""

from inspect import signature

import pytest
from typer.main import get_command

import ennui
from ennui.cli import app
from ennui.core.params import Options
from ennui.data.plain import read_csv
from ennui.pipeline.parameters import OF_DATA, OF_STUDY, OF_VERDICT

FUNCTIONS = [ennui.evaluate, ennui.run, ennui.check, ennui.windows, ennui.predict, read_csv]


def keywords(function):
    return set(signature(function).parameters)


def options(command):
    return {parameter.name for parameter in get_command(app).commands[command].params}


def test_the_keywords_are_the_options():
    assert keywords(ennui.run) == options("run")
    assert keywords(ennui.run) - {"out", "scheduler"} == keywords(ennui.check)
    assert keywords(ennui.check) == {"table", *OF_DATA, *OF_STUDY, *OF_VERDICT}
    assert options("check") - keywords(ennui.check) == {"as_json"}
    assert keywords(ennui.evaluate) == keywords(ennui.check)
    assert options("evaluate") == keywords(ennui.evaluate) | {"as_json", "paragraphs"}
    assert keywords(ennui.windows) == options("windows") - {"out"}
    assert keywords(ennui.predict) - {"source"} == options("predict") - {"study", "out"}
    assert keywords(read_csv) == {"path", *Options.model_fields}


@pytest.mark.parametrize("function", [ennui.run, ennui.load, ennui.windows, ennui.predict])
def test_every_argument_is_described(function):
    assert not [name for name in keywords(function) if f" {name}: " not in function.__doc__]


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_misspelt_keyword_is_answered_with_the_nearest(function):
    with pytest.raises(ennui.InputError, match="Did you mean 'timezone'"):
        function("anything", time_zone="UTC")
