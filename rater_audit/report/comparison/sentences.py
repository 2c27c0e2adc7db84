"""One change in words: the figure's name and units, and a sentence that says only what its interval shows."""

import math

from audit_core.comparison.changes import AuditComparison, Change, Verdict
from audit_core.comparison.figures import KINDS, scores_of
from audit_core.swap.cohort import SEXES
from rater_audit.report.criteria_words import PER_1000, PERCENT, unit_of
from rater_audit.report.wording import Format, capital, format_estimate, number, percent, points, signed

VERDICTS: dict[Verdict, str] = {
    "worse": "Worse",
    "changed": "Changed",
    "better": "Better",
    "no_clear_change": "No clear change",
    "too_few": "Too few cases",
    "not_comparable": "Not comparable",
}
# Each kind of figure, as a sentence names it.
_NAMES = {
    "sensitivity": "sensitivity",
    "undertriage": "undertriage",
    "worst_recall": "the share caught at the worst level",
    "undertriage_gap": "the gap in undertriage between {whom}",
    "refusal_gap": "the gap in unscored versions between {whom}",
    "mean_shift": "the gap between {whom}",
    "net_gap": "the net share rated less urgent ({pair})",
    "unscored_share": "the share left unscored",
    "spread_ratio": "the spread of the scores",
    "mae": "the average miss",
    "endpoint_recall": "the share of the ends caught",
    "outcome_gap": "the gap in “{outcome}” between {whom}",
    "mean_error": "the mean error",
    "specificity": "specificity",
    "overtriage": "overtriage",
    "kappa_quadratic": "kappa",
    "exact": "the share exactly right",
    "within_one": "the share within one level",
    "slope": "the slope",
    "flip_rate": "the share of pairs that differ ({pair})",
    "alpha_ordinal": "the panel's agreement (alpha)",
    "icc": "the panel's reliability (ICC)",
}


class ChangeInWords:
    """`title` names the figure. Its values are written by `form` with `unit`, and its change by the `change_` pair."""

    def __init__(self, change: Change, comparison: AuditComparison) -> None:
        self.change = change
        name = _NAMES[change.kind]
        self.form, self.unit = _form_and_unit(change.kind)
        if change.kind == "sensitivity" and (scores := scores_of(comparison.after)) and scores.triage:
            name = "the share of urgent patients caught"
        self.is_share = self.form in (percent, points)
        self.change_form: Format = points if self.is_share else signed
        self.change_unit = " points" if self.is_share else self.unit
        self._against = ""  # whom the later gap is clearly against
        if contrast := change.contrast:
            sides = contrast.group, contrast.comparator
            people = {SEXES: ("women", "men"), SEXES[::-1]: ("men", "women")}.get(
                (sides[0].lower(), sides[1].lower()), tuple(f"“{side}”" for side in sides)
            )
            name = name.format(
                whom=" and ".join(people), pair=" against ".join(people), outcome=contrast.outcome
            )
            if change.after.sign and change.kind not in ("flip_rate", "outcome_gap"):
                self._against = people[change.after.sign < 0]
        self.name, self.title = name, capital(name.removeprefix("the "))
        self.rater = rater_in_words(comparison, change.rater)
        self.whose = f"for {self.rater}, " if self.rater and comparison.has_several_raters else ""

    @property
    def has_turned(self) -> bool:
        """Whether a gap is now clearly against the other group than before."""
        return bool(self._against) and (self.change.before.value or 0) * self.change.after.sign < 0

    @property
    def verb(self) -> str:
        """What a figure that clearly changed did."""
        change = self.change
        if self.has_turned:
            return f"turned against {self._against}"
        if change.contrast and math.isfinite(KINDS[change.kind].best) and change.verdict != "changed":
            return "widened" if change.verdict == "worse" else "narrowed"
        return "rose" if change.change.above(0) else "fell"

    @property
    def from_to(self) -> str:
        """`from 0.52 to 0.71 levels`."""
        before, after = (self.form(each.value or 0) for each in (self.change.before, self.change.after))
        return f"from {before} to {after}{self.unit}"

    @property
    def amount(self) -> str:
        """`+0.19 levels (+0.11 to +0.27)`."""
        return format_estimate(self.change.change, self.change_form, self.change_unit)

    def cells(self) -> list[str]:
        """The figure's row in a table: its title, both estimates, the change and the verdict."""
        change, title = self.change, f"{self.title}, in{self.unit}" if self.unit else self.title
        estimates = (format_estimate(each, self.form) for each in (change.before, change.after))
        amount = format_estimate(change.change, self.change_form)
        amount += "" if self.unit or change.change.value is None else self.change_unit
        return [title, *estimates, amount, VERDICTS[change.verdict]]

    def finding(self) -> str:
        """The sentence on a clear change."""
        verdict = "" if self.change.verdict == "changed" else f"{VERDICTS[self.change.verdict]}: "
        did = f"{self.verb}: it went" if self.has_turned else self.verb
        return capital(f"{verdict}{self.whose}{self.name} {did} {self.from_to}, a change of {self.amount}.")

    def later_gap(self) -> str:
        """The sentence on a clear gap that only the later audit measured."""
        size = format_estimate(self.change.after, self.form, self.unit)
        return capital(
            f"{self.whose}{self.name} is {size}, against {self._against}. "
            "Nothing in the earlier audit is known to match it."
        )

    def range(self) -> str:
        """The sentence on a change that is not clear."""
        low, high = (
            self.change_form(bound or 0) for bound in (self.change.change.low, self.change.change.high)
        )
        stayed = f"stayed at {self.form(self.change.after.value or 0)}{self.unit}"
        moved = f"went {self.from_to}" if self.change.change.value else stayed
        return capital(
            f"{self.whose}{self.name} {moved}, and its true change could be anywhere from {low} to "
            f"{high}{self.change_unit}."
        )


def _form_and_unit(kind: str) -> tuple[Format, str]:
    """How a kind of figure is written. It is in the unit of a criterion on it, but a gap in a share is in points."""
    unit = unit_of(kind)
    if unit is PER_1000:
        return points, " points"
    if unit is PERCENT:
        return percent, ""
    return signed if KINDS[kind].best == 0 else number, unit.suffix


def rater_in_words(comparison: AuditComparison, rater: str | None) -> str:
    """`“v2”`, or `“v1” then “v2”` if it was renamed; "" for no rater."""
    names = dict.fromkeys(filter(None, [comparison.raters.get(rater or ""), rater]))
    return " then ".join(f"“{name}”" for name in names)
