"""Comparing two audits on the Saved audits page."""

from dataclasses import replace

import audit_core
from tests.comparison.test_comparing import V1, V2, paired, scores
from tests.dashboard.page import Page
from tests.model.stand_ins import audited, right_level, vignettes


def compared(folder, before, after):
    files = folder / "before.json", folder / "after.json"
    for audit, file in zip((before, after), files, strict=True):
        audit_core.save_audit(audit, file)
    return Page("saved").set("Task", "Compare two").upload(*files)


def test_two_raters_with_other_names_can_be_compared_and_the_report_says_the_same(tmp_path, downloads):
    page = compared(
        tmp_path, scores(V1.assign(old=V1["rater"].clip(None, 4))), scores(V1.assign(new=V2["rater"]))
    )
    assert "No change is clear" in page.text() and "Only the later audit has “new”" in page.text()
    page.set("Also compare this earlier rater", "old").set("With this later one", "new")
    said = "Worse: for “old” then “new”, the share caught at the worst level fell"
    assert said in page.text() and said in downloads["Download report"]().decode()


def test_the_order_and_renamed_columns_can_be_confirmed(tmp_path):
    audits = scores(V1), scores(V2[:250].rename(columns={"reference": "gold"}), reference="gold")
    spans = ("2025",), ("2024",)
    dated = (
        replace(a, provenance=replace(a.provenance, data_span=s)) for a, s in zip(audits, spans, strict=True)
    )
    page = compared(tmp_path, *dated)
    assert "Swap them" in page.text() and "Settings that differ" not in page.text()
    assert "No change can be judged" in page.set("This order is right", True).text()
    assert "Worse: " in page.set("The columns that differ were only renamed", True).text()


def test_newly_missed_cases_show_once_their_table_is_added(tmp_path):
    vignettes(30).to_csv(table := tmp_path / "cases.csv", index=False)
    rules = right_level, lambda call: max(right_level(call), 2)
    page = compared(tmp_path, *(audited(rule, table, replies="fresh")[0] for rule in rules))
    assert "locker" not in page.text()
    assert "locker 25." in page.upload(table, label="A saved audit holds no cases").text()


def test_one_model_of_several_is_chosen_to_compare_with_an_audit_of_one(tmp_path):
    alone = paired(0.1)
    page = compared(tmp_path, replace(alone, attributes={}, by={"a": paired(0.4), "b": alone}), alone)
    assert "narrowed" in page.set("Also compare this earlier rater", "a").text()
