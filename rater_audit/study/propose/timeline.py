"""Proposes the column of dates over which a gap is followed, and asks where its dates have two readings."""

from audit_core.errors import InputError
from rater_audit.study.apply import dates
from rater_audit.study.apply.timeline import calendar_times, sides_of
from rater_audit.study.propose.columns import kind_of_dates
from rater_audit.study.propose.names import is_later_event, name_matches
from rater_audit.study.propose.proposal import Proposal
from rater_audit.text import listed

_MOST_DISAGREEMENT = 0.02  # the share of visits that two columns may put on opposite sides, and say the same


def propose_timeline(proposal: Proposal) -> None:
    """Fill in a column to follow, if the study has a date of change or a period that needs one."""
    study = proposal.study
    title = next(iter(study.titles_with("trend")), None)
    if not title and (study.change_at or study.period):
        titles = _columns_of_dates(proposal)
        if not titles:
            raise InputError(
                f"To follow the gap over time, {proposal.table.name} needs a column with each visit's date, month "
                "or year, and none was found. Add one, or choose it.",
                "--time",
            )
        if not _is_sure(proposal, titles):
            text = f"Which column says when each visit took place? It could be {listed(titles)}."
            return proposal.ask("which_column:time", text, {f"“{t}”": {"time": t} for t in titles[:8]})
        months = [each for each in proposal.frame if _is_month_alone(proposal, each)]
        title = months[0] if months and _holds_years(proposal, titles[0]) else titles[0]
        proposal.change_column(title, trend=True)
    if title and (study.change_at or study.period) and _is_month_alone(proposal, title):
        years = [each for each in _columns_of_dates(proposal) if _holds_years(proposal, each)]
        proposal.fill_in(title, numbered_within=years[0] if len(years) == 1 else "")
    if title and not study.dates and dates.has_two_readings(proposal.frame[title]):
        text = f"The dates in “{title}” could have the day or the month first, which changes the periods. Which is it?"
        answers = {f"The {first} comes first": {"dates": f"{first}-first"} for first in ("day", "month")}
        proposal.ask("date_order", text, answers, independent=True)


def _columns_of_dates(proposal: Proposal) -> list[str]:
    """The columns that could date a visit, the likeliest first. Bare numbers count only under a name for a time."""
    study, sample = proposal.study, proposal.sample
    titles = [
        title
        for title in study.titles("visit_time") + study.titles("unused", "feature")
        if title in sample
        and (dates.holds_dates(sample[title]) or name_matches(title, "time", "period"))
        and not (name_matches(title, "birth") or kind_of_dates(proposal, title) == "birth_date")
        and calendar_times(proposal, title) is not None
    ]
    return sorted(titles, key=is_later_event)


def _holds_years(proposal: Proposal, title: str) -> bool:
    times = calendar_times(proposal, title)
    return times is not None and times.dtype == "period[Y-DEC]"


def _is_month_alone(proposal: Proposal, title: str) -> bool:
    """Whether a column is named for the month of a visit, and gives no year."""
    is_named = name_matches(title, "month") and not (
        name_matches(title, "birth", "age") or is_later_event(title)
    )
    return (
        is_named and proposal.sample_values(title).nunique() <= 12 and calendar_times(proposal, title) is None
    )


def _is_sure(proposal: Proposal, titles: list[str]) -> bool:
    """Whether the first column is the visit's own date: no other that could be would part the visits otherwise."""
    study, (first, *others) = proposal.study, titles
    rivals = [title for title in others if not is_later_event(title)]
    if not rivals or not study.change_at:
        return study.column(first).role == "visit_time" or not (rivals or is_later_event(first))
    own, *theirs = (sides_of(calendar_times(proposal, title), study.change_at) for title in (first, *rivals))
    return all((own + other == 1).mean() <= _MOST_DISAGREEMENT for other in theirs)
