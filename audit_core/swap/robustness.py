"""How sure a gap is: its course as adjustments are added, and the strength of a factor that would remove it."""

import numpy as np
import pandas as pd
from scipy.linalg import cho_factor, cho_solve
from scipy.linalg.lapack import dpotri
from scipy.sparse.csgraph import connected_components

from audit_core.arrays import Floats, Mask
from audit_core.estimate import Estimate
from audit_core.swap.cohort import Cohort
from audit_core.swap.features import NOTE, STEPS, Design
from audit_core.swap.interactions import MOST_SCREENED
from audit_core.swap.intervals import Intervals
from audit_core.swap.learners import PENALTY, Learner
from audit_core.swap.partial import Adjustment, Residuals, additive_residuals
from audit_core.swap.results import AdjustmentStep, Robustness

ALIKE = 0.7  # the correlation from which two columns say the same


def robustness(cohort: Cohort, adjustment: Adjustment, raw: Estimate, intervals: Intervals) -> Robustness:
    """The steps run from the `raw` difference, through sums of columns, to the full model."""
    fit, across = adjustment.fit, adjustment.across
    present = {block.step for block in fit.design.blocks}
    models: dict[str, Residuals] = {
        step: additive_residuals(fit, cohort, step)
        for step in STEPS[: STEPS.index("interactions")]
        if step in present
    }
    if across:
        models |= {"interactions": across, "site": adjustment.within}
    else:
        models["interactions and staff" if "staff" in present else "interactions"] = adjustment.within
    steps = [AdjustmentStep(added, intervals.estimate(model.slope())) for added, model in models.items()]
    strengths = column_strengths(fit.learners[0], cohort)
    strongest = max(strengths, key=strengths.__getitem__, default=None)
    return Robustness(
        [AdjustmentStep("nothing", raw), *steps],
        robustness_value(adjustment.within),
        strongest,
        None if strongest is None else strengths[strongest],
    )


def robustness_value(residuals: Residuals) -> float | None:
    """The share of the residual variance of both level and group that a confounder must explain to remove the gap.

    RV = (√(f⁴ + 4f²) − f²) / 2, where f = |θ| · sd(v) / sd(u − θv) (Cinelli and Hazlett 2020).
    """
    slope, weight = residuals.slope().value, residuals.weight
    left = weight @ (residuals.target - slope * residuals.group) ** 2
    return _equal_share(float(slope**2 * (weight @ residuals.group**2) / left)) if left > 0 else None


def column_strengths(learner: Learner, cohort: Cohort) -> dict[str, float]:
    """Each recorded column's strength as a confounder, on the scale of the robustness value.

    With partial R² of R_y for the level and R_d for the group, given all other columns in the ridge regression,
    leaving a column out could bias θ by f² = R_y · R_d / (1 − R_d). Each R² is net of what chance would explain.
    Columns that say the same would hide each other's strength, so they are left out together.
    """
    design, targets = learner.design, np.column_stack([cohort.level, cohort.in_group])
    coefficients = learner.coefficients(targets, "site")
    squares = learner.weight @ (targets - design.matrix @ coefficients) ** 2
    inverse = dpotri(learner.factor, lower=True)[0]  # only its lower triangle is filled
    freedom = np.ones(len(coefficients))
    freedom[learner.dense] -= PENALTY * np.diag(inverse)
    if len(learner.wide):
        freedom[learner.wide] -= PENALTY / learner.among.diagonal()
    noise = squares / max(np.count_nonzero(learner.weight) - freedom.sum(), 1)
    strengths = {}
    for names in _columns_that_say_the_same(design, coefficients[:, 0]):
        own = np.zeros(len(coefficients), bool)
        for block, span in design.spans():
            own[span] = block.name in names or block.times in names
        gain = np.maximum(_error_without(own, coefficients, learner, inverse) - freedom[own].sum() * noise, 0)
        level, group = gain / (gain + squares + 1e-9)
        name = _name_of(names, cohort)
        strengths[name] = _equal_share(level * group / max(1 - group, 1e-9))
    return strengths


def _columns_that_say_the_same(design: Design, coefficients: Floats) -> list[list[str]]:
    """The recorded columns in sets: complaint with note, and any whose parts in the level go closely together."""
    matrix = design.matrix[:: 1 + design.matrix.shape[0] // MOST_SCREENED]
    parts: dict[str, Floats] = {}
    for block, span in design.spans():
        if block.times is None:
            parts[block.name] = parts.get(block.name, 0) + matrix[:, span] @ coefficients[span]
    names = sorted(parts, key=lambda name: name == NOTE)
    is_complaint = np.isin(names, [block.name for block in design.blocks if block.step == "complaint"])
    alike = abs(pd.DataFrame(parts)[names].corr().to_numpy()) > ALIKE
    count, place = connected_components(alike | np.outer(is_complaint, is_complaint), directed=False)
    return [[name for name, own in zip(names, place, strict=True) if own == k] for k in range(count)]


def _name_of(columns: list[str], cohort: Cohort) -> str:
    if len(columns) == 1:
        return columns[0]
    if set(columns) <= {*cohort.complaint_fields, NOTE}:
        return "complaint and note" if NOTE in columns else "complaint"
    return " and ".join(cohort.names.get(column, column) for column in columns)


def _error_without(own: Mask, coefficients: Floats, learner: Learner, inverse: Floats) -> Floats:
    """How much the squared errors grow when the `own` columns are dropped and the dense ones are fitted again."""
    dense, growth = coefficients[learner.dense], np.zeros(coefficients.shape[1])
    if own[learner.wide].any():
        dropped = coefficients[learner.wide] * own[learner.wide, None]
        shared = learner.across @ dropped
        taken_over = learner.solve_dense(shared, "site")
        growth += (dropped * (learner.among @ dropped)).sum(axis=0) - (shared * taken_over).sum(axis=0)
        dense = dense + taken_over
    if (own := own[learner.dense]).any():
        factor = cho_factor(inverse[np.ix_(own, own)], lower=True, check_finite=False)
        growth += (dense[own] * cho_solve(factor, dense[own])).sum(axis=0)
    return growth


def _equal_share(f_squared: float) -> float:
    """The R² that, in both level and group, gives a bias of this size."""
    return float((np.sqrt(f_squared**2 + 4 * f_squared) - f_squared) / 2)
