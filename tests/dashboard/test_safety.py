"""Visitors are kept apart, and from the server's means; their text stays text."""

import asyncio
import os
import queue
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from playwright.sync_api import expect

from pages.widgets import launch
from rater_audit.synthetic.scores import score_table
from rater_audit.synthetic.visits import visit_table
from tests import browser
from tests.mock_llm import MockLLM

SAMPLES = Path(__file__).parents[2] / "sample_data"
MARKUP = "![a](/pwned) <img src=/pwned> **b** <a href=/pwned>c</a>"


def test_another_browser_sees_nothing_even_with_the_url(new_tab):
    first = new_tab("scores").upload(SAMPLES / "synthetic_scores.csv").click("Run the audit")
    first.finding()
    second = new_tab(first.page.url.removeprefix(f"{first.url}/"), another_visitor=True)
    assert "tab=" in first.page.url
    assert "simulated" not in second.text() and "synthetic_scores" not in second.text()


def test_each_visitor_gets_their_own_download_and_it_has_no_address(new_tab, tmp_path):
    """The two reports have one name and length, and differ in nothing but a rater's name."""
    reports, served = {}, []
    tabs = {name: new_tab("scores", another_visitor=name == "birch") for name in ("alder", "birch")}
    for name, tab in tabs.items():
        (folder := tmp_path / name).mkdir()
        table = score_table(90)[["reference", "simulated noisy"]].set_axis(["reference", name], axis=1)
        table.to_csv(folder / "scores.csv", index=False)
        tab.page.on("request", lambda request: served.append(request.url))
        tab.upload(folder / "scores.csv").click("Run the audit").finding()
    for name, tab in tabs.items():
        reports[name] = tab.download("Download report", tmp_path / name).read_text("utf-8")
    assert len(reports["alder"]) > 2**20
    assert "“alder”" in reports["alder"] and "“birch”" not in reports["alder"]
    assert "“birch”" in reports["birch"] and "“alder”" not in reports["birch"]
    assert [url for url in served if url.startswith(f"{tab.url}/media/")] == []


def test_no_page_uses_a_widget_that_serves_files_at_an_address():
    serving = re.compile(r"st\.(download_button|image|audio|video|pdf|pyplot|logo)\(")
    assert [p for p in (SAMPLES.parent / "pages").rglob("*.py") if serving.search(p.read_text("utf-8"))] == []


def test_markup_in_names_and_notes_is_shown_as_typed(new_tab, tmp_path):
    scores, visits = tmp_path / "**scores**.csv", tmp_path / "visits.csv"
    score_table(90).rename(columns={"simulated noisy": MARKUP}).to_csv(scores, index=False)
    table = visit_table(400, 0, gap=0.5)
    table.assign(note=table.note + " " + MARKUP).to_csv(visits, index=False)
    for page, file, view in (("scores", scores, "Decision"), ("triage", visits, "Pairs")):
        tab = new_tab(page).upload(file).click("Run the audit")
        tab.finding()
        assert MARKUP in tab.click(view, "tab").text()
        assert tab.page.locator("[src*=pwned], [*|href*=pwned]").count() == 0


def test_only_a_browser_that_came_by_the_launch_link_has_the_owners_rights(new_tab, tmp_path, home):
    clocks = Path(shutil.make_archive(tmp_path / "clocks", "zip", SAMPLES / "synthetic_clocks", "5"))
    (home / "audits").mkdir(parents=True)
    shutil.copy(SAMPLES / "nhamcs_2019.audit.json", home / "audits")
    command = [sys.executable, "-m", "streamlit", "run", SAMPLES.parent / "app.py"]
    with MockLLM() as provider:
        variables = {"OPENAI_API_KEY": "sk-server", "OPENAI_BASE_URL": provider.url}
        with (
            browser.dashboard(command, RATER_AUDIT_HOME=str(home), **variables) as link,
            browser.forwarder(link) as forwarded,
        ):
            owner = new_tab("clocks", link).upload(clocks).choose("Raters", "openai:mock")
            assert "token" not in owner.page.url
            assert link.partition("token=")[2] not in owner.page.evaluate("document.cookie")
            owner.page.reload()
            owner.click("Test connection")
            assert [call.headers["authorization"] for call in provider.calls] == ["Bearer sk-server"]
            assert owner.click("Saved audits", "link").choose("Audit", "nhamcs").finding()

            visitor = new_tab("saved", f"{forwarded}/?token=mistyped", another_visitor=True)
            assert visitor.page.get_by_role("combobox").count() == 0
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
