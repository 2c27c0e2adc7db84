"""The central-tendency audit's headline, with the notices that change how it reads."""

import re
from collections import Counter
from itertools import takewhile
from typing import NamedTuple

from audit_core.scale import Scale
from audit_core.scores.agreement import FEWEST_CASES
from audit_core.scores.notices import UNRELIABLE_ALPHA, end_use
from audit_core.scores.results import Panel, RaterResult, ScaleEnd, ScoreAudit
from audit_core.scores.screening import direction_known
from rater_audit.report.doubts import doubts, with_doubts
from rater_audit.report.wording import format_estimate, joined, number, quoted

MOST_CLAIMS = 4
_TRIAGE = re.compile(r"triage|urgen|acuity|(?<![a-z])([ckj]tas|esi|mts|ats|cimu)(?![a-z])", re.IGNORECASE)
# The clause that a rater's notice adds to the headline. Those on the ends and a small shift are in its claim.
_CLAUSES = {
    "other_scale": "the scores may be on another scale",
    "unscored_ends": "many cases at the ends got no score",
    "past_the_ends": "scores past an end count as that end",
    "many_raters": "this could be chance among so many raters",
    "reference_noise": "a noisy reference could explain this",
    "few_cases": "these cases cannot rule out a pull to the middle",
}
_GLOSSES = {"builtin": "the baseline model"}


class Claim(NamedTuple):
    """What a rater does, as said of one and of several. Claims sort with the most worrying first."""

    rank: int
    one: str
    several: str


def level_name(scale: Scale, place: int) -> str:
    return f"“{scale.labels[place]}”" if scale.names else scale.labels[place]


def end_meanings(audit: ScoreAudit) -> tuple[str, str] | None:
    """What the lowest and the highest level mean, or None while that is in doubt."""
    if not direction_known(audit):
        return None
    triage = _TRIAGE.search(audit.provenance.settings.get("reference", ""))
    worse, better = ("more urgent", "less urgent") if triage else ("worse", "better")
    return (worse, better) if audit.scale.worst == "low" else (better, worse)


def direction(audit: ScoreAudit) -> str:
    """Which way the scale is taken to run."""
    if not (meanings := end_meanings(audit)):
        return "It is not known which end of the scale is worse."
    low, high = (level_name(audit.scale, place) for place in (0, -1))
    return f"{low} is taken as the {meanings[0]} end of the scale, and {high} as the {meanings[1]}."


def claim(result: RaterResult, scale: Scale) -> Claim:
    """A rater's verdict in words."""
    if result.verdict == "compressed":
        return Claim(0, "avoids the ends of the scale", "avoid the ends of the scale")
    if result.verdict == "too_few":
        return Claim(9, "has too few scores to be judged", "have too few scores to be judged")
    if constant_reference(result):
        if result.mae.value == 0:
            return Claim(8, "matches the reference on every score", "match the reference on every score")
        return Claim(8, "cannot be judged", "cannot be judged")
    if result.verdict == "uninformative":
        return Claim(1, "is not shown to follow the reference", "are not shown to follow the reference")
    if result.has_notice("avoids_both_ends"):
        return Claim(2, "gives both ends too seldom", "give both ends too seldom")
    if result.has_notice("avoids_one_end") and result.verdict == "no_clear_bias":
        return Claim(3, _avoided_end(result, scale), "avoid one end")
    if result.verdict == "no_clear_bias":
        return Claim(7, "shows no clear bias", "show no clear bias")
    way = f"toward {level_name(scale, -1 if result.verdict == 'shifted_up' else 0)}"
    if result.has_notice("small_effect"):
        return Claim(5, f"leans slightly {way}", f"lean slightly {way}")
    return Claim(4, f"leans {way}", f"lean {way}")


def clauses(result: RaterResult) -> list[str]:
    """The short conditions on a rater's claim."""
    found = {code: clause for code, clause in _CLAUSES.items() if result.has_notice(code)}
    looks_narrow = result.verdict == "compressed" or result.has_notice("avoids_one_end")
    in_groups = any(group.reference_noise for group in result.subgroups())
    if "reference_noise" in found and in_groups and (not looks_narrow or result.reverse_slope.above(1)):
        found["reference_noise"] = "a noisy reference could explain a gap between groups"
    if constant_reference(result):
        found["constant"] = "the reference is the same for every case, so the ends are untested"
    return list(found.values())


def describe(result: RaterResult, scale: Scale, meanings: tuple[str, str] | None = None) -> str:
    """What one rater does, in full and with its conditions: the rest of a sentence that starts with its name."""
    said = claim(result, scale).one
    if said.startswith("leans"):
        if meanings:
            said += f", the {meanings[result.verdict == 'shifted_up']} end,"
        said += f" by {number(abs(result.mean_error.value or 0))} levels"
        if result.has_notice("avoids_one_end"):
            said += f", and {_avoided_end(result, scale)}"
    return qualified(said, clauses(result))


def qualified(said: str, conditions: list[str]) -> str:
    """A claim, with any conditions on it in brackets."""
    return f"{said} ({'; '.join(conditions)})" if conditions else said


def headline(audit: ScoreAudit) -> str:
    if audit.panel and not audit.raters:
        return panel_agreement(audit.panel)
    if len(audit.raters) == 1:
        ((name, result),) = audit.raters.items()
        said = f"{_named([name], audit)} {describe(result, audit.scale, end_meanings(audit))}."
        if result.replacement:
            said += f" It is {stands_in(result)}."
    else:
        said = _several(audit)
    said = with_doubts(said, doubts(audit.notices, said="unreliable_panel"))
    if unreliable_panel(audit):
        return f"The panel's members hardly agree, so no finding is firm. {said}"
    return said


def _named(names: list[str], audit: ScoreAudit) -> str:
    """Raters' names in quotes, each with what it is where the name alone would not say."""
    glosses = _GLOSSES if audit.provenance.noun == "drawing" else {}
    return joined(f"“{name}” ({glosses[name]})" if name in glosses else f"“{name}”" for name in names)


def _several(audit: ScoreAudit) -> str:
    """Raters with the same claim are counted together, and only the most worrying are named."""
    alike: dict[str, list[str]] = {}
    for name in most_worrying(audit):
        alike.setdefault(claim(audit.raters[name], audit.scale).several, []).append(name)
    groups, total = list(alike.values()), len(audit.raters)
    shown = groups if len(groups) <= MOST_CLAIMS else groups[: MOST_CLAIMS - 2]
    parts: list[str] = []
    named = 0
    for names in shown:
        if len(names) == total:
            who = "both" if total == 2 else "all"
        elif len(names) <= (1 if parts else 2):
            who = _named(names, audit)
            named += len(names)
        else:
            who = f"{len(names)} others" if parts else str(len(names))
        parts.append(f"{who} {_shared_claim([audit.raters[name] for name in names], audit.scale)}")
    if others := total - sum(map(len, shown)):
        parts.append(f"for the remaining {others}, see “All raters”")
    said = f"{'; '.join(parts)}."
    return said if named == total else f"Of {total} raters, {said}"


def _shared_claim(results: list[RaterResult], scale: Scale) -> str:
    """The claim that these raters share, with each condition and how many of them it is about."""
    first = results[0]
    counts = Counter(clause for result in results for clause in clauses(result))
    avoiding = sum(r.verdict.startswith("shifted") and r.has_notice("avoids_one_end") for r in results)
    if len(results) == 1:
        said = claim(first, scale).one + (f" and {_avoided_end(first, scale)}" if avoiding else "")
    else:
        said = claim(first, scale).several
        if avoiding:
            counts["one end is avoided"] = avoiding
    return qualified(said, [text if n == len(results) else f"for {n}, {text}" for text, n in counts.items()])


def most_worrying(audit: ScoreAudit) -> list[str]:
    """The raters by their claim, then by narrowness."""
    raters = audit.raters
    return sorted(
        raters, key=lambda n: (claim(raters[n], audit.scale).rank, raters[n].spread_ratio.value or 0)
    )


def _avoided_end(result: RaterResult, scale: Scale) -> str:
    """`never gives 0 or 1`, or else `gives 0 too seldom`, for a rater that under-uses one end."""
    end = result.lowest if result.lowest.under_used else result.highest
    inward = range(scale.size) if end is result.lowest else range(scale.size - 1, -1, -1)
    own, theirs = result.level_counts()
    never = sorted(takewhile(lambda place: not own[place], inward))
    if not sum(theirs[place] for place in never):
        label = end_use(result, end, scale)[0]
        return f"gives {quoted([label]) if scale.names else label} too seldom"
    first, last = level_name(scale, never[0]), level_name(scale, never[-1])
    if len(never) == 1:
        return f"never gives {first}"
    return f"never gives {first} {'or' if len(never) == 2 else 'to'} {last}"


def caught(result: RaterResult, end: ScaleEnd) -> tuple[int, int]:
    """How many of the reference's cases at an end the rater scored there too, and how many there are."""
    cases = (end.reference_use.value or 0) * result.n
    return int((end.recall.value or 0) * cases + 0.501), int(cases + 0.501)


def stands_in(result: RaterResult) -> str:
    """The replacement test's answer, never without the ends: the rest of a sentence that starts "It is"."""
    assert result.replacement
    ends = {"lowest": caught(result, result.lowest), "highest": caught(result, result.highest)}
    missed = [f"{n - hits:,} of {n:,} of the {word} scores" for word, (hits, n) in ends.items() if hits < n]
    said = [f"missed {' and '.join(missed)}"] if missed else []
    said += [f"was not tested on the {word} score" for word, (_, n) in ends.items() if not n]
    at_the_ends = ", and ".join(said) or "missed no case at either end"
    if not result.replacement.passes:
        return f"not shown to be as close to the panel as its members are, and {at_the_ends}"
    poor = result.verdict == "compressed" or any(hits <= n / 2 for hits, n in ends.values())
    learned = " (though it learned from this panel)" if result.has_notice("trained_on_panel") else ""
    return f"as close to the panel as its members are{learned}, {'but' if poor else 'and'} {at_the_ends}"


def panel_agreement(panel: Panel) -> str:
    """In Krippendorff's bands: 0.8 and above is reliable, and 0.667 allows tentative conclusions."""
    alpha, members = panel.alpha_ordinal, f"The panel's {len(panel.members)} members"
    if panel.reread_selectively:
        return f"{members} share only selected cases, which cannot say how well they agree."
    if panel.shared_cases < FEWEST_CASES:
        return f"{members} share {panel.shared_cases} cases, too few to say how well they agree."
    if alpha.value is None:
        return f"{members} all give one and the same score, so their agreement cannot be told from chance."
    bands = {0.8: "agree well", 0.667: "agree fairly well", UNRELIABLE_ALPHA: "agree only in part"}
    agree = next((words for least, words in bands.items() if alpha.value >= least), "hardly agree")
    return f"{members} {agree}: ordinal alpha {format_estimate(alpha)}, where 1 is perfect and 0 is chance."


def unreliable_panel(audit: ScoreAudit) -> bool:
    return any(notice.code == "unreliable_panel" for notice in audit.notices)


def constant_reference(result: RaterResult) -> bool:
    """Whether a rater is `uninformative` because the reference put every scored case at the same level."""
    return result.verdict == "uninformative" and sum(level.n > 0 for level in result.by_level) == 1
