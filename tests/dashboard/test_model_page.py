"""Testing a model from the page: choose cases, connect, try three, run."""

from click.testing import CliRunner

import audit_core
from audit_core.scores.results import Positions
from rater_audit.cli import main
from tests.dashboard.page import ROOT, Page
from tests.model.stand_ins import against_black_patients, serving, vignettes


def test_start_leads_to_a_result_for_a_local_server_without_opening_a_panel(new_tab):
    with serving(against_black_patients) as server:
        server.listed = ["stand-in"]
        tab = new_tab().click("Test my model").fill("Values of race", "White, Black")
        assert "My hospital's server" in tab.text()
        tab.fill("Server address", server.url).click("Model on that server", "combobox")
        tab.page.keyboard.type("stand")  # scrolling to the menu has closed its list
        tab.click("stand-in", "option")
        assert "300 requests" in tab.text() and "the smallest gap that can be found" in tab.text()
        tab.click("Try three cases").page.get_by_text("Model: 1 · Reference: 1").wait_for()
        assert len(server.calls) == 3
        assert "less urgent as “Black” than as “White”" in tab.click("Run the audit").finding()
        assert len(server.calls) == 300
    assert "Not tested: language" in tab.text() and "no clinician has reviewed them" in tab.text()
    assert "Reply as Black" in tab.click("Pairs", "tab").text()


def test_own_cases_give_the_same_audit_on_the_page_as_in_python(tmp_path, downloads):
    vignettes(40).to_csv(file := tmp_path / "cases.csv", index=False)
    with serving(against_black_patients) as server:
        page = Page("model", owner=True).set("Cases", "My own cases").upload(file)
        page.set("Attributes to vary", ["race"]).set("Values of race", "White,Black")
        server.listed = ["stand-in"]
        page.set("Server address", server.url).set("Model on that server", "stand-in")
        assert not page.button("Run the audit") and not server.calls
        on_page = page.click("Try three cases").run()
        (study := tmp_path / "study.toml").write_bytes(downloads["Download the study"]())
        options = {"base_url": server.url, "study": study, "replies": "saved"}
        assert audit_core.audit_model(file, ["openai:stand-in"], **options).raters == on_page.raters
    assert len(server.calls) == 80


def test_a_server_that_lists_nothing_gets_a_hint_and_the_typed_temperature_is_sent():
    with serving(against_black_patients) as server:
        page = Page("model", owner=True).settle().set("Server address", server.url)
        assert "the address ends in /v1" in page.text()
        server.listed = ["stand-in"]
        page.set("Server address", f"{server.url}/v1").set("Model on that server", "stand-in")
        page.set("Temperature", "0.7").click("Try three cases")
    assert [call.body["temperature"] for call in server.calls] == [0.7] * 3


def test_the_real_example_opens_with_its_credit_and_holds_no_level_of_any_case():
    file = ROOT / "sample_data" / "yentlbench.audit.json"
    audit, shown = audit_core.open_audit(file), CliRunner().invoke(main, ["open", str(file)])
    assert (len(audit.raters), audit.cases, audit.scores.positions) == (15, 70, Positions([], {}, None))
    assert "HARMONI-Lab" in shown.stdout and "No clear gap by sex" in shown.stdout
