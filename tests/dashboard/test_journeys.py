"""What people do with the dashboard, in a real browser."""

import itertools
import shutil
import threading
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import audit_core
from tests import browser
from tests.mock_llm import MockLLM

SAMPLES = Path(__file__).parents[2] / "sample_data"


@pytest.fixture
def clocks(tmp_path):
    return Path(shutil.make_archive(tmp_path / "synthetic_clocks", "zip", SAMPLES / "synthetic_clocks"))


def saved_audit(tab, folder):
    return audit_core.open_audit(tab.download("Save audit", folder))


def test_a_page_opens_from_its_url_on_a_cold_server(new_tab):
    with browser.dashboard() as url:
        tab = new_tab("learn", url)
        assert "avoids the ends" in tab.finding()
        assert "Page not found" not in tab.text()


@pytest.mark.parametrize(
    ("example", "finding"),
    [
        ("four raters", "“simulated compressing” avoids the ends"),
        ("clock drawings", "“builtin”"),
        ("triage in French", "less urgent as a woman than as a man"),
    ],
)
def test_one_click_gives_an_example_whose_every_tab_opens(new_tab, example, finding):
    tab = new_tab().click(f"Example: {example}")
    assert finding in tab.finding()
    assert "Synthetic data" in tab.text()
    for title in tab.page.get_by_role("tab").all_inner_texts():
        tab.click(title, "tab")
        expect(tab.page.get_by_role("tabpanel", name=title).locator(".ra").first).to_be_visible()
        assert tab.page.get_by_test_id("stException").count() == 0


def test_a_result_survives_a_switch_and_a_refresh_but_not_a_changed_input(new_tab):
    tab = new_tab("scores").upload(SAMPLES / "synthetic_scores.csv").click("Run the audit")
    finding = tab.finding()
    assert tab.click("Learn", "link").click("Score table", "link").finding() == finding
    tab.page.reload()
    assert tab.finding() == finding
    tab.page.get_by_text("Data and settings").click()
    assert "input has changed" in tab.settle().fill("Scale", "0-6").text()
    assert finding not in tab.text()


def test_a_cell_leads_to_its_cases(new_tab):
    tab = new_tab().click("Example: four raters")
    tab.page.locator(".js-plotly-plot").first.locator(".point").nth(1).click(force=True)
    scores = pd.read_csv(SAMPLES / "synthetic_scores.csv")
    cases = ((scores.reference == 0) & scores["simulated compressing"].between(0.5, 1.5, "right")).sum()
    expect(tab.page.get_by_role("dialog")).to_contain_text(f"score 1 to {cases} cases with the reference 0")


def test_downloads_stand_alone(new_tab, tmp_path):
    tab = new_tab().click("Example: triage")
    finding = tab.finding()
    assert Image.open(tab.download("PNG", tmp_path)).width >= 1280
    assert "Synthetic data" in tab.download("SVG", tmp_path).read_text("utf-8")
    assert "Mean shift" in pd.read_csv(tab.download("CSV", tmp_path))
    assert new_tab("saved").upload(tab.download("Save audit", tmp_path)).finding() == finding

    tab.page.goto(tab.download("Download report", tmp_path).as_uri())
    expect(tab.page.locator(".ra-finding").first).to_have_text(finding)
    expect(tab.page.locator(".js-plotly-plot")).to_have_count(tab.page.locator(".chart").count())
    assert tab.page.pdf().startswith(b"%PDF")


def test_a_downloaded_mapping_calibrates_new_scores(new_tab, tmp_path):
    mapping = new_tab().click("Example: four raters").click("Calibrate", "tab").download("quantile", tmp_path)
    (table := tmp_path / "new.csv").write_text("id,simulated compressing\na,0.8\nb,4.2\n")
    file = new_tab("saved").upload(mapping).upload(table).download("calibrated scores", tmp_path)
    assert pd.read_csv(file).iloc[:, -1].tolist() == [0, 5]


def test_a_run_outlives_a_refresh_and_resumes_after_a_stop(new_tab, clocks, tmp_path):
    go_on, calls = threading.Event(), itertools.count(1)
    with MockLLM(lambda call: "3" if next(calls) < 30 or go_on.wait() else "") as server:
        tab = (
            new_tab("clocks")
            .upload(clocks)
            .choose("Raters", "openai:mock")
            .fill("Server address", server.url)
        )
        tab.fill("API key", "sk-secret")
        tab.page.get_by_role("button", name="Run the audit").click()
        tab.page.get_by_text("29 of 120").wait_for()
        tab.page.reload()
        tab.page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
        tab.page.get_by_text("Stopping").wait_for()
        go_on.set()
        tab.page.get_by_text("replies so far are saved").wait_for()
        assert len(server.calls) < 40
        tab.settle().click("Run the audit").finding()
    file = tab.download("Save audit", tmp_path)
    assert audit_core.open_audit(file).raters["openai:mock"].n == 120
    assert len(server.calls) == 120
    assert server.calls[0].headers["authorization"] == "Bearer sk-secret"
    assert "sk-secret" not in file.read_text()


def test_scoring_by_hand_is_blind(new_tab, clocks, tmp_path):
    tab = new_tab("clocks").upload(clocks)
    tab.page.get_by_text("Score them myself").click()
    tab.settle().click("5: ").click("Skip this one").click("0: ")
    assert "synthetic_0" not in tab.text() and "builtin" not in tab.text()
    assert pd.read_csv(tab.download("Download my scores", tmp_path)).score.tolist() == [5, 0]


def test_bad_input_is_named(new_tab, tmp_path):
    (empty := tmp_path / "visits.csv").touch()
    expect(new_tab("triage").upload(empty).page.get_by_role("alert")).to_contain_text("visits.csv")


def test_ktas(new_tab, data, tmp_path):
    tab = new_tab("scores").upload(data / "ktas/data.csv").click("Run the audit")
    assert "“KTAS_RN” scores higher" in tab.finding()
    assert saved_audit(tab, tmp_path).raters["KTAS_RN"].mae == (
        audit_core.audit_scores(data / "ktas/data.csv").raters["KTAS_RN"].mae
    )


def test_nhamcs(new_tab, data, tmp_path):
    tab = new_tab("triage").upload(data / "nhamcs/visits.csv").click("Run the audit")
    assert "less urgent as a woman" in tab.finding()
    assert saved_audit(tab, tmp_path).emulator.kappa_quadratic.value >= 0.49


def test_real_clocks(new_tab, data, tmp_path):
    tab = new_tab("clocks")
    tab.page.get_by_text("A folder").click()
    tab.settle().upload(data / "clocks/drawings").page.get_by_text("12 drawings, 12 with").wait_for()
    assert "too few" in tab.click("Run the audit").finding()
    assert saved_audit(tab, tmp_path).raters["builtin"].n == 12
