"""`ennui personalise`: an exported model, shifted to one person's answers in a table."""

import numpy as np
import pandas as pd

from ennui.core.errors import InputError, suggest
from ennui.core.params import Folds
from ennui.data.answers import Keys, read_answers
from ennui.data.doubts import Doubts
from ennui.data.formats.grid import tidy
from ennui.data.ratings import to_ratings
from ennui.deploy.model import ExportedModel, shifted
from ennui.deploy.personal import shifts
from ennui.deploy.scoring import Scored
from ennui.evaluation.folds import EARLIER, KNOWN_SHARE, LATER, by_time, has_times

# Between the answers that are learnt from and those that test it, as in a study by default.
GAP_HOURS = Folds.model_fields["gap_hours"].default


def personalise(
    model: ExportedModel, scored: Scored, who: str | None
) -> tuple[ExportedModel, list[str]]:
    """The model shifted to one person's answers, and what the shift did for their later ones."""
    own = _answers(model, scored, who)
    general = shifted(own["probability"].to_numpy(), -model.description.shift)
    y = own["positive"].to_numpy(float)

    def shift(rows: np.ndarray) -> float:
        return shifts(np.zeros(rows.sum(), int), general[rows], y[rows], 1).item()

    marks, whole = by_time(own, KNOWN_SHARE, 1, GAP_HOURS), shift(np.ones(len(own), bool))
    lines = [f"The shift is {whole:+.2f} in log-odds, from {len(own):,} answers."]
    if has_times(own) and (later := marks == LATER).any():
        moved = shifted(general, shift(marks == EARLIER))
        before, after = (np.mean((p - y)[later] ** 2) for p in (general, moved))
        lines.append(
            f"Learnt from the first {(marks == EARLIER).sum():,} alone, it takes the Brier score "
            f"of the last {later.sum():,} from {before:.3f} to {after:.3f}: it "
            f"{'helped' if after < before else 'did not help'}."
        )
    else:
        lines.append("There are too few later answers, or no times, to see whether it helps.")
    return ExportedModel(
        model.description.model_copy(update={"shift": whole}), model.content
    ), lines


def _answers(model: ExportedModel, scored: Scored, who: str | None) -> pd.DataFrame:
    about, cells = model.description, scored.cells

    def column(*names: str | None) -> str | None:
        return next((tidy(name) for name in names if name and tidy(name) in cells), None)

    name = about.rating.column or about.subject
    if (rating := column(name, "rating")) is None:
        raise InputError(f"The table has no column {name!r}. {suggest(name, cells.columns)}")
    if (person := column(about.rating.person, "person")) is None:
        cells, person = cells.assign(person=who or "the person"), "person"
    time = filter(None, [column(about.options.date), column(about.rating.time, "time")])
    options, doubts = scored.spelling.options, Doubts()
    answers = read_answers(cells, Keys(person, rating, tuple(time)), options, doubts)
    doubts.stop_if_any()

    own = answers.used & (answers.person == _chosen(answers.person, who))
    values = to_ratings(answers.text[own], scored.spelling, {}).values
    known = values.between(*options.scale or (-np.inf, np.inf)) & ~values.isin(about.rating.missing)
    if not known.any():
        raise InputError(f"The person has no answer under {rating!r}. Give some.")
    found = {
        "person": "",
        "time": answers.times.instants,
        "positive": values >= about.rating.at_least,
        "probability": scored.probability,
    }
    return pd.DataFrame(found).loc[known.index[known]].reset_index(drop=True)


def _chosen(person: pd.Series, who: str | None) -> str:
    people = list(person.dropna().unique())
    if who is None and len(people) != 1:
        raise InputError(f"The table has {len(people):,} people. Choose one with --who.")
    fitting = [who] if who in people else [p for p in people if not who or tidy(p) == tidy(who)]
    if len(fitting) != 1:
        raise InputError(f"There is no person {who!r}. {suggest(str(who), people)}")
    return str(fitting[0])
