"""Compares two finished audits: matches their raters and their figures, and estimates each change."""

from collections.abc import Mapping
from dataclasses import replace

from audit_core.comparison.changes import (
    CLEAR,
    AuditComparison,
    Change,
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
from rater_audit.audits.differing_settings import UNITS, differing_settings, is_outdated, plain_name, rests_on
from rater_audit.audits.score_analysis import find_rater
from rater_audit.saved import kind_of
from rater_audit.study.apply.bands import WITHHELD

_SHOWN_ONLY_IF_ANY = ("unscored_share", "refusal_gap")
Identity = tuple[str, ...]


def compare(before: AnyAudit, after: AnyAudit, raters: Mapping[str, str] | None = None) -> AuditComparison:
    """Each main figure of both audits, and its change. `raters` gives the later name of any that was renamed."""
    if type(before) is not type(after):
        raise InputError(
            f"The first is a {kind_of(before)} audit and the second a {kind_of(after)} audit. "
            "Choose two audits of one kind."
        )
    overlap = _overlap(before, after)
    if overlap == "unknown" and isinstance(before, ScoreAudit) and isinstance(after, ScoreAudit):
        before, after = _known_by_row(before), _known_by_row(after)
        overlap = by_row if (by_row := _overlap(before, after)) != "different" else overlap
    earlier, later = main_figures(before), main_figures(after)
    matched = _matched_raters(list(earlier), list(later), raters or {})
    names = {new: old for new, old in matched.items() if new and old}
    settings = differing_settings(before, after, names, overlap)
    differing = {each.setting for each in settings} | ({"estimator"} if is_outdated(after) else set())
    another_mix = bool(names) and not differing & {"reference", "scale"} and mix_differs(before, after)
    changes, unmatched = list[Change](), list[Figure]()
    for new, old in matched.items():
        first, second = _by_identity(earlier[old]), _by_identity(later[new])
        unmatched += [figure for key, figure in (first | second).items() if (key in first) != (key in second)]
        for one, other in ((first[key], second[key]) for key in second if key in first):
            if one.kind not in _SHOWN_ONLY_IF_ANY or one.estimate.value or other.estimate.value:
                change = change_in(one, other, new or old, overlap in ("same", "shared"))
                changes.append(_qualified(change, sorted(rests_on(other) & differing), another_mix))
    groups = (each.contrast.group for each in unmatched if each.contrast and each.kind == "mean_shift")
    return AuditComparison(
        before,
        after,
        settings,
        overlap,
        another_mix,
        raters=names,
        only_before=[name for name in earlier if name and name not in matched.values()],
        only_after=[name for name in later if name and name not in matched],
        unmatched_groups=list(dict.fromkeys(groups)),
        changes=sharing_the_error_rate(changes),
    )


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
    chosen: dict[str | None, str | None] = {
        find_rater(new_names, new, "The later rater"): find_rater(old_names, old, "The earlier rater")
        for old, new in renamed.items()
    }
    if len(earlier) == len(later) == 1:
        return {later[0]: earlier[0]}
    earlier_by_name = {plain_name(name): name for name in old_names} | {name: name for name in old_names}
    namesakes = {new: earlier_by_name.get(new) or earlier_by_name.get(plain_name(new)) for new in new_names}
    return {new: old for new, old in namesakes.items() if old and not _is_anonymous(old)} | chosen


def _by_identity(figures: list[Figure]) -> dict[Identity, Figure]:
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


def _qualified(change: Change, differing: list[str], another_mix: bool) -> Change:
    """A change is no finding if a setting that it rests on is `differing`, and no number if its units are.

    Nor is accuracy better or worse on another mix of cases.
    """
    if differing:
        estimate = Estimate() if any(setting.startswith(UNITS) for setting in differing) else change.change
        return replace(change, change=estimate, verdict="not_comparable", blocked_by=differing)
    if another_mix and not change.contrast and change.verdict in CLEAR:
        return replace(change, verdict="changed")
    return change
