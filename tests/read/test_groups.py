"""A group's name is saved and printed, so it never identifies a person."""

import numpy as np
import pandas as pd
import pytest

from audit_core.groups import subgroups
from rater_audit.audits import paired
from rater_audit.files.table import Table
from tests.scores import read_ratings


def labels(title, cells, **more):
    table = Table("t", pd.DataFrame({"reference": "1", "first": "1", title: cells}, dtype="str"))
    options = {"reference": "reference", "raters": "first", "scale": "0-5", "cluster": "", "groups": title}
    return read_ratings(table, **options, **more).groups[title].tolist()


@pytest.mark.parametrize("title", ["D.O.B.", "x"])
@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d/%m/%y", "%Y%m%d", "%d-%b-%y", "%d%b%Y", "%B %d, %Y", "%y%m%d"]
)
def test_no_birth_date_names_a_group(title, form):
    dates = pd.date_range("1930-03-08", periods=20, freq="1000D").strftime(form).tolist()
    names = " ".join(subgroups(pd.Series(labels(title, dates * 12))))
    assert not [date for date in dates if date in names]


def test_birth_dates_become_decades():
    assert labels("dob", ["31479", "29012"]) == ["1980s", "1970s"]  # a spreadsheet's day numbers
    assert labels("date of birth", ["8 de marzo de 1986", "19310101", ""]) == [
        "1980s",
        "1930s",
        "(not recorded)",
    ]


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("patient_id", ["48213", "59324"] * 10),
        ("last name", ["Aaa", "Bbb"] * 10),
        ("nurse_name", ["Aaa", "Bbb"] * 10),
        ("assessor", ["Aaa", "Bbb"] * 10),
        ("examiner", ["Aaa", "Bbb"] * 10),
        ("seen_by", ["Aaa", "Bbb"] * 10),
        ("nurse", ["Aaa", "Bbb"] * 10),
        ("Provider", ["Aaa", "Bbb"] * 10),
        ("night nurse on duty", ["Aaa B", "Ccc, Ddd"] * 10),
        ("x", ["Dr Aaa", "B. Bbb", "Ccc, RN"] * 10),
        ("x", ["Mary Aaa", "BBB Jean", "John"] * 10),
        ("email", ["a@example.org", "b@example.org"] * 10),
    ],
)
def test_ids_and_names_become_numbers_that_keep_the_groups(title, cells):
    found = labels(title, cells)
    assert all(label.endswith("(value withheld)") for label in found)
    assert pd.factorize(np.array(found))[0].tolist() == pd.factorize(np.array(cells))[0].tolist()


@pytest.mark.parametrize(
    "title", ["site_id", "hospital name", "model_name", "sex", "insurance", "referred_by"]
)
def test_ordinary_groups_keep_their_names(title):
    cells = ["North", "South", "2024-01", "1.5"] * 10 + ["East"]
    assert labels(title, cells) == cells


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("hospital", ["St Mary", "St John"]),
        ("provider", ["OpenAI", "Google"]),
        ("provider", ["MD", "NP"]),
        ("clinic name", ["St Mary", "St John"]),
        ("birth_country", ["Mali", "Peru"]),
    ],
)
def test_places_and_firms_are_no_people(title, cells):
    assert labels(title, cells * 10) == cells * 10


def test_values_that_could_be_surnames_are_shown_once_the_user_allows_it():
    cells = ["Aaa", "Bbb"] * 10
    assert labels("insurance provider", cells, show_values="insurance provider") == cells


def test_quarters_of_long_numbers_show_none_of_them():
    assert labels("x", [str(40_000 + 37 * number) for number in range(40)])[::39] == [
        "quarter 1",
        "quarter 4",
    ]


def test_measurements_become_bands():
    assert set(labels("age", list(map(str, range(10, 95))))) == {"0–17", "18–39", "40–64", "65–79", "80+"}
    assert labels("pulse", list(map(str, range(60, 100))))[::39] == ["1: 60 to 69", "4: 90 to 99"]


def test_a_filter_can_name_the_rows_without_a_value(panel, ratings):
    found = ratings(panel.assign(site=["North", "", "NA"] * 20), where={"site": "(blank)"})
    np.testing.assert_array_equal(found.reference, panel.reference[panel.index % 3 > 0])


def test_a_filter_on_a_person_is_withheld_from_score_and_paired_audits(panel, ratings):
    where = (("nurse", "Aaa"), ("model", "m-4o-2024-05-13"))
    table = panel.assign(nurse=["Aaa"] * 40 + ["Bbb"] * 20, model="m-4o-2024-05-13")
    scores = ratings(table, reference=("reference",), raters=("first",), where=where)
    table = table.assign(item=table.index // 2, sex=["F", "M"] * 30, level=table["first"])
    options = paired.PairedOptions.of(item="item", level="level", scale="0-5", where=where)
    versions = paired.settle([table.drop(columns=["reference", "first"])], options).ready(options)
    assert len(scores.reference) == len(versions.item) == 40
    for found in (scores, versions):
        assert "Aaa" not in repr(found.provenance)
        assert found.provenance.settings["where"] == "nurse = (value withheld), model = m-4o-2024-05-13"
