"""A triage table asks where it has two readings and the gap depends on which, and asks nothing otherwise."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import audit_core
from benchmarks.cohorts import null_cohort
from benchmarks.visit_questions import with_later_events
from rater_audit.audits import triage
from rater_audit.study.apply.triage import REPEATED
from tests.visits import read_visits, settle

CASES = Path(__file__).parents[2] / "cases" / "files"


def asked(table, **options):
    settled = settle(table, **options)
    assert settled.error is None
    return {question.code: question for question in settled.questions}


def confounded(clinic):
    """A hidden severity that is greater in men and makes the level more urgent."""
    severity = np.random.default_rng(2).normal((clinic.sex == "M") * 0.7)
    return clinic.assign(acuity=(clinic.acuity - 0.5 * severity).round().clip(1, 5).astype(int)), severity


def with_gap(clinic):
    return clinic.assign(acuity=(clinic.acuity + ((clinic.sex == "F") & (clinic.index % 3 == 0))).clip(1, 5))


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
def test_an_unused_confounder_is_asked_about_whatever_it_looks_like(spelling, clinic):
    table, severity = confounded(clinic)
    (question,) = asked(
        table.assign(zq=SPELLINGS[spelling](severity), other=table.index % 7), text="complaint"
    ).values()
    assert [answer.options for answer in question.answers[:2]] == [
        {"later": ["zq"]},
        {"add_features": ["zq"]},
    ]


@pytest.mark.parametrize(
    "title", ["Lactate", "discharge_code", "final_complaint", "patient_id", "survey_weight"]
)
def test_an_unused_confounder_is_asked_about_whatever_it_is_called(title, clinic):
    table, severity = confounded(clinic)
    assert (
        f"“{title}”"
        in asked(table.assign(**{title: (2 * severity).round().astype(int)}))["left_out_column"].text
    )


@pytest.mark.parametrize(
    "answer",
    [
        {"add_features": "zq"},
        {"later": "zq"},
        {"later": "*"},
        {"features": ["age", "pulse"]},
        {"outcomes": "zq"},
    ],
)
def test_a_declared_column_is_not_asked_about(answer, clinic):
    table, severity = confounded(clinic)
    assert not asked(table.assign(zq=(severity > 0.5).astype(int)), **answer)


def test_a_site_under_a_misleading_name_gives_no_false_gap():
    with pytest.raises(
        audit_core.InputError,
        match=r"(?s)“LOC_FACILITY_DISP”.*0\.1\d.*--site LOC_FACILITY_DISP.*--later '\*'",
    ):
        audit_core.audit_triage(CASES / "site_named_disp.csv")
    assert (
        audit_core.audit_triage(CASES / "site_named_disp.csv", sites="LOC_FACILITY_DISP").verdict
        == "no_clear_gap"
    )


def test_words_in_place_of_a_measurement_are_values_of_their_own():
    assert audit_core.audit_triage(CASES / "pain_words.csv").verdict == "no_clear_gap"


def test_many_weak_flags_are_asked_about_together():
    rng, rows = np.random.default_rng(5), 4_000
    male = rng.random(rows) < 0.5

    def questions(excess_in_men):
        flags = rng.random((rows, 40)) < 0.2 + excess_in_men * male[:, None]
        level = (3 - 0.1 * (flags.sum(axis=1) - 8) + rng.normal(0, 0.6, rows)).round().clip(1, 5)
        table = pd.DataFrame(flags.astype(int)).add_prefix("q")
        return asked(table.assign(sex=np.where(male, "M", "F"), acuity=level, age=rng.integers(18, 90, rows)))

    assert len(questions(0.015)["left_out_column"].answers[0].options["later"]) > 20 and not questions(0)


def test_a_column_added_to_a_public_layout_is_checked_and_its_own_are_not(clinic):
    table, severity = confounded(clinic)
    mimic = table.rename(columns={"sex": "gender", "complaint": "chiefcomplaint"})
    mimic = mimic.assign(
        subject_id=table.index, stay_id=table.index, o2sat=95 + table.index % 5, disposition=severity > 0
    )
    assert not asked(mimic)
    assert asked(mimic.assign(zq=severity))["left_out_column"].answers[0].options == {"later": ["zq"]}


def test_a_column_that_goes_with_only_sex_or_level_or_copies_the_level_is_not_asked_about(clinic):
    rng, table = np.random.default_rng(3), with_gap(clinic)
    assert not asked(
        table.assign(
            shoe=rng.normal(42 - 3 * (clinic.sex == "F")), colour=table.acuity.map("-abcde".__getitem__)
        )
    )
    assert not asked(clinic.assign(zq=rng.normal(clinic.acuity)))


def test_later_events_ask_nothing_without_a_gap_and_one_question_with_one():
    assert not asked(with_later_events(null_cohort("nurses", 2_000, 0), 0))
    table = with_later_events(null_cohort("nurses", 2_000, 0, gap=0.6), 0)
    (question,) = asked(table).values()
    assert not asked(table, **question.answers[0].options)


def test_a_column_that_confounds_an_attribute_is_asked_about_with_it(clinic):
    rng = np.random.default_rng(8)
    race = rng.choice(["White", "Black", "Asian"], len(clinic))
    screened = rng.random(len(clinic)) < np.where(race == "Black", 0.1, 0.35)
    table = clinic.assign(race=race, zq=screened.astype(int), acuity=(clinic.acuity - screened).clip(1, 5))
    assert (
        "“zq”: the gap between “Black” and “White”"
        in asked(table, attributes={"race": "White"})["left_out_column"].text
    )
    assert not asked(table)
    assert not asked(table.assign(acuity=clinic.acuity), attributes={"race": "White"})


def test_a_column_that_repeats_an_attribute_is_no_confounder(clinic):
    finer = np.random.default_rng(7).choice(["a1", "a2", "b"], len(clinic))
    table = clinic.assign(
        v1=[each[0] for each in finer], v2=finer, acuity=(clinic.acuity + (finer == "a2")).clip(1, 5)
    )
    assert not asked(table, attributes={"v1": "a"})


@pytest.mark.parametrize("title", ["arrival_zone", "department", "referral"])
def test_a_column_that_gives_the_level_away_is_asked_about(title, clinic):
    table = with_gap(clinic)
    table[title] = table.acuity.map({1: "resus", 2: "resus", 3: "majors", 4: "minors", 5: "minors"})
    later, known = asked(table)[f"leaking_column:{title}"].answers
    assert list(read_visits(table, **later.options).titles) == ["age", "pulse"]
    assert title in read_visits(table, **known.options).titles


@pytest.mark.parametrize("title", ["priority", "severity"])
@pytest.mark.parametrize(("levels", "worst"), [([1, 2, 3, 4, 5], "low"), ([5, 4, 3, 2, 1], "high")])
def test_the_sicker_patients_show_the_urgent_end(title, levels, worst, clinic):
    table = clinic.drop(columns="acuity").assign(**{title: np.take(levels, clinic.acuity - 1)})
    assert read_visits(table).scale.worst == worst
    assert list(asked(table.drop(columns="pulse"))) == ["direction"]


def test_a_triage_name_gives_the_direction_unless_the_data_disagree(clinic):
    assert read_visits(clinic.drop(columns="pulse")).scale.worst == "low"
    assert (
        "Its name suggests 1, but going by “pulse”"
        in asked(clinic.assign(acuity=6 - clinic.acuity))["direction"].text
    )


def test_a_column_named_as_the_level_is_doubted_if_another_behaves_like_it(clinic):
    table = clinic.assign(v2=clinic.acuity, acuity=1 + clinic.index % 5)
    assert [answer.options for answer in asked(table)["which_column:level"].answers] == [
        {"level": "acuity"},
        {"level": "v2"},
    ]


def test_all_open_questions_come_at_once(clinic):
    table, severity = confounded(clinic)
    table = table.drop(columns="pulse").rename(columns={"acuity": "priority"})
    assert set(asked(table.assign(sex=(table.sex == "F") + 1, zq=severity))) == {
        "female",
        "direction",
        "left_out_column",
    }


def test_rows_that_repeat_a_visit_id_are_one_visit(clinic):
    for title in ("visit_id", "k"):
        table = pd.concat(
            [clinic.assign(**{title: clinic.index + 7_000}, dx=code) for code in "abcd"]
        ).sample(frac=1, random_state=0)
        found = read_visits(table)
        assert found.excluded.value_counts().to_dict() == {REPEATED: 4_500, "": 1_500}


def test_of_several_readings_the_earliest_is_used_or_the_user_is_asked():
    stays, vitals = (pd.read_csv(CASES / f"{name}.csv") for name in ("stays", "vitals"))
    joined, first = stays.merge(vitals), vitals.sort_values("charttime").groupby("stay_id").sbp.first()
    found = read_visits(joined[::-1])
    assert found.fields.sbp[found.excluded == ""].tolist() == first[::-1].tolist()
    assert "differ in “sbp”" in asked(joined.drop(columns="charttime"))["copied_rows"].text
    of_files = triage.settle([CASES / "stays.csv", CASES / "vitals.csv"], triage.TriageOptions()).cases
    assert (of_files.excluded == "").sum() == 700


@pytest.mark.parametrize("dropped", [[], ["pulse"]])
def test_copies_without_an_id_are_asked_about(dropped, clinic):
    table = pd.concat([clinic.drop(columns=dropped)] * 4)
    once, separate = asked(table)["copied_rows"].answers
    assert (read_visits(table, **once.options).excluded == "").sum() == 1_500
    assert (read_visits(table, **separate.options).excluded == "").sum() == 6_000
    assert not asked(clinic.drop(columns=dropped))


def test_copies_in_varying_numbers_are_asked_about(clinic):
    assert list(asked(clinic.loc[clinic.index.repeat(1 + clinic.index % 4)])) == ["copied_rows"]


def test_patients_who_come_back_are_linked_by_any_id_or_else_by_age(clinic):
    rng = np.random.default_rng(4)
    weights = rng.lognormal(size=300)
    who = rng.choice(300, len(clinic), p=weights / weights.sum())
    table = clinic.assign(sex=clinic.sex.to_numpy()[who], age=clinic.age.to_numpy()[who])
    np.testing.assert_array_equal(read_visits(table.assign(pno=who)).cluster, pd.factorize(who)[0])
    np.testing.assert_array_equal(read_visits(table).cluster, pd.factorize(table.age)[0])
    assert read_visits(clinic).cluster is None


@pytest.mark.parametrize(
    ("title", "hers", "his"),
    [
        ("note", "She fell at home.", "He fell at home."),
        ("note", "Elle est tombée dans la rue.", "Il est tombé dans la rue."),
        ("complaint", "Vaginal bleeding", "Testicular pain"),
        ("pregnant", "yes", "no"),
    ],
)
def test_the_wrong_code_as_female_is_asked_about(title, hers, his, clinic):
    clinic = clinic.head(40)
    female = clinic.sex == "F"
    table = clinic.assign(sex=np.where(female, 1, 2), **{title: np.where(female, hers, his)})
    other, insist = asked(table, female="2")["female"].answers
    assert other.options == {"female": "1"} and not asked(table, female="1")
    assert not asked(table, female="2", **insist.options)


def test_the_word_for_male_as_female_is_asked_about(clinic):
    assert list(asked(clinic, female="M")) == ["female"]
    assert list(
        asked(clinic.drop(columns="sex").assign(is_female=(clinic.sex == "F").astype(int)), female="0")
    ) == ["female"]


MISLEADING = [
    "discharge_code",
    "outcome",
    "ward",
    "patient_id",
    "comments",
    "wait_time",
    "zip",
    "final_score",
    "room",
]


@pytest.mark.parametrize(
    ("kind", "gap"), [("numbered_sites", 0), ("age_complaint", 0), ("nurses", 0.3), ("repeat_visitors", 0.3)]
)
def test_renamed_columns_give_the_same_verdict_or_a_question(kind, gap):
    table, rng = null_cohort(kind, 1_200, 1, gap=gap), np.random.default_rng(list(kind.encode()))
    verdict = "female_less_urgent" if gap else "no_clear_gap"
    for names in (MISLEADING, [f"v{number}" for number in range(9)]):
        titles = zip(rng.permutation(table.columns.drop("acuity"))[:5], rng.permutation(names), strict=False)
        settled = settle(table.rename(columns=dict(titles)))
        assert settled.questions or triage.run(settled, triage.TriageOptions()).audit.verdict == verdict
