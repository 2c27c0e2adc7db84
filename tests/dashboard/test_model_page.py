"""Testing a model from the page: choose cases, connect, try three, run."""

from click.testing import CliRunner

import audit_core
from audit_core.scores.results import Positions
from rater_audit.cli import main
from tests.dashboard.page import ROOT, Page
from tests.model.stand_ins import against_black_patients, serving, vignettes


def test_start_leads_to_a_result_for_a_local_server_without_opening_a_panel():
    page = Page("start", owner=True).example("Test my model", "model")
    assert page.control("Models to test").options[0] == "My hospital's server"
    with serving(against_black_patients) as server:
        server.listed = ["stand-in"]
        steps = {
            "Values of race": "White, Black",
            "Server address": server.url,
            "Model on that server": "stand-in",
        }
        for label, value in steps.items():
            assert label in page.in_view()
            page.set(label, value)
        assert "300 requests" in page.text() and "the smallest gap that can be found" in page.text()
        assert not {"Seed", "Timeout (seconds)", "Requests at once", "Longest reply (tokens)"} & set(
            page.in_view()
        )
        assert "Model: 1 · Reference: 1" in page.click("Try three cases").text() and len(server.calls) == 3
        assert "less urgent as “Black” than as “White”" in page.run().findings[0].text
        assert len(server.calls) == 300
    assert "Not tested: language" in page.text() and "no clinician has reviewed them" in page.text()
    assert "Reply as Black" in page.show("Pairs").text()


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
        assert (
            "Temperature" not in page.in_view() and "Temperature" in page.set("Temperature", "hot").in_view()
        )
        page.set("Temperature", "0.7").click("Try three cases")
    assert [call.body["temperature"] for call in server.calls] == [0.7] * 3


def test_the_real_example_opens_with_its_credit_and_holds_no_level_of_any_case():
    file = ROOT / "sample_data" / "yentlbench.audit.json"
    audit, shown = audit_core.open_audit(file), CliRunner().invoke(main, ["open", str(file)])
    assert (len(audit.raters), audit.cases, audit.scores.positions) == (15, 70, Positions([], {}, None))
    assert "HARMONI-Lab" in shown.stdout and "No clear gap by sex" in shown.stdout
