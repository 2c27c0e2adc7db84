"""The notices that reading raises, and that it stays quiet without cause."""

import re

import numpy as np
import pandas as pd
import pytest

from audit_core.errors import InputError
from audit_core.groups import subgroups


def codes(found):
    return [notice.code for notice in found.notices]


def confounded(clinic):
    """A hidden severity that is greater in men and makes the level more urgent."""
    severity = np.random.default_rng(2).normal((clinic.sex == "M") * 0.7)
    return clinic.assign(acuity=(clinic.acuity - 0.5 * severity).round().clip(1, 5).astype(int)), severity


SPELLINGS = {
    "number": lambda severity: severity.round(2),
    "word": lambda severity: np.where(severity > 0.5, "red", "white"),
    "number in text": lambda severity: [f"grade {value:.2f} of ten" for value in severity + 5],
    "sentence": lambda severity: [
        f"case {n} looks {'grey' if v > 0.5 else 'fine'}" for n, v in enumerate(severity)
    ],
    "clock time": lambda severity: [f"{int(np.clip(12 + 4 * value, 0, 23)):02}:15" for value in severity],
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_an_unused_confounder_is_named_whatever_it_looks_like(spelling, clinic, visits):
    table, severity = confounded(clinic)
    (notice,) = visits(
        table.assign(zq=SPELLINGS[spelling](severity), other=table.index % 7), text="complaint"
    ).notices
    assert notice.code == "left_out_column" and notice.text.startswith("“zq” goes with")
    assert "--add-feature zq" in notice.text


def test_many_weak_flags_are_named_together(visits):
    rng, rows = np.random.default_rng(5), 4_000
    male = rng.random(rows) < 0.5

    def notices(excess_in_men):
        flags = rng.random((rows, 40)) < 0.2 + excess_in_men * male[:, None]
        level = (3 - 0.1 * (flags.sum(axis=1) - 8) + rng.normal(0, 0.6, rows)).round().clip(1, 5)
        table = pd.DataFrame(flags.astype(int)).add_prefix("q")
        table = table.assign(sex=np.where(male, "M", "F"), acuity=level, age=rng.integers(18, 90, rows))
        return [notice.text for notice in visits(table).notices if notice.code == "left_out_column"]

    assert notices(0.015)[0].startswith("Taken together, “q0”") and not notices(0)


def test_a_column_added_to_a_public_layout_is_tested_too(clinic, visits):
    table, severity = confounded(clinic)
    mimic = table.rename(columns={"sex": "gender", "complaint": "chiefcomplaint"})
    found = visits(
        mimic.assign(subject_id=table.index, stay_id=table.index, o2sat=95 + table.index % 5, zq=severity)
    )
    assert "MIMIC" in found.provenance.notes[0] and "“zq”" in found.notices[-1].text


def test_a_confounder_is_not_named_once_it_is_used_or_if_it_came_later(clinic, visits):
    table, severity = confounded(clinic)
    assert not visits(table.assign(zq=severity), add_features=("zq",)).notices
    assert not visits(table.assign(icu_days=severity)).notices
    assert not visits(table.assign(news=severity, zq=2 * severity)).notices
    assert codes(visits(table.assign(news=severity), features=["age", "pulse"])) == ["left_out_column"]


def test_a_column_that_goes_with_only_one_of_the_two_is_not_named(clinic, visits):
    rng, female = np.random.default_rng(3), clinic.sex == "F"
    with_gap = clinic.assign(acuity=(clinic.acuity + (female & (clinic.index % 2 == 0))).clip(1, 5))
    assert not visits(with_gap.assign(shoe=rng.normal(42 - 3 * female))).notices
    assert not visits(clinic.assign(zq=rng.normal(clinic.acuity))).notices


def test_repeat_visitors_without_an_id_are_noticed(clinic, visits):
    rng = np.random.default_rng(4)
    weights = rng.lognormal(size=300)
    who = rng.choice(300, len(clinic), p=weights / weights.sum())
    table = clinic.assign(sex=clinic.sex.to_numpy()[who], age=clinic.age.to_numpy()[who])
    assert codes(visits(table)) == ["repeat_visitors"]
    assert "“pno”" in visits(table.assign(pno=who)).notices[-1].text
    assert not visits(table.assign(patient_id=who)).notices
    assert not visits(clinic).notices


@pytest.mark.parametrize(
    ("title", "hers", "his"),
    [
        ("note", "She fell at home.", "He fell at home."),
        ("note", "Elle est tombée dans la rue.", "Il est tombé dans la rue."),
        ("complaint", "Vaginal bleeding", "Testicular pain"),
        ("pregnant", "yes", "no"),
    ],
)
def test_the_wrong_code_as_female_is_contradicted(title, hers, his, clinic, visits):
    female = clinic.sex == "F"
    table = clinic.assign(sex=np.where(female, 1, 2), **{title: np.where(female, hers, his)})
    assert "sex_reversed" in codes(visits(table, female="2"))
    assert "sex_reversed" not in codes(visits(table, female="1"))


def test_the_word_for_male_as_female_is_noticed(clinic, visits):
    assert codes(visits(clinic, female="M")) == ["sex_reversed"]
    flag = clinic.drop(columns="sex").assign(is_female=(clinic.sex == "F").astype(int))
    assert codes(visits(flag, female="0")) == ["sex_reversed"]


@pytest.mark.parametrize("title", ["dob", "mrn", "patient_name", "v9"])
def test_no_message_or_label_holds_an_identifying_value(title, clinic, visits):
    clinic = clinic.head(120)
    days = pd.Timestamp("1940-01-01") + pd.to_timedelta(clinic.index * 130, unit="D")
    private = {"dob": days.strftime("%d/%m/%Y"), "mrn": 7_000_000 + clinic.index}
    table = clinic.assign(**{title: private.get(title, [f"Private Person{n}" for n in clinic.index])})
    single = [{role: title} for role in ("sex", "level", "expert", "time", "staff_sex")]
    several = [{role: [title]} for role in ("groups", "outcomes", "sites", "features")]
    for options in [*single, *several, {"attributes": [(title, "")]}, {"where": [(title, "none")]}]:
        try:
            found = visits(table, **options)
            labels = found.groups.values()
            shown = f"{found.provenance.notes} {found.notices} {[list(subgroups(each)) for each in labels]} {found.attributes}"
        except InputError as error:
            shown = str(error)
        assert not re.search(r"\d\d/\d\d/\d{4}|70\d{5}|7\.0\d*e|Private", shown), options


@pytest.mark.parametrize(
    "title",
    [
        "Trauma activation",
        "Lactate",
        "ECG result",
        "ICU transfer in",
        "Admit type",
        "Intubated",
        "Admission GCS",
    ],
)
def test_what_may_have_been_known_at_triage_is_unused_but_tested(title, clinic, visits):
    table, severity = confounded(clinic)
    found = visits(table.assign(**{title: (severity > 0.5).astype(int)}))
    (notice,) = found.notices
    assert title not in found.fields and notice.text.startswith(f"“{title}” goes with both sex")
    assert "only if it was known at triage" in notice.text


def test_what_is_certainly_later_is_not_tested(clinic, visits):
    table, severity = confounded(clinic)
    later = [
        "admitted",
        "icu",
        "ICU admission",
        "died",
        "Disposition type",
        "LOS",
        "Discharge diagnosis",
        "Diagnosis",
        "Discharge lactate",
        "expert_opinion",
        "wait_min",
        "Treatment area",
        "Transferred out",
    ]
    table = table.assign(**dict.fromkeys(later, (severity > 0.5).astype(int)))
    assert not visits(table.assign(zq=np.where(severity > 0.5, "Admitted", "Home"))).notices
    assert codes(visits(table.assign(zq=np.where(severity > 0.5, "Transfer", "Home")))) == ["left_out_column"]


def test_a_column_that_confounds_an_attribute_is_named_with_it(clinic, visits):
    rng = np.random.default_rng(6)
    race = rng.choice(["White", "Black", "Asian"], len(clinic))
    screened = rng.random(len(clinic)) < np.where(race == "Black", 0.1, 0.35)
    table = clinic.assign(race=race, zq=screened.astype(int), acuity=(clinic.acuity - screened).clip(1, 5))
    (notice,) = visits(table, attributes=[("race", "White")]).notices
    assert notice.code == "left_out_column" and notice.text.startswith("“zq” goes with both “race” and")
    assert not visits(table).notices
    assert not visits(table, attributes=[("race", "White")], add_features=("zq",)).notices
    assert not visits(table.assign(acuity=clinic.acuity), attributes=[("race", "White")]).notices


def test_a_column_that_repeats_an_attribute_is_no_confounder(clinic, visits):
    finer = np.random.default_rng(7).choice(["a1", "a2", "b"], len(clinic))
    table = clinic.assign(
        v1=[each[0] for each in finer], v2=finer, acuity=(clinic.acuity + (finer == "a2")).clip(1, 5)
    )
    assert not visits(table, attributes=[("v1", "a")]).notices


@pytest.mark.parametrize(
    ("title", "options"),
    [
        ("Triage RN", {"where": [("Triage RN", "Aaa, Bbb")]}),
        ("Triage RN", {"attributes": [("Triage RN", "Aaa, Bbb")]}),
        ("Triage RN", {"sites": ["Triage RN"]}),
        ("Triage RN", {"sex": "Triage RN", "female": "Aaa, Bbb"}),
        ("Provider", {"groups": ["Provider"]}),
        ("Provider", {"add_features": ("Provider",)}),
        ("v9", {"staff": ["v9"], "groups": ["v9"], "where": [("v9", "Aaa, Bbb")]}),
    ],
)
def test_no_option_puts_a_name_in_the_result(title, options, clinic, visits):
    found = visits(clinic.assign(**{title: ["Aaa, Bbb", "Ccc, Ddd", ""] * 500}), **options)
    labels = [*found.sites.values(), *found.groups.values(), *(column for _, column in found.fields.items())]
    shown = f"{found.provenance} {found.arms} {found.attributes} {[set(each) for each in labels]}"
    assert "value withheld" in shown and not re.search("Aaa|Ccc", shown)


@pytest.mark.parametrize(
    ("title", "value"), [("MRN", "K12"), ("v9", "K135362"), ("v9", "1950-03-08"), ("yob", "1950")]
)
def test_a_filter_on_an_id_or_a_birth_date_is_not_repeated(title, value, clinic, visits):
    table = clinic.assign(**{title: np.where(clinic.index % 2, value, value[:-1] + "7")})
    found = visits(table, where=[(title, value), ("complaint", "fall")])
    assert found.provenance.settings["where"] == f"{title} = (value withheld), complaint = fall"
    assert value not in str(found.provenance.cautions)
    assert (found.excluded == "").sum() == ((clinic.index % 2 == 1) & (clinic.complaint == "fall")).sum()
