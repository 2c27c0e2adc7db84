"""Compares two finished audits: matches their raters and their figures, and estimates each change."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from audit_core.comparison.changes import (
    CLEAR,
    COLUMNS,
    AuditComparison,
    Change,
    Setting,
    change_in,
    mix_differs,
    sharing_the_error_rate,
)
from audit_core.comparison.figures import AnyAudit, Contrast, Figure, main_figures
from audit_core.errors import InputError
from audit_core.estimate import Estimate
from audit_core.groups import POOLED
from audit_core.pairing import CaseKeys, Overlap
from audit_core.scores.measures import sketches
from audit_core.scores.results import ScoreAudit
from audit_core.swap.model import ModelAudit
from rater_audit.audits.differing_settings import (
    NONE,
    UNITS,
    differing_settings,
    is_outdated,
    plain_name,
    rests_on,
)
from rater_audit.audits.score_analysis import find_rater
from rater_audit.saved import kind_of
from rater_audit.study.apply.bands import WITHHELD

_SHOWN_ONLY_IF_ANY = ("unscored_share", "refusal_gap")
_IN_LEVELS = (
    "mae",
    "mean_error",
    "spread_ratio",
    "slope",
    "kappa_quadratic",
)  # which one case can move by several
ORDER, RENAMED = (
    "order",
    "renamed",
)  # what a user can confirm: that the order is right, or that COLUMNS are the same
GROUPS = "groups that only one has"
Identity = tuple[str, ...]
Figures = dict[Identity, Figure]


def compare(
    before: AnyAudit, after: AnyAudit, raters: Mapping[str, str] | None = None, confirm: Collection[str] = ()
) -> AuditComparison:
    """Each main figure of both audits, and its change.

    `raters` gives the later name of any that was renamed. `confirm` may hold `ORDER` and `RENAMED`.
    """
    if type(before) is not type(after):
        raise InputError(
            f"The first is a {kind_of(before)} audit and the second a {kind_of(after)} audit. "
            "Choose two audits of one kind."
        )
    if ORDER not in confirm and (doubt := doubt_on_order(before, after)):
        raise InputError(doubt, f"--confirm {ORDER}")
    overlap = _overlap(before, after)
    if overlap == "unknown" and isinstance(before, ScoreAudit) and isinstance(after, ScoreAudit):
        before, after = _known_by_row(before), _known_by_row(after)
        overlap = by_row if (by_row := _overlap(before, after)) != "different" else overlap
    earlier, later = main_figures(before), main_figures(after)
    matched = _matched_raters(list(earlier), list(later), raters or {})
    names = {new: old for new, old in matched.items() if new and old}
    settings = differing_settings(before, after, names, overlap)
    differing = {each.setting for each in settings} - (COLUMNS if RENAMED in confirm else set())
    differing |= {"estimator"} if is_outdated(after) else set()
    another_mix = bool(names) and not differing & {"reference", "scale"} and mix_differs(before, after)
    changes, unmatched = list[Change](), (list[str](), list[str]())
    for new, old in matched.items():
        first, second = _by_identity(earlier[old]), _by_identity(later[new])
        own = _changes(first, second, new or old, overlap in ("same", "shared"), differing, after.scale.size)
        changes += [_on_another_mix(change) if another_mix else change for change in own]
        for groups, one, other in zip(unmatched, (first, second), (second, first), strict=True):
            groups += [gap.contrast.group for gap in _unmatched_gaps(one, other) if gap.contrast]
    if unmatched[0] != unmatched[1]:
        settings.append(Setting(GROUPS, *(", ".join(dict.fromkeys(groups)) or NONE for groups in unmatched)))
    return AuditComparison(
        before,
        after,
        settings,
        overlap,
        another_mix,
        raters=names,
        only_before=[name for name in earlier if name and name not in matched.values()],
        only_after=[name for name in later if name and name not in matched],
        changes=sharing_the_error_rate(changes),
    )


def doubt_on_order(before: AnyAudit, after: AnyAudit) -> str:
    """The question to ask if the later audit's data both begin and end before the earlier one's; "" if they do not."""
    spans = before.provenance.data_span, after.provenance.data_span
    if not all(spans):
        return ""
    shared = None if len(spans[0][0]) == len(spans[1][0]) else 4  # months and quarters compare by their year
    if not all(spans[1][end][:shared] < spans[0][end][:shared] for end in (0, -1)):
        return ""
    first, second = (" to ".join(dict.fromkeys(span)) for span in spans)
    return (
        f"The audit given as before has data from {first}, and the one given as after from {second}, so a change for "
        "the better would read as one for the worse. Swap them, or confirm this order."
    )


def _changes(
    first: Figures, second: Figures, rater: str | None, paired: bool, differing: set[str], levels: int
) -> list[Change]:
    """One rater's changes, and its later gaps that have no counterpart."""
    pairs = {key: (first[key], second[key]) for key in second if key in first}
    found = {key: change_in(*pair, rater, paired) for key, pair in pairs.items()}
    lost = next((each.change for each in found.values() if each.kind == "unscored_share"), Estimate())
    asked = max((figure.cases for figure in second.values()), default=0)
    changes = []
    for key, change in found.items():
        blocked_by = sorted(rests_on(second[key]) & differing)
        # Cases that go unscored can flatter a figure, and those that come back can spoil it, each by so much at most.
        at_most = abs(lost.value or 0) * asked * (levels - 1 if change.kind in _IN_LEVELS else 1)
        if (
            not (change.contrast or change.kind == "unscored_share")
            and (lost.sign, change.verdict) in ((1, "better"), (-1, "worse"))
            and abs(change.change.value or 0) * min(figure.cases for figure in pairs[key]) <= at_most
        ):
            blocked_by.append("which cases got a score")
        if change.kind not in _SHOWN_ONLY_IF_ANY or change.before.value or change.after.value:
            changes.append(_blocked(change, blocked_by))
    for gap in _unmatched_gaps(second, first):
        alone = change_in(replace(gap, estimate=Estimate()), gap, rater, paired=False)
        changes.append(
            alone if gap.too_few else _blocked(alone, sorted(rests_on(gap) & differing) or [GROUPS])
        )
    return changes


def _unmatched_gaps(own: Figures, other: Figures) -> list[Figure]:
    return [figure for key, figure in own.items() if key not in other and figure.kind == "mean_shift"]


def _known_by_row(audit: ScoreAudit) -> ScoreAudit:
    """An earlier release kept no sketches, but it kept each case's levels in the order of the rows."""
    reference, size = audit.positions.reference_offsets, audit.scale.size
    keys = CaseKeys(None, reference, audit.positions.clusters)
    raters = {
        name: replace(result, sketches=sketches(keys, reference, audit.positions.offsets(name), size))
        for name, result in audit.raters.items()
    }
    return replace(audit, raters=raters, fingerprint=keys.fingerprint())


def _overlap(*audits: AnyAudit) -> Overlap:
    one, other = ((audit.scores if isinstance(audit, ModelAudit) else audit).fingerprint for audit in audits)
    return one.overlap(other) if one and other else "unknown"


def _matched_raters(
    earlier: list[str | None], later: list[str | None], renamed: Mapping[str, str]
) -> dict[str | None, str | None]:
    """Each later rater's earlier name. A new version usually has a new name, so a lone rater matches any lone rater."""
    old_names, new_names = (list(filter(None, names)) for names in (earlier, later))

    def named(names: list[str], name: str, role: str) -> str | None:
        return find_rater(names, name, role) if names else None  # an audit that names no rater needs no name

    chosen = {
        named(new_names, new, "The later rater"): named(old_names, old, "The earlier rater")
        for old, new in renamed.items()
    }
    if len(earlier) == len(later) == 1:
        return {later[0]: earlier[0]}
    earlier_by_name = {plain_name(name): name for name in old_names} | {name: name for name in old_names}
    namesakes = {new: earlier_by_name.get(new) or earlier_by_name.get(plain_name(new)) for new in new_names}
    return {new: old for new, old in namesakes.items() if old and not _is_anonymous(old)} | chosen


def _by_identity(figures: list[Figure]) -> Figures:
    """The figures that were measured, by what they measure."""

    def identity(figure: Figure) -> Identity:
        attribute, group, comparator, outcome = figure.contrast or Contrast("", "", "")
        if _is_anonymous(group) or _is_anonymous(comparator):
            return (str(id(figure)),)
        return figure.kind, *map(plain_name, (attribute, attribute and group, outcome))

    return {identity(figure): figure for figure in figures if figure.estimate.value is not None}


def _is_anonymous(label: str) -> bool:
    """Pooled rare values, and values that go by a number, need not be the same ones in another audit."""
    return label == POOLED or WITHHELD in label


def _blocked(change: Change, differing: list[str]) -> Change:
    """A change is no finding if something that it rests on is `differing`, and no number if its units are."""
    if not differing:
        return change
    estimate = Estimate() if any(setting.startswith(UNITS) for setting in differing) else change.change
    return replace(change, change=estimate, verdict="not_comparable", blocked_by=differing)


def _on_another_mix(change: Change) -> Change:
    """Accuracy is neither better nor worse on another mix of cases."""
    return replace(change, verdict="changed") if not change.contrast and change.verdict in CLEAR else change
