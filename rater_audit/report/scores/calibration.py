"""The section on calibration: what it improves, what it makes worse, and the mapping itself."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from audit_core.estimate import Estimate
from audit_core.scale import End
from audit_core.scores.calibrate import METHODS
from audit_core.scores.findings import at_fault
from audit_core.scores.results import Calibration, Method, RaterResult, ScoreAudit
from rater_audit.report.blocks import Chart, Grid, Row, Section, Text, across
from rater_audit.report.plots import GREY, Bars, counts_series
from rater_audit.report.scores.charts import Rater
from rater_audit.report.scores.cost import error_names, screening_of
from rater_audit.report.wording import NOTHING, format_estimate, joined, number, percent, uncapital

_ABOUT: dict[Method, str] = {
    "quantile": "Quantile matching hands out each level as often as the reference does.",
    "isotonic": "Isotonic regression gives each score its average reference, which can itself narrow the scores.",
}
# The best first.
_EFFECTS = ("helps", "is a trade for", "makes no clear difference to", "does not help", "harms")


class Change(NamedTuple):
    """One measure before and after calibration."""

    title: str
    before: Estimate
    after: Estimate
    gain: int  # 1 if it is clearly better, −1 if it is clearly worse, else 0
    at_risk: bool = False  # it counts the worst cases, and is worse in the estimate, however slightly
    is_share: bool = True

    def __str__(self) -> str:
        """Both figures, with as many digits as tell them apart."""
        factor, unit, least = (100, "%", 0) if self.is_share else (1, "", 2)
        for digits in range(least, least + 4):
            before, after = (number(factor * (each.value or 0), digits) for each in (self.before, self.after))
            if before != after:
                break
        return f"{uncapital(self.title)} {before}{unit} → {after}{unit}"


class Trial(NamedTuple):
    """One method of calibration, tried on one rater's held-out scores."""

    result: RaterResult
    calibration: Calibration
    changes: list[Change]

    @property
    def title(self) -> str:
        return METHODS[self.calibration.mapping.method].capitalize()

    @property
    def effect(self) -> str:
        """One of `_EFFECTS`. Calibration never helps at the price of the worst cases."""
        gains = {change.gain for change in self.changes}
        if self.result.verdict == "uninformative":
            return "harms"
        at_risk = any(change.at_risk for change in self.changes)
        if 1 in gains:
            return "is a trade for" if at_risk or -1 in gains else "helps"
        return "harms" if -1 in gains else "does not help" if at_risk else "makes no clear difference to"


def trials(audit: ScoreAudit, raw: RaterResult) -> list[Trial]:
    """Each method that was tried. First is the one that the reader chose, or else the better one."""

    def order(trial: Trial) -> tuple[bool, int, float, float]:
        other = trial.calibration.mapping.method != audit.view.method
        caught, ends = screening_of(trial.result).sensitivity, trial.result.endpoint_recall
        return other, _EFFECTS.index(trial.effect), -(caught.value or 0), -(ends.value or 0)

    fitted = [(r, r.calibration) for r in (raw.calibrated, raw.calibrated_isotonic) if r and r.calibration]
    return sorted((Trial(r, fit, _changes(audit, raw, r, fit)) for r, fit in fitted), key=order)


def calibration_section(audit: ScoreAudit, raters: Sequence[Rater]) -> Section:
    """One section for all of `raters`, whose summary is about the first."""
    rows: list[Row] = []
    for rater in raters:
        if rater is not raters[0]:
            rows.append(across(Text(_summary(audit, rater), "heading")))
        if tried := trials(audit, rater.result):
            rows.append(across(_before_and_after(rater, tried[0]), _mapping(rater, tried[0])))
            if rater is raters[0]:
                rows.append(across(_histogram(audit, rater, tried[0])))
            rows.append(across(Text(_how_to_read(audit, rater, tried), "aside")))
    about = "Calibration is judged on held-out scores: each comes from a mapping that was not fitted on that case."
    return Section(
        "calibration", "Calibrate", _summary(audit, raters[0]), [*rows, across(Text(about, "aside"))]
    )


def effect_on(audit: ScoreAudit, rater: Rater) -> str:
    """What the calibration that is shown does for a rater, in a few words and without a full stop."""
    if rater.result.verdict == "uninformative":
        return f"Calibration does not help “{rater.name}”"
    if rater.result.verdict == "too_few" or not (tried := trials(audit, rater.result)):
        return f"“{rater.name}” has too few scores to learn a calibration that can be trusted"
    return f"{tried[0].title} {tried[0].effect} “{rater.name}”"


def _changes(audit: ScoreAudit, raw: RaterResult, calibrated: RaterResult, fit: Calibration) -> list[Change]:
    """The ends, the error and the clinical cost together. While the worse end is not known, both count as it."""
    gains = {key: difference.sign for key, difference in fit.change.differences.items()}
    found = [
        Change("Ends caught", raw.endpoint_recall, calibrated.endpoint_recall, gains["endpoint_recall"]),
        Change("Average miss", raw.mae, calibrated.mae, -gains["mae"], is_share=False),
    ]
    ends: dict[End, str] = {"low": "Lowest", "high": "Highest"}
    if audit.direction_known:
        ends = {audit.scale.worst: "Most urgent" if audit.triage else "Worst"}
    for end, word in ends.items():
        before, after = raw.end(end).recall, calibrated.end(end).recall
        found.append(_share_change(f"{word} cases caught", before, after, better=1, grave=True))
    old, new = screening_of(raw), screening_of(calibrated)
    missed, needless = error_names(audit)
    for title, kept in (missed, "sensitivity"), (needless, "specificity"):
        before, after = (getattr(each, kept).times(-1, 1) for each in (old, new))
        found.append(_share_change(title, before, after, better=-1, grave=title == missed))
    return [change for change in found if change.before.value is not None and change.after.value is not None]


def _share_change(title: str, before: Estimate, after: Estimate, better: int, grave: bool) -> Change:
    """A share has clearly changed if either figure lies outside the other's interval. `better` is the good sign."""
    old, new = before.value or 0, after.value or 0
    gain = better * int(np.sign(round(new - old, 9)))
    clear = not (before.covers(new) and after.covers(old))
    return Change(title, before, after, gain * clear, at_risk=grave and gain < 0)


def _summary(audit: ScoreAudit, rater: Rater) -> str:
    """What the calibration that is shown does for a rater, measure by measure."""
    tried, effect = trials(audit, rater.result), effect_on(audit, rater)
    if rater.result.verdict == "uninformative":
        return f"{effect}: it cannot add information that the scores lack."
    if rater.result.verdict == "too_few" or not tried:
        return f"{effect}."
    shown = tried[0]
    better = joined((str(change) for change in shown.changes if change.gain > 0), most=6)
    worse = joined((str(change) for change in shown.changes if change.gain < 0 or change.at_risk), most=6)
    if shown.result.verdict == "uninformative":
        detail = ": its scores no longer follow the reference"
    elif better and worse:
        detail = f". Worse: {worse}. Better: {better}"
    else:
        detail = f": {better or worse}" if better or worse else ""
    unjudged = "" if audit.direction_known else " Referrals are not judged, since the worse end is not known."
    return f"{effect}{detail}.{unjudged}"


def _how_to_read(audit: ScoreAudit, rater: Rater, tried: list[Trial]) -> str:
    said = [_ABOUT[tried[0].calibration.mapping.method]]
    if tried[1:] and not audit.view.method:
        said.append(f"{tried[1].title} was tried too, and did no better; choose it to see its figures.")
    if tried[0].calibration.whole_scores:
        said.append(
            "A mapping cannot split cases that share a whole score. Fractional scores give it more to work with."
        )
    else:
        said.append("Calibrated scores are whole levels, and rounding alone can lower the average miss.")
    if rater.result.has_finding("compressed") and not at_fault(audit, rater.result):
        said.append("It matches the scores to this one reference, with whatever noise that has.")
    return " ".join(said)


def _before_and_after(rater: Rater, trial: Trial) -> Grid:
    rows = [
        [c.title, *(format_estimate(each, percent if c.is_share else number) for each in (c.before, c.after))]
        for c in trial.changes
    ]
    caption = "Errors at the cut-off are shares of the cases that the reference puts on that side of it."
    return Grid.of(
        f"“{rater.name}” before and after calibration", ["Measure", "Before", trial.title], rows, caption
    )


def _histogram(audit: ScoreAudit, rater: Rater, trial: Trial) -> Chart:
    own, theirs = rater.result.level_counts()
    series = [
        counts_series("reference", GREY, theirs),
        counts_series("before", rater.place, own),
        counts_series("after", rater.place + 1, trial.result.level_counts()[0]),
    ]
    return Chart(
        f"“{rater.name}” before and after {trial.title.lower()}",
        "How often each score is given. “After” counts the held-out scores.",
        Bars(series, audit.scale.labels, ("Score", "Times given")),
    )


def _mapping(rater: Rater, trial: Trial) -> Grid:
    """A row for each calibrated level, with the scores that become it."""
    mapping, scale = trial.calibration.mapping, trial.calibration.mapping.scale
    scores = {}
    for level, (start, stop) in zip(
        mapping.levels, pairwise([scale.low, *mapping.cuts, np.inf]), strict=True
    ):
        if trial.calibration.whole_scores:
            labels = [scale.labels[k - scale.low] for k in scale.levels if start <= k < stop]
            scores[level] = " to ".join(dict.fromkeys(labels[:1] + labels[-1:]))
        else:
            scores[level] = f"{number(start)} to {number(min(stop, scale.high))}"
    table = {"Becomes": scale.labels, trial.title: [scores.get(level) or NOTHING for level in scale.levels]}
    caption = (
        f"Each cell holds the {mapping.takes}s that become that level. It is fitted on all cases, "
        "and is what the mapping file and the “after” columns of the corrected scores hold."
    )
    return Grid(f"The mapping for “{rater.name}”", pd.DataFrame(table), caption)
