"""`ennui evaluate`, and the work that it shares with `ennui.evaluate`."""

import json
import logging
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ennui.cli.layout import labelled, printable
from ennui.cli.options import Seed, Subject, Table, option, with_table_options
from ennui.cli.progress import showing

if TYPE_CHECKING:
    import pandas as pd

    from ennui.pipeline.summary import Summary
    from ennui.report.evaluation import Evaluation

OF_CLASSES = ["threshold", "profile"]  # options of `check` that only a whole study uses
logger = logging.getLogger("ennui")


@with_table_options
def evaluate(
    table: Table,
    subject: Subject = None,
    seed: Seed = None,
    jobs: Annotated[int | None, option("N", "Threads. Default: one for each core.")] = None,
    paragraphs: Annotated[
        bool, typer.Option("--paragraphs", help="Add a paper's methods and results.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    **options: Any,
) -> None:
    """Say in seconds whether TABLE's features predict its rating. Writes nothing."""
    options |= {"subject": subject, "seed": seed, "jobs": jobs}
    try:
        with showing(stderr=as_json, counts=sys.stderr):
            result, summary = evaluated(table, options)
    except KeyboardInterrupt:
        sys.exit("Stopped.")
    if as_json:
        facts = summary.facts()
        read = {name: facts[name] for name in ("dropped", "self_reported", "close_to_rating")}
        print(json.dumps(result.to_dict() | read, indent=2, allow_nan=False))
        return
    parts = [result.in_words(), labelled(result.details())]
    if paragraphs:
        parts += ["Methods", result.methods, "Results", result.results]
    print("\n" + printable("\n\n".join(parts)))


def evaluated(
    table: "Path | pd.DataFrame | None", options: Mapping[str, Any]
) -> tuple["Evaluation", "Summary"]:
    """Logs how the table was read, before any model is fitted."""
    from ennui.cli.summary import describe_reading
    from ennui.evaluation.verdict.reading import evaluate_reading
    from ennui.pipeline import model_option, parameters
    from ennui.report.evaluation import Evaluation

    given = {name: value for name, value in options.items() if value is not None}
    estimators, unused = model_option.estimators_in(given.pop("models", []))
    unused += [f"the {name}" for name in OF_CLASSES if name in given]
    given.pop("threshold", None)
    summary = parameters.read_without_study(table, parameters.as_changes(given))
    reading, params = summary.reading, summary.params
    logger.info("%s", describe_reading(summary))
    if unused:
        logger.info("The verdict does not use these, which are for `run`: %s.", ", ".join(unused))
    findings = evaluate_reading(
        reading,
        groups=params.verdict.groups,
        rivals=params.verdict.rivals,
        estimators=estimators,
        seed=params.seed,
        jobs=params.jobs,
    )
    return Evaluation(findings, reading, params, table), summary
