"""What people do with the dashboard, in a real browser."""

import pandas as pd
from PIL import Image
from playwright.sync_api import expect
from pptx import Presentation

import audit_core
from rater_audit.synthetic.scores import score_table
from tests.dashboard.page import ROOT

SAMPLES = ROOT / "sample_data"


def test_a_result_opens_with_its_next_step_and_its_drawings_in_view(new_tab):
    tab = new_tab("clocks").click("Try the synthetic example")
    expect(tab.page.locator(".ra-action")).to_be_in_viewport()
    expect(tab.page.get_by_role("tabpanel").get_by_alt_text("A clock drawing").first).to_be_in_viewport()
    expect(tab.page.locator(".js-plotly-plot").first).to_be_visible()


def test_a_result_and_an_error_survive_a_switch_and_a_refresh_and_files_can_be_added(new_tab, tmp_path):
    table = score_table(60).reset_index(names="case_id")
    table[["case_id", "reference", "simulated noisy"]].to_csv(first := tmp_path / "a.csv", index=False)
    table[["case_id", "simulated lenient"]].to_csv(second := tmp_path / "b.csv", index=False)
    tab = new_tab("scores").upload(first).click("Run the audit")
    finding = tab.finding()
    assert tab.click("Triage", "link").click("Score table", "link").reload().finding() == finding
    assert "input has changed" in tab.tick("Data and settings").fill("Scale", "0-6").text()
    assert finding not in tab.text()
    assert "Cannot read the scale “nonsense”" in tab.fill("Scale", "nonsense").text()
    tab.choose("Role of simulated noisy", "Not used").reload()
    expect(tab.page.get_by_role("alert")).to_contain_text("rater")
    tab.tick("Data and settings").click("Add files").upload(second)
    assert "Remove a.csv" in tab.text() and "Remove b.csv" in tab.text()


def cases_in_cell(reference, score):
    table = pd.read_csv(SAMPLES / "synthetic_scores.csv")
    given = table["simulated compressing"].between(score - 0.5, score + 0.5, "right")
    return ((table.reference == reference) & given).sum()


def test_a_whole_cell_opens_its_own_cases_by_mouse_touch_and_keyboard(new_tab, tmp_path):
    tab = new_tab("scores").click("Try the synthetic example")
    cell = tab.page.get_by_role("button", name="Reference 0, score given 1:").first
    box, dialog, total = cell.bounding_box(), tab.page.get_by_role("dialog"), cases_in_cell(0, 1)
    near, far = {"x": 1, "y": 1}, {"x": box["width"] - 1, "y": box["height"] - 1}
    for choose in (
        lambda: cell.click(position=near),
        lambda: cell.click(position=far),
        lambda: cell.tap(position={"x": near["x"], "y": far["y"]}),
        lambda: cell.press("Enter"),
    ):
        if dialog.count():
            tab.page.keyboard.press("Escape")
            dialog.wait_for(state="detached")
        choose()
        dialog.get_by_text(
            f"reference 0, and the score 1 from “simulated compressing”: {total} cases"
        ).wait_for()
    assert total > 36
    dialog.get_by_role("button", name="Page 2").click()
    dialog.get_by_text(f"19 to 36 of {total}").wait_for()
    with tab.page.expect_download() as started:
        dialog.get_by_role("button", name="CSV").click()
    assert len(pd.read_csv(started.value.path())) == total


def test_downloads_stand_alone(new_tab, tmp_path):
    tab = new_tab("scores").click("Try the synthetic example")
    finding = tab.finding()
    expect(tab.page.locator(".js-plotly-plot").first).to_be_visible()
    assert Image.open(tab.download("PNG", tmp_path)).width >= 1280
    assert "Synthetic data" in tab.download("SVG", tmp_path).read_text("utf-8")
    assert len(Presentation(tab.download("Slides", tmp_path)).slides) >= 5
    assert audit_core.open_audit(tab.download("Save audit", tmp_path)).findings[0].text == finding

    tab.page.goto(tab.download("Download report", tmp_path).as_uri())
    expect(tab.page.locator(".ra-finding").first).to_have_text(finding)
    expect(tab.page.locator(".js-plotly-plot")).to_have_count(tab.page.locator(".chart").count())
    assert tab.page.pdf().startswith(b"%PDF")


def test_a_folder_of_real_clocks_is_scored_by_its_folder_names(new_tab, data):
    tab = new_tab("clocks").tick("Upload a whole folder").upload(data / "clocks/drawings")
    assert "12 drawings, 12 with a reference score" in tab.text()
    assert "“builtin” has too few" in tab.click("Run the audit").finding()
