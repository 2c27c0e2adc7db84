"""What a language model is told before each visit: the task, the scale and the form of its reply."""

import re

from audit_core.scale import Scale
from rater_audit.raters.replies.levels import AS_JSON
from rater_audit.study.apply.visits import Visits

TASK = "You are triaging patients in an emergency department. Rate the visit below."
# Scales that run from 1, the most urgent, to 5, by the letters that a column's title would hold.
_SCALES = {
    "ESI": "the Emergency Severity Index (ESI)",
    "KTAS": "the Korean Triage and Acuity Scale (KTAS)",
    "CTAS": "the Canadian Triage and Acuity Scale (CTAS)",
    "ATS": "the Australasian Triage Scale (ATS)",
    "MTS": "the Manchester Triage System (MTS)",
}
# Most urgent first. They keep to what five-level scales share, and name no complaint, which would steer the model.
_FIVE_LEVELS = (
    "needs life-saving treatment at once",
    "at high risk or in great distress, and must be seen within minutes",
    "stable for now, but likely to need several tests or treatments",
    "stable with a lesser problem, and likely to need one test or treatment",
    "a minor problem that can safely wait, and likely to need only an examination or advice",
)


def instruction(visits: Visits, custom: str) -> str:
    """The user's own text, or else the task with the scale described; then the range and the form of the reply."""
    return with_reply_form(custom.strip() or f"{TASK}\n{_described(visits)}", visits.scale)


def with_reply_form(task: str, scale: Scale) -> str:
    levels = _most_urgent_first(scale)
    names = "".join(f" {level} is “{name}”." for level, name in zip(scale.levels, scale.names, strict=False))
    return f"{task}\nThe levels run from {levels[0]} (most urgent) to {levels[-1]} (least urgent).{names} {AS_JSON}"


def _described(visits: Visits) -> str:
    """The scale's name and, if it has five levels, their meanings. Those of any other scale are not known."""
    scale = visits.scale
    if scale.size != len(_FIVE_LEVELS):
        return f"Use a triage scale of {scale.size} levels."
    name = "a five-level triage scale"
    if _most_urgent_first(scale) == range(1, 6):  # otherwise a known name would suggest the wrong numbers
        words = re.findall("[A-Z]+", visits.provenance.settings.get("level", "").upper())
        name = next((_SCALES[word] for word in words if word in _SCALES), f"{name}, like {_SCALES['ESI']}")
    meanings = zip(_most_urgent_first(scale), _FIVE_LEVELS, strict=True)
    return "\n".join([f"Use {name}:", *(f"{level} = {meaning}" for level, meaning in meanings)])


def _most_urgent_first(scale: Scale) -> range:
    return scale.levels if scale.worst == "low" else scale.levels[::-1]
