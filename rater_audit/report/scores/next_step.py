"""What to do about a score audit, which follows from the cause of its headline."""

from audit_core.scores.findings import at_fault, small_shift
from audit_core.scores.results import RaterResult, ScoreAudit
from rater_audit.catalogue import FINDINGS, NOTICES, commonest_failure, notice_entry
from rater_audit.report.more_cases import to_find_a_pull, to_settle_the_blame
from rater_audit.report.scores.headline import failing_models, most_worrying


def next_step(audit: ScoreAudit) -> str:
    """Mend a model that gives no scores, or else act on the most worrying rater."""
    if not audit.raters:
        return "Look at the members who differ most from the rest, or add a rater to test against the panel."
    name = most_worrying(audit)[0]
    for failing in failing_models(audit):
        result = audit.raters[failing]
        if failing == name or result.verdict == "too_few" or not audit.findings:
            step = commonest_failure(result.failures).next_step
            return step if len(audit.raters) == 1 else f"“{failing}” comes first. {step}"
    result = audit.raters[name]
    return _about_the_scores(result) or _about_the_finding(audit, result) or _without_a_finding(audit, result)


def _about_the_scores(result: RaterResult) -> str:
    """The step for scores that cannot be used as they are, if they cannot."""
    for notice in result.notices:
        if notice_entry(notice.code).blocks_pass and not (notice.code == "many_unscored" and result.findings):
            return notice_entry(notice.code).next_step
    if not result.n:
        return "Check that this rater's column holds scores on the reference's scale."
    if result.verdict != "uninformative":
        return ""
    if result.constant_reference:
        return "Add cases from across the scale, above all from its ends."
    return "Check the columns and the scale, and that the cases span it. Do not rely on these scores yet."


def _about_the_finding(audit: ScoreAudit, result: RaterResult) -> str:
    code = result.findings[0].code if result.findings else None
    if code in ("compressed", "avoids_one_end") and not at_fault(audit, result):
        return to_settle_the_blame(result, audit.provenance.noun)
    if code is None or (code == "shift" and small_shift(audit, result)):
        return ""
    return FINDINGS[code].next_step


def _without_a_finding(audit: ScoreAudit, result: RaterResult) -> str:
    if result.verdict == "too_few" or result.has_notice("few_cases"):
        return f"{NOTICES['few_cases'].next_step} {to_find_a_pull(result, audit.provenance.noun)}"
    if not audit.direction_known:
        return NOTICES["direction_unknown"].next_step
    missed = "undertriage" if audit.triage else "missed referrals"
    return f"Check the {missed} at your own cut-off before relying on any rater."
