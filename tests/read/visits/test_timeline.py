"""Each visit's period, and its side of the date of a change."""

from datetime import date

import pandas as pd
import pytest

from audit_core import InputError
from tests.visits import read_visits, settle

DATE = "2024-07-01"


def table(**columns):
    """Forty visits, in which each column repeats its cells."""
    usual = {"sex": list("FFMM"), "esi": [1, 2, 3, 4, 5], "age": list(range(30, 70))}
    return pd.DataFrame({name: (cells * 40)[:40] for name, cells in (usual | columns).items()})


def sides(frame, change_at=DATE, **options):
    return read_visits(frame, change_at=change_at, **options).split.side[:4].tolist()


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-06-30 23:59", "2024-07-01 00:00", "2024-01-15", "2024-07-01T23:59:59"],
        ["2024-06-30T23:30:00-05:00", "2024-07-01T00:30:00+02:00", "2024-06-30T12:00Z", "2024-08-02T01:00Z"],
        list(pd.to_datetime(["2024-06-30 23:30", "2024-07-01 00:30"]).tz_localize("Australia/Sydney")),
        ["30/06/2024", "01/07/2024"],
        ["6/30/24 11:15 PM", "7/1/24 12:05 AM"],
        ["2024-06", "2024-07"],
        [202406, 202407],
        ["2024 Q2", "2024 Q3"],
        [45473, 45474],
    ],
)
def test_the_date_itself_is_the_first_day_after(cells):
    assert sides(table(visit_date=cells)) == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("name", "cells", "change_at"),
    [("month", ["2024-06", "2024-07", "2024-08"], "2024-07-15"), ("year", [2023, 2024, 2025], DATE)],
)
def test_a_month_or_year_that_holds_the_date_is_on_neither_side(name, cells, change_at):
    assert sides(table(**{name: cells}), change_at) == [0, -1, 1, 0]


def test_undated_visits_are_counted():
    frame = table(visit_date=["2024-06-03", "", "2024-07-09", "?"] + ["2024-06-03", "2024-07-09"] * 18)
    found = read_visits(frame, change_at=DATE)
    assert found.split.side[:4].tolist() == [0, -1, 1, -1]
    assert any("gives no time for 2 visits" in note for note in found.provenance.notes)


@pytest.mark.parametrize("given", [date(2024, 7, 1), pd.Timestamp(DATE), "2024-07", " 2024-7-1"])
def test_the_study_keeps_the_date_and_the_period(given, tmp_path):
    frame, study = table(visit_date=["2024-02-03", "2024-08-09"]), tmp_path / "study.toml"
    study.write_text(read_visits(frame, change_at=given, period="quarter").provenance.study, encoding="utf-8")
    again = read_visits(frame, study=study)
    assert (again.split.date, again.split.position) == (DATE, 1.5)
    assert list(again.period.cat.categories) == ["2024 Q1", "2024 Q2", "2024 Q3"]


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        (["2024-06-20", "2024-07-20"], {"change_at": "01/07/2024"}, "could be July or January"),
        (["2024-06-20", "2024-07-20"], {"change_at": "2024-07-01 14:00"}, "the day alone"),
        (["2024-06-20", "2024-07-20"], {"change_at": "2024-02-30"}, "day is out of range"),
        (["2024-06-20", "2024-07-20"], {"change_at": "2025-01-01"}, "on or after 2025-01-01.* to 2024-07-20"),
        (["2024-06-20", "2024-07-20"], {"change_at": "2024-06-20"}, "known to be before 2024-06-20"),
        (["01/06/2024", "02/08/2024"], {"change_at": DATE}, "day or the month first"),
        (["b", "a"], {"change_at": DATE}, "none was found"),
        ([6, 7], {"change_at": DATE, "time": "visit_date"}, "holds no dates or years"),
        ([2023, 2024], {"period": "month"}, "tells only the year"),
        (["2020-06-20", "2024-07-20"], {"period": "week"}, "Choose a longer period"),
    ],
)
def test_a_date_that_cannot_be_placed_is_refused_with_the_cause(cells, options, cause):
    with pytest.raises(InputError, match=cause):
        read_visits(table(visit_date=cells), **options)


def test_of_several_dates_the_visits_own_is_taken_or_asked_for():
    own, other = ["2024-06-20", "2024-07-20"], ["2024-07-20", "2024-06-20"]
    plain = table(discharge_date=other, birth_date=["1980-01-13"], arrival=own, triage_time=own)
    assert sides(plain) == [0, 1, 0, 1]
    (question,) = settle(table(arrival=own, extract_date=other), change_at=DATE).questions
    assert [answer.options for answer in question.answers] == [{"time": "arrival"}, {"time": "extract_date"}]


@pytest.mark.parametrize(("visits", "first"), [(2000, "2023-01"), (600, "2023 Q1")])
def test_few_visits_get_longer_periods(visits, first):
    days = pd.date_range("2023-01-01", "2024-12-31", periods=visits).strftime("%Y-%m-%d")
    frame = pd.concat([table()] * (visits // 40), ignore_index=True).assign(visit_date=days)
    assert read_visits(frame, time="visit_date", repeated_rows="separate").period[0] == first


@pytest.mark.parametrize(
    ("name", "years", "span"),
    [("visit_date", "202", ("2020-03", "2021-08")), ("visit_date", "215", ()), ("birth_date", "198", ())],
)
def test_only_real_dates_of_visits_are_kept_as_the_span(name, years, span):
    frame = table(**{name: [f"{years}0-03-15", f"{years}1-08-20"]})
    assert read_visits(frame, time=name).provenance.data_span == span


@pytest.mark.parametrize("months", [[6, 7, 12, 1], ["June", "July", "December", "January"]])
@pytest.mark.parametrize("options", [{}, {"time": "month"}])
def test_a_year_and_a_month_in_two_columns_date_a_visit_together(months, options):
    assert sides(table(year=[2024, 2024, 2023, 2025], month=months), **options) == [0, 1, 0, 1]
