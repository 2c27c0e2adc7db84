"""Visitors are kept apart, and from the server's means; their text stays text."""

import asyncio
import os
import queue
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from playwright.sync_api import expect

from pages.widgets import launch
from rater_audit.synthetic.scores import score_table
from rater_audit.synthetic.visits import visit_table
from tests import browser
from tests.read.drawings.mockups import png, zipped

SAMPLES = Path(__file__).parents[2] / "sample_data"
MARKUP = "![a](/pwned) <img src=/pwned> **b** <a href=/pwned>c</a>"


def test_each_visitor_sees_and_downloads_only_their_own_and_a_download_has_no_address(new_tab, tmp_path):
    """The two reports have one name and length, and differ in nothing but a rater's name."""
    requested = []

    def audit_of(name, tab):
        (folder := tmp_path / name).mkdir()
        table = score_table(40)[["reference", "simulated noisy"]].set_axis(["reference", name], axis=1)
        table.to_csv(folder / "scores.csv", index=False)
        tab.page.on("request", lambda request: requested.append(request.url))
        tab.upload(folder / "scores.csv").click("Run the audit").finding()
        return tab

    first = audit_of("alder", new_tab("scores"))
    second = new_tab(first.page.url.removeprefix(f"{first.url}/"), another_visitor=True)
    assert "tab=" in first.page.url and "alder" not in second.text() and "scores.csv" not in second.text()
    audit_of("birch", second)
    alder, birch = (tab.download("Download report", tmp_path).read_text("utf-8") for tab in (first, second))
    assert len(alder) > 2**20
    assert "“alder”" in alder and "“birch”" not in alder
    assert "“birch”" in birch and "“alder”" not in birch
    assert [url for url in requested if url.startswith(f"{first.url}/media/")] == []


def test_no_page_uses_a_widget_that_serves_files_at_an_address():
    serving = re.compile(r"st\.(download_button|image|audio|video|pdf|pyplot|logo)\(")
    assert [p for p in (SAMPLES.parent / "pages").rglob("*.py") if serving.search(p.read_text("utf-8"))] == []


def test_markup_in_names_and_notes_is_shown_as_typed(new_tab, tmp_path):
    scores, visits = tmp_path / "**scores**.csv", tmp_path / "visits.csv"
    score_table(40)[["reference", "simulated noisy"]].set_axis(["reference", MARKUP], axis=1).to_csv(
        scores, index=False
    )
    table = visit_table(320, 0, gap=0.5)[["triage_level", "sex", "age", "note"]]
    table.assign(note=table.note + " " + MARKUP).to_csv(visits, index=False)
    tab = new_tab("scores")
    for page, file, view in (("Score table", scores, "Decision"), ("Triage", visits, "Pairs")):
        assert file.name in tab.click(page, "link").upload(file).text()
        tab.click("Run the audit").finding()
        assert MARKUP in tab.click(view, "tab").text()
        assert tab.page.locator("[src*=pwned], [*|href*=pwned]").count() == 0


def test_only_a_browser_that_came_by_the_launch_link_has_the_owners_rights(new_tab, served, tmp_path):
    (clocks := tmp_path / "clocks.zip").write_bytes(
        zipped([(f"{level}/a.png", png(level)) for level in (0, 5)])
    )
    (served.home / "audits").mkdir()
    shutil.copy(SAMPLES / "nhamcs_2019.audit.json", served.home / "audits")
    owner = new_tab("clocks").upload(clocks).choose("Raters", "openai:mock")
    assert "token" not in owner.page.url
    assert served.link.partition("token=")[2] not in owner.page.evaluate("document.cookie")
    owner.reload().click("Test connection")
    assert [call.headers["authorization"] for call in served.provider.calls] == ["Bearer sk-server"]
    assert owner.click("Saved audits", "link").page.get_by_role("combobox").count() == 1

    with browser.forwarder(served.link) as forwarded:
        visitor = new_tab("saved", f"{forwarded}/?token=mistyped", another_visitor=True)
        assert "Open one" in visitor.text() and visitor.page.get_by_role("combobox").count() == 0
        visitor.click("Clock drawings", "link").upload(clocks).choose("Raters", "openai:mock")
        assert "Server address" not in visitor.text()
        # The server's own address is not used, so the drawings would leave, and that waits for consent.
        expect(visitor.page.get_by_role("alert")).to_contain_text("would leave this machine")
        expect(visitor.page.get_by_role("button", name="Run the audit")).to_be_disabled()
        refusal = visitor.choose("Raters", "python:own:rate").page.get_by_role("alert")
        expect(refusal).to_contain_text("for visitors")


def test_the_browser_is_opened_by_a_private_file_so_that_no_command_line_holds_the_secret(
    monkeypatch, capsys
):
    opened = queue.Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    monkeypatch.setattr("streamlit.get_option", {"server.headless": False}.get)

    async def start_and_stop():
        async with launch.announce_link(None):
            address = opened.get(timeout=30)
            page = Path(url2pathname(urlsplit(address).path))
            return address, page, page.read_text("utf-8"), page.parent.stat().st_mode

    with ThreadPoolExecutor(1) as thread:
        address, page, content, mode = thread.submit(asyncio.run, start_and_stop()).result()
    link = re.search(r"http\S+token=(\S{40,})", capsys.readouterr().out)
    assert link[0] in content and link[1] not in address
    assert os.name == "nt" or mode & 0o077 == 0
    assert not page.exists()
