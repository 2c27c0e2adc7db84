"""What could identify somebody reaches no message, result or export unless the user releases it."""

import re

import numpy as np
import pandas as pd
import pytest

import audit_core
from audit_core.groups import subgroups
from tests.visits import read_visits, settle

SURNAMES = ["Okafor", "Lindqvist", "Baptiste", "Nakagawa", "Whitlock"]


def everything_shown(found):
    labels = [*found.sites.values(), *found.groups.values(), *(each for each, _ in found.attributes.values())]
    labels += [column for _, column in found.fields.select_dtypes("str").items()]
    return f"{found.provenance} {found.notices} {found.arms} {[list(subgroups(each)) for each in labels]}"


@pytest.mark.parametrize("title", ["dob", "mrn", "patient_name", "v9"])
def test_no_message_or_label_holds_an_identifying_value(title, clinic):
    clinic = clinic.head(45)
    days = pd.Timestamp("1940-01-01") + pd.to_timedelta(clinic.index * 400, unit="D")
    private = {"dob": days.strftime("%d/%m/%Y"), "mrn": 7_000_000 + clinic.index}
    table = clinic.assign(**{title: private.get(title, [f"Private Person{n}" for n in clinic.index])})
    roles = ("sex", "level", "expert", "time", "staff_sex", "groups", "outcomes", "sites", "features")
    audited = []
    for options in [
        *({role: title} for role in roles),
        {"attributes": {title: ""}},
        {"where": {title: "none"}},
    ]:
        try:
            shown = everything_shown(read_visits(table, **options))
            audited += options
        except audit_core.InputError as error:
            shown = str(error)
        assert not re.search(r"\d\d/\d\d/\d{4}|70\d{5}|7\.0\d*e|Private", shown), options
    assert {"groups", "features"} <= set(audited)


@pytest.mark.parametrize(
    ("title", "options"),
    [
        ("Triage RN", {"where": [("Triage RN", "Okafor")]}),
        ("Triage RN", {"attributes": [("Triage RN", "Okafor")]}),
        ("Triage RN", {"sites": ["Triage RN"]}),
        ("Triage RN", {"sex": "Triage RN", "female": "Okafor"}),
        ("assessor", {"groups": ["assessor"]}),
        ("examiner", {"add_features": ["examiner"]}),
        ("v9", {"groups": ["v9"], "where": [("v9", "Okafor")]}),
    ],
)
def test_no_option_puts_a_surname_in_the_result(title, options, clinic):
    table = clinic.assign(**{title: ["Okafor", "Whitlock", ""] * 500})
    shown = everything_shown(read_visits(table, **options))
    assert "value withheld" in shown and not re.search("Okafor|Whitlock", shown)


def test_the_user_may_have_a_columns_values_shown(clinic):
    found = read_visits(clinic.assign(assessor=SURNAMES * 300), groups="assessor", show_values="assessor")
    assert set(found.groups["assessor"]) == set(SURNAMES)


@pytest.mark.parametrize(
    ("title", "value"), [("MRN", "K12"), ("v9", "K135362"), ("v9", "1950-03-08"), ("yob", "1950")]
)
def test_a_filter_on_an_id_or_a_birth_date_is_not_repeated(title, value, clinic):
    table = clinic.assign(**{title: np.where(clinic.index % 2, value, value[:-1] + "7")})
    found = read_visits(table, where=[(title, value), ("complaint", "fall")])
    assert found.provenance.settings["where"] == f"complaint = fall, {title} = (value withheld)"
    assert value not in f"{found.provenance.cautions} {found.provenance.study}"
    assert (found.excluded == "").sum() == ((clinic.index % 2 == 1) & (clinic.complaint == "fall")).sum()


@pytest.fixture
def with_background(clinic):
    rng, rows = np.random.default_rng(0), len(clinic)
    return clinic.assign(
        arrival_mode=rng.choice(["Ambulance", "Walk-in"], rows),
        diabetes=rng.choice(["yes", "no"], rows),
        medicare_no=rng.choice(10**9, rows, replace=False) + 2 * 10**9,
        insurance_number=[f"INS-{number}" for number in rng.choice(10**6, rows, replace=False)],
        postcode=rng.choice(["LS6 2AB", "LS7 4QT", "BD1 1HY"], rows),
        referring_gp=rng.choice(SURNAMES, rows),
        referral_source=rng.choice(SURNAMES, rows),
        interpreter=rng.choice(SURNAMES, rows),
        employer=rng.choice(["Acme Mills", "Harbour Freight"], rows),
        prior_episode=[f"E{number}" for number in rng.choice(10**7, rows, replace=False)],
    )


def test_only_clinical_content_is_exported_until_a_column_is_released(with_background, tmp_path):
    clinical = ["id", "sex", "age", "pulse", "arrival_mode", "diabetes"]
    audit_core.export_pairs(with_background, tmp_path / "pairs.csv", sample=20)
    assert list(pd.read_csv(tmp_path / "pairs.csv")) == [*clinical, "note"]
    audit_core.export_pairs(with_background, tmp_path / "more.csv", sample=20, send="employer")
    assert set(pd.read_csv(tmp_path / "more.csv").employer) == {"Acme Mills", "Harbour Freight"}


def test_a_column_that_is_held_back_is_still_taken_into_account(with_background):
    settled = settle(with_background)
    assert {"postcode", "employer"} <= set(settled.cases.fields) & set(settled.cases.held_back)
