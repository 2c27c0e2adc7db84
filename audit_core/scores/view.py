"""Applies a reader's choices to a finished score audit. All of it follows from the stored figures, with no rerun."""

from dataclasses import replace

from audit_core.scale import End
from audit_core.scores.compare import compare_raters
from audit_core.scores.findings import ranked_findings, with_findings
from audit_core.scores.notices import ON_FINDINGS, finding_notices
from audit_core.scores.results import DIRECTION_NOTICES, RaterResult, ScoreAudit, View
from audit_core.scores.review import review
from audit_core.scores.screening import check_cutoff, screen_in_view

_CALIBRATED = ("calibrated", "calibrated_isotonic")


def with_view(audit: ScoreAudit, view: View) -> ScoreAudit:
    """The audit as seen with these choices. A new cut-off or reliability can change its findings."""
    check_cutoff(audit.scale, view.cutoff)
    before, audit = audit.view, replace(audit, view=view)
    if (view.cutoff, view.reference_reliability) != (before.cutoff, before.reference_reliability):
        audit = judged(audit)
    return with_costs_and_comparisons(audit)


def with_worst_end(audit: ScoreAudit, worst: End) -> ScoreAudit:
    """The audit once it is said which end of its scale is the worse."""
    scale, provenance = replace(audit.scale, worst=worst), audit.provenance
    directed = replace(
        audit,
        scale=scale,
        notices=[notice for notice in audit.notices if notice.code not in DIRECTION_NOTICES],
        provenance=replace(provenance, settings=provenance.settings | {"worst": scale.worst_label}),
        view=audit.view if worst == audit.scale.worst else replace(audit.view, cutoff=None, prevalence=None),
    )
    return with_costs_and_comparisons(judged(directed))


def judged(audit: ScoreAudit) -> ScoreAudit:
    """The audit with the findings and verdicts that its figures and its view give, and the notices on those."""
    raters = _judged_raters(audit, audit.raters)
    for name, result in raters.items():
        versions = {key: version for key in _CALIBRATED if (version := getattr(result, key))}
        alone = {key: _judged_raters(audit, {name: version})[name] for key, version in versions.items()}
        raters[name] = replace(result, **alone)  # type: ignore[arg-type]
    notices = (*audit.notices, *(notice for result in raters.values() for notice in result.notices))
    cautions = tuple(dict.fromkeys(notice.text for notice in notices))
    return with_ranked_findings(
        replace(audit, raters=raters, provenance=replace(audit.provenance, cautions=cautions))
    )


def with_ranked_findings(audit: ScoreAudit) -> ScoreAudit:
    """The audit with all its raters' findings in one list."""
    return replace(audit, findings=[finding for _, finding in ranked_findings(audit)])


def with_costs_and_comparisons(audit: ScoreAudit) -> ScoreAudit:
    """The audit with each rater's screening and review rule at the cut-off, and its difference from the yardstick."""

    def screened(result: RaterResult) -> RaterResult:
        versions = {key: screened(version) for key in _CALIBRATED if (version := getattr(result, key))}
        return replace(result, screening=screen(result), **versions)  # type: ignore[arg-type]

    screen, yardstick, comparisons = screen_in_view(audit), audit.view.yardstick, audit.comparisons
    if yardstick != (comparisons[0].first if comparisons else None):
        comparisons = [
            compare_raters(audit, yardstick, name) for name in audit.raters if yardstick and name != yardstick
        ]
    raters = {
        name: replace(screened(result), review=review(audit, name, screen(result).prevalence or 0))
        for name, result in audit.raters.items()
    }
    return replace(audit, raters=raters, comparisons=comparisons)


def _judged_raters(audit: ScoreAudit, raters: dict[str, RaterResult]) -> dict[str, RaterResult]:
    results = with_findings(audit, raters)
    for name, result in results.items():
        others = [notice for notice in result.notices if notice.code not in ON_FINDINGS]
        results[name] = replace(result, notices=[*finding_notices(audit, name, result), *others])
    return results
