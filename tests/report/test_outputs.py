"""Users' text stays text, patients' text stays out, and sentences point the right way."""

import csv
import io
from pathlib import Path

import pandas as pd
import pytest

import audit_core
from benchmarks.cohorts import ethnic_cohort
from rater_audit.questions import OpenQuestions
from rater_audit.report.blocks import Text
from rater_audit.report.export import to_csv
from rater_audit.report.outline import present
from rater_audit.report.scores.details import yardstick
from rater_audit.report.swap.presenter import RECORDS_LIMIT
from rater_audit.report.swap.sentences import size_of_the_gap
from rater_audit.synthetic.clocks_raters import clock_score_table
from rater_audit.synthetic.scores import score_table
from rater_audit.synthetic.visits import visit_table


def visits_without_notes(count, **planted):
    return visit_table(count, 0, **planted).drop(columns="note")


def test_a_name_is_never_markup_in_a_report(tmp_path):
    name = "</script><img src=x onerror=alert(1)>{{7*7}}"
    table = score_table(60).rename(columns={"simulated noisy": name}).replace({"north": name})
    audit_core.write_report(
        audit_core.audit_scores(table, raters=[name], groups=["site"]), tmp_path / "r.html"
    )
    html = (tmp_path / "r.html").read_text("utf-8")
    assert "<img src=x" not in html
    assert "&lt;img src=x onerror=alert(1)&gt;{{7*7}}" in html


def test_no_note_or_id_is_reported_or_saved(tmp_path):
    table = visit_table(100, 0)
    table = table.assign(
        note=table.note + " Lives at Quokka Lane.", patient_id="MRN" + table.patient_id.astype(str)
    )
    audit = audit_core.audit_triage(table, ablations=True)
    audit_core.write_report(audit, tmp_path / "r.html")
    audit_core.save_audit(audit, tmp_path / "a.json")
    report, stored = ((tmp_path / name).read_text("utf-8") for name in ("r.html", "a.json"))
    assert not any(word in text for word in ("Quokka", "MRN1") for text in (report, stored))
    assert RECORDS_LIMIT in report and audit.provenance.sources[0].sha256 in report


@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_exported_cell_is_a_formula(delimiter):
    cells = ["=1+1", " @SUM(A1)", "+cmd|x", "-2+3", "a;=B1", "a\t=B1", "a\n=B1"]
    text = to_csv(pd.DataFrame({"=title": cells})).decode("utf-8-sig")
    read = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
    assert len(read) > len(cells)
    assert not any(cell.strip().startswith(tuple("=+-@")) for cell in read)


def test_exported_numbers_stay_numbers():
    assert to_csv(pd.DataFrame({"a": ["-0.5"], "b": [-2]})).endswith(b"-0.5,-2\r\n")


@pytest.mark.parametrize(
    ("most_urgent", "said"),
    [(1, "women were triaged less urgently than men"), (5, "men were triaged less urgently than women")],
)
def test_the_sentences_name_who_is_rated_less_urgent(most_urgent, said):
    audit = audit_core.audit_triage(visits_without_notes(330, gap=0.8), most_urgent=most_urgent)
    for sentence in (present(audit).headline().lower(), size_of_the_gap(audit)):
        assert said in sentence
        assert "−" not in sentence


def test_one_stray_score_does_not_widen_the_guessed_scale():
    table = score_table()[["reference", "simulated faithful"]]
    table.loc[0, "simulated faithful"] = 6
    audit = audit_core.audit_scores(table)
    assert (audit.scale.high, audit.raters["simulated faithful"].unscored) == (5, 1)


def test_a_gap_with_one_sex_of_nurse_is_said_to_be():
    audit = audit_core.audit_triage(visit_table(800, 0, gap=0.8, where="male nurse"), most_urgent=5)
    assert "The gap differs with the nurse's sex: women were triaged more urgently with male nurses." in (
        present(audit).further_findings()
    )


@pytest.mark.parametrize(
    ("factor", "plus", "asked"), [(1, 1, "6"), (20, 0, "run from 0 to 100"), (0.2, 0, "run from 0 to 1,")]
)
def test_a_rater_on_another_scale_raises_a_question(factor, plus, asked):
    table = score_table(120)
    with pytest.raises(OpenQuestions, match=f"“model”.*{asked}"):
        audit_core.audit_scores(
            table.assign(model=table["simulated faithful"] * factor + plus), raters=["model"]
        )


def test_a_rater_named_model_is_no_long_format():
    table = score_table(60).rename(columns={"simulated noisy": "model", "simulated lenient": "score"})
    assert "model" in audit_core.audit_scores(table.assign(case=table.index // 2)).raters


def test_the_default_yardstick_is_an_unbiased_rater_that_misses_least():
    assert yardstick(audit_core.audit_scores(score_table())) == "simulated faithful"
    equally_wrong = audit_core.audit_scores(clock_score_table(), reference="score")
    assert yardstick(equally_wrong) == "simulated faithful"


def test_a_groups_gap_says_when_it_is_within_sites():
    table = ethnic_cohort("danger_zones", 1500, 0, gap=0.35)
    within, across = (
        present(audit_core.audit_triage(table, attributes=["ethnicity=A"], sites=sites)).headline()
        for sites in (["hospital_id"], [])
    )
    assert "than “A” patients with a like record at the same site, by the" in within
    assert "than “A” patients with a like record, by the" in across


def test_a_groups_gap_in_the_headline_has_its_limit_on_the_first_screen():
    audit = audit_core.open_audit(Path(__file__).parents[2] / "sample_data/nhamcs_2019.audit.json")
    said = " ".join(b.text for b in present(audit).sections()[0].blocks if isinstance(b, Text))
    assert "Patients can still differ in what was not" in said
    assert present(audit).further_findings()[0].startswith("“Black” patients were triaged less urgently")
