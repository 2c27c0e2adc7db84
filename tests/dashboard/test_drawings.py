"""The clock page: rubrics, scoring by hand, a second reading, and the roles in a labels table."""

import io
import json
import re
import sys
from base64 import b64decode
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import audit_core
from rater_audit.audits.sittings import Scorers
from rater_audit.drawings.collection import read_drawings
from rater_audit.study.rubrics import RUBRICS, read_rubric
from tests import browser
from tests.dashboard.page import ROOT, Page
from tests.mock_llm import MockLLM
from tests.read.drawings.mockups import png, zipped

RATERS = "Raters"


@pytest.fixture
def images(tmp_path):
    paths = [tmp_path / f"patient{number}.png" for number in range(4)]
    for number, path in enumerate(paths):
        path.write_bytes(png(number))
    return paths


def by_hand(tab, images):
    return tab.upload(*images).tick("Score them myself")


def as_scorer(tab, name):
    tab.page.get_by_role("textbox", name="Your name").fill(name)
    tab.page.keyboard.press("Enter")
    tab.page.get_by_role("button", name="Done").wait_for()
    return tab.settle()


def shows(tab, text):
    expect(tab.page.get_by_text(text, exact=True)).to_be_visible()
    return tab.settle()


def on_screen(tab):
    """The drawing that waits for its score."""
    return b64decode(tab.page.locator(".pad:not(.waiting) img").get_attribute("src").partition(",")[2])


def test_two_scorers_work_at_once_blind_and_a_fault_in_one_item_is_found(new_tab, served, tmp_path):
    rubric, paths = RUBRICS["three-item"], [tmp_path / f"patient{number}.png" for number in range(30)]
    for number, path in enumerate(paths):
        path.write_bytes(png(number))
    shown = (drawings := read_drawings([(path.name, path.read_bytes()) for path in paths])).items
    truth = {item.png: f"{number % 8:03b}" for number, item in enumerate(shown)}  # contour, numbers, hands

    def passes_any_hands(call):
        contour, numbers = map(int, truth[call.images[-1]][:2])
        return json.dumps(
            {"contour": contour, "numbers": numbers, "hands": 1, "score": contour + numbers + 1}
        )

    tabs, seen, left = {}, {"Ann": [], "Bob": []}, shown[4:9]
    for name in seen:  # they scored the others on an earlier day
        sitting = Scorers(served.home, drawings, rubric.scale, rubric).sitting_for(name)
        for item in (*shown[:4], *shown[9:]):
            sitting.give(
                item.digest, sitting.store.marks(dict(zip(rubric.parts, truth[item.png], strict=True)))
            )
    (archive := tmp_path / "all.zip").write_bytes(zipped((path.name, path.read_bytes()) for path in paths))
    for name, size in (("Ann", (1280, 800)), ("Bob", (390, 844))):
        tab = new_tab("clocks", size=size).choose("Rubric", rubric.title)
        on_screen(tabs.setdefault(name, as_scorer(by_hand(tab, [archive]), name)))
        for part in tab.page.locator(".pad img, .pad button").all():
            expect(part).to_be_in_viewport(ratio=1)
    ann, bob = tabs.values()
    for _ in left:
        for name, tab in tabs.items():
            seen[name].append(drawing := on_screen(tab))
            differs = name == "Bob" and drawing == shown[7].png
            tab.page.keyboard.type("011" if differs else truth[drawing])
    assert seen["Ann"] != seen["Bob"] and sorted(seen["Ann"]) == sorted(seen["Bob"]) == sorted(
        item.png for item in left
    )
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


def test_scores_by_hand_can_be_changed_are_closed_to_visitors_and_outlive_a_restart(
    new_tab, served, images, home, tmp_path, downloads
):
    """A forwarder leads to a server that is stopped, and then to one that has never seen the visitor."""
    command = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py"]
    with ExitStack() as first_server:
        link = first_server.enter_context(browser.dashboard(command, RATER_AUDIT_HOME=str(home)))
        owner = by_hand(new_tab("clocks", link), images[:3])  # a page opens from its URL on a cold server
        assert "Page not found" not in owner.text()
        shows(as_scorer(owner, "Ann").click("5: "), "Scored 1 of 3")
        shows(owner.click("1: "), "Scored 2 of 3")
        shows(owner.click("Go back").click("Skip this one").click("0: "), "Scored 2 of 3, skipped 1")
        owner.tick("Check or change your scores").click("Change drawing 1").click("4: ")
        given = pd.read_csv(owner.download("Download my scores", tmp_path))
        assert list(given.score) == [4, 0]
        owner.page.goto("about:blank")

        with browser.forwarder(link, served.link) as address:
            visitor = by_hand(new_tab("clocks", address, another_visitor=True), images[:3])
            assert "Ann" not in visitor.text()
            shows(shows(as_scorer(visitor, "Ann"), "Scored 0 of 3").click("3: "), "Scored 1 of 3")
            with visitor.page.expect_websocket():
                first_server.close()
            expect(visitor.page.get_by_test_id("stApp")).to_have_attribute(
                "data-test-connection-state", "CONNECTED"
            )
            visitor.page.get_by_role("button", name="Done").dispatch_event("click")
            expect(visitor.page.get_by_role("alert")).to_contain_text("server was restarted")
            shows(as_scorer(by_hand(visitor.settle(), images), "Ann"), "Scored 1 of 4")
            assert "restarted" not in visitor.text()
    assert "patient" not in (home / "hand_scores.json").read_text()

    page = Page("clocks", *images, owner=True).set("Reference scores from", "Score them myself")
    page.control("Your name").set_value("ann")
    page.click("Start scoring").app.session_state["own scores"] = True
    assert pd.read_csv(io.BytesIO(downloads["Download my scores"]())).equals(given)
    page.settle().app.session_state["own scores"] = True
    assert "Scored 0 of 4" in page.click("Delete my scores of these drawings").text()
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

    sitting = page.click("Rater or reference?").app.session_state["scoring screen"].sitting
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
    page = Page("clocks", *images).set("Rubric", "Upload or write my own…")
    page.fill({"Title": "Cube copy", "What is drawn": "cube", "The patient was asked to…": "copy a cube"})
    assert "Mend “solid”" in page.set("What earns each level of score", "0: flat\nsolid").text()
    page.fill({"What earns each level of score": "0: flat\n1: solid", "Refer at this score or worse": 0})
    page.click("Use this rubric")
    rubric = read_rubric(downloads["Download the rubric"](), "")
    assert (rubric.levels, rubric.cutoff) == ({0: "flat", 1: "solid"}, 0)
    assert page.state.choices["settled"].cases.chosen_rubric == rubric
    assert "Baseline model" not in page.control(RATERS).options and "clock" not in page.text().lower()


def test_a_long_table_gives_a_panel_and_a_rater_and_a_broken_image_is_named(images, tmp_path):
    images[3].write_bytes(png()[:300])
    rows = [
        f"{image.name},{who},{score}" for score, image in enumerate(images) for who in ("A", "B", "model")
    ]
    (table := tmp_path / "scores.csv").write_text("\n".join(["file,rater,score", *rows]))
    page = Page("clocks", *images).set("Reference scores from", "A table").upload(table, label="A table with")
    assert (
        "Reference scores came from “A”, “B” in the labels table."
        in page.set("Whose scores to audit", ["model"]).text()
    )
    assert "unreadable. It is damaged" in page.app.dataframe[0].value.set_index("File").Why["patient3.png"]
    audit = page.run()
    assert "Left out as unreadable: 1 file" in page.text()
    assert (list(audit.panel.members), list(audit.raters)) == (["A", "B"], ["model", "builtin"])
