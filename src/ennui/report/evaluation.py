"""What `ennui.evaluate` returns: the findings under the user's own ids, in words and figures."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ennui.core.errors import InputError
from ennui.core.params import Params
from ennui.data.formats.grid import tidy
from ennui.data.formats.typed import with_named_index
from ennui.data.table import Reading
from ennui.evaluation.verdict.findings import Findings
from ennui.evaluation.verdict.questions import QUESTIONS
from ennui.evaluation.verdict.splits import FOLDS
from ennui.plots import words
from ennui.report import verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_EFFECTS = 12  # that a figure shows


class Evaluation:
    """The verdict on a table. Only `predictions` and `people` hold anything about one person.

    Attributes:
        verdicts: A row for each question, indexed by it, with its `answer` and interval.
        scores: Every model's and rival's held-out scores, with the columns of scores.csv.
        predictions: A held-out row for each answer, with the table's own ids and index.
        people: Each person's own concordance, by their id.
        effects: Each feature's slope within people and between them.
        groups: Each group's concordance `alone`, and the `loss` when it is left out.
        spread: How much people's true concordances differ: `between`, from `low` to `high`.
        plan: The people that a next study needs for 80% power, by the answers of each.
        methods, results: Paragraphs for a paper. The first ends with its references.
    """

    def __init__(
        self, findings: Findings, reading: Reading, params: Params, source: Any = None
    ) -> None:
        """`source` is what was read. A DataFrame gives its index, and its ids their type."""
        self._findings, self.subject, self.simulated = findings, params.subject, reading.simulated
        self.verdicts, self.effects = findings.verdicts, findings.effects
        self.groups, self.spread = findings.groups, findings.spread
        self.plan = findings.plan.table()
        self.scores = findings.scores.copy()
        data = "simulated" if self.simulated else "real"
        self.scores.insert(self.scores.columns.get_loc("people") + 1, "data", data)
        ids, index = _own_keys(reading, params, source)
        people = findings.predictions["person"].map(ids)
        self.predictions = findings.predictions.assign(person=people).set_axis(index)
        self.people = findings.people.set_axis(findings.people.index.map(ids).rename("person"))

    def power(self, people: Any, answers: float) -> Any:
        """The chance that a next study says yes within a person, with so many answers from each.

        `people` is a number, or an array of them.
        """
        if not (np.all(np.asarray(people) >= FOLDS) and answers >= 2):
            raise InputError(f"A study needs {FOLDS} people or more, with 2 answers or more each.")
        if not self.spread.noise > 0:
            raise InputError(verdict.on_plan(self._findings.plan))
        power = self._findings.plan.power(np.asarray(people), answers)
        return power if np.ndim(people) else float(power)

    @property
    def methods(self) -> str:
        said = verdict.methods(self._findings, self.subject, simulated=self.simulated)
        return verdict.plain(f"{said}\n\nReferences\n\n{verdict.references()}")

    @property
    def results(self) -> str:
        said = verdict.results(self._findings, self.subject, simulated=self.simulated)
        return verdict.plain(said)

    def to_dict(self) -> dict[str, Any]:
        """What `ennui evaluate --json` prints: nothing about one person, and None for each gap."""
        return {
            "subject": self.subject,
            "simulated": self.simulated,
            "verdicts": _records(self.verdicts.reset_index()),
            **{name: _records(getattr(self, name)) for name in ("scores", "effects", "groups")},
            "spread": _records(pd.DataFrame([asdict(self.spread)]))[0],
            "plan": _records(self.plan),
            "methods": self.methods,
            "results": self.results,
            "facts": dict(self._findings.facts),
        }

    def in_words(self) -> str:
        """The four answers, and what they mean together."""
        return verdict.plain(self._markdown())

    def details(self) -> dict[str, list[str]]:
        """The other findings in a few lines, by their heading."""
        return {name: list(map(verdict.plain, own)) for name, own in self._details().items()}

    def _details(self) -> dict[str, list[str]]:
        said = {
            "Scores": self._rivals(),
            "Error": [verdict.on_errors(self.scores)],
            "Groups": self._groups(),
            "Features": [verdict.on_effects(self.effects)],
            "People": [verdict.on_people(self.spread)],
            "Plan": [verdict.on_plan(self._findings.plan)],
        }
        return {name: lines for name, lines in said.items() if lines}

    def _markdown(self) -> str:
        rivals = self._findings.facts["rivals"]
        return verdict.in_words(
            self.verdicts, self.subject, simulated=self.simulated, rivals=rivals
        )

    def _rivals(self) -> list[str]:
        lines = []
        places = {"beyond_clock": "within a person", "known_people": "on later answers"}
        for name, where in places.items():
            question = QUESTIONS[name]
            own = self.scores[
                (self.scores["protocol"] == question.protocol)
                & (self.scores["metric"] == question.metric)
            ].dropna(subset="value")
            each = [f"{r.model.replace('_', ' ')} {r.value:.3f}" for r in own.itertuples()]
            lines += [f"Concordance {where}: {', '.join(each)}"] * bool(each)
        return lines

    def _groups(self) -> list[str]:
        names = {"alone": "alone, within a person,", "loss": "lost without it"}
        return [
            f"{words.text(group)}: "
            + "; ".join(f"{names[r['measure']]} {_interval(r)}" for _, r in rows.iterrows())
            for group, rows in self.groups.groupby("group", sort=False)
        ]

    def __repr__(self) -> str:
        return self.in_words()

    def _repr_markdown_(self) -> str:
        lines = [
            f"- **{heading}.** {' '.join(line.removesuffix('.') + '.' for line in own)}"
            for heading, own in self._details().items()
        ]
        return "\n".join([self._markdown(), "", *lines])

    def plot(self) -> "Figure":
        """All the figures, one under another. None shows a single person."""
        drawn = {
            self.plot_verdicts: 2.8,
            self.plot_effects: _height(min(MOST_EFFECTS, self.effects["feature"].nunique())),
            self.plot_groups: _height(self.groups["group"].nunique()),
            self.plot_people: 2.0,
            self.plot_plan: 3.0,
        }
        if self.groups.empty:
            del drawn[self.plot_groups]
        heights = list(drawn.values())
        with self._styled_figure(sum(heights)) as figure:
            parts = figure.subplots(len(drawn), height_ratios=heights, gridspec_kw={"hspace": 0.12})
            for plot, axes in zip(drawn, parts, strict=True):
                plot(axes)
        return figure

    def plot_verdicts(self, axes: "Axes | None" = None) -> "Axes":
        """Each question's gain over its rival."""
        with self._canvas(axes, 2.8) as axes:
            return _plots().plot_verdicts(axes, self.verdicts)

    def plot_effects(self, axes: "Axes | None" = None, most: int = MOST_EFFECTS) -> "Axes":
        """The slopes of the `most` features with the clearest ones."""
        with self._canvas(axes, _height(min(most, self.effects["feature"].nunique()))) as axes:
            return _plots().plot_effects(axes, self.effects, most)

    def plot_groups(self, axes: "Axes | None" = None) -> "Axes":
        """What each group gives alone, and what it adds to the others."""
        with self._canvas(axes, _height(self.groups["group"].nunique())) as axes:
            return _plots().plot_groups(axes, self.groups)

    def plot_people(self, axes: "Axes | None" = None, each: bool = False) -> "Axes":
        """How much people differ. With `each` it marks every person's score: do not share that."""
        concordance = self.verdicts.loc["within_person", "value"]
        with self._canvas(axes, 2.0 + 0.6 * each) as axes:
            return _plots().plot_people(
                axes, self.spread, concordance, self.people if each else None
            )

    def plot_plan(self, axes: "Axes | None" = None) -> "Axes":
        """The power of a next study."""
        with self._canvas(axes, 3.0) as axes:
            return _plots().plot_plan(axes, self._findings.plan)

    @contextmanager
    def _canvas(self, axes: "Axes | None", height: float) -> Iterator["Axes"]:
        """The user's Axes as they are, or else new ones."""
        if axes is not None:
            yield axes
        else:
            with self._styled_figure(height) as figure:
                yield figure.subplots()

    @contextmanager
    def _styled_figure(self, height: float) -> Iterator["Figure"]:
        """In ennui's style, which ends with the block."""
        import matplotlib.pyplot as plt

        from ennui.plots import style

        plt.draw_if_interactive()  # loads the backend, whose settings must outlast the block
        with plt.rc_context():
            style.apply()
            figure = plt.figure(figsize=(style.WIDTH, height))
            if self.simulated:
                figure.suptitle(
                    "Simulated data", x=0.01, ha="left", color=style.GREY, fontsize="small"
                )
            yield figure


def _own_keys(reading: Reading, params: Params, source: Any) -> tuple[pd.Series, pd.Index]:
    """Each label's id, and the index of the rows that were used."""
    ids = pd.Series(list(reading.people), list(reading.people.values()))
    places = np.asarray(reading.places)
    if not isinstance(source, pd.DataFrame):
        return ids, pd.Index(places, name="row")
    for name, column in with_named_index(source).items():
        if tidy(name) == tidy(params.data.person):
            own = column.iloc[places].groupby(reading.table["person"].to_numpy()).first()
            # An id that was filled down may stand only on a row with no rating.
            ids = own if own.notna().all() else ids
    return ids, source.index[places]


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    known = table.replace([np.inf, -np.inf], np.nan).notna()
    return table.astype(object).where(known, None).to_dict("records")


def _interval(row: pd.Series) -> str:
    if pd.isna(row["low"]):
        return "undefined" if pd.isna(row["value"]) else f"{row['value']:z.3f}"
    return f"{row['value']:z.3f} ({row['low']:z.3f} to {row['high']:z.3f})"


def _height(rows: int) -> float:
    return 1.2 + 0.32 * max(rows, 2)


def _plots() -> Any:
    from ennui.plots import verdict

    return verdict
