"""Criteria, the planner and paired tables, as a person uses them in a browser."""

from pathlib import Path

import pandas as pd

from audit_core import open_audit, plan_scores, plan_triage
from rater_audit.audits.criteria import criteria_of, load_criteria

ROOT = Path(__file__).parents[2]


def type_number(tab, label, number):
    tab.page.get_by_role("spinbutton", name=label).fill(str(number))
    tab.page.keyboard.press("Tab")
    return tab.settle()


def test_criteria_from_a_form_and_a_file_are_judged_and_saved(new_tab, tmp_path):
    tab = new_tab("saved").upload(ROOT / "sample_data/nhamcs_2019.audit.json")
    tab.click("How sure", "tab").section("Criteria").choose("Measure", "Gap in level")
    type_number(tab, "At most", 0.005).click("Add the criterion")
    assert "The audit fails the criterion." in tab.text()
    written = tab.download("Download the criteria", tmp_path)
    assert load_criteria(written) == criteria_of(open_audit(tab.download("Save audit", tmp_path)))

    tab.upload(ROOT / "sample_data/criteria_example.toml")
    assert "There is no measure “kappa_quadratic”" in tab.text() and "fails the criterion" in tab.text()
    written.write_text(written.read_text("utf-8").replace("0.005", "0.5"), "utf-8")
    assert "The audit passes the criterion." in tab.upload(written).text()


def test_the_planner_gives_the_numbers_of_python(new_tab):
    tab = new_tab("plan").fill("Mix of reference levels", "3,5,10,20,30,32")
    assert f"About {plan_scores(mix='3,5,10,20,30,32').cases:,} cases" in tab.finding()
    tab.page.get_by_text("A gap between women and men").click()
    type_number(tab.settle(), "Gap to find", 0.05)
    assert f"About {plan_triage(gap=0.05).visits:,} visits" in tab.finding()


def test_pairs_go_out_to_a_scorer_and_come_back(new_tab, tmp_path):
    pd.read_csv(ROOT / "sample_data/synthetic_triage.csv", nrows=320).to_csv(
        tmp_path / "visits.csv", index=False
    )
    tab = new_tab("triage").upload(tmp_path / "visits.csv").click("Run the audit")
    tab.finding()
    tab.click("Pairs", "tab").page.get_by_text("Export for scoring").click()
    versions = pd.read_csv(file := tab.settle().download("Download the versions", tmp_path))
    versions.assign(level=2 + (versions.sex == "male"))[["id", "level"]].to_csv(file, index=False)
    tab.click("Test a model", "link").tick("Already scored elsewhere").upload(file)
    tab.tick("1 is the most urgent").click("Run the audit")
    assert "more urgent as “female” than as “male”, by 1.00 levels" in tab.finding()
