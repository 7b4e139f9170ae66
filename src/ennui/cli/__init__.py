"""The `ennui` command. Each subcommand imports what it needs, so that `--help` is quick."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ennui.cli.options import option, with_table_options
from ennui.cli.progress import showing
from ennui.core.errors import InputError

app = typer.Typer(
    help="Does a model of phone sensing work on people it has never seen?",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


FORMATS = "A row for each answer: CSV, TSV, Excel, Parquet, SPSS, Stata, JSON Lines or JSON."
Text = str | None


@app.command()
@with_table_options
def check(
    table: Annotated[Path, typer.Argument(help=FORMATS)],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    **options: Any,
) -> None:
    """Say how TABLE is read, what is left out and how long a run takes. Writes nothing."""
    from ennui.pipeline.parameters import as_changes, resolve_params

    _, summary = resolve_params(None, table, as_changes(options))
    print(json.dumps(summary.facts(), indent=2) if as_json else summary)


@app.command()
@with_table_options
def run(
    out: Annotated[Path, option("DIR", "The study's folder: a new one, or one to update.")],
    table: Annotated[Path | None, typer.Argument(help=FORMATS)] = None,
    subject: Annotated[
        Text, option("WORDS", "What reports call the rating. Default: its column.")
    ] = None,
    seed: Annotated[int | None, option("N", "The seed of every random choice.")] = None,
    jobs: Annotated[
        int | None, option("N", "Worker processes. Default: one for each core.")
    ] = None,
    scheduler: Annotated[Text, option("ADDRESS", "A Dask scheduler to send this run to.")] = None,
    **options: Any,
) -> None:
    """Lay out a study folder and run it: on TABLE, or else on the simulated cohort."""
    from ennui.pipeline import project
    from ennui.pipeline.parameters import as_changes

    changes = as_changes(options | {"subject": subject, "seed": seed, "jobs": jobs})
    try:
        with showing():
            study = project.run(out, table, changes, scheduler, show=print)
    except KeyboardInterrupt:
        sys.exit("Stopped. Run the same command to go on from here.")
    print(f"The report is {study.reports / 'index.html'}")


@app.command()
def verify(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="A study.")] = Path(),
    record: Annotated[bool, typer.Option("--record", help="Write the reference instead.")] = False,
) -> None:
    """Recompute a study's scores from nothing, and compare them with its reference."""
    from ennui.pipeline import verify

    with showing():
        if record:
            return print(f"The reference is {verify.record(folder)}")
        outcome = verify.verify(folder)
    print("", *outcome.lines, sep="\n")
    raise typer.Exit(0 if outcome.passed else 1)


@app.command()
def simulate(
    out: Annotated[Path, option("FILE", "The file to write.")],
    logs: Annotated[bool, typer.Option("--logs", help="Write the phones' events as CSV.")] = False,
    seed: int = 0,
    person_effect: Annotated[float, typer.Option(help="How much people differ.")] = 1.0,
    moment_effect: Annotated[float, typer.Option(help="How much the moment matters.")] = 1.0,
) -> None:
    """Write a simulated BoredomApp export for `ennui run`, or logs for `ennui windows`."""
    from ennui.data.simulate import simulate

    if out.exists() and not logs:
        raise InputError(f"{out} exists. Remove it, or choose another name.")
    cohort = simulate(seed, person_effect, moment_effect)
    if not logs:
        return cohort.write(out)
    from ennui.cli.output import check_target, write
    from ennui.streams.simulate import simulated_logs

    check_target(out, [])
    notes = write(out, simulated_logs(cohort.records, seed))
    return print(*notes, f"Wrote {out}", sep="\n")


Logs = Annotated[Path, typer.Argument(help="A folder or a file: AWARE's CSV or SQLite, or events.")]
Exported = Annotated[Path, typer.Argument(metavar="DIR", help="A study, or a model's folder.")]
Table = Annotated[Path, typer.Argument(help="Windows, or a table with the study's columns.")]
Out = Annotated[Path, option("CSV", "The file to write.")]
Zone = Annotated[str, option("ZONE", "The people's time zone, such as Europe/Lisbon.")]
AppList = Annotated[Path | None, option("CSV", "Changes to the list of apps: package, kind.")]
Sheet = Annotated[Text, option("NAME", "A workbook's sheet. Default: the one with the columns.")]
Encoding = Annotated[Text, option("NAME", "Such as cp1250. Default: detected.")]
Logged = Annotated[str, option("A,B", "Sources that were always on, such as calls,messages.")]


@app.command()
def windows(
    logs: Logs,
    out: Out,
    timezone: Zone,
    question: Annotated[
        Text, option("WORDS", "Words of the question, if there are several.")
    ] = None,
    subject: Annotated[str, option("NAME", "The rating's column. Default: boredom.")] = "boredom",
    apps: AppList = None,
    logged: Logged = "",
) -> None:
    """Turn phone logs into a table of five-minute windows, with their answers."""
    from ennui.cli import logs as commands
    from ennui.cli import output

    log = commands.open_logs(logs, zone := commands.known_zone(timezone), apps, out)
    table, lines = commands.cut(log, zone, subject, question, _split(logged))
    print(*lines, *output.write(out, table), sep="\n")


@app.command()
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


@app.command()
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
    from ennui.cli import logs as commands
    from ennui.cli import output
    from ennui.deploy import model

    exported = model.load(study)
    log = commands.open_logs(logs, zone := commands.known_zone(timezone), apps, out)
    policy = {"threshold": threshold, "daily_cap": daily_cap, "quiet_hours": quiet_hours}
    table, lines = commands.replay(log, zone, exported, _split(logged), **policy)
    print(*lines, *output.write(out, table), exported.caveat, sep="\n")


@app.command()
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


@app.command()
def recommend(
    catalogue: Annotated[Path, typer.Argument(help="A table: track, arousal, valence, tempo.")],
    ratings: Annotated[
        list[Path] | None, option("TABLE", "Listener, track and rating. May be repeated.")
    ] = None,
    listener: Annotated[Text, option("ID", "Whose list it is. Default: a new listener's.")] = None,
    recording: Annotated[Path | None, option("FILE", "WFDB, RR intervals or signals.")] = None,
    baseline: Annotated[
        Path | None, option("FILE", "A recording at rest. Default: the first five minutes.")
    ] = None,
    mood: Annotated[Text, option("NAME", "happy, tense, sad, relaxed or neutral.")] = None,
    stress: Annotated[Text, option("LEVEL", "With --mood: low, normal or high.")] = None,
    count: Annotated[int, option("N", "The most tracks to list. Default: 10.", 1)] = 10,
    method: Annotated[str, option("NAME", "bayes (the default), neighbours or hybrid.")] = "bayes",
    liked: Annotated[
        float | None, option("X", "The lowest rating that is a like. Default: 1 of 1, or 4 of 5.")
    ] = None,
) -> None:
    """List music for a recording of the body or a stated mood, with reasons."""
    from ennui.cli import recommend as command

    found = command.find_mood(mood, stress, recording, baseline)
    print(*command.lines(catalogue, ratings or [], listener, found, count, method, liked), sep="\n")


def _split(names: str) -> list[str]:
    return names.replace(",", " ").lower().split()


def main() -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]  # a console without CJK
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
