"""Criteria, the planner and paired tables, as a person uses them."""

import io

import pandas as pd

from audit_core import plan_scores, plan_triage
from rater_audit import saved
from rater_audit.audits.criteria import criteria_of, load_criteria
from tests.dashboard.page import ROOT, Page

NHAMCS = ROOT / "sample_data/nhamcs_2019.audit.json"


def test_criteria_from_a_form_and_a_file_are_judged_and_saved(tmp_path, downloads):
    page = Page("saved", NHAMCS).show("How sure", "criteria").set("Measure", "mean_shift")
    page.control("At most, either way (levels)").set_value(0.005)
    assert "The audit fails the criterion." in page.click("Add the criterion").text()
    (written := tmp_path / "criteria.toml").write_bytes(downloads["Download the criteria"]())
    assert load_criteria(written) == criteria_of(saved.load_audit(downloads["Save audit"](), "a.json"))

    page.upload(ROOT / "sample_data/criteria_example.toml", label="criteria")
    assert "There is no measure “kappa_quadratic”" in page.text() and "fails the criterion" in page.text()
    written.write_text(written.read_text("utf-8").replace("0.005", "0.5"), "utf-8")
    assert "The audit passes the criterion." in page.upload(written, label="criteria").text()


def test_the_planner_gives_the_numbers_of_python():
    page = Page("plan").set("Mix of reference levels", "3,5,10,20,30,32")
    assert f"About {plan_scores(mix='3,5,10,20,30,32').cases:,} cases" in page.text()
    page.set("What do you want to find?", "A gap between women and men").set("Gap to find, in levels", 0.05)
    assert f"About {plan_triage(gap=0.05).visits:,} visits" in page.text()
    assert f"About {plan_triage(gap=0.05, like=NHAMCS).visits:,} visits" in page.upload(NHAMCS).text()


def test_pairs_go_out_to_a_scorer_and_come_back(tmp_path, downloads):
    pd.read_csv(ROOT / "sample_data/synthetic_triage.csv", nrows=320).to_csv(
        file := tmp_path / "visits.csv", index=False
    )
    page = Page("triage", file).set("Look for the gap's source", False)
    page.run()
    page.show("Pairs")
    versions = pd.read_csv(io.BytesIO(downloads["Download the versions"]()))
    versions.assign(level=2 + (versions.sex == "male"))[["id", "level"]].to_csv(
        file := tmp_path / "back.csv", index=False
    )
    page = Page("paired", file)
    page.app.radio[0].set_value("1 is the most urgent")
    page.settle().run()
    assert "more urgent as “female” than as “male”, by 1.00 levels" in page.text()


def test_the_paired_example_lists_the_items_that_changed(downloads):
    page = Page("paired").click("Try the synthetic example")
    assert "less urgent" in page.run().findings[0].text
    assert len(pd.read_csv(io.BytesIO(downloads["Download the items whose level changed"]()))) > 0


def test_a_downloaded_mapping_calibrates_new_scores(tmp_path, downloads):
    page = Page("scores").example("synthetic example", "scores").show("Decision", "calibration")
    page.set("Method", "quantile")
    (mapping := tmp_path / "mapping.json").write_bytes(downloads["Mapping by quantile matching"]())
    (table := tmp_path / "new.csv").write_text("id,simulated compressing\na,0.8\nb,4.2\n")
    Page("saved", mapping).upload(table, label="New scores")
    assert pd.read_csv(io.BytesIO(downloads["Download calibrated scores"]())).iloc[:, -1].tolist() == [0, 5]
