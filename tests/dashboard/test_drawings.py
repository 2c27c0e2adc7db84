"""The clock page: scoring by hand, and the roles in a labels table."""

import json
from urllib.parse import urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

import audit_core
from tests import browser
from tests.read.drawings.mockups import png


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


def shows(tab, text):
    expect(tab.page.get_by_text(text, exact=True)).to_be_visible(timeout=30_000)
    return tab.settle()


def test_scores_by_hand_are_each_persons_own_and_outlive_a_restart(new_tab, images, home, tmp_path):
    with browser.dashboard(RATER_AUDIT_HOME=str(home)) as link:
        owner = by_hand(new_tab("clocks", link), images[:3])  # a page opens from its URL on a cold server
        assert "Page not found" not in owner.text()
        shows(owner.click("5: "), "Scored 1 of 3")
        shows(owner.click("1: "), "Scored 2 of 3")
        shows(owner.click("0: "), "Scored 3 of 3")
        shows(owner.choose("Drawing 2", "skipped"), "Scored 2 of 3, skipped 1")
        owner.choose("Drawing 1", "2").choose("Drawing 1", "5").choose("Drawing 1", "4")
        assert "patient" not in owner.text() and "builtin" not in owner.text()
        given = pd.read_csv(owner.download("Download my scores", tmp_path))
        assert sorted(given.score) == [0, 4]

        visitor = by_hand(new_tab("clocks", browser.without_token(link), another_visitor=True), images[:3])
        shows(shows(visitor, "Scored 0 of 3").click("3: "), "Scored 1 of 3")
    assert "patient" not in (home / "hand_scores.json").read_text()

    same_port = str(urlsplit(link).port)
    with browser.dashboard(RATER_AUDIT_HOME=str(home), STREAMLIT_SERVER_PORT=same_port) as link:
        visitor.page.get_by_role("button", name="2: ").click(timeout=120_000)  # once it has reconnected
        expect(visitor.page.get_by_role("alert")).to_contain_text("server was restarted", timeout=60_000)
        shows(by_hand(visitor.settle(), images), "Scored 1 of 4")
        assert "restarted" not in visitor.text()

        owner = by_hand(new_tab("clocks", link), images)
        assert pd.read_csv(owner.download("Download my scores", tmp_path)).equals(given)
        shows(owner.click("Delete my scores").click("Delete the scores of these drawings"), "Scored 0 of 4")
    assert json.loads((home / "hand_scores.json").read_text()) == {"0-5": {}}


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
