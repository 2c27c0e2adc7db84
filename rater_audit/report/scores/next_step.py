"""What to do about the central-tendency audit's finding."""

from audit_core.scores.results import ScoreAudit
from audit_core.scores.screening import direction_known
from rater_audit.report.more_cases import to_find_a_pull
from rater_audit.report.scores.headline import constant_reference, most_worrying, unreliable_panel

# What to do about the most worrying rater: the first of its notices here, or else its verdict.
_NEXT_STEPS = {
    "other_scale": "Put the scores on the reference's scale, and run again.",
    "too_few": "Collect more cases.",
    "unscored_ends": "Find out why cases at the ends get no score, and have a clinician score them.",
    "uninformative": "Check the columns and the scale, and that the cases span it. Do not rely on these scores yet.",
    "many_raters": "Check this rater again on new cases before acting on it.",
    "reference_noise": "Have a second clinician score these cases, and use both as the reference.",
    "compressed": "Have a clinician check scores near the ends, and see whether rescaling the scores (calibration) helps.",
    "avoids_both_ends": "Have a clinician check scores near the ends, and see whether rescaling the scores (calibration) helps.",
    "avoids_one_end": "Have a clinician check scores near that end, and see whether rescaling the scores (calibration) helps.",
    "few_cases": "Collect more cases.",
}


def next_step(audit: ScoreAudit) -> str:
    """One sentence on what to do about the finding."""
    if unreliable_panel(audit):
        return "Have the members agree on a rubric and score again, before judging any rater by them."
    if not audit.raters:
        return "Look at the members who differ most from the rest, or add a rater to test against the panel."
    result = audit.raters[most_worrying(audit)[0]]
    if constant_reference(result):
        return "Add cases from across the scale, above all from its ends."
    key = next((key for key in _NEXT_STEPS if key == result.verdict or result.has_notice(key)), None)
    if key in ("too_few", "few_cases"):
        return f"{_NEXT_STEPS[key]} {to_find_a_pull(result, audit.provenance.noun)}"
    if key:
        return _NEXT_STEPS[key]
    if not direction_known(audit):
        return "Say which end of the scale is worse, to see what the errors cost."
    return "Check the missed referrals at your own cut-off before relying on any rater."
