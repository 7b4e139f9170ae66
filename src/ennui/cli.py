"""The `ennui` command. Each subcommand imports what it needs, so that `--help` is quick."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ennui.core.errors import InputError

app = typer.Typer(
    help="Does a model of phone sensing work on people it has never seen?",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


@app.command()
def run(
    out: Annotated[Path, option("DIR", "The study's folder: a new one, or one to update.")],
    table: Annotated[
        Path | None,
        typer.Argument(help="A CSV file, a BoredomApp export or an ExtraSensory folder."),
    ] = None,
    person: Annotated[str | None, option("COL", "The column of people's ids.")] = None,
    rating: Annotated[str | None, option("COL", "The column of ratings.")] = None,
    time: Annotated[str | None, option("COL", "The column of times, if there is one.")] = None,
    scale: Annotated[
        tuple[float, float] | None,
        option("LOW HIGH", "The ends of the rating scale. Default: the observed range."),
    ] = None,
    threshold: Annotated[
        float | None, option("X", "The lowest positive rating. Default: the middle of the scale.")
    ] = None,
    drop: Annotated[
        list[str] | None, option("GLOB", "Features to leave out. May be repeated.")
    ] = None,
    models: Annotated[str | None, option("A,B", "The families to search. Default: all.")] = None,
    profile: Annotated[str | None, option("NAME", "The budget: quick, standard or thesis.")] = None,
    seed: Annotated[int | None, option("N", "The seed of every random choice.")] = None,
    jobs: Annotated[
        int | None, option("N", "Worker processes. Default: one for each core.")
    ] = None,
    scheduler: Annotated[
        str | None, option("ADDRESS", "A Dask scheduler to send this run to.")
    ] = None,
) -> None:
    """Lay out a study folder and run it: on TABLE, or else on the simulated cohort."""
    from ennui import project

    names = None if models is None else [name.strip() for name in models.split(",")]
    data = _given(person=person, rating=rating, time=time, scale=scale and list(scale), drop=drop)
    changes = _given(
        data=data, threshold=threshold, models=names, profile=profile, seed=seed, jobs=jobs
    )
    study = project.run(out, table, changes, scheduler)
    print(f"The report is {study.reports / 'index.html'}")


@app.command()
def simulate(
    out: Annotated[Path, option("FILE", "The JSON file to write. It must not exist yet.")],
    seed: int = 0,
    person_effect: Annotated[float, typer.Option(help="How much people differ.")] = 1.0,
    moment_effect: Annotated[float, typer.Option(help="How much the moment matters.")] = 1.0,
) -> None:
    """Write a simulated BoredomApp export, for `ennui run`."""
    from ennui.data.simulate import simulate

    if out.exists():
        raise InputError(f"{out} exists. Remove it, or choose another name.")
    simulate(seed, person_effect, moment_effect).write(out)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def main() -> None:
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
