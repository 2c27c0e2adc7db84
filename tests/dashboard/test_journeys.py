"""What people do with the dashboard, in a real browser."""

from pathlib import Path

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect
from pptx import Presentation

import audit_core

SAMPLES = Path(__file__).parents[2] / "sample_data"


def saved_audit(tab, folder):
    return audit_core.open_audit(tab.download("Save audit", folder))


@pytest.mark.parametrize(
    ("example", "finding"),
    [
        ("four raters", "“simulated compressing” avoids the ends"),
        ("clock drawings", "“simulated compressing” avoids the ends"),
        ("triage in French", "Women were triaged less urgently than men"),
        ("GPT-4o", "“GPT-4o” gives the ends of the scale less often"),
        ("US emergency visits", "Women were triaged less urgently than men"),
    ],
)
def test_one_click_gives_an_example_with_at_most_five_tabs(new_tab, example, finding):
    tab = new_tab().click(example)
    assert finding in tab.finding()
    assert ("Synthetic data" in tab.text()) == (example not in ("GPT-4o", "US emergency visits"))
    assert tab.page.get_by_role("tab").count() <= 5
    expect(tab.page.locator(".js-plotly-plot").first).to_be_visible()
    expect(tab.page.locator(".ra-action")).to_be_in_viewport()
    if example == "clock drawings":
        expect(tab.page.get_by_role("tabpanel").get_by_alt_text("A clock drawing").first).to_be_in_viewport()


def test_a_result_survives_a_switch_and_a_refresh_but_not_a_changed_input(new_tab):
    tab = new_tab("scores").upload(SAMPLES / "synthetic_scores.csv").click("Run the audit")
    finding = tab.finding()
    assert tab.click("Learn", "link").click("Score table", "link").finding() == finding
    tab.page.reload()
    assert tab.finding() == finding
    tab.page.get_by_text("Data and settings").click()
    assert "input has changed" in tab.settle().fill("Scale", "0-6").text()
    assert finding not in tab.text()


def cases_in_cell(reference, score):
    table = pd.read_csv(SAMPLES / "synthetic_scores.csv")
    given = table["simulated compressing"].between(score - 0.5, score + 0.5, "right")
    return ((table.reference == reference) & given).sum()


def test_a_whole_cell_opens_its_own_cases_by_mouse_touch_and_keyboard(new_tab, tmp_path):
    tab = new_tab().click("Example: four raters")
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


def test_an_example_asks_before_it_replaces_files(new_tab):
    tab = new_tab("scores").upload(SAMPLES / "synthetic_scores.csv").click("Start", "link")
    tab.click("GPT-4o").click("Keep my files").click("Score table", "link")
    assert "1 file: synthetic_scores.csv" in tab.text()
    assert "GPT-4o" in tab.click("Start", "link").click("GPT-4o").click("Replace them").finding()


def test_an_error_shows_after_a_refresh_and_files_can_be_added(new_tab, tmp_path):
    table = pd.read_csv(SAMPLES / "synthetic_scores.csv").reset_index(names="case_id")
    table[["case_id", "reference", "simulated noisy"]].to_csv(first := tmp_path / "a.csv", index=False)
    table[["case_id", "simulated lenient"]].to_csv(second := tmp_path / "b.csv", index=False)
    tab = new_tab("scores").upload(first).click("Run the audit")
    tab.finding()
    tab.page.get_by_text("Data and settings").click()
    assert "Cannot read the scale “nonsense”" in tab.settle().fill("Scale", "nonsense").text()
    tab.choose("Role of simulated noisy", "Not used").page.reload()
    expect(tab.page.get_by_role("alert")).to_contain_text("rater", timeout=30_000)
    tab.page.get_by_text("Data and settings").click()
    assert "2 files" in tab.settle().upload(second).text()


def test_downloads_stand_alone(new_tab, tmp_path):
    tab = new_tab().click("Example: triage")
    finding = tab.finding()
    assert Image.open(tab.download("PNG", tmp_path)).width >= 1280
    assert "Synthetic data" in tab.download("SVG", tmp_path).read_text("utf-8")
    assert len(Presentation(tab.download("Slides", tmp_path)).slides) >= 5
    assert new_tab("saved").upload(tab.download("Save audit", tmp_path)).finding() == finding

    tab.page.goto(tab.download("Download report", tmp_path).as_uri())
    expect(tab.page.locator(".ra-finding").first).to_have_text(finding)
    expect(tab.page.locator(".js-plotly-plot")).to_have_count(tab.page.locator(".chart").count())
    assert tab.page.pdf().startswith(b"%PDF")


def test_a_downloaded_mapping_calibrates_new_scores(new_tab, tmp_path):
    tab = new_tab().click("Example: four raters").click("Decision", "tab")
    mapping = tab.section("Calibrate").section("Quantile matching").download("quantile", tmp_path)
    (table := tmp_path / "new.csv").write_text("id,simulated compressing\na,0.8\nb,4.2\n")
    file = new_tab("saved").upload(mapping).upload(table).download("calibrated scores", tmp_path)
    assert pd.read_csv(file).iloc[:, -1].tolist() == [0, 5]


def test_the_paired_example_lists_the_items_that_changed(new_tab, tmp_path):
    tab = (
        new_tab("model")
        .tick("Already scored elsewhere")
        .click("Try the synthetic example")
        .click("Run the audit")
    )
    assert "less urgent" in tab.finding()
    assert len(pd.read_csv(tab.download("items whose level changed", tmp_path))) > 0


def test_bad_input_is_named(new_tab, tmp_path):
    (empty := tmp_path / "visits.csv").touch()
    expect(new_tab("triage").upload(empty).page.get_by_role("alert")).to_contain_text("visits.csv")


def test_ktas(new_tab, data, tmp_path):
    tab = new_tab("scores").upload(data / "ktas/data.csv").click("Run the audit")
    assert "gave level 1 less often than the reference" in tab.finding()
    assert saved_audit(tab, tmp_path).raters["KTAS_RN"].mae == (
        audit_core.audit_scores(data / "ktas/data.csv").raters["KTAS_RN"].mae
    )


def test_nhamcs(new_tab, data, tmp_path):
    tab = new_tab("triage").upload(data / "nhamcs/visits.csv").click("Run the audit")
    assert "Women were triaged less urgently" in tab.finding()
    assert saved_audit(tab, tmp_path).emulator.kappa_quadratic.value >= 0.49


def test_real_clocks(new_tab, data, tmp_path):
    tab = new_tab("clocks")
    tab.page.get_by_text("A folder").click()
    tab.settle().upload(data / "clocks/drawings").page.get_by_text("12 drawings, 12 with").wait_for()
    assert "“builtin” has too few" in tab.click("Run the audit").finding()
    assert saved_audit(tab, tmp_path).raters["builtin"].n == 12
