"""The first stage: from minutes to the differences between windows, and the changes of state."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

import pandas as pd

from ennui.companions.fdcn import states
from ennui.companions.fdcn.settings import Settings, Windows
from ennui.companions.fdcn.simulate import simulate
from ennui.companions.shared.run import CompanionRun
from ennui.core.errors import InputError
from ennui.data.extrasensory import people
from ennui.data.table import FEWEST_PEOPLE

CREDIT = (
    "ExtraSensory (Vaizman, Ellis and Lanckriet 2017), doi:10.1109/MPRV.2017.3971131; "
    "word norms by Warriner, Kuperman and Brysbaert (2013)"
)
Minutes = tuple[pd.DataFrame, pd.Series]  # one person's features and states, by Unix time


def named_like(names: Iterable[str], globs: list[str]) -> list[str]:
    return [name for name in names if any(fnmatchcase(name, glob) for glob in globs)]


def changes(cohort: Mapping[str, Minutes], rules: Windows) -> pd.DataFrame:
    """A row for each window that directly follows another of the same person, both with a state.

    The columns are `person`, `truth` (the state changed) and each feature's difference.
    """
    minutes = pd.concat(features for features, _ in cohort.values())
    kept = minutes.columns[minutes.isna().mean() < rules.most_missing]
    kept = kept.drop(named_like(kept, rules.drop))
    return pd.concat(
        [
            _differences(features.reindex(columns=kept), state, rules).assign(person=person)
            for person, (features, state) in cohort.items()
        ],
        ignore_index=True,
    )


def _differences(features: pd.DataFrame, state: pd.Series, rules: Windows) -> pd.DataFrame:
    groups = features.groupby(features.index // rules.seconds)
    flags, ordered = named_like(features, rules.flags), named_like(features, rules.ordered)
    windows = groups.mean()
    windows[flags], windows[ordered] = groups[flags].sum(min_count=1), groups[ordered].max()
    last = state.sort_index().groupby(lambda time: time // rules.seconds).last()
    known = windows.index.intersection(last.index).sort_values()
    now = known[(known - 1).isin(known)]
    difference = windows.loc[now] - windows.loc[now - 1].to_numpy()
    return difference.copy().assign(truth=last[now].to_numpy() != last[now - 1].to_numpy())


def minutes_by_state(cohort: Mapping[str, Minutes]) -> dict[str, int | None]:
    """The total minutes in each state, or None where too few people reported it to publish."""
    own = pd.DataFrame([state.value_counts() for _, state in cohort.values()])
    return {
        state: None if 0 < minutes.count() < FEWEST_PEOPLE else int(minutes.sum())
        for state, minutes in own.reindex(columns=states.STATES).items()
    }


def compute(run: CompanionRun) -> None:
    settings = run.settings(Settings)
    if run.simulated:
        everyone, norms = simulate(settings.seed)
    else:
        norms = states.read_norms(run.data("warriner"))
        everyone = [(p, f, m) for p, f, m in people(run.data("extrasensory")) if m is not None]
    names = dict.fromkeys(mood for _, _, moods in everyone for mood in moods)
    places = states.coordinates(names, norms, settings.stand_ins)

    cohort = {}
    for person, features, moods in everyone:
        state = states.states(moods[~moods.index.duplicated()], places)
        state = state[state.index.isin(features.index)]
        if len(state) > settings.windows.fewest_minutes:
            cohort[person] = (features[~features.index.duplicated()], state)
    if not cohort:
        raise InputError(
            f"Nobody has over {settings.windows.fewest_minutes:,} minutes with features and a "
            "mood. Lower windows.fewest_minutes in the study's params.yaml."
        )

    table = changes(cohort, settings.windows)
    run.save("changes/rows", table)
    placed = places[["word", "in_norms"]].assign(state=states.dominant(places))
    run.save_aggregate("changes/moods", placed.reset_index(names="mood"))
    about = {
        "credit": "" if run.simulated else CREDIT,
        "people_with_moods": sum(bool((moods == 1).any(axis=None)) for _, _, moods in everyone),
        "people": len(cohort),
        "minutes": minutes_by_state(cohort),
        "windows": len(table),
        "changes": int(table["truth"].sum()),
        "features": table.shape[1] - 2,
    }
    run.save_json("changes/about", about)
