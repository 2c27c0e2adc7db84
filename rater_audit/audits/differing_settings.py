"""The settings in which two audits differ, and which figures rest on them."""

import math
import re
from collections.abc import Mapping

from audit_core.comparison.changes import Setting
from audit_core.comparison.figures import AnyAudit, Figure, scores_of
from audit_core.pairing import Overlap
from audit_core.scores.screening import chosen_cutoff
from audit_core.swap.model import ModelAudit
from audit_core.swap.paired import PairedAudit
from audit_core.swap.results import SwapAudit
from rater_audit.study.apply.sexes import sex_of

# Where a setting that starts like one of these differs, a change is not even a number.
UNITS = ("scale", "worst end", "cutoff", "comparator", "groups compared")
NONE = "none"
# How a file was read and what became of requests are no choices. The rest are given here in another form.
_LEFT_OUT = re.compile(
    "sha-256|seed|sheet|delimiter|header row|decimal mark|encoding|transposed|address of|asked again|reply schema"
    "|replies of|level probabilities|(scale|worst|most urgent|attributes|varied|female|staff female)$"
)
# What some kinds of figure rest on, besides what all do.
_RESTS_ON = dict.fromkeys(("worst_recall", "undertriage", "overtriage", "mean_error"), ("worst end",)) | {
    "sensitivity": ("worst end", "cutoff"),
    "specificity": ("worst end", "cutoff"),
    "undertriage_gap": ("expert",),
}
_ADJUSTED_FOR = ("features", "text", "sites", "staff")


def differing_settings(
    before: AnyAudit, after: AnyAudit, raters: Mapping[str, str], overlap: Overlap
) -> list[Setting]:
    """The choices that differ. `raters` gives each compared rater's earlier name by its later one."""
    earlier, later = _settings(before), _settings(after)
    if isinstance(before, SwapAudit) and isinstance(after, SwapAudit):
        raters = {after.rater: before.rater}
    for new, old in (pair for pair in raters.items() if pair[0] != pair[1]):
        for name in [name for name in earlier if name.endswith(f" {old}")]:  # such as its temperature
            earlier[name.removesuffix(old) + new] = earlier.pop(name)
        later.pop(f"model that answered for {new}", None)  # the new name says as much
    found = []
    for name in later | earlier:
        old, new = earlier.get(name, NONE), later.get(name, NONE)
        # A figure that only one audit has is left over, and its settings do not clash.
        needs_both = name.startswith((*UNITS, "code for women", "model that answered"))
        if _parts(old) != _parts(new) and not (needs_both and (name in earlier) != (name in later)):
            renamed = name == "reference" and overlap == "same"  # every case has the same score in both
            found.append(Setting("name of the reference" if renamed else name, old, new))
    return found


def rests_on(figure: Figure) -> set[str]:
    """The settings that must be alike for a change in this figure to mean anything."""
    if not figure.contrast:
        return {"scale", "rubric", "reference", *_RESTS_ON.get(figure.kind, ())}
    attribute = plain_name(figure.contrast.attribute)
    sides = [f"comparator of {attribute}"] if attribute else ["groups compared", "code for women"]
    of_any_gap = "scale", "worst end", "subject", "estimator", "adjusted for", "weight"
    return {*of_any_gap, *sides, *_RESTS_ON.get(figure.kind, ())}


def plain_name(name: str) -> str:
    """A rater's, column's or group's name as it is matched: in any case, and with one word for each sex."""
    name = " ".join(name.casefold().split())
    return "sex" if name == "gender" else {1.0: "female", 0.0: "male"}.get(sex_of(name), name)


def _parts(value: str) -> set[str]:
    return set(map(plain_name, value.split(", ")))


def _settings(audit: AnyAudit) -> dict[str, str]:
    """An audit's choices, under the same names whichever release made it."""
    saved = {
        name[:1].lower() + name[1:]: value
        for name, value in audit.provenance.settings.items()
        if value not in ("", "(none)")
    }
    scale, scores = audit.scale, scores_of(audit)
    found = {"scale": " < ".join(scale.names) or str(scale)}
    known = not scores or scores.direction_known
    found["direction"] = "known" if known else "not known"
    if known:
        found["worst end"] = scale.worst_label
        if scores:
            found["cutoff"] = scale.labels[chosen_cutoff(scores) - scale.low]
    if audit.provenance.noun == "drawing" and "reference" not in saved and "score column" in saved:
        saved["reference"] = saved.pop("score column")
    if isinstance(audit, SwapAudit):
        found |= _of_triage(audit, saved)
    gaps = audit.gaps if isinstance(audit, ModelAudit) else audit
    if isinstance(gaps, PairedAudit | SwapAudit):
        parts = [gaps, *getattr(gaps, "by", {}).values()]
        comparators = {
            plain_name(name): each.comparator for part in parts for name, each in part.attributes.items()
        }
        found |= {f"comparator of {name}": value for name, value in comparators.items()}
        found["attributes"] = ", ".join(comparators) or NONE
    return found | {name: value for name, value in saved.items() if not _LEFT_OUT.match(name.lower())}


def _of_triage(audit: SwapAudit, saved: dict[str, str]) -> dict[str, str]:
    """Takes from `saved` the columns that an audit of the records is adjusted for."""
    found = {"groups compared": " against ".join(audit.arms), "subject": "a model"}
    if (code := saved.get("female", "")) and math.isnan(sex_of(code)):
        found["code for women"] = code
    if audit.interval != "fixed_rater":
        columns = [saved.pop(name) for name in _ADJUSTED_FOR if name in saved] or [NONE]
        found["adjusted for"], found["subject"] = ", ".join(columns), "the recorded levels"
        found["estimator"] = "earlier" if is_outdated(audit) else "current"
    return found


def is_outdated(audit: AnyAudit) -> bool:
    """Whether the audit was made by the first release's estimator, which could report a gap where there was none."""
    return isinstance(audit, SwapAudit) and audit.interval != "fixed_rater" and audit.estimator == "additive"
