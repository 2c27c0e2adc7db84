"""The columns of an equity review, and the labels of codes."""

import numpy as np
import pandas as pd
import pytest

from audit_core.errors import InputError
from rater_audit.files.table import read_table
from rater_audit.study.apply.triage import NO_WEIGHT, NOT_SELECTED
from rater_audit.study.propose.codebook import read_codebook

LABELS = """column,code,label
race,1,White
race,2,Black
race,3,Other
race,4,Other
race,9,Unknown
sex,1,Male
sex,2,Female
pulse,0,Not recorded
"""


def codebook(text):
    return read_codebook(read_table(text.encode(), "codes.csv"))


@pytest.fixture
def coded(clinic):
    return clinic.assign(sex=np.where(clinic.sex == "F", 2, 1), race=[1, 2, 3, 4, 9] * 300)


@pytest.mark.parametrize("comparator", ["1", "1.0", "white"])
def test_a_comparator_is_a_code_or_its_label(comparator, coded, visits):
    found = visits(coded, codebook=codebook(LABELS), attributes=[("Race", comparator)])
    labels, named = found.attributes["race"]
    assert (labels[:5].tolist(), named) == (["White", "Black", "Other", "Other", ""], "White")


def test_a_codebook_gives_the_sex_and_the_missing_codes_and_merges_no_field(coded, visits):
    coded.loc[0, "pulse"] = 0
    found = visits(coded, codebook=codebook(LABELS))
    np.testing.assert_array_equal(found.in_group, coded.sex == 2)
    assert found.fields.race[:5].tolist() == ["White", "Black", "Other (3)", "Other (4)", ""]
    assert found.fields.pulse.isna().tolist() == [True] + [False] * 1499 and not found.bare_codes


def test_a_files_own_value_labels_are_used(clinic, visits, tmp_path):
    path = tmp_path / "visits.dta"
    clinic.assign(payer=[1, 2, 3] * 500).to_stata(
        path, value_labels={"payer": {1: "Private", 2: "Public", 3: "Self-pay"}}
    )
    found = visits(
        read_table(path.read_bytes(), path.name), attributes=[("payer", "2")], where=[("payer", "self pay")]
    )
    assert found.fields.payer[:3].tolist() == ["Private", "Public", "Self-pay"]
    assert found.attributes["payer"][1] == "Public" and (found.excluded == "").sum() == 500


@pytest.mark.parametrize("written", [[10, 20, 30], ["CP1", "FA2", "CO3"]])
def test_a_codebook_without_columns_labels_the_complaints(written, clinic, visits):
    table = clinic.assign(complaint=written * 500, arrival_mode=[10, 20] * 750)
    book = codebook("code,label\n{},Chest pain\n{},Fall\n{},Cough".format(*written))
    assert set(visits(table).bare_codes) == {"complaint", "arrival_mode"}
    found = visits(table, codebook=book)
    assert found.complaint[:3].tolist() == ["Chest pain", "Fall", "Cough"] and found.bare_codes == [
        "arrival_mode"
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,x", "needs the columns"),
        ("code,label\n1,x\n1,y", "both the labels"),
        ("code,label\n1,x", "labels no value"),
    ],
)
def test_a_useless_codebook_is_named(text, cause, clinic, visits):
    with pytest.raises(InputError, match=cause):
        visits(clinic, codebook=codebook(text))


def test_asking_about_an_attribute_changes_no_field(clinic, visits):
    table = clinic.assign(language=["en", "fr", "es"] * 500, zq=["a", "b"] * 750)
    found = visits(table, attributes=[("language", ""), ("zq", "b"), ("age", "40-64")])
    pd.testing.assert_frame_equal(found.fields, visits(table).fields)
    bands, comparator = found.attributes["age"]
    np.testing.assert_array_equal(bands == comparator, clinic.age.between(40, 64))
    for attribute, cause in [
        (("age", "50"), "one whole group"),
        (("zq", "c"), "never holds “c”. It holds “a”, “b”"),
    ]:
        with pytest.raises(InputError, match=cause):
            visits(table, attributes=[attribute])


def test_many_codes_of_an_attribute_are_not_banded(clinic, visits):
    labels, comparator = visits(clinic.assign(v5=clinic.index % 20), attributes=[("v5", "3")]).attributes[
        "v5"
    ]
    assert (labels.nunique(), comparator) == (20, "3")


def test_birth_dates_group_as_age_bands_and_children_have_their_own(clinic, case_file, visits):
    found = visits(case_file("two_digit_birth_year"), groups=["Date of Birth"], attributes=[("age", "80+")])
    assert (
        found.groups["Date of Birth"][:3].tolist()
        == found.attributes["age"][0][:3].tolist()
        == ["18–39", "18–39", "65–79"]
    )
    assert set(visits(clinic.assign(age=clinic.age % 18)).age_band) == {"0", "01–04", "05–11", "12–17"}


def test_complaints_in_free_words_form_families(clinic, visits):
    words = ["Chest pain, then a fall", "Chute de vélo", "SOB", "wants a letter"] * 375
    table = clinic.assign(complaint=[f"{text} x{row}" for row, text in enumerate(words)])
    assert visits(table).complaint[:4].tolist() == ["Chest pain and heart", "Injury", "Breathing", "Other"]
    assert (visits(table, where=[("complaint", "injury")]).excluded == "").sum() == 375


def test_where_is_any_of_a_columns_values_in_each_column(clinic, visits):
    found = visits(clinic, where=[("complaint", "Fall"), ("complaint", "cough"), ("age", "80+")])
    chosen = (clinic.complaint != "chest pain") & (clinic.age >= 80)
    np.testing.assert_array_equal(found.excluded, np.where(chosen, "", NOT_SELECTED))
    assert f"{chosen.sum()} of 1,500 rows" in found.provenance.cautions[0]


def test_outcomes(clinic, visits):
    cases = {
        "a": (["Yes", "no", ""], [1, 0, np.nan]),
        "b": (["Yes", "no", "Unknown"], [1, 0, np.nan]),
        "c": (["1", "", ""], [1, 0, 0]),
        "d": (["ADMITTED", "Not admitted", "Décès"], [1, 0, 1]),
        "e": (["1", "2", "3"], [0, 1, 0]),
    }
    table = clinic.assign(**{title: cells * 500 for title, (cells, _) in cases.items()})
    found = visits(table, outcomes=[*"abcd", "e=2"]).outcomes
    np.testing.assert_equal({t: found[t][:3] for t in found}, {t: cases[t][1] for t in cases})


def test_an_outcome_that_does_not_say_its_event_is_asked_about(clinic, visits):
    columns = {"a": [1, 2], "b": [1, 1, 1, 2], "c": [0, 1, 0, 1, 2], "d": list(range(30))}
    with pytest.raises(InputError) as asked:
        visits(clinic.assign(**{t: np.resize(cells, 1500) for t, cells in columns.items()}), outcomes=columns)
    assert all(f"--outcome {title}=1" in str(asked.value) for title in columns)


def test_outcome_expert_and_weight_never_become_features(clinic, visits):
    table = clinic.assign(
        fever=clinic.index % 2, pain=clinic.acuity[::-1].to_numpy(), weight=clinic.index % 50
    )
    roles = {"outcomes": ["fever"], "expert": "pain", "weight": "weight"}
    for features in (None, ["age", "pulse", "fever", "pain", "weight"]):
        found = visits(table, features=features, groups=["fever"], **roles)
        assert list(found.fields) == ["age", "pulse"]
    np.testing.assert_array_equal(found.expert, table.pain)
    np.testing.assert_array_equal(found.excluded == NO_WEIGHT, table.weight == 0)


def test_an_experts_level_is_guessed_and_survey_weights_only_offered(clinic, visits):
    found = visits(clinic.assign(expert_acuity=clinic.acuity.shift(), survey_weight=clinic.age))
    np.testing.assert_array_equal(found.expert, clinic.acuity.shift())
    assert found.weight is None and any(
        "“survey_weight” (survey weights" in note for note in found.provenance.notes
    )


@pytest.mark.parametrize(
    ("cells", "axis"),
    [
        (["15/01/2024 10:00", "03/04/2024 23:10"], ["2024-01", "2024-02", "2024-03", "2024-04"]),
        (["2024-03-05", "2024-03-20"], ["2024-03-04", "2024-03-11", "2024-03-18"]),
        (["2021-02-10", "2023-04-01"], [f"{2021 + n // 4} Q{1 + n % 4}" for n in range(10)]),
        (["2023 Q4", "2024 Q2"], ["2023 Q4", "2024 Q1", "2024 Q2"]),
        (["2018", "2021"], ["2018", "2019", "2020", "2021"]),
        (["mars", "mai"], ["mars", "4", "mai"]),
    ],
)
def test_the_time_axis_keeps_empty_periods(cells, axis, clinic, visits):
    period = visits(clinic.assign(when=cells * 750), time="when").period
    assert list(period.cat.categories) == axis and period[:2].tolist() == [axis[0], axis[-1]]


@pytest.mark.parametrize(
    ("cells", "cause"), [(["01/02/2024", "01/03/2024"], "month first"), (["b", "a"], "order")]
)
def test_a_time_without_a_sure_order_is_refused(cells, cause, clinic, visits):
    with pytest.raises(InputError, match=cause):
        visits(clinic.assign(when=cells * 750), time="when")


def test_a_denied_admission_is_no_outcome(clinic, visits):
    home = ["Non-admitted", "Discharged, not admitted", "Home without admission", "Pas d'hospitalisation"]
    found = visits(clinic.assign(fate=["Admitted", *home] * 300), outcomes=["fate"])
    assert found.outcomes["fate"].tolist() == [1, 0, 0, 0, 0] * 300


def test_a_disposition_in_doubt_is_asked_about(clinic, visits):
    in_doubt = ["Refused admission", "Left before admission", "Transfer home", "OR", "Cath lab", "Psych hold"]
    table = clinic.assign(fate=np.resize(["Admitted", "Home", *in_doubt, "Observation"], len(clinic)))
    with pytest.raises(InputError) as asked:
        visits(table, outcomes=["fate"])
    for unclear in (*in_doubt, "Observation"):
        asked.match(f"“Admitted”, “{unclear}”: --outcome fate=Admitted --outcome .?fate={unclear}")
    assert visits(table, outcomes=["fate=Admitted"]).outcomes["fate"][:9].tolist() == [1] + [0] * 8


def test_ordinary_dispositions_need_no_question(clinic, visits):
    events = [
        "ADMITTED",
        "TRANSFER",
        "EXPIRED",
        "Admit to floor",
        "Admitted to intensive care",
        "Hospitalisation",
    ]
    others = ["HOME", "ELOPED", "LEFT AGAINST MEDICAL ADVICE", "left_without_being_seen", "LWBS", "AMA"]
    others += ["Discharged - no admission", "Discharged to home or self care", "Retour à domicile"]
    cells = [*events, *others, "OTHER"]
    found = visits(clinic.assign(fate=np.resize(cells, 1500)), outcomes=["fate"]).outcomes["fate"]
    np.testing.assert_array_equal(found[: len(cells)], [1] * len(events) + [0] * len(others) + [np.nan])
