"""Choosing among the audits that were uploaded, run in the tab or kept."""

import pytest

import audit_core
from rater_audit.synthetic.scores import score_table
from tests.dashboard.page import Page


@pytest.fixture(scope="module")
def quarters(tmp_path_factory):
    """Two saved audits with one file name, of 60 and of 70 cases."""
    files = [tmp_path_factory.mktemp("quarter") / "audit.json" for _ in range(2)]
    for cases, file in zip((60, 70), files, strict=True):
        audit_core.save_audit(
            audit_core.audit_scores(score_table(cases)[["reference", "simulated noisy"]]), file
        )
    return files


@pytest.fixture
def given(monkeypatch):
    """The audits that the comparison and the dossier were last given."""
    last = {}
    monkeypatch.setattr(
        "pages.widgets.comparison.show_comparison", lambda _, __, *two: last.update(compare=two)
    )
    monkeypatch.setattr(
        "pages.widgets.dossier.show_dossier", lambda _, __, audits: last.update(dossier=audits)
    )
    return last


def test_uploads_of_one_name_stay_apart_and_serve_every_task(quarters, given):
    page = Page("saved").set("Task", "Compare two").upload(quarters[0])
    assert not given
    page.upload(quarters[1]).upload(quarters[1]).set("Task", "Make a dossier")
    for audits in (given["compare"], given["dossier"]):
        assert [(each.name, each.audit.rows) for each in audits] == [
            ("audit.json", 60),
            ("audit.json (2)", 70),
        ]
    assert page.set("Task", "Open one").state.shown.rows == 70
    assert not page.click("Empty the list").app.selectbox


def test_a_run_is_listed_as_it_was_shown_even_after_its_table_is_removed(quarters, given, tmp_path):
    score_table(50)[["reference", "simulated noisy"]].to_csv(file := tmp_path / "new.csv", index=False)
    page = Page("scores", file)
    page.run()
    page.set("Show shares of each row", True).go("saved").set("Task", "Compare two").upload(quarters[0])
    page.set("After", next(name for name in page.control("After").options if name.startswith("new.csv")))
    before, after = given["compare"]
    assert before.run is None and after.run.ratings and after.audit.view.shares
    page.go("scores").click("Remove").go("saved")
    assert (given["compare"][1].run, given["compare"][1].audit) == (None, after.audit)


def test_a_bad_file_is_named_and_the_good_one_opens(quarters, tmp_path):
    (bad := tmp_path / "notes.json").write_text("{}")
    page = Page("saved").upload(bad, quarters[0])
    assert page.state.shown.rows == 60 and "notes.json is not a whole file" in page.text()
