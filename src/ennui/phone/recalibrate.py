"""`ennui personalise`: an exported model, shifted to one person's answers in a table."""

import numpy as np
import pandas as pd

from ennui.core.errors import InputError, suggest
from ennui.data.columns import tidy_values
from ennui.data.formats.grid import tidy
from ennui.data.plain import to_ratings
from ennui.data.times import to_times
from ennui.evaluation.folds import EARLIER, KNOWN_SHARE, LATER, by_time
from ennui.phone.model import Model, shifted
from ennui.phone.personal import shifts
from ennui.phone.scoring import Scored

GAP_HOURS = 6  # between the answers that are learnt from and those that test it


def personalise(model: Model, scored: Scored, who: str | None) -> tuple[Model, list[str]]:
    """The model shifted to one person's answers, and what the shift did for their later ones."""
    own = _answers(model, scored, who)
    general = shifted(own["probability"].to_numpy(), -model.description.shift)
    y = own["positive"].to_numpy(float)

    def shift(rows: np.ndarray) -> float:
        return shifts(np.zeros(rows.sum(), int), general[rows], y[rows], 1).item()

    marks, whole = by_time(own, KNOWN_SHARE, 1, GAP_HOURS), shift(np.ones(len(own), bool))
    lines = [f"The shift is {whole:+.2f} in log-odds, from {len(own):,} answers."]
    if (later := marks == LATER).any():
        moved = shifted(general, shift(marks == EARLIER))
        before, after = (np.mean((p - y)[later] ** 2) for p in (general, moved))
        lines.append(
            f"Learnt from the first {(marks == EARLIER).sum():,} alone, it takes the Brier score "
            f"of the last {later.sum():,} from {before:.3f} to {after:.3f}: it "
            f"{'helped' if after < before else 'did not help'}."
        )
    else:
        lines.append("There are too few later answers to see whether it helps.")
    return Model(model.description.model_copy(update={"shift": whole}), model.content), lines


def _answers(model: Model, scored: Scored, who: str | None) -> pd.DataFrame:
    rating, cells = model.description.rating, scored.cells

    def column(*names: str | None) -> pd.Series | None:
        return next((cells[tidy(n)] for n in names if n and tidy(n) in cells), None)

    name = rating.column or model.description.subject
    if (given := column(name, "rating")) is None:
        raise InputError(f"The table has no column {name!r}. {suggest(name, cells.columns)}")
    ids, times = column(rating.person, "person"), column(rating.time, "time")
    person = pd.Series(tidy(who or ""), cells.index) if ids is None else tidy_values(ids)
    people = list(person.dropna().unique())
    if who is None and len(people) > 1:
        raise InputError(f"The table has {len(people):,} people. Choose one with --who.")
    if who and tidy(who) not in people:
        raise InputError(f"There is no person {who!r}. {suggest(tidy(who), people)}")

    values = to_ratings(given, scored.mark, rating.answer)
    known = values.between(*rating.scale or (-np.inf, np.inf)) & ~values.isin(rating.missing)
    found = {
        "person": "",
        "time": pd.NaT if times is None else to_times(times),
        "positive": values >= rating.at_least,
        "probability": scored.probability,
    }
    own = pd.DataFrame(found)[known & (person == tidy(who) if who else True)]
    if own.empty:
        raise InputError(f"The person has no answer under {given.name!r}. Give some.")
    return own.reset_index(drop=True)
