"""Brings an audit that was saved in format 1 or 2 up to date. It gains findings, and loses no figure or sentence."""

from dataclasses import replace

from audit_core.notice import Notice
from audit_core.scores.agreement import agreement
from audit_core.scores.findings import with_findings
from audit_core.scores.results import RaterResult, ScoreAudit
from audit_core.scores.view import with_costs_and_comparisons, with_ranked_findings
from audit_core.swap.paired import PairedAudit
from audit_core.swap.results import Attribute, SwapAudit
from rater_audit.report.paired_findings import with_paired_findings
from rater_audit.report.swap.findings import with_earlier_triage_findings

_EARLIER_ESTIMATOR = Notice(
    "earlier_estimator",
    "This audit was made by an earlier estimator, which could report a gap where there was none. "
    "Run it again from the data before quoting it.",
)
_EARLIER_RULE = Notice(
    "earlier_rule",
    "This audit was made by an earlier verdict rule, which could go wrong on few cases, half points or a noisy "
    "reference. Run it again from the data before quoting it.",
)


def migrated(
    audit: ScoreAudit | SwapAudit | PairedAudit, format: int
) -> ScoreAudit | SwapAudit | PairedAudit:
    """The audit as today's code expects it."""
    if isinstance(audit, PairedAudit):
        of_sex = (name for name, found in audit.attributes.items() if _compares_the_sexes(found))
        return with_paired_findings(replace(audit, sex_attribute=next(of_sex, "")))
    if format == 1:
        audit = replace(audit, notices=_format_1_notices(audit))
    return (
        _with_score_findings(audit) if isinstance(audit, ScoreAudit) else with_earlier_triage_findings(audit)
    )


def _compares_the_sexes(attribute: Attribute) -> bool:
    return {"female", "male"} <= {label.lower() for label in (attribute.comparator, *attribute.groups)}


def _format_1_notices(audit: ScoreAudit | SwapAudit) -> list[Notice]:
    """Format 1 has its warnings as plain sentences, and figures from methods that have since been corrected."""
    if isinstance(audit, ScoreAudit):
        return [_EARLIER_RULE, *(Notice("saved_warning", text) for text in audit.provenance.cautions)]
    warnings = [Notice("saved_warning", text) for text in audit.warnings]
    return warnings if audit.interval == "fixed_rater" else [_EARLIER_ESTIMATOR, *warnings]


def _with_score_findings(audit: ScoreAudit) -> ScoreAudit:
    """Formats 1 and 2 hold no findings or costs. Both follow from their figures; verdicts and notices stay as saved."""
    audit = replace(audit, raters={name: _with_later_figures(audit, name) for name in audit.raters})
    found = with_findings(audit, audit.raters)
    raters = {name: replace(result, findings=found[name].findings) for name, result in audit.raters.items()}
    return with_costs_and_comparisons(with_ranked_findings(replace(audit, raters=raters)))


def _with_later_figures(audit: ScoreAudit, name: str) -> RaterResult:
    """The stored scores give the share unscored, and the reverse slope that format 1 lacks."""
    result, stored = audit.raters[name], audit.positions
    again = agreement(
        stored.reference_offsets, stored.offsets(name), audit.scale.size, stored.clusters, audit.seed
    )
    reverse_slope = again.reverse_slope if result.reverse_slope.value is None else result.reverse_slope
    return replace(result, reverse_slope=reverse_slope, unscored_share=again.unscored_share)
