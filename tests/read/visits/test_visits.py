import numpy as np
import pandas as pd
import pytest

from audit_core.errors import InputError
from audit_core.groups import subgroups
from audit_core.scale import Scale
from rater_audit.rewrite.edits import SEX_SPECIFIC
from rater_audit.study.apply.triage import NO_ARM, NO_LEVEL, NO_PAIR, NO_SEX, OFF_SCALE


def said(found):
    return " ".join(found.provenance.notes)


def with_sex(ward, title, female, male):
    return ward.assign(sex=np.where(ward.sex == "F", female, male)).rename(columns={"sex": title})


@pytest.mark.parametrize(
    ("title", "female", "male"),
    [
        ("Gender", "Female", "MALE"),
        ("sexe", "F", "H"),
        ("v3", "Femme", "Homme"),
        ("sex", "2 - Female", "1 - Male"),
        ("is_female", "1", "0"),
        ("male", "FALSE", "TRUE"),
        ("Sex (1=M, 2=F)", "2", "1"),
    ],
)
def test_sex_is_read_where_the_table_says_it(title, female, male, ward, visits):
    found = visits(with_sex(ward, title, female, male))
    np.testing.assert_array_equal(found.in_group, ward.sex == "F")
    assert found.about_sex and set(found.excluded) == {""}


@pytest.mark.parametrize(
    ("title", "female", "male"),
    [("sex", "1", "2"), ("sex", "0", "1"), ("sexo", "M", "H"), ("female", "2", "1")],
)
def test_ambiguous_sex_is_asked_for(title, female, male, ward, visits):
    coded = with_sex(ward, title, female, male)
    with pytest.raises(InputError, match="means female"):
        visits(coded)
    np.testing.assert_array_equal(visits(coded, female=female).in_group, ward.sex == "F")


@pytest.mark.parametrize(("male", "third"), [("0", "2"), ("2", "0"), ("2", "9")])
def test_a_rare_third_code_is_not_taken_for_male(male, third, ward, visits):
    coded = with_sex(ward, "sex", "1", male)
    coded.loc[:2, "sex"] = third
    assert visits(coded, female="1").excluded.tolist() == [NO_SEX] * 3 + [""] * 77


def test_two_common_codes_beside_female_are_asked_about(ward, visits):
    coded = ward.assign(sex=ward.index % 3)
    with pytest.raises(InputError, match="either could mean male"):
        visits(coded, female="1")
    assert (visits(coded, female="1", missing=["0"]).excluded == NO_SEX).sum() == 27


def test_every_unusable_row_has_a_reason(ward, visits):
    ward = ward.astype(object).assign(pregnant="no")
    ward.loc[:1, "acuity"], ward.loc[2:3, "sex"], ward.loc[4, "pregnant"] = ["", 9], ["X", ""], "yes"
    reasons = [NO_LEVEL, OFF_SCALE, NO_SEX, NO_SEX, SEX_SPECIFIC]
    assert visits(ward).excluded.tolist() == reasons + [""] * 75


def test_only_what_was_known_at_triage_is_a_feature(ward, visits):
    late = {"disposition": ward.index % 3, "los_hours": ward.age / 7, "arrived": "2024-01-05 10:00"}
    copies = {"band": ward.acuity.map(dict(enumerate("-abcde"))), "ward_type": ward.sex == "F"}
    copies["review"] = ward.acuity + (ward.index % 4 == 0)
    found = visits(ward.assign(**late, **copies, prior_admissions=ward.index % 4))
    assert list(found.fields) == ["age", "temperature", "prior_admissions"]
    assert all(f"“{title}”" in said(found) for title in ("disposition", "los_hours", *copies))
    assert list(visits(ward.assign(**late), features=["disposition"]).fields) == ["disposition"]


def test_fields_become_numbers_or_categories(ward, visits):
    pain = ["999", "asleep", *(str(row % 11) for row in range(78))]
    fields = visits(
        ward.assign(bp=[f"{120 + row}/{60 + row % 30}" for row in ward.index], pain=pain, via="car")
    ).fields
    assert fields.loc[5, ["bp (systolic)", "bp (diastolic)", "pain"]].tolist() == [125, 65, 3]
    assert fields["pain"].isna().tolist() == [True] * 2 + [False] * 78


def test_measurements_are_banded_as_subgroups(ward, visits):
    ward.loc[:3, "age"] = [17, 18, 80, 999]
    groups = visits(ward.assign(pulse=ward.index + 60), groups=["age", "pulse"]).groups
    assert groups["age"][:4].tolist() == ["0–17", "18–39", "80+", "(not recorded)"]
    assert list(subgroups(groups["pulse"])) == [
        "1: 60 to 79",
        "2: 80 to 99",
        "3: 100 to 119",
        "4: 120 to 139",
    ]


def test_either_end_can_be_the_most_urgent(ward, visits):
    assert visits(ward).scale == Scale(1, 5, "low")
    assert visits(ward, most_urgent="5").scale == visits(ward, scale="5-1").scale == Scale(1, 5, "high")
    with pytest.raises(InputError, match="an end of the scale"):
        visits(ward, most_urgent="3")


def test_zero_is_no_level_where_one_is_the_most_urgent(ward, visits):
    ward.loc[:9, "acuity"] = 0
    with pytest.raises(InputError, match="Is 0 a level"):
        visits(ward)
    assert (visits(ward, most_urgent="1").excluded == OFF_SCALE).sum() == 10


def test_colours_are_put_in_order(ward, visits):
    colours = ward.assign(
        acuity=ward.acuity.map(dict(enumerate(["Red", "Orange", "Yellow", "Green", "Blue"], 1)))
    )
    found = visits(colours)
    np.testing.assert_array_equal(6 - found.level, ward.acuity)
    assert found.scale.worst == visits(colours, most_urgent="1").scale.worst == "high"


def test_labelled_codes_out_of_order_are_ordered_by_their_words(ward, visits):
    written = {1: "1 Red", 2: "5 Orange", 3: "2 Yellow", 4: "3 Green", 5: "4 Blue"}
    found = visits(ward.assign(acuity=ward.acuity.map(written)))
    assert found.scale.written == "red,orange,yellow,green,blue"
    np.testing.assert_array_equal(6 - found.level, ward.acuity)


def test_the_name_of_a_cognitive_test_does_not_say_which_end_is_urgent(ward, visits):
    with pytest.raises(InputError, match="Which end of “shulman”"):
        visits(ward.rename(columns={"acuity": "shulman"}), level="shulman")


def test_the_nurses_level_is_preferred_and_the_other_named(ward, visits):
    found = visits(ward.rename(columns={"acuity": "Tri IOA"}).assign(GRAVITE=1 + ward.index % 4))
    np.testing.assert_array_equal(found.level, ward.acuity)
    assert "“GRAVITE”" in said(found)


def test_staff_sex_is_told_from_the_patients(ward, visits):
    nurse = ward.index % 3 == 0
    found = visits(pd.concat([pd.Series(np.where(nurse, "F", "M"), name="nurse_sex"), ward], axis=1))
    np.testing.assert_array_equal(found.in_group, ward.sex == "F")
    np.testing.assert_array_equal(found.staff_in_group, nurse)


def test_another_field_and_decision_can_be_audited(ward, visits):
    table = ward.assign(ethnicity=["W", "W", "H", "H", "A"] * 16, dose=ward.index % 3).drop(columns="acuity")
    found = visits(table, sex="ethnicity", female="h", level="dose", most_urgent="2")
    assert (found.arms, found.scale) == (("H", "W"), Scale(0, 2, "high"))
    assert (found.excluded == NO_ARM).sum() == 16
    assert "sex" in found.fields


def test_ready_made_counterparts_are_found(ward, visits):
    found = visits(ward.assign(note_swapped=["", *(ward.note[1:] + " bis")]))
    assert found.excluded.tolist() == [NO_PAIR] + [""] * 79
    assert found.swapped_text[1] == found.text[1] + " bis"


def test_pairs_written_by_sex_start_from_the_patients_own(ward, visits):
    found = visits(ward.drop(columns="note").assign(note_male="He fell", note_female="She fell"))
    np.testing.assert_array_equal(found.text == "She fell", ward.sex == "F")
    np.testing.assert_array_equal(found.swapped_text == "He fell", ward.sex == "F")


def test_ids_that_a_spreadsheet_rounded_are_pointed_out(ward, visits):
    rounded = ward.assign(patient_id=[f"1.234{row // 2:02}E+11" for row in ward.index])
    with pytest.raises(InputError, match="rounded the ids in “patient_id”"):
        visits(rounded)
    assert visits(rounded, cluster="").cluster is None
    assert visits(rounded, confirm="rounded_ids").cluster.max() == 39


@pytest.mark.parametrize(
    ("known", "cause"),
    [
        ({"level": "sex", "sex": "sex"}, "two roles"),
        ({"features": ["acuity"], "level": "acuity"}, "cannot also be a feature"),
        ({"female": "Z"}, "never holds"),
        ({"outcomes": ["typo=1"]}, "has no column “typo”"),
        ({"language": "de"}, "language"),
        ({"level": "note"}, "do not show a scale"),
    ],
)
def test_a_wrong_choice_is_named(known, cause, ward, visits):
    with pytest.raises(InputError, match=cause):
        visits(ward, **known)
