"""The commands that use an exported model: predict, replay and personalise."""

from pathlib import Path
from typing import Annotated

import typer

from ennui.cli.layout import labelled
from ennui.cli.logs import open_logs
from ennui.cli.options import (
    AppList,
    Logged,
    Logs,
    Out,
    Text,
    Zone,
    option,
    split_names,
)
from ennui.core.errors import InputError

Exported = Annotated[Path, typer.Argument(metavar="DIR", help="A study, or a model's folder.")]
Table = Annotated[Path, typer.Argument(help="Windows, or a table with the study's columns.")]
Sheet = Annotated[Text, option("NAME", "A workbook's sheet. Default: the one with the columns.")]
Encoding = Annotated[Text, option("NAME", "Such as cp1250. Default: detected.")]


def predict(
    study: Exported,
    table: Table,
    out: Out,
    sheet: Sheet = None,
    encoding: Encoding = None,
    timezone: Annotated[
        Text, option("ZONE", "For Unix and UTC times. Default: the study's.")
    ] = None,
    date_order: Annotated[Text, option("ORDER", "dmy, mdy or ymd. Default: the study's.")] = None,
    missing: Annotated[
        list[str] | None, option("[COL=]VALUE", "Another code for a gap. May be repeated.")
    ] = None,
    decimal: Annotated[Text, option("MARK", "The decimal mark, . or ,")] = None,
) -> None:
    """Add the exported model's `probability` to each row of TABLE."""
    from ennui.cli import output
    from ennui.deploy import model, scoring

    output.check_target(out, [table])
    given = {"timezone": timezone, "date_order": date_order, "missing": missing, "decimal": decimal}
    exported = model.load(study)
    scored = scoring.score(exported, table, sheet=sheet, encoding=encoding, **given)
    notes = [*scored.notes, *output.write(out, scored.table())]
    print(f"Scored {len(scored.probability):,} rows.", *notes, exported.caveat, sep="\n")


def replay(
    study: Exported,
    logs: Logs,
    out: Out,
    timezone: Zone,
    threshold: Annotated[
        float | None, option("P", "Nudge above this probability. Default: the model's.", 0, 1)
    ] = None,
    daily_cap: Annotated[int | None, option("N", "The most nudges in a day.", 0)] = None,
    quiet_hours: Annotated[
        tuple[float, float] | None, option("FROM TO", "Local hours without a nudge.")
    ] = None,
    apps: AppList = None,
    logged: Logged = "",
) -> None:
    """Feed logs through the windows and the model, and say when a phone would have nudged."""
    from ennui.cli import output
    from ennui.data.times import known_zone
    from ennui.deploy import model, nudges
    from ennui.streams.table import account

    exported = model.load(study)
    log = open_logs(logs, zone := known_zone(timezone), apps, out)
    policy = nudges.Policy.of(
        exported, threshold=threshold, daily_cap=daily_cap, quiet_hours=quiet_hours
    )
    found = nudges.replay(log, zone, exported, policy, split_names(logged))
    decisions = [f"{count:,}: {name}" for name, count in found["decision"].value_counts().items()]
    notes = exported.empty_inputs(found)
    notes += output.write(out, found[["person", "time", "end", "probability", "decision"]])
    print(labelled(account(log) | {"Windows": decisions}), *notes, exported.caveat, sep="\n")


def personalise(
    study: Exported,
    table: Table,
    out: Annotated[Path, option("DIR", "A new folder for the person's model.")],
    who: Annotated[Text, option("ID", "The person, if TABLE has several.")] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Recalibrate the exported model from one person's answers in TABLE."""
    from ennui.cli import output
    from ennui.deploy import model, recalibrate, scoring

    output.refuse_in_study(out)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} exists. Remove it, or choose another name.")
    exported = model.load(study)
    scored = scoring.score(exported, table, sheet=sheet, encoding=encoding)
    own, lines = recalibrate.personalise(exported, scored, who)
    own.save(out)
    print(*lines, exported.caveat, sep="\n")
