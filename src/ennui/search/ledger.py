"""Every distinct candidate of a search, with its score on each fold."""

import warnings
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.exceptions import FitFailedWarning

from ennui.core.errors import InputError
from ennui.models.space import Settings
from ennui.search.judges import Result
from ennui.search.pool import Judging
from ennui.search.subjects import Subject


class InputTypeError(InputError, TypeError):
    """scikit-learn expects a `TypeError` for data of the wrong type."""


class Entry:
    """A fold whose score is undefined is left out of the mean. A failure leaves no mean."""

    def __init__(self, settings: Settings, results: list[Result]) -> None:
        self.settings = settings
        self.failures = [result for result in results if isinstance(result, str)]
        self.scores = np.array([np.nan if isinstance(r, str) else r for r in results])
        defined = self.scores[~np.isnan(self.scores)]
        usable = len(defined) and not self.failures
        self.mean = float(defined.mean()) if usable else np.nan
        self.std = float(defined.std()) if usable else np.nan
        self.fitness = self.mean if usable else -np.inf


@dataclass
class Ledger:
    subject: Subject
    judge: Judging
    entries: dict[Hashable, Entry] = field(default_factory=dict)
    asked: int = 0

    def score(self, chromosomes: Sequence[Settings]) -> list[float]:
        candidates = [self.subject.candidate(chromosome) for chromosome in chromosomes]
        self.asked += len(candidates)
        if new := {name: settings for name, settings in candidates if name not in self.entries}:
            for name, results in zip(new, self.judge(list(new.values())), strict=True):
                self.entries[name] = Entry(new[name], results)
        return [self.entries[name].fitness for name, _ in candidates]

    def model(self, chromosome: Settings) -> Hashable:
        return self.subject.candidate(chromosome)[0]

    def check(self) -> None:
        failures = [entry.failures[0] for entry in self.entries.values() if entry.failures]
        if all(np.isnan(entry.mean) for entry in self.entries.values()):
            cause = failures[0] if failures else "The score is undefined on every fold."
            error = InputTypeError if cause.startswith("TypeError") else InputError
            raise error(f"No candidate could be scored. {cause}")
        if failures:
            message = f"{len(failures)} of {len(self.entries)} candidates failed. {failures[0]}"
            warnings.warn(message, FitFailedWarning, stacklevel=3)

    def cv_results(self) -> dict[str, Any]:
        entries = list(self.entries.values())
        params = [entry.settings for entry in entries]
        by_fold = np.transpose([entry.scores for entry in entries])
        ranks = rankdata([-entry.fitness for entry in entries], method="min")
        return {
            **{f"param_{name}": _column(name, params) for name in sorted(set().union(*params))},
            "params": params,
            **{f"split{number}_test_score": scores for number, scores in enumerate(by_fold)},
            "mean_test_score": np.array([entry.mean for entry in entries]),
            "std_test_score": np.array([entry.std for entry in entries]),
            "rank_test_score": ranks.astype(np.int32),
        }


def _column(name: str, params: list[Settings]) -> np.ma.MaskedArray:
    values = np.fromiter((settings.get(name) for settings in params), object)
    return np.ma.MaskedArray(values, mask=[name not in settings for settings in params])
