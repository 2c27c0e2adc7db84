"""What a page keeps, and what it forgets with a file."""

import zipfile

import pytest

import audit_core
from pages.widgets import workspace
from rater_audit import saved
from rater_audit.synthetic.scores import score_table
from tests.dashboard.page import ROOT, Page
from tests.read.drawings.mockups import png


def add_criterion(page, at_most):
    page.show(page.app.tabs[1].label, "criteria").set("Measure", "mae")
    page.control("At most (levels)").set_value(at_most)
    return page.click("Add the criterion")


@pytest.fixture
def scores(tmp_path):
    score_table(90)[["reference", "simulated noisy"]].to_csv(file := tmp_path / "scores.csv", index=False)
    return file


@pytest.mark.parametrize("kept", [False, True])
def test_a_saved_audit_is_judged_by_its_own_criteria_and_not_by_the_last_ones(scores, home, downloads, kept):
    audit = audit_core.audit_scores(scores, criteria=[{"measure": "mae", "at_most": 0.01}])
    (folder := home / "audits").mkdir(parents=True)
    for name in ("first.json", "second.json"):
        (folder / name).write_bytes(saved.dump(audit))
    page = Page("saved", owner=True)

    def open_audit(name):
        return page.set("Audit", name) if kept else page.upload(folder / name)

    add_criterion(open_audit("first.json"), 5).app.button(key="remove criterion 0").click()
    assert "passes the criterion" in page.settle().text()
    assert "fails the criterion" in open_audit("second.json").text()
    assert saved.load_audit(downloads["Save audit"](), "a.json").criteria == audit.criteria


def test_removing_a_table_forgets_its_criteria_and_settings(scores):
    page = Page("scores", scores).set("Seed", 7)
    page.run()
    assert "passes the criterion" in add_criterion(page, 5).text()
    page.app.button(key="remove tables 0").click()
    assert page.settle().state.jobs == {} and "viewed" not in page.state.choices
    assert page.upload(scores).run().seed == 0
    assert "the criterion" not in page.text()


def test_own_drawings_get_nothing_from_the_example(tmp_path):
    (drawing := tmp_path / "mine.png").write_bytes(png())
    page = Page("clocks").click("Try the synthetic example").upload(drawing)
    assert list(page.state.files) == ["drawings"] and "simulated" not in page.text()
    assert page.control("Reference scores from").value == "Folder names"


def test_a_labels_table_goes_with_its_drawings_but_not_they_with_it(tmp_path):
    (drawing := tmp_path / "mine.png").write_bytes(png())
    (labels := tmp_path / "labels.csv").write_text("file,score\nmine.png,3\n")
    page = Page("clocks", drawing).set("Reference scores from", "A table").upload(labels, label="A table")
    page.app.button(key="remove labels 0").click()
    assert page.settle().control("Reference scores from").value == "A table"
    page.upload(labels, label="A table").app.button(key="remove drawings 0").click()
    assert page.settle().state.files == {"drawings": ()}


def test_undo_takes_back_the_last_change_though_it_was_to_an_earlier_drawing(tmp_path):
    images = [tmp_path / f"{number}.png" for number in range(11)]
    for number, image in enumerate(images):
        image.write_bytes(png(number))
    page = Page("clocks", *images).set("Reference scores from", "Score them myself")
    page.control("Your name").set_value("Ann")
    sitting = page.click("Start scoring").app.session_state["scoring screen"].sitting

    def given():
        return [
            int(sitting.given()[digest]["score"]) for digest in sitting.digests if digest in sitting.given()
        ]

    for digest in sitting.digests:
        sitting.give(digest, {"score": "5"})
    sitting.give(sitting.digests[2], {"score": "1"})
    assert given() == [5, 5, 1, *[5] * 8]
    sitting.undo()
    assert given() == [5] * 11
    sitting.undo()
    assert given() == [5] * 10


def test_groups_and_patient_ids_from_a_sheet_inside_the_zip_stay_chosen(tmp_path):
    rows = [
        f"c{number}.png,{number % 6},{'north' if number % 2 else 'south'},p{number // 2}"
        for number in range(12)
    ]
    with zipfile.ZipFile(file := tmp_path / "clocks.zip", "w") as archive:
        archive.writestr("labels.csv", "\n".join(["file,score,clinic,who", *rows]))
        for number in range(12):
            archive.writestr(f"c{number}.png", png(number))
    page = Page("clocks", file).set("Compare groups", ["clinic"]).set("Role of who", "patient").set("Seed", 1)
    audit = page.run()
    assert audit.provenance.settings["cluster"] == "who"
    assert list(audit.raters["builtin"].by_group) == ["clinic"]


def test_the_note_box_starts_in_the_audits_language(tmp_path):
    lines = (ROOT / "sample_data/synthetic_triage_fr.csv").read_bytes().splitlines(keepends=True)
    (file := tmp_path / "fr.csv").write_bytes(b"".join(lines[:320]))
    page = Page("triage", file).set("Look for the gap's source", False)
    page.run()
    page.show("Pairs").app.text_area[0].set_value("Elle est tombée.")
    assert "Il est tombé ." in page.settle().text()


def test_a_tab_that_lay_idle_is_told_that_its_work_is_gone(scores):
    page = Page("scores", scores)
    assert "are gone" not in page.text()
    page.app.session_state.workspace.seen -= workspace.KEPT_SECONDS + 1
    assert "files and results are gone" in page.settle().text()
    assert "are gone" not in page.upload(scores).text()
