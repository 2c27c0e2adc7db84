"""The notices of a score audit: limits that leave its findings true. Their codes are listed in docs/notices.md."""

import math

import numpy as np
from scipy.special import bdtrc

from audit_core.arrays import Floats
from audit_core.notice import Notice
from audit_core.scale import Scale
from audit_core.scores.agreement import FEWEST_CASES
from audit_core.scores.findings import at_fault
from audit_core.scores.results import PanelAgreement, RaterResult, ScoreAudit
from audit_core.scores.words import level_name

PULL = 0.8  # the share of its distance from the middle that a score keeps, in the mildest pull that matters
SPREAD_UNDER_PULL = 0.95  # such a pull leaves this much spread or less, unless the rater is very noisy
FEWEST_TO_TEST_AN_END = 5
UNRELIABLE_ALPHA = 0.4
MANY_UNSCORED = 0.25
ON_FINDINGS = ("reference_noise", "few_cases")  # the codes that `finding_notices` raises


def finding_notices(audit: ScoreAudit, name: str, result: RaterResult) -> list[Notice]:
    """What this rater's findings, or their absence, leave open."""
    found = []
    narrow = result.has_finding("compressed") or result.has_finding("avoids_one_end")
    if narrow and not at_fault(audit, result):
        text = (
            f"One reading cannot say whether “{name}” holds back from the ends or the reference reaches them too "
            "often, as a noisy one does."
        )
        if (widest := result.spread_ratio.high or 1) < 0.995:
            text += f" It is the rater if the reference's reliability (ICC) is above {math.ceil(100 * widest**2) / 100:g}."
        found.append(Notice("reference_noise", text))
    elif any(group.reference_noise for group in result.judged_groups().values()):
        text = (
            f"“{name}” differs from the reference more in one group. A noisy reference does that to a sicker "
            "group, so it is no finding about the rater."
        )
        found.append(Notice("reference_noise", text))
    if result.verdict == "no_clear_bias" and not narrow and not _rules_out_pull(result, audit.scale):
        text = f"These cases do not rule out that “{name}” pulls scores a fifth of the way to the middle."
        found.append(Notice("few_cases", text))
    return found


def _rules_out_pull(result: RaterResult, scale: Scale) -> bool:
    """A pull lowers both the slope and the spread, so either can rule it out. Noise lowers the slope too."""
    fewest = min(result.by_level[0].n, result.by_level[-1].n)
    if scale.size <= 7 and fewest < FEWEST_TO_TEST_AN_END:  # there, such a pull moves only the ends' scores
        return False
    return result.slope.above(PULL) or result.spread_ratio.above(SPREAD_UNDER_PULL)


def score_notices(name: str, scores: Floats, result: RaterResult, scale: Scale) -> list[Notice]:
    """Notices on scores that are off the scale, missing, or all alike."""
    given, found = scores[~np.isnan(scores)], []
    far_outside = abs(given - np.clip(given, scale.low, scale.high)) >= 1
    like_shares = scale.size > 3 and result.rounded and given.min() >= 0 and given.max() <= 1
    if like_shares or far_outside.sum() > 0.1 * len(given):
        text = f"“{name}” runs from {given.min():g} to {given.max():g}. The scale is {scale}."
        found.append(Notice("other_scale", text))
    if result.verdict == "uninformative" and not result.constant_reference and np.ptp(given) == 0:
        text = f"“{name}” gave one and the same score to all {len(given):,} cases."
        found.append(Notice("uninformative_rater", text))
    if result.n and (unscored := _unscored_ends(name, result, scale) or _many_unscored(name, result, scale)):
        found.append(unscored)
    return found


def _unscored_ends(name: str, result: RaterResult, scale: Scale) -> Notice | None:
    """Either end or both: at least 5 cases unscored, at twice the inner levels' rate plus 10 points."""
    unscored, cases = np.array([[level.unscored, level.n + level.unscored] for level in result.by_level]).T
    band = np.arange(max(scale.size // 10, 1))
    both = np.concatenate([band, -1 - band])
    inner_share = np.delete(unscored, both).sum() / max(np.delete(cases, both).sum(), 1)
    places = {"the ends": both, "the low end": band, "the high end": -1 - band}
    for place, levels in places.items():
        missing, there = unscored[levels].sum(), cases[levels].sum()
        if np.delete(cases, both).any() and missing >= max(5, there * (0.1 + 2 * inner_share)):
            text = (
                f"“{name}” has no usable score for {missing:,} of the {there:,} cases at {place}, far more often "
                "than in the middle. Its figures cover only what it scored."
            )
            return Notice("unscored_ends", text)
    return None


def _many_unscored(name: str, result: RaterResult, scale: Scale) -> Notice | None:
    """Over a quarter of all cases are unscored; or, beyond chance, one level's at twice the rest's rate plus 10 points."""
    total = result.n + result.unscored
    among = f"{result.unscored:,} of the {total:,} cases" if result.unscored > MANY_UNSCORED * total else ""
    for place, level in enumerate(result.by_level):
        cases = level.n + level.unscored
        elsewhere = (result.unscored - level.unscored) / max(total - cases, 1)
        if level.unscored >= max(5, cases * (0.1 + 2 * elsewhere)) and (
            bdtrc(level.unscored - 1, cases, elsewhere) < 0.01 / scale.size
        ):
            among = f"{level.unscored:,} of the {cases:,} cases that the reference put at {level_name(scale, place)}"
            break
    text = f"“{name}” has no usable score for {among}. Its figures cover only what it scored."
    return Notice("many_unscored", text) if among else None


def panel_notices(panel: PanelAgreement) -> list[Notice]:
    """Notices on members who share too few or untypical cases to be compared, or who hardly agree."""
    if panel.reread_selectively:
        text = (
            "Mostly cases with certain first scores got a second one, so they cannot show how well the members agree. "
            "The first readers count as one reference. Have all cases, or a random sample, scored twice."
        )
        return [Notice("selective_rereading", text)]
    if panel.shared_cases < FEWEST_CASES:
        text = (
            f"Only {panel.shared_cases} cases have scores from two members of the panel, too few to allow for "
            "their noise. The panel counts as one reference."
        )
        return [Notice("few_shared_cases", text)]
    if (alpha := panel.alpha_ordinal.value) is not None and alpha < UNRELIABLE_ALPHA:
        text = (
            f"The panel's members hardly agree with each other (ordinal alpha {alpha:.2f}), so they are a weak "
            "yardstick for any rater."
        )
        return [Notice("unreliable_panel", text)]
    return []
