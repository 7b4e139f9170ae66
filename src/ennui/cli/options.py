"""The arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer


def option(metavar: str, help: str, low: float | None = None, high: float | None = None) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False, min=low, max=high)


def text(metavar: str, help: str) -> Any:
    return Annotated[str | None, option(metavar, help)]


def texts(metavar: str, help: str, *flags: str) -> Any:
    help = f"{help} May be repeated."
    return Annotated[
        list[str] | None, typer.Option(*flags, metavar=metavar, help=help, show_default=False)
    ]


def split_names(names: str) -> list[str]:
    return names.replace(",", " ").lower().split()


Text = str | None
FORMATS = "A row for each answer: CSV, TSV, Excel, Parquet, SPSS, Stata, JSON Lines or JSON."
Table = Annotated[Path, typer.Argument(help=FORMATS)]
Subject = Annotated[Text, option("WORDS", "What reports call the rating. Default: its column.")]
Seed = Annotated[int | None, option("N", "The seed of every random choice.")]
Logs = Annotated[Path, typer.Argument(help="A folder or a file: AWARE's CSV or SQLite, or events.")]
Out = Annotated[Path, option("CSV", "The file to write.")]
Zone = Annotated[str, option("ZONE", "The people's time zone, such as Europe/Lisbon.")]
AppList = Annotated[Path | None, option("CSV", "Changes to the list of apps: package, kind.")]
Logged = Annotated[str, option("A,B", "Sources that were always on, such as calls,messages.")]

OF_TABLE = {
    "person": text("COL", "The column of people's ids."),
    "rating": text("COL", "The column of ratings."),
    "time": text("COL", "The column of times, if there is one."),
    "date": text("COL", "The column of dates, if --time has only the time of day."),
    "timezone": text("ZONE", "The people's clock, such as Asia/Seoul, for Unix and UTC times."),
    "date_order": text("ORDER", "dmy, mdy or ymd, for dates such as 01/02/03."),
    "scale": Annotated[
        tuple[float, float] | None,
        option("LOW HIGH", "The ends of the rating scale. Rows outside it are left out."),
    ],
    "threshold": text("X", "The lowest positive rating. Default: the middle of the scale."),
    "positive": text("ANSWER", "Of two answers, the one to detect."),
    "order": texts("A,B,C", "Worded answers, from the lowest up."),
    "item": text("COL=ITEM", "In a table with a row for each item, the item to use."),
    "wide": Annotated[
        bool | None, typer.Option("--wide", help="The table has a column for each occasion.")
    ],
    "features": texts("GLOB", "Use only these columns as features."),
    "drop": texts("GLOB", "Columns to leave out."),
    "fill_down": texts("GLOB", "Columns whose empty cells repeat the value above."),
    "missing": texts("[COL=]VALUE", 'A number or a word that means "missing".'),
    "keep": texts("[COL=]VALUE", "A real value that looks like a gap, such as the id NA."),
    "id_case": text("keep|ignore", "Whether ids that differ in letter case are different people."),
    "copies": text("keep|drop", "What to do with rows that equal an earlier one."),
    "decimal": text("MARK", "The decimal mark, . or , if the file does not show it."),
    "sheet": text("NAME", "A workbook's sheet. Default: the one with the columns."),
    "encoding": text("NAME", "Such as cp1250. Default: detected."),
    "groups": texts("NAME=GLOB", "Features to judge alone and left out.", "--group"),
    "rivals": texts("GLOB", "Features that need no sensor, and so join the clock.", "--rival"),
    "models": text("A,B", "Estimators' import paths, or families for `run`. Default: all."),
    "profile": text("NAME", "The budget: quick, standard (the default) or thesis."),
}


def with_table_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give Typer the options of OF_TABLE, which the command takes as its `**options`."""
    *own, _ = inspect.signature(command).parameters.values()
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in OF_TABLE.items()
    ]
    command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in [*own, *shared]}
    return command
