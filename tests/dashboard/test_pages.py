"""The pages from their entry point, without a browser."""

import pytest
from markupsafe import escape

from pages.widgets.navigation import TITLES
from rater_audit import saved
from rater_audit.report.outline import present
from tests.dashboard.page import FLAG, Page


def markup(page):
    return " ".join(element.proto.body for element in page.app.get("html"))


def test_there_are_eight_pages():
    assert len(TITLES) == 8


@pytest.mark.parametrize("name", TITLES)
def test_a_page_opens_empty(name):
    app = Page(name).app
    assert not app.error
    assert (app.title or app.subheader)[0].value == ("Rater Audit" if name == "start" else TITLES[name])


def test_learn_audits_what_the_sliders_say():
    page = Page("learn")
    assert "avoids the ends of the scale" in page.text()
    assert "leans toward 5" in page.fill({"Pull to the middle, %": 0, "Shift": 1.0}).text()


@pytest.mark.parametrize(
    ("example", "name", "finding"),
    [
        ("four raters", "scores", "“simulated compressing” avoids the ends"),
        ("clock drawings", "clocks", "“simulated compressing” avoids the ends"),
        ("triage in French", "triage", "Women were triaged less urgently than men"),
        ("Example: triage", "triage", "Women were triaged less urgently than men"),
        ("GPT-4o", "scores", "“GPT-4o” gives the ends of the scale less often"),
        ("US emergency visits", "saved", "Women were triaged less urgently than men"),
    ],
)
def test_one_click_gives_an_example_with_at_most_five_tabs(example, name, finding):
    page = Page("start").example(example, name)
    assert finding in page.text() and len(page.app.tabs) <= 5 and page.app.get("plotly_chart")
    assert ("Synthetic data" in page.text()) == (example not in ("GPT-4o", "US emergency visits"))


@pytest.mark.parametrize(
    ("example", "name"),
    [("clock drawings", "clocks"), ("four raters", "scores"), ("Example: triage", "triage"), ("US", "saved")],
)
def test_every_section_of_an_example_opens(example, name):
    page = Page("start").example(example, name)
    before = dict(page.state.jobs)
    for section in present(page.state.shown).sections():
        assert escape(section.summary) in markup(page.show(section.tab, section.id))
        assert not FLAG.search(page.text())
    page.show(page.app.tabs[-2].label)  # the single cases
    assert page.app.tabs[-2].children and not FLAG.search(page.text())
    assert page.state.jobs == before  # looking computes nothing


def test_a_saved_audit_keeps_what_was_on_screen(downloads):
    page = Page("scores").example("synthetic example", "scores").show("Decision", "cost")
    page.set("Cut-off", 1).set("People at the cut-off or beyond, %", 12.5)
    page.show("Details", "comparison").set("Yardstick", "simulated noisy")
    view = saved.load_audit(downloads["Save audit"](), "a.json").view
    assert (view.cutoff, view.prevalence, view.yardstick) == (1, 0.125, "simulated noisy")


def test_an_example_asks_before_it_replaces_files(tmp_path):
    (file := tmp_path / "mine.csv").write_text("expert,model\n0,1\n1,1\n2,2\n")
    page = Page("scores", file).go("start").click("Real data: GPT-4o").click("Keep my files")
    assert page.go("scores").button("Remove mine.csv")
    assert (
        "“GPT-4o” gives"
        in page.go("start").click("Real data: GPT-4o").example("Replace them", "scores").text()
    )


def test_a_typed_note_gets_its_counterpart():
    page = Page("start").set("Type a note", "She hurt her arm.")
    assert "<mark>He</mark> hurt <mark>his</mark> arm." in markup(page)
