"""The section on calibration: what it improves, what it makes worse, and the mapping itself."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from audit_core.estimate import Estimate
from audit_core.scores.calibrate import METHODS
from audit_core.scores.results import Calibration, RaterResult, ScoreAudit
from audit_core.scores.screening import direction_known, screen_in_view
from rater_audit.report.blocks import Chart, Grid, Row, Section, Text, across
from rater_audit.report.plots import Bars, Series
from rater_audit.report.scores.charts import Rater
from rater_audit.report.wording import NOTHING, Format, format_estimate, joined, number, percent, whole

_ABOUT = (
    "Calibration is judged on held-out scores: each comes from a mapping that was not fitted on that case. "
    "Quantile matching hands out each level as often as the reference does. Isotonic regression gives each score "
    "its average reference, which can itself compress."
)


class Change(NamedTuple):
    """One measure before and after calibration. `gain` is 1 if it is clearly better, -1 if worse, else 0."""

    title: str
    before: Estimate
    after: Estimate
    form: Format
    gain: int

    def __str__(self) -> str:
        name, per, unit = self.title.lower().partition(" per ")
        return f"{name} {self.form(self.before.value or 0)} → {self.form(self.after.value or 0)}{per}{unit}"


def changes(audit: ScoreAudit, raw: RaterResult, calibrated: RaterResult) -> list[Change]:
    """The ends, the error and the clinical cost together.

    The first two are judged by their paired intervals. A cost has changed if either figure lies outside the
    other's interval.
    """
    assert calibrated.calibration
    paired = calibrated.calibration.change.differences
    more_caught = paired["endpoint_recall"].sign
    found = [
        Change("Ends caught", raw.endpoint_recall, calibrated.endpoint_recall, percent, more_caught),
        Change("Average miss", raw.mae, calibrated.mae, number, -paired["mae"].sign),
    ]
    old, new = screen_in_view(audit, [raw, calibrated])
    for title, before, after in (
        ("Missed referrals per 1,000", old.missed_per_1000, new.missed_per_1000),
        ("False referrals per 1,000", old.false_referrals_per_1000, new.false_referrals_per_1000),
    ):
        if before.value is not None and after.value is not None:
            differs = not (before.covers(after.value) and after.covers(before.value))
            gain = int(np.sign(round(before.value) - round(after.value))) if differs else 0
            found.append(Change(title, before, after, whole, gain))
    return found


def verdict(audit: ScoreAudit, name: str) -> str:
    """What quantile matching does for a rater, and isotonic regression too if it comes out differently."""
    raw = audit.raters[name]
    if raw.verdict == "too_few" or raw.calibrated is None:
        return f"“{name}” has too few scores to learn a calibration that can be trusted."
    if raw.verdict == "uninformative":
        return f"Calibration does not help “{name}”: it cannot add information that the scores lack."
    said: dict[str, str] = {}
    for result, calibration in _calibrations(raw):
        found = changes(audit, raw, result)
        better, worse = (joined(str(change) for change in found if change.gain == gain) for gain in (1, -1))
        if result.verdict == "uninformative":
            effect, detail = "harms", ": its scores no longer follow the reference"
        elif better and worse:
            effect, detail = "is a trade-off for", f". Worse: {worse}. Better: {better}"
        elif better or worse:
            effect, detail = "helps" if better else "harms", f": {better or worse}"
        else:
            effect, detail = "makes no clear difference to", ""
        said.setdefault(effect, f"{_title(calibration)} {effect} “{name}”{detail}.")
    if not direction_known(audit):
        said["unjudged"] = "Referrals are not judged, since the worse end is not known."
    return " ".join(said.values())


def calibrate(audit: ScoreAudit, raters: Sequence[Rater]) -> Section:
    """One section for all of `raters`, whose finding is about the first."""
    rows: list[Row] = []
    for rater in raters:
        if rater is not raters[0]:
            rows.append(across(Text(verdict(audit, rater.name), "heading")))
        if versions := _calibrations(rater.result):
            rows.append(across(_before_and_after(audit, rater), _mapping(rater)))
            if rater is raters[0]:
                rows.append(across(_histogram(audit, rater)))
            if versions[0][1].whole_scores:
                note = "A mapping cannot split cases that share a whole score. Fractional scores give it more to work with."
            else:
                note = "Calibrated scores are whole levels, and rounding alone can lower the average miss."
            rows.append(across(Text(note, "aside")))
    return Section(
        "calibration", "Calibrate", verdict(audit, raters[0].name), [*rows, across(Text(_ABOUT, "aside"))]
    )


def _calibrations(raw: RaterResult) -> list[tuple[RaterResult, Calibration]]:
    return [(r, r.calibration) for r in (raw.calibrated, raw.calibrated_isotonic) if r and r.calibration]


def _title(calibration: Calibration) -> str:
    return METHODS[calibration.mapping.method].capitalize()


def _before_and_after(audit: ScoreAudit, rater: Rater) -> Grid:
    table: dict[str, list[str]] = {}
    for result, calibration in _calibrations(rater.result):
        found = changes(audit, rater.result, result)
        table["Measure"] = [change.title for change in found]
        table["Before"] = [format_estimate(change.before, change.form) for change in found]
        table[_title(calibration)] = [format_estimate(change.after, change.form) for change in found]
    return Grid(f"“{rater.name}” before and after calibration", pd.DataFrame(table))


def _histogram(audit: ScoreAudit, rater: Rater) -> Chart:
    own, theirs = rater.result.level_counts()
    after = _calibrations(rater.result)[0][0].level_counts()[0]
    counts = (("reference", -1, theirs), ("before", rater.place, own), ("after", rater.place + 1, after))
    series = [Series(name, place, list(map(Estimate.of, values))) for name, place, values in counts]
    return Chart(
        f"“{rater.name}” before and after quantile matching",
        "How often each score is given. “After” counts the held-out scores.",
        Bars(series, audit.scale.labels, ("Score", "Times given")),
    )


def _mapping(rater: Rater) -> Grid:
    """A row for each calibrated level, with the scores that become it."""
    calibrations = [calibration for _, calibration in _calibrations(rater.result)]
    scale = calibrations[0].mapping.scale
    table = {"Becomes": list(scale.labels)}
    for calibration in calibrations:
        mapping, scores = calibration.mapping, {}
        spans = pairwise([scale.low, *mapping.cuts, np.inf])
        for level, (start, stop) in zip(mapping.levels, spans, strict=True):
            if calibration.whole_scores:
                labels = [scale.labels[k - scale.low] for k in scale.levels if start <= k < stop]
                scores[level] = " to ".join(dict.fromkeys(labels[:1] + labels[-1:]))
            else:
                scores[level] = f"{number(start)} to {number(min(stop, scale.high))}"
        table[_title(calibration)] = [scores.get(level) or NOTHING for level in scale.levels]
    caption = (
        f"Each cell holds the {calibrations[0].mapping.takes}s that become that level. It is fitted on all cases, "
        "and is what the mapping file and the “after” columns of the corrected scores hold."
    )
    return Grid(f"The mapping for “{rater.name}”", pd.DataFrame(table), caption)
