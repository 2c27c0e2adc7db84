"""A study repeats an audit, and applies to the next export."""

import json
import shlex

import numpy as np
import pytest
from click.testing import CliRunner

import audit_core
from rater_audit.cli import main
from rater_audit.study.toml_file import read_study, write_study
from tests.visits import read_visits, settle


@pytest.fixture
def study(tmp_path):
    """Writes a table's study, and gives the file."""

    def write(table, **options):
        settled = settle(table, **options)
        (tmp_path / "study.toml").write_text(write_study(settled.study, settled.questions), "utf-8")
        return tmp_path / "study.toml"

    return write


def triage(*arguments):
    return CliRunner().invoke(main, ["triage", *map(str, arguments)])


def test_a_written_study_gives_the_same_result_without_the_options(clinic, tmp_path):
    table, file, criteria = (tmp_path / name for name in ("visits.csv", "study.toml", "criteria.toml"))
    coded = clinic.head(500).assign(
        sex=lambda t: (t.sex == "F") + 1, zq=lambda t: t.index % 3, fate=["in", "out"] * 250
    )
    coded.rename(columns={"acuity": 'the "level"'}).to_csv(table, index=False, sep="|")
    criteria.write_text('[[criterion]]\nmeasure = "mean_shift"\nat_most = -1')
    options = shlex.split("--female 2 --attribute age=18-39 --add-feature zq --outcome fate=in --delimiter |")
    saving = ["--write-study", file, "--save", tmp_path / "audit.json"]
    first = triage(table, *options, "--criteria", criteria, *saving, "--json")
    again = triage(table, "--study", file, "--json")
    assert (first.exit_code, again.exit_code) == (3, 3)
    assert json.loads(first.stdout) == json.loads(again.stdout)
    assert "matched 7 columns. None is new. None is gone." in again.stderr
    assert len(file.read_text("utf-8").splitlines()) < 30
    kept = audit_core.open_audit(tmp_path / "audit.json").provenance.study
    assert read_study(kept.encode(), "kept").column("sex").female == "2"


def test_the_proposal_is_written_with_its_open_questions_which_stay_open(clinic, tmp_path):
    table, file = tmp_path / "visits.csv", tmp_path / "study.toml"
    clinic.drop(columns="pulse").rename(columns={"acuity": "priority"}).to_csv(table, index=False)
    asked = triage(table, "--write-study", file)
    assert asked.exit_code == 2 and "--most-urgent 5" in asked.stderr
    assert "# OPEN QUESTION: Which end of “priority”" in file.read_text("utf-8")
    assert triage(table, "--study", file).exit_code == 2


def test_flags_overrule_a_study_and_a_study_the_proposal(clinic, study):
    file = study(clinic, most_urgent=5, later="pulse", text="")
    found = read_visits(clinic, study=file)
    assert (found.scale.worst, list(found.fields), found.text) == ("high", ["age", "complaint"], None)
    found = read_visits(clinic, study=file, most_urgent=1, add_features="pulse", later="age")
    assert (found.scale.worst, list(found.fields)) == ("low", ["pulse", "complaint"])


def test_the_next_export_says_what_is_new_and_gone_and_checks_the_new(clinic, study):
    file = study(clinic.assign(old=1), later="*")
    later = clinic.rename(columns=str.upper).assign(spo2=95 + clinic.index % 5)
    found = read_visits(later, study=file)
    assert "The study matched 5 columns. New: “spo2”. Gone: “old”." in found.provenance.notes
    assert list(found.fields) == ["AGE", "PULSE", "spo2"]
    severity = np.random.default_rng(2).normal((clinic.sex == "M") * 0.7)
    confounded = clinic.assign(acuity=(clinic.acuity - 0.5 * severity).round().clip(1, 5), zq=severity)
    assert [question.code for question in settle(confounded, study=file).questions] == ["left_out_column"]


@pytest.mark.parametrize(
    ("levels", "new"), [(["red", "orange", "yellow", "green"], "blue"), ([1, 2, 3, 4], 5)]
)
def test_a_new_level_is_asked_about(levels, new, clinic, study):
    file = study(clinic.assign(acuity=np.take(levels, clinic.acuity.clip(1, 4) - 1)))
    later = clinic.assign(acuity=np.take([*levels, new], clinic.acuity - 1))
    (question,) = settle(later, study=file).questions
    left_out, least_urgent = (
        read_visits(later, study=file, **question.answers[at].options) for at in (0, -1)
    )
    assert (left_out.excluded != "").sum() == (clinic.acuity == 5).sum() > 0
    assert least_urgent.scale.worst_first == (*map(str, levels), str(new)) and set(least_urgent.excluded) == {
        ""
    }


def test_a_new_value_of_an_outcome_is_read_by_its_words_or_asked_about(clinic, study):
    file = study(clinic.assign(fate=["Admitted", "Home"] * 750), outcomes="fate")
    found = read_visits(clinic.assign(fate=["Admitted", "Home", "Died"] * 500), study=file)
    assert found.outcomes["fate"][:3].tolist() == [1, 0, 1]
    with pytest.raises(audit_core.InputError, match="fate=Cath lab"):
        read_visits(clinic.assign(fate=["Admitted", "Home", "Cath lab"] * 500), study=file)


def test_a_filter_on_a_column_that_is_gone_stops_the_audit(clinic, study):
    with pytest.raises(audit_core.InputError, match="keeps only some values of “complaint”"):
        read_visits(clinic.drop(columns="complaint"), study=study(clinic, where={"complaint": "fall"}))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('audit = "triage"\n[columns]\nage = { rol = "feature" }', "columns.age.rol"),
        ('audit = "triage"\n[columns]\nage = { role = "rater" }', "“age” the role “rater”"),
        ('audit = "triage"\n[columns]\nage = { role = "sex" }\nsex = { role = "sex" }', "one column"),
        ('audit = "scores"', "for an audit of scores"),
        ('audit = "triage"\n[file]\nsheat = "a"', "sheat"),
        ('audit = "triage"\nscale = 5', "scale"),
        ("audit = triage", "not TOML"),
    ],
)
def test_a_fault_in_a_study_is_named(text, cause, clinic, tmp_path):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(audit_core.InputError, match=cause):
        read_visits(clinic, study=tmp_path / "study.toml")
