"""A stage: the whole simulated study many times over, without an effect and with one."""

import numpy as np
import pandas as pd

from ennui.companions.anxiety import effects, markers, simulate
from ennui.companions.anxiety.settings import Settings
from ennui.companions.shared.run import CompanionRun
from ennui.core.workers import run_all
from ennui.evaluation.folds import derive_seed


def one_study(settings: Settings, effect: float, number: int) -> dict[str, float]:
    rng = np.random.default_rng(derive_seed(settings.seed, effect, number))
    plan = settings.simulation.model_copy(update={"effect": effect})
    sias, motions = simulate.cohort(plan, settings.periods.seconds, rng)
    found = markers.by_person(markers.by_period(motions, settings.dynamics))
    table = effects.compare(found, sias, settings.thresholds, settings.permutations, rng).table
    claimed, planted = table["p_adjusted"] <= effects.LEVEL, table["period"] == simulate.PLANTED
    shown = table.loc[table["period"].isin(effects.TABLE_2), "value"].abs()
    return effects.medium_effects(table, table[["value"]].to_numpy().T) | {
        "effect": effect,
        "largest": shown.max(),
        "medium in Table 2": (shown >= effects.MEDIUM).sum(),
        "claimed": claimed.any(),
        "claimed before outgoing calls": claimed[planted].any(),
        "d before outgoing calls": table.loc[planted, "value"].mean(),
    }


def compute(run: CompanionRun) -> None:
    """Real data need no simulation: permuting their scores gives the rate of chance findings."""
    settings, repeats = run.settings(Settings), 0
    if run.simulated:
        repeats, sizes = settings.repeats, sorted({0.0, settings.simulation.effect})
        tasks = [(settings, effect, number) for effect in sizes for number in range(repeats)]
        run.save_aggregate(
            "chance/studies", pd.DataFrame(run_all(run, "Studies", one_study, tasks)).round(3)
        )
    run.save_json("chance/about", {"repeats": repeats})
