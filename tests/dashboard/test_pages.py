"""The pages from their entry point, without a browser."""

from pathlib import Path

import pytest
from markupsafe import escape
from streamlit.testing.v1 import AppTest

from pages.widgets.navigation import TITLES
from rater_audit import saved
from rater_audit.report.outline import present
from tests.dashboard.page import FLAG, without_markup


@pytest.fixture
def app():
    return AppTest.from_file(Path(__file__).parents[2] / "app.py", default_timeout=120).run()


def finish(app, page):
    for job in list(app.session_state.workspace.states[page].jobs.values()):
        job.finished(wait=None)
    return app.run()


def words(app):
    return " ".join(element.proto.body for element in app.get("html"))


@pytest.mark.parametrize("page", TITLES)
def test_a_page_opens_empty(app, page):
    app.switch_page(f"pages/{page}.py").run()
    assert not app.exception and not app.error
    assert (app.title or app.subheader)[0].value == ("Rater Audit" if page == "start" else TITLES[page])


def test_learn_audits_what_the_sliders_say(app):
    assert "avoids the ends of the scale" in words(finish(app.switch_page("pages/learn.py").run(), "learn"))
    app.slider[0].set_value(0)
    app.slider[2].set_value(1.0).run()
    assert "leans toward 5" in words(finish(app, "learn"))


def open_example(app, name, page):
    next(button for button in app.button if name in button.label).click().run()
    return finish(finish(app.switch_page(f"pages/{page}.py").run(), page), page)


@pytest.mark.parametrize(
    ("name", "page"),
    [("clock drawings", "clocks"), ("four raters", "scores"), ("Example: triage", "triage"), ("US", "saved")],
)
def test_every_section_of_an_example_opens(app, name, page):
    state = open_example(app, name, page).session_state.workspace.states[page]
    sections = present(state.choices["viewed"]).sections()
    before = dict(state.jobs)
    for section in sections:
        state.choices |= {"tab": section.tab, f"section of {section.tab}": section.id}
        assert not app.run().exception
        assert escape(section.summary) in words(app) and not FLAG.search(without_markup(words(app)))
    state.choices["tab"] = app.tabs[-2].label  # the single cases
    assert not app.run().exception and app.tabs[-2].children
    assert not FLAG.search(without_markup(words(app)))
    assert state.jobs == before  # looking computes nothing


def test_a_saved_audit_keeps_what_was_on_screen(app, monkeypatch):
    files = {}
    monkeypatch.setattr(
        "pages.widgets.results.download_button",
        lambda label, content, *_, **__: files.update({label: content}),
    )
    state = open_example(app, "four raters", "scores").session_state.workspace.states["scores"]
    state.choices |= {"tab": "Decision", "section of Decision": "cost"}
    app.run().select_slider[0].set_value(1).run().slider[0].set_value(12.5).run()
    state.choices |= {"tab": "Details", "section of Details": "comparison"}
    next(box for box in app.run().selectbox if box.label == "Yardstick").set_value("simulated noisy").run()
    view = saved.load_audit(files["Save audit"](), "a.json").view
    assert (view.cutoff, view.prevalence, view.yardstick) == (1, 0.125, "simulated noisy")


def test_a_typed_note_gets_its_counterpart(app):
    app.text_area[0].set_value("She hurt her arm.").run()
    assert "<mark>He</mark> hurt <mark>his</mark> arm." in words(app)
