"""The score audit's headline and the lines under it: the findings, then the raters that have none."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from audit_core.findings import Finding
from audit_core.scores.agreement import FEWEST_CASES
from audit_core.scores.findings import at_fault, ranked_findings, small_shift
from audit_core.scores.notices import UNRELIABLE_ALPHA
from audit_core.scores.results import PanelAgreement, RaterResult, ScoreAudit
from audit_core.scores.words import end_meanings, level_name, worst_level
from rater_audit.catalogue import FAILURES
from rater_audit.report.gap_units import MANY_UNSCORED
from rater_audit.report.wording import joined, number, quoted
from rater_audit.text import counted

MOST_LINES = 4  # of one kind, with the headline


class State(NamedTuple):
    """What is said of one rater and of several that have no finding, and any reason for it."""

    of_one: str
    of_several: str
    reason: str = ""


class StateLine(NamedTuple):
    """The raters that are in one state. The `claim` and the `detail` make one sentence."""

    raters: list[str]
    claim: str
    detail: str

    def __str__(self) -> str:
        return f"{self.claim}{self.detail}."


# The most worrying first.
_STATES = {
    "unscored": State("has no usable score for any case", "have no usable score for any case"),
    "uninformative": State("is not shown to follow the reference", "are not shown to follow the reference"),
    "clear": State("shows no clear bias", "show no clear bias"),
    "untested": State(
        "cannot be judged", "cannot be judged", ", since the reference is the same for every case"
    ),
    "too_few": State("has too few scores to be judged", "have too few scores to be judged"),
}


def lines(audit: ScoreAudit) -> list[str]:
    """The headline, and then each line that stands under it."""
    if audit.panel and not audit.raters:
        return [panel_agreement(audit.panel)]
    failing = failing_models(audit)
    said = first_few([finding.text for finding in audit.findings], "finding")
    said += first_few([failure(audit, name) for name in failing], "failing model")
    others = [name for name, result in audit.raters.items() if not result.findings and name not in failing]
    return [*said, *map(str, by_state(audit, others))]


def by_state(audit: ScoreAudit, raters: Sequence[str]) -> Iterator[StateLine]:
    """A line on each state that any of these raters is in, such as "too few scores"."""
    for key, state in _STATES.items():
        names = [name for name in raters if _state(audit.raters[name]) == key]
        if len(names) == 1:
            detail = _extent(audit, audit.raters[names[0]]) if key == "clear" else state.reason
            yield StateLine(names, f"“{names[0]}” {state.of_one}", detail)
        elif names:
            many = (
                f"All {len(names)} raters"
                if len(names) == len(audit.raters)
                else f"{len(names)} of the raters"
            )
            yield StateLine(
                names, f"{quoted(names) if len(names) == 2 else many} {state.of_several}", state.reason
            )


def failing_models(audit: ScoreAudit) -> list[str]:
    """The models whose replies left a tenth of the cases unscored, or too few scored, the most failures first."""
    failed = {name: sum(result.failures.values()) for name, result in audit.raters.items()}
    failing = [
        name
        for name, result in audit.raters.items()
        if failed[name] >= MANY_UNSCORED * audit.cases or result.n < FEWEST_CASES <= result.n + failed[name]
    ]
    return sorted(failing, key=lambda name: -failed[name])


def most_worrying(audit: ScoreAudit) -> list[str]:
    """The raters in the order of their worst finding, and then those with none."""
    states, raters = list(_STATES), audit.raters
    rest = sorted(
        raters, key=lambda name: (states.index(_state(raters[name])), raters[name].spread_ratio.value or 0)
    )
    return list(dict.fromkeys([*(name for name, _ in ranked_findings(audit)), *rest]))


def in_short(audit: ScoreAudit, result: RaterResult) -> str:
    """All that was found about one rater in a few words: the rest of a sentence that starts with its name."""
    claims = [_claim(audit, result, finding) for finding in result.findings]
    if not claims or result.verdict == "uninformative":
        claims.insert(0, _in_its_state(result))
    return joined(dict.fromkeys(claims), most=5)


def direction(audit: ScoreAudit) -> str:
    """Which way the scale is taken to run."""
    if not (meanings := end_meanings(audit)):
        return "It is not known which end of the scale is worse."
    low, high = (level_name(audit.scale, place) for place in (0, -1))
    return f"{low} is taken as the {meanings[0]} end of the scale, and {high} as the {meanings[1]}."


def panel_agreement(panel: PanelAgreement) -> str:
    """How well the members agree, in one sentence."""
    return "{}{}.".format(*panel_claim(panel))


def panel_claim(panel: PanelAgreement) -> tuple[str, str]:
    """That sentence's claim and its rest. In Krippendorff's bands, 0.8 is reliable and 0.667 allows tentative conclusions."""
    alpha, members = panel.alpha_ordinal.value, f"The panel's {len(panel.members)} members"
    if panel.reread_selectively:
        return f"{members} share only selected cases", ", which cannot say how well they agree"
    if panel.shared_cases < FEWEST_CASES:
        return f"{members} share {panel.shared_cases} cases", ", too few to say how well they agree"
    if alpha is None:
        return f"{members} all give one and the same score", ", so their agreement cannot be told from chance"
    bands = {0.8: "agree well", 0.667: "agree fairly well", UNRELIABLE_ALPHA: "agree only in part"}
    agree = next((words for least, words in bands.items() if alpha >= least), "hardly agree")
    return f"{members} {agree}", f": ordinal alpha {number(alpha)}, where 1 is perfect and 0 is chance"


def _state(result: RaterResult) -> str:
    """The key of `_STATES` for a rater, leaving its findings aside."""
    if not result.n:
        return "unscored"
    if result.verdict == "uninformative" and result.constant_reference:
        return "untested"
    return result.verdict if result.verdict in _STATES else "clear"


def _in_its_state(result: RaterResult) -> str:
    state = _STATES[_state(result)]
    return state.of_one + state.reason


def first_few(sentences: list[str], noun: str) -> list[str]:
    """The sentences, with a count in place of those that would crowd the headline."""
    if len(sentences) <= MOST_LINES + 1:
        return sentences
    return [*sentences[:MOST_LINES], f"There are {len(sentences) - MOST_LINES:,} more {noun}s."]


def failure(audit: ScoreAudit, name: str) -> str:
    """What a model did in place of giving scores, and what that leaves of its audit."""
    result = audit.raters[name]
    causes = sorted(result.failures, key=lambda outcome: -result.failures[outcome])
    did = ", or ".join(FAILURES[outcome].verb for outcome in causes[:2])
    if len(causes) > 1:
        did += ", or gave no score in another way," if len(causes) > 2 else ","
    failed = sum(result.failures.values())
    said = f"“{name}” {did} on {failed:,} of the {counted(audit.cases, audit.provenance.noun)}"
    if result.verdict == "too_few":
        return f"{said}, so it cannot be judged."
    return f"{said}." if result.findings else f"{said}, and {_in_its_state(result)} on the rest."


def _extent(audit: ScoreAudit, result: RaterResult) -> str:
    """What must go with "no clear bias": that many cases went unscored, or else how many of the worst were caught."""
    noun = audit.provenance.noun
    if result.has_notice("many_unscored") or result.has_notice("unscored_ends"):
        return f" on the {result.n:,} of {counted(audit.cases, noun)} that it scored"
    hits, cases = result.caught(result.end(audit.scale.worst))
    if not (audit.direction_known and cases):
        return ""
    return f", and caught {hits:,} of {counted(cases, noun)} at {worst_level(audit)}"


def _claim(audit: ScoreAudit, result: RaterResult, finding: Finding) -> str:
    if finding.code == "misses_worst":
        return f"misses most of the {'most urgent' if audit.triage else 'worst'} cases"
    if finding.code == "compressed":
        return "avoids the ends of the scale" if at_fault(audit, result) else "is narrower than the reference"
    if finding.code == "shift":
        toward = level_name(audit.scale, -1 if result.mean_error.above(0) else 0)
        return f"leans slightly toward {toward}" if small_shift(audit, result) else f"leans toward {toward}"
    return (
        "differs by group" if finding.code == "subgroup_gap" else "gives an end less often than the reference"
    )
