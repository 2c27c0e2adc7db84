"""A dossier's first page says what failed and what was not tested, of the right subject, and invents nothing."""

import json
import re
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from click.testing import CliRunner
from pptx import Presentation

from audit_core import InputError, apply_criteria, make_dossier, save_audit
from audit_core.checks import Check
from audit_core.estimate import Estimate
from audit_core.swap.results import ChangeDate
from rater_audit.cli import main
from rater_audit.report.dossier.documents import dossier_summary
from rater_audit.report.dossier.first_page import first_page
from rater_audit.report.dossier.talk import dossier_talk
from rater_audit.report.outline import present
from rater_audit.report.swap.findings import with_triage_findings
from tests.dossier.audits import EARLIER, NARROW, ROOT, TRUTH, model, paired, scores
from tests.model.stand_ins import right_level

NEAR = {"measure": "within_one", "at_least": 0.9}
LOWEST = {"measure": "lowest.recall", "at_least": 0.9}


def rows(grid):
    return grid.frame.to_numpy().tolist()


def untested(*audits):
    return {each.subject: "; ".join(each.topics) for each in make_dossier(audits).not_tested}


def dossier_command(*arguments):
    result = CliRunner().invoke(main, ["dossier", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def judged():
    return scores({"exact": TRUTH, "narrow": NARROW}, criteria=[NEAR, LOWEST])


def test_the_scorecard_gives_each_limit_and_figure_in_its_unit_with_the_worst_first(judged):
    dossier = make_dossier([judged])
    lowest = "Lowest scores caught (level 0): at least 90%"
    fail, undecided, *passes = rows(first_page(dossier).scorecard)
    assert fail == ["Fail", "Rater “narrow”", lowest, "0.0% (0.0 to 16.1)", "1"]  # Wilson's, for 0 of 20
    assert undecided[:3] == ["Undecided", "Rater “exact”", lowest]
    assert [row[0] for row in passes] == ["Pass", "Pass"]
    assert dossier.headline() == f"Rater “narrow” fails “{lowest}”."
    assert dossier.status == "fail" and dossier.tally().startswith(
        "Criteria: 1 failed, 1 undecided, 2 passed, among 2 subjects."
    )


def test_only_a_dossier_whose_every_subject_has_criteria_can_pass():
    passing, both = scores({"a": TRUTH}, criteria=[NEAR]), {"a": TRUTH, "b": TRUTH.copy()}
    assert make_dossier([passing, passing]).status == "pass"
    for audits in [passing, scores({"b": TRUTH})], [scores(both, criteria=[NEAR | {"rater": "a"}])]:
        dossier = make_dossier(audits)
        assert (dossier.status, dossier.scorecard[0].subject) == ("no_criteria", "Rater “b”")


def test_harm_that_no_criterion_covers_is_on_the_first_page(records):
    narrow = scores({"narrow": NARROW}, criteria=[NEAR])
    dossier = make_dossier([records, narrow, scores({"silent": np.where(TRUTH == 0, np.nan, TRUTH)})])
    assert [(each.audit, each.code) for each in dossier.concerns] == [
        (2, "misses_worst"),
        (1, "mean_gap"),
        (1, "urgent_gap"),
        (2, "compressed"),
        (3, "warning"),
    ]
    page = first_page(dossier)
    assert rows(page.concerns)[1] == ["The records in “data frame”", records.findings[0].text, "1"]
    assert "blocks a pass: “silent” has no usable score for 20 of the 40" in rows(page.concerns)[4][1]
    assert "Audit 1: This describes what is in the records" in page.concerns.caption


def test_a_warning_belongs_to_its_own_model_alone():
    rules = {
        "fair": lambda item, _: 1 + item % 5,
        "constant": lambda *_: 3,
        "silent": lambda item, _: 1 + item % 5 if item < 40 else None,
    }
    gap = {"measure": "attributes.*.groups.*.mean_shift", "at_least": -0.5, "at_most": 0.5}
    dossier = make_dossier([paired(rules, 70, criteria=[gap])])
    assert [each.subject for each in dossier.concerns] == ["Model “constant”", "Model “silent”"]
    assert [line.subject for line in dossier.scorecard if line.status == "pass"] == ["Model “fair”"]


def test_too_few_cases_are_not_tested(records):
    (of_records,) = untested(records).values()
    assert "race “Asian” (too few cases)" in of_records and "Black" not in of_records
    assert "gaps by language, insurance, disability and age" in of_records
    few, rare = scores({"a": TRUTH[:12]}, TRUTH[:12]), np.r_[0, 0, TRUTH.clip(1)]
    assert untested(few)["Rater “a”"].startswith("accuracy against a reference (too few cases)")
    assert make_dossier([few]).audits[0].tested == []
    assert untested(scores({"a": rare}, rare))["Rater “a”"].startswith(
        "cases at level 0 (only 2 scored); gaps"
    )


def test_a_test_counts_only_for_the_same_model_and_version(records):
    by_sex = model(right_level, vary=["sex"])
    by_race = model(right_level, vary=["race=White,Black"], replies="saved")
    assert "gaps by race, language" in untested(by_sex, records)["Model “openai:stand-in”"]
    assert "gaps by language, insurance" in untested(by_sex, by_race)["Model “openai:stand-in”"]
    newer = model(right_level, "stand-in-2026-01-01", vary=["race=White,Black"], replies="fresh")
    apart = untested(by_sex, newer)
    assert "gaps by race, language" in apart["Model “openai:stand-in” of audit 1"]
    assert "gaps by sex, language" in apart["Model “openai:stand-in” of audit 2"]
    assert (
        "of audit 2: version stand-in-2026-01-01"
        in rows(first_page(make_dossier([by_sex, newer])).about)[1][1]
    )


def test_a_group_that_one_audit_had_too_few_of_is_tested_if_another_had_enough(records):
    race = records.attributes["race"]
    enough = replace(race, groups=race.groups | {"Asian": race.groups["Black"]})
    (together,) = untested(records, replace(records, attributes={"race": enough})).values()
    assert "Asian" not in together


def test_what_an_earlier_audit_of_a_model_found_in_the_records_is_not_the_models(records):
    earlier = replace(
        records,
        interval="fixed_rater",
        rater="openai:m",
        provenance=replace(records.provenance, version="1.1.0"),
    )
    judged = apply_criteria(earlier, [{"measure": "attributes.race.groups.Black.mean_shift", "at_most": 1}])
    dossier = make_dossier([judged])
    assert {line.subject: line.status for line in dossier.scorecard} == {
        "Model “openai:m”": "no_criteria",
        "The records": "pass",
    }
    assert (
        dossier.audits[0].tested == ["gaps by sex"] and "gaps by race" in untested(judged)["Model “openai:m”"]
    )


def test_a_column_of_another_table_is_another_rater_though_it_has_the_same_name():
    by_sex = scores({"a": TRUTH}, columns={"sex": np.repeat(["f", "m"], 60)}, groups=["sex"])
    found = untested(by_sex, scores({"a": NARROW}))
    assert found["Rater “a” of audit 1"].startswith("gaps by race")
    assert found["Rater “a” of audit 2"].startswith("gaps by sex, race")


def test_dates_come_from_the_audit_and_earlier_releases_have_none(records):
    listed = rows(first_page(make_dossier([records, *EARLIER])).audits)
    assert listed[0][-2:] == ["2025-01 to\n2025-08", str(date.today())]
    assert [row[-2:] for row in listed[1:]] == [["not recorded"] * 2] * 5


def test_the_command_needs_no_option_and_leaves_the_decision_blank():
    said = " ".join(dossier_command(*EARLIER).split())
    assert all(
        f"{field}: ____" in said for field in ("Intended use", "Owner", "Decision", "Actions", "Review date")
    )
    assert (
        "Synthetic data in audits 1 and 2" in said
        and "Warning, which blocks a pass: This audit was made by" in said
    )
    assert "made by an earlier verdict rule" in said and str(date.today()) not in said


def test_the_command_gives_the_json_of_python_with_what_was_typed(judged, tmp_path):
    save_audit(judged, file := tmp_path / "audit.json")
    typed = [
        "--owner",
        "Quality lead",
        "--action",
        "Retrain",
        "--action",
        "Audit again",
        "--review-date",
        "2027-03-01",
    ]
    found = json.loads(dossier_command(file, "--json", *typed))
    same = make_dossier(
        [judged], owner="Quality lead", actions=["Retrain", "Audit again"], review_date=date(2027, 3, 1)
    )
    assert found == json.loads(json.dumps(same.json()))
    assert (found["decision"], found["actions"], found["status"]) == ("", ["Retrain", "Audit again"], "fail")
    assert found["audits"][0]["methods"].startswith("We audited 120 cases")


def test_no_audit_or_a_mapping_makes_no_dossier():
    with pytest.raises(InputError, match="at least one audit"):
        make_dossier([])
    with pytest.raises(InputError, match="a calibration mapping, not an audit"):
        make_dossier([ROOT / "tests/format_1/mapping.json"])


def test_many_raters_share_lines_and_every_failing_one_is_named():
    raters = {f"good {k}": TRUTH.copy() for k in range(6)} | {f"bad {k}": NARROW.copy() for k in range(6)}
    page = first_page(make_dossier([scores(raters, criteria=[NEAR, LOWEST])]))
    assert len(rows(page.scorecard)) == 8 and len(rows(page.concerns)) == 2
    for named in (
        " ".join(row[1] for row in rows(page.scorecard) if row[0] == "Fail"),
        rows(page.concerns)[0][0],
    ):
        assert re.findall(r"“(\w+) \d”", named) == ["bad"] * 6


def test_the_slides_have_the_scorecard_each_audit_and_a_blank_decision(judged, tmp_path):
    save_audit(judged, file := tmp_path / "audit.json")
    dossier_command(
        file, EARLIER[2], "--slides", deck := tmp_path / "dossier.pptx", "--owner", "Quality lead"
    )
    slides = list(Presentation(deck).slides)
    cells = [
        [cell.text for shape in slide.shapes if shape.has_table for cell in shape.table.iter_cells()]
        for slide in slides
    ]
    assert slides[2].shapes.title.text == "Criteria: 1 failed, 1 undecided, 2 passed"
    assert (
        "Lowest scores caught (level 0): at least 90%" in cells[2]
        and "No criteria" in cells[2]
        and "Fail: 0.0% (0.0 to 16.1)" in cells[2]
    )
    assert cells[-1][2:6] == ["Owner", "Quality lead", "Decision", "_" * 24]
    topics = " ".join(shape.text for slide in slides for shape in slide.shapes if shape.has_text_frame)
    assert "AUDIT 1: WHAT WAS FOUND" in topics and "AUDIT 2: WHAT WAS FOUND" in topics


def test_the_speakers_notes_are_whole_sentences_about_the_rows_on_their_slide(judged, records):
    both = paired({"a": lambda item, _: 1 + item % 5, "b": lambda item, _: 1 + item % 4})
    dossier = make_dossier(
        [judged, records, both, scores({"c": TRUTH})], owner="Quality lead", actions=["Audit again."]
    )
    talk = [slide for slide in dossier_talk(dossier) if not slide.topic.startswith("Audit ")]
    about, audits, scorecard, rest_of_it, missed, problems, not_tested, decision = (
        " ".join(s.notes) for s in talk
    )
    assert "The intended use has not been filled in." in about
    assert "Audit 3 is about model “a” and model “b”. It tested gaps by sex. It used 40 items in" in audits
    assert "The data date from 2025-01 to 2025-08." in audits
    failed = "In audit 1, rater “narrow” failed “Lowest scores caught (level 0): at least 90%”. The figure found is 0.0% ("
    assert failed in scorecard and failed not in rest_of_it
    assert rest_of_it.count("In audit") == len(talk[3].picture.frame) == 1
    assert "Audit 1 counted the cases that the reference puts at levels 0–3. Rater “" in missed
    assert f"Audit 2 found a problem with the records in “data frame”. {records.findings[0].text}" in problems
    assert "For model “a” and model “b”, the audits did not test accuracy against a reference; " in not_tested
    assert (
        "The owner is “Quality lead”. The decision has not been filled in. Action 1 is “Audit again”."
        in decision
    )
    assert not re.search(
        r"___|, in audit \d: |Dates: ", " ".join(note for slide in talk for note in slide.notes)
    )


def test_the_first_page_counts_the_worst_cases_missed_though_that_is_no_finding(records):
    some = np.where((TRUTH == 3) & (np.arange(120) < 30), 4, TRUTH)
    audit = scores({"exact": TRUTH, "some": np.r_[np.nan, some[1:]]}, cutoff=3)
    assert "misses_worst" not in [finding.code for finding in audit.findings]
    dossier = make_dossier([audit, model(right_level), records], model_version="7")
    page = first_page(dossier)
    assert rows(page.missed) == [
        [
            "Cases that the reference puts at levels 0–3",
            "Rater “some” missed 5 of 79, and left 1 more unscored; Rater “exact” missed 0 of 80",
            "1",
        ],
        ["Urgent patients (levels 1–2)", "Model “openai:stand-in” missed 0 of 16", "2"],
    ]
    assert "Version 7. Model “openai:stand-in”: version" in dossier_summary(dossier)
    assert page.concerns.caption.startswith("The other tests found no clear problem")
    assert "referrals missed" not in dossier_summary(make_dossier([records])).lower()


def test_a_slide_names_a_subjects_audit_once():
    talk = dossier_talk(make_dossier([scores({"a": NARROW}), scores({"a": TRUTH})]))
    first_page_slides = [slide for slide in talk if not slide.topic.startswith("Audit ")]
    cells = [cell for slide in first_page_slides for cell in slide.picture.frame.to_numpy().ravel()]
    assert "Rater “a”, in audit 1" in cells and not re.search(r"of audit \d, in audit", " ".join(cells))


def test_the_urgent_patients_missed_come_right_under_a_models_headline():
    audit = model(lambda call: max(int(right_level(call)), 2), cases=100)
    presenter = present(audit)
    assert len(audit.findings) > 1 and "urgent patients" not in presenter.headline()
    assert presenter.further_findings()[0].startswith("“openai:stand-in” missed 0 of 40 urgent patients")


@pytest.mark.parametrize(
    ("before", "after", "problems"), [(0.9, 0.3, ["mean_gap"]), (0.3, 0.9, ["mean_gap", "trend"])]
)
def test_a_gap_that_changed_is_a_problem_of_its_own_only_if_it_widened(records, before, after, problems):
    sizes = {"before": before, "after": after, "change": after - before}
    gaps = {name: Estimate(size, size - 0.1, size + 0.1) for name, size in sizes.items()}
    day, moved = ChangeDate("2025-05-01", 3.5, 200, 200, 0), [Check("trend", 0.001)]
    audit = with_triage_findings(replace(records, change_at=day, clear_checks=moved, **gaps))
    assert [finding.code for finding in audit.findings] == ["mean_gap", "trend"]
    assert [each.code for each in make_dossier([audit]).concerns] == problems


def test_a_warning_that_names_one_rater_is_not_laid_on_the_others():
    dossier = make_dossier([ROOT / "tests/format_2/scores.json"])
    warned = {concern.subject for concern in dossier.concerns if "falls as the reference" in concern.text}
    assert warned == {"Rater “reversed”"}
