"""The score audit, from ratings to a frozen result."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from audit_core.arrays import Floats
from audit_core.errors import InputError
from audit_core.groups import subgroups
from audit_core.notice import Notice
from audit_core.pairing import CaseKeys
from audit_core.progress import Progress, silent
from audit_core.scale import Scale
from audit_core.scores import calibrate as calibration
from audit_core.scores import measures, notices
from audit_core.scores.agreement import FEWEST_CASES, agreement
from audit_core.scores.compare import by_group, compare_raters, paired
from audit_core.scores.panel import consensus, member_offsets, reliability, reread_selectively
from audit_core.scores.ratings import Ratings
from audit_core.scores.replacement import MARGIN, replacement_test
from audit_core.scores.results import Calibration, Method, Positions, RaterResult, ScoreAudit, View
from audit_core.scores.true_score import shared_cases
from audit_core.scores.view import judged, with_costs_and_comparisons


def audit_arrays(
    reference: ArrayLike | Mapping[str, ArrayLike],
    scores: Mapping[str, ArrayLike],
    *,
    scale: str,
    groups: Mapping[str, ArrayLike] | None = None,
    cluster: ArrayLike | None = None,
    calibrate: bool = False,
    margin: float = MARGIN,
    seed: int = 0,
) -> ScoreAudit:
    """Audit raters from plain arrays, one entry a case, with NaN or None for a missing score.

    Args:
        reference: The scores taken as right, or each member's scores, by name, for a panel.
        scores: Each rater's scores, by name.
        scale: The lowest and highest level, worst first, such as "0-5".
        groups: Labels to compare errors by, such as `{"site": […]}`.
        cluster: An id that is equal for the cases of one patient.
        calibrate: Also audit the scores after cross-fitted calibration.
        margin: Of the replacement test, which needs a panel.
        seed: Of the bootstrap and the calibration folds.

    Raises:
        InputError: The arrays differ in length, or no reference score is on the scale.
    """
    levels = Scale.parse(scale)
    members = reference if isinstance(reference, Mapping) else {"reference": reference}
    columns = [*members.values(), *scores.values(), *(groups or {}).values()]
    shapes = {np.shape(column) for column in [*columns, cluster] if column is not None}
    if not members or len(shapes) > 1 or len(shapes.pop()) != 1:
        raise InputError("The reference, scores, groups and clusters must each have one entry a case.")
    panel = {name: np.asarray(values, dtype=float) for name, values in members.items()}
    ratings = Ratings(
        levels,
        consensus(panel, levels) if len(panel) > 1 else next(iter(panel.values())),
        {name: np.asarray(values, dtype=float) for name, values in scores.items()},
        groups={name: pd.Series(np.asarray(labels)) for name, labels in (groups or {}).items()},
        cluster=None if cluster is None else pd.factorize(np.asarray(cluster), use_na_sentinel=False)[0],
        panel=panel if len(panel) > 1 else {},
    )
    return audit_scores(ratings, calibrate=calibrate, margin=margin, seed=seed)


def audit_scores(
    ratings: Ratings,
    *,
    calibrate: bool = False,
    margin: float = MARGIN,
    seed: int = 0,
    progress: Progress = silent,
) -> ScoreAudit:
    """Audit each rater against the reference, and a panel's members against each other."""
    if not 0 <= margin < 1:
        raise InputError(f"The margin {margin:g} must be from 0 to under 1. Use 0.2 for a panel of experts.")
    cases, scale = _CasesWithReference(ratings, seed), ratings.scale
    raters: dict[str, RaterResult] = {}
    for name in ratings.scores:
        progress(len(raters), len(ratings.scores), "Auditing the raters")
        raters[name] = cases.audit_rater(name, margin)
        if calibrate:
            quantile, isotonic = (cases.calibrated(name, method) for method in ("quantile", "isotonic"))
            raters[name] = replace(raters[name], calibrated=quantile, calibrated_isotonic=isotonic)
    for item, points in ratings.items.items():
        for name, result in _audit_item(item, points, margin, seed).items():
            raters[name] = replace(raters[name], items=raters[name].items | {item: result})

    panel, found, notes = None, list(ratings.notices), ratings.provenance.notes
    if cases.panel is not None:
        panel = reliability(list(ratings.panel), cases.panel, scale.size, cases.cluster, cases.keys, seed)
        found += notices.panel_notices(panel)
        if outside := sum((~np.isnan(s) & (scale.offsets(s) < 0)).sum() for s in ratings.panel.values()):
            notes += (f"{outside:,} of the panel's scores are outside the scale, and count as gaps.",)
    elif fractional := _fractional(cases.reference):
        notes += (f"{fractional:,} reference scores are fractional. Count tables show the nearest level.",)

    missing = np.isnan(ratings.reference)
    left_out = ratings.left_out | {
        "no reference score": int(missing.sum()) + ratings.left_out.get("no reference score", 0),
        "reference outside the scale": int((~cases.kept & ~missing).sum()),
    }
    audit = ScoreAudit(
        scale=scale,
        rows=len(cases.reference) + sum(left_out.values()),
        cases=len(cases.reference),
        left_out={reason: count for reason, count in left_out.items() if count},
        raters=raters,
        prompt_changes=[],
        seed=seed,
        provenance=replace(ratings.provenance, notes=notes),
        positions=Positions(
            _as_list(cases.reference),
            {name: _as_list(offsets) for name, offsets in cases.raters.items()},
            None if cases.cluster is None else np.unique(cases.cluster, return_inverse=True)[1].tolist(),
            {
                name: scale.offsets(calibration.finest_scores(ratings, name)[cases.kept]).tolist()
                for name in ratings.scores
                if calibration.has_expected_levels(ratings, name)
            },
        ),
        notices=found,
        panel=panel,
        triage=ratings.triage,
        view=View(cutoff=ratings.cutoff),
        fingerprint=cases.keys.fingerprint(),
        item_scales={item: points.scale for item, points in ratings.items.items()},
    )
    changes = [
        compare_raters(audit, first, name) for name, first in ratings.baselines.items() if name != first
    ]
    return with_costs_and_comparisons(judged(replace(audit, prompt_changes=changes)))


def _audit_item(item: str, points: Ratings, margin: float, seed: int) -> dict[str, RaterResult]:
    """Each rater's result on one item. Its findings name the item, so that none is taken for one on the total."""
    names = {f"{name}: {item}": name for name in points.scores}
    renamed = replace(points, scores={both: points.scores[name] for both, name in names.items()})
    results = audit_scores(renamed, margin=margin, seed=seed).raters
    return {names[both]: replace(result, sketches={}) for both, result in results.items()}


class _CasesWithReference:
    """The cases that have a reference score, with every score as an offset on the scale."""

    def __init__(self, ratings: Ratings, seed: int) -> None:
        self.ratings, self.scale, self.seed = ratings, ratings.scale, seed
        self.kept = kept = self.scale.offsets(ratings.reference) >= 0
        if not kept.any():
            raise InputError(
                f"No case has a reference score on the scale {self.scale}. Check the reference and the scale."
            )
        self.reference = self.scale.offsets(ratings.reference[kept])
        self.raters = {
            name: self.scale.offsets(ratings.audited_scores(name)[kept]) for name in ratings.scores
        }
        self.cluster = None if ratings.cluster is None else ratings.cluster[kept]
        self.keys = CaseKeys(None if ratings.ids is None else ratings.ids[kept], self.reference, self.cluster)
        self.groups = {
            column: subgroups(labels[kept], self.cluster) for column, labels in ratings.groups.items()
        }
        self.panel = member_offsets(ratings.panel, self.scale)[kept] if ratings.panel else None
        # The members stand in for the reference only if they share enough typical cases to show their noise.
        shows_noise = (
            self.panel is not None
            and shared_cases(self.panel).sum() >= FEWEST_CASES
            and not reread_selectively(self.panel)
        )
        self.members = self.panel if shows_noise else None

    def measure(self, rater: Floats, with_groups: bool = False) -> RaterResult:
        """One rater's figures, before any finding is drawn from them."""
        size, groups = self.scale.size, self.groups if with_groups else {}
        parts = {
            column: by_group(self.reference, rater, rows, size, self.cluster, self.seed, len(groups))
            for column, rows in groups.items()
        }
        result = agreement(self.reference, rater, size, self.cluster, self.seed, self.members)
        return replace(result, by_group=parts)

    def audit_rater(self, name: str, margin: float) -> RaterResult:
        """All that is found about one rater's own scores."""
        scores, rater = self.ratings.scores[name][self.kept], self.raters[name]
        result = replace(
            self.measure(rater, with_groups=True),
            out_of_scale=int(np.sum((rater < 0) & ~np.isnan(scores))),
            rounded=_fractional(rater),
            clipped=int(np.sum((rater >= 0) & (self.scale.offsets(scores) < 0))),
            sketches=measures.sketches(self.keys, self.reference, rater, self.scale.size),
            failures=self.ratings.failures.get(name, {}),
        )
        if self.members is not None:
            result = replace(result, replacement=replacement_test(self.members, rater, self.cluster, margin))
        if result.out_of_scale and _looks_narrow(result):
            result = self._allowing_for_dropped(name, scores, result)
        found = notices.score_notices(name, scores, result, self.scale)
        return replace(result, notices=[*result.notices, *found, *self.ratings.rater_notices.get(name, ())])

    def _allowing_for_dropped(self, name: str, scores: Floats, result: RaterResult) -> RaterResult:
        """Draw no finding on the ends if it would come from dropping scores past an end, on cases near that end."""
        offsets, top = scores - self.scale.low, self.scale.size - 1
        end = np.clip(offsets, 0, top)
        distance = np.maximum(abs(offsets - end), abs(self.reference - end))
        near = (offsets != end) & (distance <= max(0.4 * top, 1))  # two levels of six
        second = self.measure(np.where(near, end, self.raters[name]))
        if second.verdict == "compressed" or (result.verdict != "compressed" and _looks_narrow(second)):
            return result
        text = (
            f"“{name}” has {near.sum():,} scores just past an end. Its verdict counts them as that end. Its figures "
            "cover only the scores on the scale."
        )
        found = [Notice("past_the_ends", text)]
        return replace(result, verdict=second.verdict, mean_error=second.mean_error, notices=found)

    def calibrated(self, name: str, method: Method) -> RaterResult | None:
        """The audit of a rater's out-of-fold calibrated scores."""
        if (fitted := calibration.calibrate(self.ratings, name, method, self.seed)) is None:
            return None
        mapping, corrected = fitted[0], self.scale.offsets(fitted[1][self.kept])
        versions = {"raw": self.raters[name], method: corrected}
        change = paired(self.reference, versions, self.scale.size, self.cluster, self.seed)
        whole = not _fractional(calibration.finest_scores(self.ratings, name))
        return replace(self.measure(corrected), calibration=Calibration(mapping, change, whole))


def _looks_narrow(result: RaterResult) -> bool:
    """Whether the rater under-uses an end, or catches under half of its cases."""
    return any(end.under_used or end.recall.below(0.5) for end in (result.lowest, result.highest))


def _fractional(scores: Floats) -> int:
    """How many of the scores lie between two levels."""
    return int((scores[np.isfinite(scores)] % 1 > 0).sum())


def _as_list(offsets: Floats) -> list[int] | list[float]:
    return offsets.tolist() if _fractional(offsets) else offsets.astype(int).tolist()
