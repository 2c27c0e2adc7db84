"""The editor of a study: its rows, its questions, and the file that repeats it."""

import ast
import tomllib

import numpy as np
import pandas as pd
import pytest

import audit_core
from rater_audit.synthetic.scores import score_table
from rater_audit.synthetic.visits import visit_table
from tests.dashboard.page import FLAG, ROOT, Page, as_read

MESSAGE_OF = {"InputError": 0, "Answer": 0, "Question": 1, "Notice": 1}  # which argument the user reads
WORDS = "expert,second,model\n" + "none,none,mild\nmild,severe,mild\nsevere,severe,severe\n" * 12
NUMBERS = "true_stage,model\n" + "0,1\n1,1\n2,2\n3,3\n" * 9


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv"):
        (file := tmp_path / name).write_text(
            content if isinstance(content, str) else content.to_csv(index=False)
        )
        return file

    return write


@pytest.fixture(scope="module")
def visits():
    return visit_table(400, 0)


def study(page):
    return page.state.jobs["settle"].result.study


def answer(page, words):
    radio = next(radio for radio in page.app.radio if radio.key.startswith("answer to"))
    radio.set_value(next(text for text in map(as_read, radio.options) if words in text))
    return page.settle()


def test_a_clean_file_shows_its_study_and_runs_with_one_click(visits, write):
    page = Page("triage", write(visits))
    assert not page.app.radio and not page.app.warning
    assert "The scale runs from 1 to 5, and 1 is the most urgent." in page.text()
    assert page.control("Role of sex").value == "sex" and visits.note[0][:40] in page.text()
    assert not {"Seed", "Between columns", "Who rewrites the notes"} & set(page.in_view())
    assert "Role of sex" in page.in_view() and page.run().pairs > 350


def test_ktas_runs_as_it_is_downloaded(data):
    audit = Page("scores", data / "ktas/data.csv").set("Calibrate", False).run()
    assert "gave level 1 less often than the reference" in audit.findings[0].text
    assert (
        audit.raters["KTAS_RN"].mae == audit_core.audit_scores(data / "ktas/data.csv").raters["KTAS_RN"].mae
    )


def test_a_file_that_cannot_be_read_is_named_and_the_ways_to_read_it_come_into_view(write):
    assert "visits.csv" in as_read(Page("triage", write("", "visits.csv")).app.error[0].value)
    page = Page("scores", write(NUMBERS))
    page.app.session_state["how it was read"] = True
    page.settle().app.session_state["how it was read"] = True
    assert "Between columns" in page.set("Between columns", "|").in_view()
    assert "Between columns" not in page.set("Between columns", ",").in_view() and page.button(
        "Run the audit"
    )


def test_nothing_runs_until_a_question_is_answered_and_the_answer_can_be_changed(visits, write):
    page = Page(
        "triage", write(visits[["sex", "age", "triage_level"]].rename(columns={"triage_level": "priority"}))
    )
    assert [radio.value for radio in page.app.radio] == [None]
    page.state.choices["ablations"] = False
    assert not page.button("Run the audit") and "waits for your answer to 1 question" in page.text()
    assert answer(page, "5").run().scale.worst == "high"
    page.click("Change")
    assert [radio.value for radio in page.app.radio] == [None] and not page.button("Save audit")
    assert answer(page, "1").run().scale.worst == "low"
    assert not page.set("Most urgent level", "5").button("Change")  # that answer no longer holds


def test_a_question_about_the_file_is_answered_before_there_is_a_table(tmp_path, downloads):
    with pd.ExcelWriter(file := tmp_path / "sites.xlsx") as workbook:
        for site, cases in ("north", 60), ("south", 40):
            score_table(cases)[["reference", "simulated noisy"]].to_excel(
                workbook, sheet_name=site, index=False
            )
    page = Page("scores", file)
    assert answer(page, "south").run().cases == 40
    assert tomllib.loads(downloads["Download the study"]().decode())["file"] == {"sheet": "south"}


def test_a_correction_to_the_reading_is_part_of_the_study_and_can_be_cleared(write):
    page = Page("scores", write("expert,model\n" + "0,1\n1,1\n2,2\n3,3\n" * 9))

    def set_header_row(row):
        page.app.session_state["how it was read"] = True
        page.settle().app.session_state["how it was read"] = True
        return page.set("Header row (0 for none)", row).state.jobs["settle"].result

    settled = set_header_row(0)
    assert (settled.study.file, len(settled.table.frame)) == ({"header_row": 0}, 37)
    settled = set_header_row(None)
    assert (settled.study.file, len(settled.table.frame)) == ({}, 36)


def test_each_outcomes_events_are_picked_from_its_values(visits, write):
    table = visits.assign(route=np.resize(["r1", "r2", "r3"], 400), fate=np.resize(["f1", "f2"], 400))
    page = Page("triage", write(table))
    for title in ("route", "fate"):
        page.set(f"Role of {title}", "outcome")
    answer(page, "r2")
    assert page.control("Values of fate that mean yes").options == ["f1", "f2"]
    page.set("Values of fate that mean yes", ["f1"])
    assert {title: study(page).column(title).events for title in study(page).titles("outcome")} == {
        "route": ("r2",),
        "fate": ("f1",),
    }


def test_a_wide_table_shows_the_columns_in_use_first_and_any_other_on_request(write):
    scores = score_table(40)[["reference", "simulated noisy"]]
    spare = pd.DataFrame("x", scores.index, [f"remark {number}" for number in range(40)])
    page = Page("scores", write(pd.concat([spare, scores], axis=1)))
    roles = [box.value for box in page.app.selectbox if box.label.startswith("Role of")]
    assert roles == ["reference", "rater", *["unused"] * 13]
    assert page.set("Find a column", "REMARK 39").control("Role of remark 39").value == "unused"


def test_a_held_back_column_is_marked_and_can_be_released_under_another_name(visits, write):
    page = Page("triage", write(visits.assign(cover=[f"MC{7_000_001 + 37 * (n % 40)}" for n in range(400)])))
    page.set("Role of cover", "feature")
    assert "Held back from models and exports" in page.text()
    page.app.button(key="more of cover").click()
    page.settle().set("May go to a model or into an export", True).set("Name in reports and prompts", "Plan")
    assert "Held back" not in page.text()
    assert (study(page).column("cover").send, study(page).display_name("cover")) == (True, "Plan")


def test_adding_a_file_keeps_the_choices_made(write):
    table = score_table(60).reset_index(names="case_id")
    page = Page("scores", write(table[["case_id", "reference", "simulated noisy", "sex"]]))
    page.set("Compare groups", ["sex"]).set("Scale", "0-6")
    audit = page.upload(write(table[["case_id", "simulated lenient"]], "more.csv")).run()
    assert audit.scale.high == 6 and "sex" in audit.raters["simulated lenient"].by_group


def test_a_study_applies_to_the_next_export_and_says_how_it_fitted(write, downloads):
    table = score_table(60)[["reference", "simulated noisy", "simulated lenient", "sex", "site"]]
    Page("scores", write(table)).set("Role of simulated lenient", "unused").set("Compare groups", ["sex"])
    kept = write(downloads["Download the study"]().decode(), "first.toml")
    page = Page("scores", write(table.drop(columns="site").assign(ward="east"), "next.csv"))
    page.upload(kept, label="saved study")
    assert "The study matched 4 columns. New: “ward”. Gone: “site”." in page.text()
    (rater,) = page.run().raters.values()
    assert "sex" in rater.by_group
    assert len(page.click("Forget my changes").run().raters) == 2
    page.upload(write('audit = "triage"', "other.toml"), label="saved study")
    assert "other.toml is for an audit of triage" in page.text()
    assert "The study matched 5 columns." in Page("scores", kept, write(table)).text()


@pytest.mark.parametrize("chosen", ["severe", "none"])
def test_retyping_a_word_scale_keeps_its_worst_end(write, chosen):
    page = Page("scores", write(WORDS)).set("Worst level", chosen)
    for typed in ("none,mild,moderate,severe", "severe,mild,none"):
        assert f"{chosen} is the worst." in page.set("Scale", typed).text()
    assert page.run().scale.worst_label == chosen


def test_an_unknown_direction_stays_unknown_until_it_is_chosen_beside_the_result(write):
    page = Page("scores", write(NUMBERS)).set("Scale", "0-4")
    assert not page.run().direction_known and "not known which end is the worst" in page.text()
    next(pills for pills in page.app.pills if "Which end" in pills.label).set_value("high")
    audit = page.settle().state.jobs["run"].result.audit
    assert audit.direction_known and audit.scale.worst_label == study(page).worst == "4"
    assert page.set("Scale", "0-3").run().scale.worst_label == "3"


def test_a_second_reference_makes_a_panel(write):
    page = Page("scores", write(WORDS)).set("Role of second", "reference").set("Replacement margin", 0.15)
    audit = page.run()
    assert (list(audit.panel.members), list(audit.raters)) == (["expert", "second"], ["model"])


def test_no_message_on_a_page_cites_a_flag(write, visits):
    pages = [
        Page("scores", write("a,b\nx,y\nz,w\n")),
        Page("scores", write(NUMBERS)).set("Role of model", "unused"),
        Page("triage", write(visits.drop(columns=["sex", "nurse_sex"]))),
        Page("triage", write(visits.assign(sex=np.resize([1, 2], 400)))),
        Page("paired", write(NUMBERS)),
        Page("plan").set("Mix of reference levels", "many"),
    ]
    for page in pages:
        assert page.app.error or page.app.warning
        assert not FLAG.search(page.text())


def test_no_page_error_question_or_notice_is_written_with_a_flag():
    def sentences(node):
        return [part.value for part in ast.walk(node) if isinstance(getattr(part, "value", None), str)]

    said = []
    for folder in ("pages", "rater_audit", "audit_core"):
        for file in (file for file in (ROOT / folder).rglob("*.py") if file.parent.name != "cli"):
            tree = ast.parse(file.read_text("utf-8"))
            said += sentences(tree) if folder == "pages" else []
            for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
                if (place := MESSAGE_OF.get(getattr(call.func, "id", ""))) is not None:
                    said += [text for message in call.args[place : place + 1] for text in sentences(message)]
    assert len(said) > 1000 and list(filter(FLAG.search, said)) == []
