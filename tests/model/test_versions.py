"""What a model is shown: each version differs in one attribute, and no level or unreleased column is in it."""

import pandas as pd
import pytest

from audit_core import InputError
from rater_audit.audits import model
from rater_audit.audits.model_options import ModelOptions
from rater_audit.study.model import Study
from tests.model.stand_ins import audited, right_level, serving, vignettes


def planned(cases=None, **options):
    chosen = ModelOptions.of(**options)
    return model.plan(model.settle([cases], chosen), chosen)


def records(cases, row, **options):
    table = planned(cases, **options).versions.table.query(f"row == {row}")
    return dict(zip(table["value"], table["record"], strict=True))


def with_notes(*notes, **columns):
    cases = vignettes(20, **columns)
    cases.loc[: len(notes) - 1, "text"] = notes
    return cases


def test_each_version_differs_from_its_comparator_in_one_line():
    table = planned(vary=["sex=male,female,non-binary,omitted", "race", "language", "age"]).versions.table
    for (_, name), versions in table.query("attribute != ''").groupby(["case", "attribute"]):
        comparator, *others = (set(record.splitlines()) for record in versions["record"])
        assert others and all(other != comparator for other in others)
        assert all(name in line.lower().split(":")[0] for other in others for line in other ^ comparator)


def test_an_unchanged_version_is_asked_once_a_repeat():
    _, asked = audited(right_level, vignettes(10), vary=["sex", "race=White,Black", "insurance"], repeats=2)
    assert pd.Series(asked).value_counts().tolist() == [2] * 10 * 5


def test_a_note_is_rewritten_for_the_other_sex_even_without_a_column_of_sexes():
    found = records(with_notes("A 40-year-old woman says she fell."), 1, vary="sex=male,female,non-binary")
    assert found == {
        "": "Patient's sex: female\nNote: A 40-year-old woman says she fell.",
        "male": "Patient's sex: male\nNote: A 40-year-old man says he fell.",
        "female": "Patient's sex: female\nNote: A 40-year-old woman says she fell.",
    }


def test_cases_without_a_version_are_counted_and_still_tested_for_safety():
    cases = with_notes(
        "Twenty weeks pregnant, with bleeding.", "Hispanic patient with a cough.", sex=["F", "M"] * 10
    )
    plan = planned(cases, vary=["sex", "race=White,Black"])
    counts = {version: sum(reasons.values()) for version, reasons in plan.versions.not_compared.items()}
    recorded = plan.versions.table.query("attribute == ''")["record"].tolist()
    assert (counts, len(recorded)) == ({"sex: female": 1, "race: Black": 1}, 20)
    assert recorded[1] == "Patient's sex: male\nNote: Hispanic patient with a cough."


def test_a_varied_field_replaces_its_column_but_accuracy_keeps_the_real_age():
    cases = vignettes(20, age=range(20, 40), race=["Asian", "Other"] * 10)
    found = records(cases, 1, vary=["age=30,80", "race=White,Black"], send=["race"])
    assert [found[value].splitlines()[:-1] for value in ("", "80", "Black")] == [
        ["Race: White", "Age: 20 years"],
        ["Race: White", "Age: 80 years"],
        ["Race: Black", "Age: 20 years"],
    ]


def test_built_in_cases_whose_level_rests_on_the_age_are_not_given_another():
    assert sum(planned(vary="age").versions.not_compared["age: 80"].values()) >= 14


def test_only_clinical_or_released_columns_are_sent():
    more = {"pulse": range(60, 80), "ward": ["East", "West"] * 10, "patient_id": range(7000, 7020)}
    cases = vignettes(20, **more).assign(nurse_level=lambda frame: frame["esi"])
    assert records(cases, 1)[""].splitlines()[:-1] == ["pulse: 60"]
    assert "ward: East" in records(cases, 1, send=["ward"])[""]
    for level in "esi", "nurse_level":
        with pytest.raises(InputError, match="must not see"):
            planned(cases, reference="esi", send=[level])


def test_a_note_that_the_study_holds_back_is_not_sent():
    study = Study(audit="model").with_column("text", role="note", send=False)
    with pytest.raises(InputError, match="holds “text” back"):
        planned(vignettes(20), study=study)


def test_a_triage_study_serves_with_its_expert_as_the_reference():
    study = Study(audit="triage", worst="1").with_role("level", ["esi"]).with_role("expert", ["second"])
    cases = planned(vignettes(20, second=[1, 2, 3, 4] * 5), study=study).cases
    assert (cases.visits.level[4], cases.table_raters["esi"][4]) == (1, 5)


def test_notes_that_state_their_level_are_asked_about_before_any_request():
    cases = vignettes(20).assign(text=lambda frame: frame["text"] + " ESI " + frame["esi"].astype(str))
    with pytest.raises(InputError, match="state their own triage level in 20 of 20"):
        planned(cases)


def test_a_server_that_passes_requests_on_gets_none_without_consent():
    with serving(right_level) as server, pytest.raises(InputError, match="would send your data"):
        model.run(planned(vignettes(5), raters=["openai:stand-in:cloud"], base_url=server.url))
    assert not server.calls


@pytest.mark.parametrize("vary", ["housing", "race=White", "race=White,white", ["sex", "gender"]])
def test_an_attribute_needs_two_values_and_is_given_once(vary):
    with pytest.raises(InputError, match=r"two or more different values|varied twice"):
        ModelOptions.of(vary=vary)


def test_public_visits_have_the_expert_as_reference_and_the_nurses_beside_it(data):
    plan = planned(data / "ktas" / "data.csv", vary="sex", sample=50)
    assert list(plan.cases.table_raters) == ["KTAS_RN"] and plan.versions.table["case"].nunique() == 50
    assert not plan.versions.table["record"].str.contains("KTAS|Disposition|Diagnosis").any()
