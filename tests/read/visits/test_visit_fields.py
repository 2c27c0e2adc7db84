"""Which columns count as known at triage, and how they are read."""

import re
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rater_audit.files.table import from_frame
from rater_audit.study.propose.features import PERHAPS_LATER, UNRECOGNISED
from tests.visits import settle

FRENCH_MONTHS = [
    "janv.",
    "févr.",
    "mars",
    "avril",
    "mai",
    "juin",
    "juil.",
    "août",
    "sept.",
    "oct.",
    "nov.",
    "déc.",
]


def said(found):
    return " ".join(found.provenance.notes + found.provenance.cautions)


@pytest.mark.parametrize(
    ("title", "write"),
    [
        ("Date of Birth", "%m/%d/%y"),
        ("D.O.B.", "%Y%m%d"),
        ("DOB", "%d-%b-%y"),
        ("birthdt", "%d%b%Y:00:00:00"),
        ("Né le", lambda day: f"{day.day} {FRENCH_MONTHS[day.month - 1]} {day.year}"),
        ("naissance", lambda day: (day - pd.Timestamp("1899-12-30")).days),
        ("v7", "%d.%m.%Y"),
        ("v7", "%Y%m%d"),
        ("v7", "%B %d, %Y"),
    ],
)
def test_age_is_derived_from_birth_dates_in_any_spelling(title, write, case_file, visits):
    table = case_file("two_digit_birth_year")[::9].reset_index(drop=True)
    seen = pd.to_datetime(table["Arrival Time"], format="%m/%d/%Y %H:%M")
    born = pd.to_datetime(table.pop("Date of Birth"), format="%m/%d/%y")
    born = born.where(born < seen, born - pd.DateOffset(years=100))
    before_birthday = seen.dt.strftime("%m%d") < born.dt.strftime("%m%d")
    table[title] = born.dt.strftime(write) if isinstance(write, str) else born.map(write)
    found = visits(table)
    np.testing.assert_array_equal(found.fields[title], seen.dt.year - born.dt.year - before_birthday)
    assert found.info(title).kind == "age" and not found.notices


def test_a_birth_year_gives_the_age_to_within_a_year(clinic, visits):
    table = clinic.drop(columns="age").assign(yob=2024 - clinic.age, visit_date="2024-09-15")
    np.testing.assert_allclose(visits(table).age, clinic.age, atol=1)


def test_years_of_visit_dates_are_not_births(clinic, visits):
    days = pd.Timestamp("1990-01-01") + pd.to_timedelta(clinic.index * 8, unit="D")
    found = visits(clinic.drop(columns="age").assign(arrival=days))
    assert found.age is None and [notice.code for notice in found.notices] == ["missing_basics"]


def test_later_events_are_used_only_if_the_user_says_so(case_file, visits):
    table = case_file("later_events").assign(Status=["Admitted", "Home"] * 200, Disp=[1, 2, 3, 4] * 100)
    found = visits(table)
    assert list(found.fields) == ["age", "pulse"] and not found.notices
    assert all(f"“{title}”" in said(found) for title in table.columns[5:])
    assert list(visits(table, add_features=("hb",)).fields) == ["age", "pulse", "hb"]


KNOWN = """
HeartRate RespRate SpO2 o2_sat triage_vital_sbp NIBP_Sys Temp_F pain_score GCS AVPU arrival_mode Ambulance weight_kg
previous_admissions charlson_index hx_stroke cc_chestpain fever race insurance_type preferred_language arrival_hour NEWS2
FC FR PAS PAD Température Saturation EVA Glycémie mode_entrée mode_de_transport antécédents_cardiaques provenance
symptom_duration_h pulse_on_admission MODEOFARRIVAL current_medications
"""
LATER = """
discharge_sbp icu_hr max_temp last_spo2 repeat_pain pain_after_analgesia hr_24h vital_status troponin wait_min
mode_de_sortie durée_de_passage orientation x17 score_b oxygen_therapy pain_medication age_at_death
"""


def test_ordinary_names_are_recognised_and_no_others(clinic, visits):
    rng = np.random.default_rng(1)
    titles = (KNOWN + LATER).split()
    found = visits(clinic.head(200).assign(**{title: rng.integers(0, 9, 200) for title in titles}))
    assert list(found.fields) == ["age", "pulse", *KNOWN.split()]
    assert "“max_temp”" in said(found)


def test_titles_in_the_styles_of_real_exports(clinic):
    lists = tomllib.loads(Path(__file__).with_name("titles.toml").read_text("utf-8"))
    known, later, doubtful = (re.split(", |\n", titles.strip()) for titles in lists.values())
    rng = np.random.default_rng(1)
    columns = {title: rng.integers(0, 9, 40) for title in known + later + doubtful}
    table = from_frame(clinic[["sex", "acuity"]].head(40).join(pd.DataFrame(columns)))
    study = settle(table, later="*").study
    assert (study.title("level"), study.titles("site", "staff")) == ("acuity", [])
    assert study.titles("feature") == list(dict.fromkeys(known))
    assert {study.column(title).reason for title in doubtful} == {UNRECOGNISED, PERHAPS_LATER}


def test_a_measurement_taken_on_arrival_is_no_code(clinic, visits):
    table = clinic.rename(columns={"age": "age_at_arrival"})
    found = visits(
        table.assign(arrival_spo2=90 + table.index % 11, pain_location=table.index % 6),
        groups=["age_at_arrival"],
    )
    assert list(found.fields.select_dtypes("str")) == ["pain_location"]
    np.testing.assert_array_equal(found.age, clinic.age)
    assert set(found.groups["age_at_arrival"]) == {"18–39", "40–64", "65–79", "80+"}


def test_neither_a_second_level_nor_the_treating_doctor_is_adjusted_for(clinic, visits):
    table = clinic.assign(**{"ESI on arrival": clinic.acuity, "physician": clinic.index % 7})
    found = visits(table, level="acuity")
    assert (list(found.fields), found.staff) == (["age", "pulse"], {})
    assert list(visits(table.rename(columns={"physician": "triage_physician"})).staff) == ["triage_physician"]


@pytest.mark.parametrize(
    "units",
    [",years,bpm,,", "-,years,/min,-,1-5", "F/M,(years),%,text,(1 to 5)", '"1=F, 2=M",yr,,,'],
)
def test_a_row_of_units_is_no_visit(units, clinic, visits):
    header, _, rows = clinic.head(80).to_csv(index=False).partition("\n")
    found = visits(f"{header}\n{units}\n{rows}")
    np.testing.assert_array_equal(found.level, clinic.acuity[:80])
    assert "two header rows" in said(found)


def test_mixed_temperatures_are_converted(case_file, visits):
    table = case_file("mixed_units")
    found, written = visits(table), table.temperature.astype(float)
    np.testing.assert_allclose(
        found.fields.temperature, written.where(written < 50, (written - 32) / 1.8), atol=0.051
    )
    assert found.info("temperature").unit == "°C" and "°F converted" in said(found)
    assert visits(table[written > 50]).fields.temperature.min() > 90


def test_a_pressure_survives_many_not_taken_and_two_units(clinic, visits):
    written = [f"{110 + row % 50}/{60 + row % 31}" for row in clinic.index]
    written[:3], written[3::2] = ["13/8", "90/P", "120 / 80 mmHg"], ["Not taken"] * 749
    written[100:200] = ["14/9"] * 100
    fields = visits(
        clinic.assign(BP=written, resp=np.where(clinic.index % 2, "Not taken", clinic.age // 4))
    ).fields
    expected = [[130, 80], [90, np.nan], [120, 80], [np.nan, np.nan]]
    np.testing.assert_array_equal(fields[["BP (systolic)", "BP (diastolic)"]][:4], expected)
    np.testing.assert_array_equal(fields.resp[::2], clinic.age[::2] // 4)


def test_ages_in_months_become_years(clinic, visits):
    written = clinic.assign(age=["6 months", "73 d", "90+", *clinic.age[3:]])
    assert visits(written).age[:3].tolist() == [0.5, 0.2, 90]
    in_months = clinic.drop(columns="age").assign(age_months=clinic.age * 12)
    np.testing.assert_array_equal(visits(in_months).age, clinic.age)


@pytest.mark.parametrize(
    ("title", "given"),
    [
        ("site", None),
        ("hospital_id", None),
        ("code_établissement", None),
        ("hospital_id", "groups"),
        ("HOSPCODE", "cluster"),
        ("Facility Name", "features"),
    ],
)
def test_a_site_is_a_category_however_it_is_given(title, given, clinic, visits):
    numbers = 101 + clinic.index % 40
    options = {None: {}, "cluster": {"cluster": title}}.get(given, {given: [title]})
    found = visits(clinic.assign(**{title: numbers}), **options)
    assert found.sites[title].tolist() == list(map(str, numbers))
    assert found.cluster is None and title not in found.fields
    assert given != "groups" or found.groups[title].nunique() == 40


def test_a_cluster_that_holds_both_sexes_is_a_site_and_the_patient_is_still_found(clinic, visits):
    table = clinic.assign(loc=clinic.index % 25, patient_id=clinic.sex + (clinic.index // 6).astype(str))
    found = visits(table, cluster="loc")
    assert list(found.sites) == ["loc"] and found.cluster.max() + 1 == table.patient_id.nunique()
    frequent = visits(clinic.assign(who=clinic.sex + (clinic.index % 20).astype(str)), cluster="who")
    assert not frequent.sites and frequent.cluster.max() == 39


def test_staff_and_codes_are_categories(clinic, visits):
    row = clinic.index
    table = clinic.assign(
        nurse_id=row % 25, doctor_id=row % 7, arrival_mode=row % 4, complaint=100 + row % 30
    )
    found = visits(table.assign(injury_site=row % 3, hospital=np.where(row % 5, "no", "yes")))
    assert (list(found.staff), found.sites) == (["nurse_id"], {})
    assert (
        found.bare_codes
        == list(found.fields.select_dtypes("str"))
        == ["complaint", "arrival_mode", "injury_site"]
    )
    assert visits(table, staff=[""]).staff == {}


def test_a_frames_categorical_of_numbers_is_a_category(clinic, visits):
    table = from_frame(clinic.assign(gcs=pd.Categorical(3 + clinic.index % 13)))
    assert visits(table).fields.gcs[:2].tolist() == ["3", "4"]


def test_fields_say_what_they_hold(clinic, visits):
    found = visits(clinic.assign(note="Seen today", site=clinic.index % 2, pain=clinic.index % 11))
    assert [found.info(title).kind for title in found.fields] == ["age", "vital", "complaint", "vital"]
    assert found.titles == ("age", "pulse", "complaint", "site", "pain")


def test_the_patients_first_name_is_in_neither_version(clinic, visits):
    found = visits(
        clinic.assign(note=np.where(clinic.sex == "F", "Mary fell at home.", "John fell at home."))
    )
    assert set(found.text) == {"___ fell at home."} and "hidden in 1,500 notes" in said(found)
