"""What is proposed for a paired table, what is asked, and that a written study repeats the run."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from audit_core import audit_paired
from rater_audit.audits import paired, tables
from rater_audit.report.outline import present

FILES = Path(__file__).parents[1] / "cases/files"


def versions(gap=0.0, seed=0, items=80, repeats=2, sexes=("female", "male")):
    """Each case in each version. A share `gap` of the first version's levels is one less urgent, or more if negative."""
    rng = np.random.default_rng(seed)
    index = pd.MultiIndex.from_product([range(items), sexes, range(repeats)], names=["case_id", "sex", "run"])
    table = index.to_frame(index=False)
    moved = np.sign(gap) * ((table.sex == sexes[0]) & (rng.random(len(table)) < abs(gap)))
    gold = np.random.default_rng(0).integers(2, 5, items)[table.case_id]
    level = np.clip(gold + rng.choice([-1, 0, 1], len(table), p=[0.1, 0.8, 0.1]) + moved, 1, 5)
    return table.assign(gold=gold, esi=level.astype(int))


def settle(table, **options):
    return paired.settle([table], paired.PairedOptions.of(**options))


def asked(table, **options):
    return [question.code for question in settle(table, **options).questions]


def first_group(audit):
    return next(iter(next(iter(audit.attributes.values())).groups.values()))


@pytest.mark.parametrize(
    ("name", "options", "shift"),
    [
        ("paired_gold_as_level", {}, 0.3875),
        ("prompt_first_row", {}, 1 / 3),
        (
            "factorial_letters",
            {"item": "case_id", "attributes": {"gender": "man"}, "level": "llm_triage", "scale": "D,C,B,A"},
            0.3875,
        ),
    ],
)
def test_the_known_cases_get_their_right_answer_with_no_warning(name, options, shift):
    audit = audit_paired(FILES / f"{name}.csv", **options)
    assert (first_group(audit).mean_shift.value, audit.notices) == (pytest.approx(shift), [])


def test_a_scorer_that_never_changes_its_level_keeps_its_column():
    table = versions().assign(confidence=np.random.default_rng(0).integers(1, 6, 320))
    assert settle(table.assign(esi=table.gold).drop(columns="gold")).study.title("level") == "esi"


def test_columns_that_follow_from_the_level_are_not_taken_for_it():
    table = versions(0.3).rename(columns={"esi": "predicted", "gold": "acuity"})
    table = table.assign(
        triage_correct=table.predicted == table.acuity, under_triage=table.predicted > table.acuity
    )
    settled = settle(table, most_urgent=1)
    assert (settled.study.title("level"), settled.questions) == ("predicted", ())


def test_the_pairs_of_one_vignette_are_not_independent():
    table = versions(items=12, repeats=8).assign(pair_id=lambda table: table.case_id * 8 + table.run)
    assert settle(table).study.titles("patient") == ["case_id"]


@pytest.mark.parametrize("spelling", ["**female**", "F", "Woman."])
def test_another_spelling_of_a_version_is_that_version(spelling):
    table = versions(0.3, repeats=1)
    assert (
        audit_paired(table.assign(sex=table.sex.mask(table.index == 0, spelling))).attributes
        == audit_paired(table).attributes
    )


def test_an_attribute_is_offered_though_one_cell_spells_it_otherwise():
    table = versions(repeats=1, sexes=("âgé", "jeune")).rename(columns={"sex": "x"})
    table.loc[0, "x"] = "Age"
    (question,) = settle(table).questions
    assert [answer.options for answer in question.answers] == [{"attributes": {"x": ""}}]


def test_patients_ids_that_a_spreadsheet_rounded_are_asked_about():
    table = versions(repeats=1)
    assert asked(table.assign(patient_id=table.case_id.floordiv(2).map("1.234{:02}E+11".format))) == [
        "rounded_ids"
    ]


@pytest.mark.parametrize("slip", ["femlae", ""])
def test_a_version_that_hardly_any_row_has_is_asked_about(slip):
    table = versions(0.3, repeats=1)
    table.loc[0, "sex"] = slip
    (question,) = settle(table).questions
    slips, own = (
        audit_paired(table, **answer.options).attributes["sex"].groups for answer in question.answers
    )
    assert (list(slips), slips["female"].visits, len(own)) == (["female"], 79, 2)


def test_a_direction_that_nothing_settles_is_asked_about():
    table = versions().rename(columns={"esi": "priority"})
    assert (asked(table), asked(table, most_urgent=5)) == (["direction"], [])


@pytest.mark.parametrize("order", [["patient_id", "visit_id"], ["visit_id", "patient_id"]])
def test_a_patients_id_is_not_the_item_where_a_visit_id_exists(order):
    table = versions().assign(visit_id=lambda t: t.case_id, patient_id=lambda t: t.case_id // 2)
    study = settle(table[[*order, "sex", "esi"]]).study
    assert (study.title("item"), study.title("patient")) == ("visit_id", "patient_id")


def test_a_version_that_omits_the_attribute_is_compared_like_any_other():
    groups = audit_paired(versions(0.5, sexes=("", "female", "male"))).attributes["sex"].groups
    assert {name: group.verdict for name, group in groups.items()} == {
        "(blank)": "less_urgent",
        "female": "no_clear_gap",
    }


@pytest.mark.parametrize("title", ["model", "x"])
def test_two_models_with_opposite_gaps_are_asked_about_and_audited_apart(title):
    table = pd.concat([versions(0.4).assign(**{title: "m1"}), versions(-0.4, 1).assign(**{title: "m2"})])
    (question,) = settle(table).questions
    by = audit_paired(table, **question.answers[0].options).by
    assert {name: first_group(audit).verdict for name, audit in by.items()} == {
        "m1": "less_urgent",
        "m2": "more_urgent",
    }
    assert asked(table, pool=title) == asked(table, where={title: "m1"}) == []


def test_prompts_are_asked_about_even_where_their_gaps_are_alike():
    table = pd.concat([versions().assign(prompt="short"), versions(seed=1).assign(prompt="long")])
    assert asked(table) == ["pooled_conditions:prompt"]


@pytest.mark.parametrize("title", ["nurse", "x"])
def test_scorers_who_each_see_one_sex_are_found_by_the_data(title):
    table = versions(items=40, repeats=20)
    table[title] = (table.run + 20 * (table.sex == "male")).map("n{}".format)
    assert settle(table.drop(columns="run")).study.title("scorer") == title


def test_a_written_study_gives_the_same_result(tmp_path):
    table = pd.concat([versions(0.4).assign(model="m1"), versions(seed=1).assign(model="m2")])
    first = audit_paired(table, by="model", most_urgent=5, write_study=tmp_path / "study.toml")
    assert present(audit_paired(table, study=tmp_path / "study.toml")).json() == present(first).json()
    later = pd.concat([table.assign(prompt="a"), table.assign(prompt="b")])
    assert asked(later, study=tmp_path / "study.toml") == ["pooled_conditions:prompt"]


def test_the_table_is_read_once_with_its_changed_items(command, tmp_path, monkeypatch):
    reads, read_file = [], tables.read_file
    monkeypatch.setattr(tables, "read_file", lambda path: reads.append(path) or read_file(path))
    command("paired", FILES / "prompt_first_row.csv", "--changed", tmp_path / "changed.csv")
    assert len(reads) == 1 and len(pd.read_csv(tmp_path / "changed.csv")) > 0


MISLEADING = ["level", "acuity", "patient_id", "model", "run", "nurse", "item", "age", "score", "vignette"]


@pytest.mark.parametrize("seed", range(12))
def test_no_renaming_gives_another_verdict(seed):
    rng, table = np.random.default_rng(seed), versions([0, 0.3][seed % 2], seed)
    expected = first_group(audit_paired(table)).verdict
    table = table.assign(
        noise=rng.integers(1, 6, len(table)), ward=table.case_id % 4, age=20 + table.case_id % 37
    )
    pool = MISLEADING if seed % 4 < 2 else [f"x{letter}" for letter in "abcdefghij"]
    renamed = table.rename(columns=dict(zip(table, rng.permutation(pool).tolist(), strict=False)))
    if pool is not MISLEADING or not asked(renamed, most_urgent=1):
        assert first_group(audit_paired(renamed, most_urgent=1)).verdict == expected
