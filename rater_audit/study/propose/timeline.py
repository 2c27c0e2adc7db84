"""Proposes the column of dates over which a gap is followed, and asks where its dates have two readings."""

from audit_core.errors import InputError
from rater_audit.questions import Answer, Question
from rater_audit.study.apply import dates
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.timeline import calendar_times, sides_of
from rater_audit.study.model import Study
from rater_audit.study.propose.columns import holds_birth_dates
from rater_audit.study.propose.names import is_later_event, name_matches
from rater_audit.study.propose.sampling import sample_rows
from rater_audit.text import listed

_MOST_DISAGREEMENT = 0.02  # the share of visits that two columns may put on opposite sides, and say the same


def propose_timeline(reader: ColumnReader) -> tuple[Study, list[Question]]:
    """The study with a column to follow, if it has a date of change or a period that needs one."""
    study = reader.study
    title = next((title for title, column in study.columns.items() if column.trend), None)
    if not title and (study.change_at or study.period):
        titles = _columns_of_dates(reader)
        if not titles:
            raise InputError(
                f"To follow the gap over time, {reader.table.name} needs a column with each visit's date, month "
                "or year, and none was found. Add one, or choose it.",
                "--time",
            )
        if not _is_sure(reader, titles):
            text = f"Which column says when each visit took place? It could be {listed(titles)}."
            answers = tuple(Answer(f"“{title}”", {"time": title}) for title in titles[:8])
            return study, [Question("which_column:time", text, answers)]
        title = titles[0]
        study = study.with_column(title, trend=True)
    if not title or study.dates or not dates.has_two_readings(reader.frame[title]):
        return study, []
    text = f"The dates in “{title}” could have the day or the month first, which changes the periods. Which is it?"
    answers = tuple(
        Answer(f"The {first} comes first", {"dates": f"{first}-first"}) for first in ("day", "month")
    )
    return study, [Question("date_order", text, answers, independent=True)]


def _columns_of_dates(reader: ColumnReader) -> list[str]:
    """The columns that could date a visit, the likeliest first. Bare numbers count only under a name for a time."""
    study, sample = reader.study, sample_rows(reader.table)
    titles = [
        title
        for title in study.titles("visit_time") + study.titles("unused", "feature")
        if title in sample
        and (dates.holds_dates(sample[title]) or name_matches(title, "time", "period"))
        and not (name_matches(title, "birth") or holds_birth_dates(sample, title))
        and calendar_times(reader, title) is not None
    ]
    return sorted(titles, key=is_later_event)


def _is_sure(reader: ColumnReader, titles: list[str]) -> bool:
    """Whether the first column is the visit's own date: no other that could be would part the visits otherwise."""
    study, (first, *others) = reader.study, titles
    rivals = [title for title in others if not is_later_event(title)]
    if not rivals or not study.change_at:
        return study.column(first).role == "visit_time" or not (rivals or is_later_event(first))
    own, *theirs = (sides_of(calendar_times(reader, title), study.change_at) for title in (first, *rivals))
    return all((own + other == 1).mean() <= _MOST_DISAGREEMENT for other in theirs)
