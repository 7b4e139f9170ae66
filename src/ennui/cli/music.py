"""The options of `ennui recommend`."""

from pathlib import Path
from typing import Annotated

import typer

from ennui.cli.options import (
    Text,
    option,
)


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
