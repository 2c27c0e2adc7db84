"""Levels and counts as they read in a finding or a notice."""

from audit_core.scale import End, Scale
from audit_core.scores.results import RaterResult, ScaleEnd, ScoreAudit


def cases_in_words(audit: ScoreAudit, number: float) -> str:
    """`1 drawing`, `1,200 cases`."""
    return f"{number:,.0f} {audit.provenance.noun}{'' if round(number) == 1 else 's'}"


def level_name(scale: Scale, place: int) -> str:
    """A level's number, or its word in quotes."""
    return f"“{scale.labels[place]}”" if scale.names else scale.labels[place]


def end_name(scale: Scale, end: End) -> str:
    """The name of the lowest or the highest level."""
    return level_name(scale, 0 if end == "low" else -1)


def level_span(scale: Scale, first: int, last: int) -> str:
    """The levels from one place to another, such as `1–2`; or the one level if both are the same."""
    return "–".join(dict.fromkeys(level_name(scale, place) for place in (first, last)))


def end_meanings(audit: ScoreAudit) -> tuple[str, str] | None:
    """What the lowest and the highest level mean, such as `worse` and `better`; None if that is not known."""
    if not audit.direction_known:
        return None
    worse, better = ("more urgent", "less urgent") if audit.triage else ("worse", "better")
    return (worse, better) if audit.scale.worst == "low" else (better, worse)


def worst_level(audit: ScoreAudit) -> str:
    """`the most urgent level (1)`."""
    return (
        f"the {'most urgent' if audit.triage else 'worst'} level ({end_name(audit.scale, audit.scale.worst)})"
    )


def past_cutoff(audit: ScoreAudit, cutoff: int) -> str:
    """The levels that screen positive, such as `3 or below`."""
    scale = audit.scale
    name = level_name(scale, cutoff - scale.low)
    if scale.labels[cutoff - scale.low] == scale.worst_label:
        return name
    side = "worse" if scale.names else "below" if scale.worst == "low" else "above"
    return f"{name} or {'more urgent' if audit.triage else side}"


def end_use(result: RaterResult, end: ScaleEnd, scale: Scale) -> tuple[str, float, float]:
    """The levels that an end's test covered, such as `90–100`, and how often rater and reference gave them."""
    places = range(scale.size)
    band = places[: end.pooled_levels] if end is result.lowest else places[-end.pooled_levels :]
    label = level_span(scale, band[0], band[-1])
    own, theirs = result.level_counts()
    return label, sum(own[place] for place in band), sum(theirs[place] for place in band)
