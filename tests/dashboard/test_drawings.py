"""The clock page: rubrics, scoring by hand, a second reading, and the roles in a labels table."""

import json
import re
from base64 import b64decode
from contextlib import suppress
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import Error, expect

import audit_core
from rater_audit.drawings.collection import read_drawings
from rater_audit.study.rubrics import RUBRICS, read_rubric
from tests import browser
from tests.dashboard.page import Page
from tests.mock_llm import MockLLM
from tests.read.drawings.mockups import png, zipped

RATERS = "Raters: choose, or type a kind and any model's name"


@pytest.fixture
def images(tmp_path):
    paths = [tmp_path / f"patient{number}.png" for number in range(4)]
    for number, path in enumerate(paths):
        path.write_bytes(png(number))
    return paths


def by_hand(tab, images):
    tab.upload(*images).page.get_by_text("Score them myself").click()
    tab.page.get_by_text("Use these and go on").wait_for()
    return tab.settle()


def as_scorer(tab, name):
    tab.page.get_by_role("textbox", name="Your name").fill(name)
    tab.page.keyboard.press("Enter")
    tab.page.get_by_role("button", name="Done").wait_for()
    return tab.settle()


def shows(tab, text):
    expect(tab.page.get_by_text(text, exact=True)).to_be_visible(timeout=30_000)
    return tab.settle()


def on_screen(tab):
    """The drawing that waits for its score."""
    return b64decode(tab.page.locator(".pad:not(.waiting) img").get_attribute("src").partition(",")[2])


def test_two_scorers_work_at_once_blind_and_a_fault_in_one_item_is_found(new_tab, tmp_path):
    rubric, paths = RUBRICS["three-item"], [tmp_path / f"patient{number}.png" for number in range(30)]
    for number, path in enumerate(paths):
        path.write_bytes(png(number))
    shown = read_drawings([(path.name, path.read_bytes()) for path in paths]).items
    truth = {item.png: f"{number % 8:03b}" for number, item in enumerate(shown)}  # contour, numbers, hands

    def passes_any_hands(call):
        contour, numbers = map(int, truth[call.images[-1]][:2])
        return json.dumps(
            {"contour": contour, "numbers": numbers, "hands": 1, "score": contour + numbers + 1}
        )

    tabs, seen = {}, {"Ann": [], "Bob": []}
    for name in seen:
        tabs[name] = as_scorer(by_hand(new_tab("clocks").choose("Rubric", rubric.title), paths), name)
    ann, bob = tabs.values()
    ann.page.set_viewport_size({"width": 1280, "height": 800})
    for part in ann.page.locator(".pad img, .pad button").all():
        expect(part).to_be_in_viewport(ratio=1)
    for _ in paths:
        for name, tab in tabs.items():
            seen[name].append(drawing := on_screen(tab))
            differs = name == "Bob" and drawing == shown[7].png
            tab.page.keyboard.type("011" if differs else truth[drawing])
    assert seen["Ann"] != seen["Bob"] and sorted(seen["Ann"]) == sorted(seen["Bob"]) == sorted(truth)
    for tab, other in ((ann, "Bob"), (bob, "Ann")):
        assert not re.search(f"{other}|patient", shows(tab, "Scored 30 of 30").text())
    assert set(pd.read_csv(bob.download("Download my scores", tmp_path)).scorer) == {"Bob"}

    assert "differ on 1 of 30" in ann.click("Done").text()
    assert "Bob: 2 (contour 0, numbers 1, hands 1)" in ann.click("Settle the disagreements").text()
    ann.page.keyboard.type(truth[on_screen(ann)])
    shows(ann, "Scored 1 of 1").click("Done").tick("Use these and go on")
    with MockLLM(passes_any_hands) as model:
        ann.page.get_by_role("button", name="Remove Baseline model").click()
        ann.settle().choose("Raters", "openai:stand-in").fill("Server address", model.url)
        ann.click("Run the audit").finding()
    assert "less often on “hands” (50% of drawings) than on “contour” (100%)" in ann.text()
    assert "Points for “hands”" in ann.section("Item by item").text()
    audit = audit_core.open_audit(ann.download("Save audit", tmp_path))
    items = audit.raters["openai:stand-in"].items
    assert audit.panel.members == ["Ann", "Bob"] and items["hands"].confusion == [[0, 15], [0, 15]]
    assert [name for name, item in items.items() if item.findings] == ["hands"]


def test_scores_by_hand_are_closed_to_visitors_and_outlive_a_restart(new_tab, images, home, tmp_path):
    with browser.dashboard(RATER_AUDIT_HOME=str(home)) as link:
        owner = by_hand(new_tab("clocks", link), images[:3])  # a page opens from its URL on a cold server
        assert "Page not found" not in owner.text()
        shows(as_scorer(owner, "Ann").click("5: "), "Scored 1 of 3")
        shows(owner.click("1: "), "Scored 2 of 3")
        shows(owner.click("Go back").click("Skip this one").click("0: "), "Scored 2 of 3, skipped 1")
        owner.tick("Check or change your scores").click("Change drawing 1").click("4: ")
        given = pd.read_csv(owner.download("Download my scores", tmp_path))
        assert list(given.score) == [4, 0]

        visitor = by_hand(new_tab("clocks", browser.without_token(link), another_visitor=True), images[:3])
        assert "Ann" not in visitor.text()
        shows(shows(as_scorer(visitor, "Ann"), "Scored 0 of 3").click("3: "), "Scored 1 of 3")
    assert "patient" not in (home / "hand_scores.json").read_text()

    same_port = str(urlsplit(link).port)
    with browser.dashboard(RATER_AUDIT_HOME=str(home), STREAMLIT_SERVER_PORT=same_port) as link:
        alert = visitor.page.get_by_role("alert").filter(has_text="server was restarted")
        for _ in range(40):  # a click is lost until the tab has reconnected
            with suppress(Error):
                visitor.page.get_by_role("button", name="Done").click(timeout=2_000)
                alert.wait_for(timeout=3_000)
            if alert.count():
                break
        expect(alert).to_be_visible()
        shows(as_scorer(by_hand(visitor.settle(), images), "Ann"), "Scored 1 of 4")
        assert "restarted" not in visitor.text()

        owner = as_scorer(by_hand(new_tab("clocks", link), images), "ann")
        assert pd.read_csv(owner.download("Download my scores", tmp_path)).equals(given)
        owner.tick("Check or change your scores").click("Delete my scores")
        shows(owner.click("Delete my scores of these drawings"), "Scored 0 of 4")
    assert json.loads((home / "hand_scores.json").read_text()) == {"0-5": {}}


def test_one_click_starts_a_second_reading_that_settles_rater_or_reference(tmp_path):
    truth = np.arange(72) % 6
    narrow = np.clip(np.rint(1.3 + 0.48 * truth + np.random.default_rng(0).normal(0, 1.2, 72)), 1, 4)
    files = [(f"{number}.png", png(number)) for number in range(72)]
    (drawings := tmp_path / "drawings.zip").write_bytes(zipped(files))
    table = pd.DataFrame({"file": [name for name, _ in files], "score": truth, "app": narrow})
    table.to_csv(tmp_path / "labels.csv", index=False)
    page = Page("clocks", drawings).set("Reference scores from", "A table")
    page.upload(tmp_path / "labels.csv", label="A table with").set("Role of app", "rater")
    assert page.set(RATERS, []).run().raters["app"].has_notice("reference_noise")

    sitting = page.click("Rater or reference?").app.session_state["scoring screen"]
    assert "“app”" not in page.text() and len(sitting.digests) >= 30
    for item in sitting.drawings.items:
        if item.digest in sitting.digests:
            sitting.give(item.digest, {"score": str(int(item.reference))})
    audit = page.click("Done").state.jobs["run"].result.audit
    assert (audit.panel.members, audit.panel.shared_cases) == (
        ["score", "second reading"],
        len(sitting.digests),
    )
    assert "avoids the ends" in audit.findings[0].text and not page.button("Rater or reference?")


def test_the_form_makes_a_rubric_for_another_drawing(images, downloads):
    page = Page("clocks", *images).set("Write my own", True).set("Highest level of score", 1)
    typed = {"Title": "Cube copy", "What is drawn": "cube", "The patient was asked to…": "copy a cube"}
    typed |= {
        "Score: what earns 0": "flat",
        "Score: what earns 1": "solid",
        "Refer at this score or worse": 0,
    }
    for label, value in typed.items():
        page.control(label).set_value(value)
    page.settle().click("Use this rubric")
    rubric = read_rubric(downloads["Download the rubric"](), "")
    assert (rubric.levels, rubric.cutoff) == ({0: "flat", 1: "solid"}, 0)
    assert page.state.choices["settled"].cases.chosen_rubric == rubric
    assert "Baseline model" not in page.control(RATERS).options and "clock" not in page.text().lower()


def test_a_long_table_gives_a_panel_and_a_rater_and_a_broken_image_is_named(new_tab, images, tmp_path):
    images[3].write_bytes(png()[:300])
    rows = [
        f"{image.name},{who},{score}" for score, image in enumerate(images) for who in ("A", "B", "model")
    ]
    (table := tmp_path / "scores.csv").write_text("\n".join(["file,rater,score", *rows]))
    tab = new_tab("clocks").upload(*images)
    tab.page.get_by_text("A table", exact=True).click()
    tab.page.get_by_text("A table with a file name or id").wait_for()
    tab.upload(table).choose("Whose scores to audit", "model")
    shows(tab, "Reference scores came from “A”, “B” in the labels table.")
    expect(tab.page.locator("tr", has_text="patient3.png")).to_contain_text("unreadable. It is damaged")
    tab.click("Run the audit").finding()
    assert "Left out as unreadable: 1 file" in tab.text()
    audit = audit_core.open_audit(tab.download("Save audit", tmp_path))
    assert (list(audit.panel.members), list(audit.raters)) == (["A", "B"], ["model", "builtin"])
