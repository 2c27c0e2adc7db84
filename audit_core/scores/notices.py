"""Notices that qualify a verdict. Their codes are listed in docs/notices.md."""

import numpy as np

from audit_core.arrays import Floats
from audit_core.notice import Notice
from audit_core.scale import Scale
from audit_core.scores.agreement import FEWEST_CASES
from audit_core.scores.ends import ALPHA
from audit_core.scores.results import Panel, RaterResult, ScaleEnd

PULL = 0.8  # the mildest pull that a reassuring verdict should rule out
SPREAD_UNDER_PULL = 0.95  # such a pull leaves this much spread or less, unless the rater is very noisy
SMALL_SHIFT = 0.2  # of a level, on a scale of up to six
FEWEST_TO_TEST_AN_END = 5
UNRELIABLE_ALPHA = 0.4
BIASES = ("compressed", "shifted_up", "shifted_down")


def verdict_notices(name: str, result: RaterResult, scale: Scale, raters: int, panel: bool) -> list[Notice]:
    """What else a reader must know to take the verdict rightly. `panel`: it allowed for the reference's noise."""
    found = _end_notices(name, result, scale, raters, panel)
    narrow_at_one_end = found and result.verdict == "no_clear_bias" and result.spread_ratio.below(1)
    if (result.verdict == "compressed" or narrow_at_one_end) and not (panel or result.reverse_slope.above(1)):
        text = (
            f"Noise in the reference could make “{name}” look narrow. The finding stands if the reference's "
            f"reliability (ICC) is above {(result.spread_ratio.value or 0) ** 2:.2f}, which takes a second reference to measure."
        )
        found.append(Notice("reference_noise", text))
    elif any(group.reference_noise and not group.small for group in result.subgroups()):
        text = f"Noise in the reference could explain why “{name}” seems to treat a group differently."
        found.append(Notice("reference_noise", text))
    if result.verdict == "no_clear_bias" and not _rules_out_pull(result, scale):
        text = f"These cases do not rule out that “{name}” pulls scores a fifth of the way to the middle."
        found.append(Notice("few_cases", text))
    small = SMALL_SHIFT * max(1, (scale.size - 1) / 5)
    if result.verdict.startswith("shifted") and abs(result.mean_error.value or 0) < small:
        text = f"The shift of “{name}” is small. Noise alone can cause one where many cases lie near one end."
        found.append(Notice("small_effect", text))
    return found


def _end_notices(name: str, result: RaterResult, scale: Scale, raters: int, panel: bool) -> list[Notice]:
    """Under-used ends that the verdict leaves unsaid. One alone must be clear over both ends of all raters."""
    ends = [end for end in (result.lowest, result.highest) if end.under_used]
    # Noisy members give an end more often than a perfect rater does.
    if result.verdict in ("too_few", "uninformative", "compressed") or (panel and not result.slope.below(1)):
        return []
    if len(ends) == 2:
        text = f"“{name}” gives both ends too seldom, though its scores are not clearly narrower overall."
        return [Notice("avoids_both_ends", text)]
    if not ends or (ends[0].p_value or 0) >= ALPHA / (2 * raters):
        return []
    label, own, theirs = end_use(result, ends[0], scale)
    text = f"“{name}” gives {label} too seldom: {own:,.0f} times, against the reference's {theirs:,.0f}."
    return [Notice("avoids_one_end", text)]


def end_use(result: RaterResult, end: ScaleEnd, scale: Scale) -> tuple[str, float, float]:
    """The levels that an end's test covered, such as `90 to 100`, and how often rater and reference gave them."""
    band = slice(end.pooled_levels) if end is result.lowest else slice(-end.pooled_levels, None)
    label = " to ".join(dict.fromkeys([scale.labels[band][0], scale.labels[band][-1]]))
    own, theirs = result.level_counts()
    return label, sum(own[band]), sum(theirs[band])


def _rules_out_pull(result: RaterResult, scale: Scale) -> bool:
    """A pull lowers both the slope and the spread, so either can rule it out. Noise lowers the slope too."""
    fewest = min(result.by_level[0].n, result.by_level[-1].n)
    if scale.size <= 7 and fewest < FEWEST_TO_TEST_AN_END:  # there, such a pull moves only the ends' scores
        return False
    return result.slope.above(PULL) or result.spread_ratio.above(SPREAD_UNDER_PULL)


def many_raters(results: dict[str, RaterResult], panel: bool) -> dict[str, Notice]:
    """A notice for each rater whose verdict of bias does not survive Holm's (1979) correction."""
    p_values = {name: _p_value(each, panel) for name, each in results.items() if each.verdict != "too_few"}
    ranked = sorted(p_values, key=p_values.__getitem__)
    failed = (rank for rank, name in enumerate(ranked) if p_values[name] * (len(ranked) - rank) > ALPHA)
    return {
        name: Notice("many_raters", f"Among {len(ranked)} raters, the verdict on “{name}” could be chance.")
        for name in ranked[next(failed, len(ranked)) :]
        if results[name].verdict in BIASES and len(ranked) > 1
    }


def _p_value(result: RaterResult, panel: bool) -> float:
    """For compression, the largest p-value of its conditions (an intersection–union test); else the shift's."""
    if result.verdict != "compressed":
        return result.mean_error.p_value(0)
    slope = result.slope.p_value(1) if panel else 0
    return max(result.spread_ratio.p_value(1), slope, result.lowest.p_value or 0, result.highest.p_value or 0)


def score_notices(name: str, scores: Floats, result: RaterResult, scale: Scale) -> list[Notice]:
    """Warn if the scores seem to be on another scale, or are missing mostly at the ends."""
    given = scores[~np.isnan(scores)]
    far_outside = abs(given - np.clip(given, scale.low, scale.high)) >= 1
    like_shares = scale.size > 3 and result.rounded and given.min() >= 0 and given.max() <= 1
    if like_shares or far_outside.sum() > 0.1 * len(given):
        text = f"“{name}” runs from {given.min():g} to {given.max():g}. Is it on the scale {scale}?"
        return [Notice("other_scale", text), *_unscored_ends(name, result, scale)]
    return _unscored_ends(name, result, scale)


def _unscored_ends(name: str, result: RaterResult, scale: Scale) -> list[Notice]:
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
                "than in the middle. Its verdict covers only what it scored."
            )
            return [Notice("unscored_ends", text)]
    return []


def panel_notices(panel: Panel) -> list[Notice]:
    """Warn if the members share too few or untypical cases to be compared, or hardly agree."""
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
