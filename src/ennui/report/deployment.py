"""Chapter 8: the model on a phone."""

from collections.abc import Callable
from urllib.parse import quote

import pandas as pd
from matplotlib.axes import Axes

from ennui.deploy import nudges, outcomes, personal
from ennui.deploy.inputs import UNITS
from ennui.plots import dots, style, words
from ennui.report import model_card
from ennui.report.chapter import Chapter
from ennui.streams.events import COUNT_SOURCES, KIND, Log
from ennui.streams.simulate import ZONE, simulated_day

MARKS = {
    nudges.NUDGE: {"marker": "*", "ms": 14, "color": style.APPROACH_COLOURS[3]},
    nudges.BELOW: {"marker": "o", "ms": 5, "color": style.PLAIN},
    nudges.QUIET: {"marker": "s", "color": style.INK, "mfc": "white", "mew": 1},
    nudges.CAPPED: {"marker": "x", "color": style.INK, "mew": 1.2},
}


def with_model(section: Callable[["Deployment"], None]) -> Callable[["Deployment"], None]:
    """A section that has something to show only if a model was exported."""

    def guarded(chapter: "Deployment") -> None:
        if model_card.has_model(chapter.study):
            return section(chapter)
        return chapter.say("There is no model, so there is nothing to show here.")

    return guarded


class Deployment(Chapter):
    def __init__(self, study: str) -> None:
        super().__init__(study, "deployment")
        self.colour = style.PROTOCOL_COLOURS["new_people"]
        model_card.publish(self.study)
        if model_card.has_model(self.study):
            self.model = model_card.exported(self.study)
            self.about = self.model.description
            self.policy = nudges.Policy.of(self.model)
            self.rows, self.tested = map(self.study.load, ["table/rows", "export/predictions"])

    def verdict(self) -> None:
        self.say(model_card.in_words(self.study))

    @with_model
    def export(self) -> None:
        file = f"../model/{quote(self.about.file)}"
        self.say(
            f"The [model]({file}) takes {len(self.model.content) / 1000:.1f} kB. Beside it are its "
            f"[description]({file.removesuffix('tflite')}json) and its [card](../model/README.md). "
            f"{model_card.features_in_words(self.study)}"
        )
        self.say(model_card.method_in_words(self.study))
        inputs = pd.DataFrame(each.model_dump() for each in self.about.inputs)
        self.save("inputs", inputs[["name", "unit", "used"]])

    @with_model
    def results(self) -> None:
        own = model_card.own_scores(self.study).reset_index().assign(model="exported")
        rivals = model_card.publishable(
            self.scores.query("protocol == 'new_people' and approach.isna()")
        )
        scores = pd.concat([own, rivals[rivals["model"].isin(["selected", "always_positive"])]])
        table = words.intervals(scores, "metric", "model")
        table = table.loc[list(dots.METRICS), ["exported", "selected", "always_positive"]]
        self.table("scores", table.rename(dots.METRICS).reset_index())

    @with_model
    def day(self) -> None:
        if any(each.unit != UNITS.get(each.name) for each in self.about.inputs):
            return self.say(
                "This table's features are not those of `ennui windows`, so there are no logs to "
                "replay. An app would have to compute them for itself."
            )
        log = simulated_day(self.study.params.seed + 1)
        found = nudges.replay(log, ZONE, self.model, self.policy, COUNT_SOURCES)
        figure, (above, below) = style.canvas(3.8, 2, 1, sharex=True, height_ratios=[1, 3])
        _draw_events(above, log, found)
        hours, (start, end) = _hours(found["end"]), self.policy.quiet_hours
        for span in [(start, end)] if start <= end else [(0, end), (start, 24)]:
            below.axvspan(*span, color=style.PALE, alpha=0.3, linewidth=0)
        below.axhline(self.policy.threshold, color=style.GREY, linewidth=1, label="threshold")
        for decision, rows in found.groupby("decision"):
            marks = MARKS[decision] | {"label": decision, "linestyle": ""}
            below.plot(hours[rows.index], rows["probability"], **marks)
        below.set(xlim=(0, 24), xticks=range(0, 25, 3), xlabel="hour of a simulated day")
        below.set_ylabel("probability")
        style.legend_above(figure, below, columns=5)
        caption = "A simulated day of someone new, replayed. The quiet hours are shaded."
        self.figure("day", figure, caption)
        count = found["decision"].value_counts().reindex(list(MARKS), fill_value=0)
        return self.say(
            f"On this simulated day {(log.events['kind'] == KIND['unlock']).sum()} unlocks open "
            f"{words.count(len(found), 'window')}, and the phone gives "
            f"{words.count(count[nudges.NUDGE], 'nudge')}. The quiet hours hold back "
            f"{count[nudges.QUIET]}, and the cap of {self.policy.daily_cap} a day holds back "
            f"{count[nudges.CAPPED]}."
        )

    @with_model
    def trade_off(self) -> None:
        clock = outcomes.decision_times(self.rows, self.study.load("table/clock")["clock"])
        dates_only = self.study.load_json("table/about")["dates_only"]
        found = outcomes.trade_off(self.tested, self.policy, clock, dates_only)
        if found.empty:
            return self.say("There are too few nudges, or too few people nudged, to show this.")
        unit = "for each answer" if clock is None else "for each day with an answer"
        rate, precision, error = (found[name] for name in ("nudges a day", "precision", "error"))
        figure, axes = style.canvas(3)
        band = ((precision + side * 2 * error).clip(0, 1) for side in (-1, 1))
        axes.fill_between(rate, *band, color=self.colour, alpha=0.12, linewidth=0)
        axes.axhline(precision.iloc[0], color=style.GREY, linewidth=1, label="with no model")
        axes.plot(rate, precision, ".-", color=self.colour, label="as the threshold moves")
        own = found[found["threshold"] == self.policy.threshold]
        mark = MARKS[nudges.NUDGE] | {"linestyle": "", "label": "the exported threshold"}
        axes.plot(own["nudges a day"], own["precision"], **mark)
        axes.set(xlabel=f"nudges {unit}", ylabel="precision", xlim=(0, None))
        style.legend_above(figure, axes)
        self.figure("trade_off", figure, "Held-out people's answers, with two standard errors.")
        per_answer = {"nudges a day": "nudges an answer"} if clock is None else {}
        self.save("trade_off", found.rename(columns=per_answer))
        said = [
            f"At the exported threshold there are {row['nudges a day']:.2f} nudges {unit}, and "
            f"{row['precision']:.0%} of them come at a positive moment. With no model, "
            f"{precision.iloc[0]:.0%} would."
            for _, row in own.iterrows()
        ]
        if clock is None:
            timed = self.rows["time"].notna().any()
            said.append(
                (
                    "The times are UTC, and no `--timezone` was given"
                    if timed
                    else "There are no times"
                )
                + ". With no local clock, nudges a day cannot be worked out, and neither the quiet "
                "hours nor the daily cap is applied."
            )
        elif dates_only:
            said.append("The table has dates and no times of day, so no quiet hours are applied.")
        return self.say(" ".join(said))

    @with_model
    def personal(self) -> None:
        found = personal.gains(self.rows, self.tested, self.study.params.budget.folds.gap_hours)
        if found.empty:
            return self.say(words.NO_LATER_ANSWERS)
        figure, axes = style.canvas(2.8)
        axes.axhline(0, color=style.GREY, linewidth=1)
        lines = {
            "score": ("the recalibrated model", self.colour),
            "rate": ("own answers alone, with no sensor", style.GREY),
        }
        dots.by_answers(axes, found, lines)
        axes.set_ylabel("fall in Brier score")
        style.legend_above(figure, axes)
        most = found[found["guess"] == "score"].iloc[-1]
        caption = f"The later answers of {most['people']} held-out people, with 95% intervals."
        self.figure("personal", figure, caption)
        self.save("personal", found)
        outcome = "these data do not show that it helps"
        if most["low"] > 0 or most["high"] < 0:
            outcome = "it helps" if most["low"] > 0 else "it does harm"
        return self.say(
            f"After {most['answers']} of a person's own answers, the Brier score of their later "
            f"ones falls by {most['value']:.3f} ({most['low']:.3f} to {most['high']:.3f}): "
            f"{outcome}. It fell for {most['helped']} of the {most['people']} people."
        )


def _hours(times: pd.Series) -> pd.Series:
    return times.dt.hour + times.dt.minute / 60


def _draw_events(axes: Axes, log: Log, windows: pd.DataFrame) -> None:
    unlocks = log.events.loc[log.events["kind"] == KIND["unlock"], "time"]
    clock = pd.to_datetime(unlocks, unit="ms", utc=True).dt.tz_convert(ZONE)
    axes.eventplot([_hours(clock)], lineoffsets=1, linelengths=0.6, color=style.INK, linewidth=0.8)
    spans = [(start, 5 / 60) for start in _hours(windows["time"])]
    axes.broken_barh(spans, (-0.3, 0.6), color=style.PLAIN)
    axes.set(yticks=[0, 1], yticklabels=["windows", "unlocks"], ylim=(-0.6, 1.6))
