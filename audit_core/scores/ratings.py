"""The input of the score audit."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints
from audit_core.notice import Notice
from audit_core.provenance import Provenance
from audit_core.scale import Scale

CONTINUOUS = 0.85  # the share of fractional scores above which a rater is no mean of a few whole replies


@dataclass(frozen=True, eq=False)
class Ratings:
    """Scores beside a reference, one array entry a case. NaN is "no score".

    Scores may be fractional or outside the scale. With a panel, `reference` is `panel.consensus(panel, scale)`,
    and `scores` may be empty.
    """

    scale: Scale
    reference: Floats
    scores: dict[str, Floats]  # by rater
    expected_levels: dict[str, Floats] = field(default_factory=dict)  # by rater, where it gives probabilities
    groups: dict[str, pd.Series] = field(default_factory=dict)  # by column: a label a case, never missing
    cluster: Ints | None = None  # equal for cases of one patient
    ids: pd.Series | None = None  # what the table calls each case; never saved
    details: pd.DataFrame | None = None  # one row a case, for looking at; never saved
    left_out: dict[str, int] = field(default_factory=dict)  # cases read but absent from the arrays, by reason
    baselines: dict[str, str] = field(default_factory=dict)  # rater -> the same model under its first prompt
    notices: tuple[Notice, ...] = ()  # raised while reading or rating
    provenance: Provenance = field(default_factory=Provenance)
    panel: dict[str, Floats] = field(default_factory=dict)  # by member, if two or more give the reference
    rater_notices: dict[str, tuple[Notice, ...]] = field(default_factory=dict)  # those about one rater
    # By rater: how many cases a model left without a score, by the outcome of its reply, such as "refused".
    failures: dict[str, dict[str, int]] = field(default_factory=dict)
    triage: bool = False  # whether the levels are levels of urgency
    cutoff: int | None = None  # that of the rubric: this score or worse screens positive
    # By item of the rubric: the same cases' points, from those raters that gave any.
    items: dict[str, "Ratings"] = field(default_factory=dict)

    def audited_scores(self, rater: str) -> Floats:
        """A rater's scores as the audit counts them."""
        return clip_overshoot(self.scores[rater], self.scale)


def clip_overshoot(scores: Floats, scale: Scale) -> Floats:
    """Count a continuous rater's scores past an end as that end, as a regression model means them.

    Dropping them would drop its right answers at the ends, and fake compression. A whole number, or one more
    than two levels and half the scale away, may be a code for failure, and stays outside.
    """
    given = scores[np.isfinite(scores)]
    if not given.size or np.mean(given % 1 > 0) <= CONTINUOUS:
        return scores
    nearest = np.clip(scores, scale.low, scale.high)
    overshoot = (scores != np.floor(scores)) & (abs(scores - nearest) <= max((scale.size - 1) / 2, 2))
    return np.where(overshoot, nearest, scores)
