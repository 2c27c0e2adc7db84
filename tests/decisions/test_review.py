"""The review rule, from an audit to a worklist."""

import io

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation

import audit_core
from rater_audit.report.outline import present
from rater_audit.study.apply.scores import MOST_PROBABLE
from tests.model.stand_ins import chosen, right_level, serving, vignettes
from tests.test_command_line import as_json, run

TARGETS = ("--review-sensitivity", 0.9, "--review-specificity", 0.9)
OPTIONS = {"reference": "truth", "raters": "judge", "review_sensitivity": 0.9, "review_specificity": 0.9}


def counted(*rows):
    """A table with so many cases for each reference and score."""
    table = pd.DataFrame(rows, columns=["truth", "judge", "times"])
    return table.loc[table.index.repeat(table.times), ["truth", "judge"]].reset_index(drop=True)


# Half of the cases need referral. The rater alone misses the 40 at 4, and wrongly refers the 50 at 3.
KNOWN = counted((1, 1, 160), (3, 4, 40), (4, 3, 50), (5, 5, 150))


def summary(audit):
    return next(section.summary for section in present(audit).sections() if section.id == "review")


def worklist(mapping, table, *flags):
    return pd.read_csv(io.StringIO(run("apply-mapping", mapping, table, *flags).stdout))


@pytest.mark.parametrize(
    ("scale", "cutoff", "table", "band"), [("0-5", 3, KNOWN, "3 to 4"), ("5-0", 2, 5 - KNOWN, "1 to 2")]
)
def test_the_rule_is_said_in_one_sentence_in_either_direction(scale, cutoff, table, band):
    audit = audit_core.audit_scores(table, scale=scale, cutoff=cutoff, **OPTIONS)
    review = audit.raters["judge"].review
    assert (review.share_reviewed.value, review.sensitivity.value, review.specificity.value) == (0.225, 1, 1)
    assert summary(audit) == (
        f"Have a clinician check scores from {band}, which is 22% of cases; missed referrals fall from 100 to 0 in 1,000."
    )


def test_the_workload_follows_the_prevalence():
    audit = audit_core.audit_scores(KNOWN, scale="0-5", prevalence=0.1, **OPTIONS)
    assert audit.raters["judge"].review.share_reviewed.value == pytest.approx(0.1 * 0.2 + 0.9 * 0.25)


def test_the_mapping_gives_the_worklist(tmp_path):
    KNOWN.to_csv(table := tmp_path / "t.csv", index=False)
    run("scores", table, "--reference", "truth", "--scale", "0-5", *TARGETS, "--mapping", tmp_path / "m.json")
    (new := tmp_path / "new.csv").write_text("action,judge\na,2\nb,3\nc,4\nd,5\ne,\nf,99\n")
    found = worklist(tmp_path / "m.json", new)
    assert found["action"].tolist() == ["refer", "review", "review", "clear", "review", "review"]
    assert found["earlier action"].tolist() == list("abcdef")
    (edited := tmp_path / "e.json").write_text(
        (tmp_path / "m.json").read_text().replace('t": 4.0', 't": 2.0')
    )
    assert "wrong order" in run("apply-mapping", edited, new, status=2).stderr


@pytest.mark.parametrize(("copies", "reason"), [(1, "the rater scored 20."), (5, "100, which count as 20")])
def test_too_few_referrals_clear_no_one(copies, reason):
    table = counted((1, 1, 20), (4, 4, 100), (5, 5, 100))
    table = pd.concat([table.assign(patient=table.index)] * copies, ignore_index=True)
    audit = audit_core.audit_scores(
        table.assign(visit=table.index), scale="0-5", cluster="patient", **OPTIONS
    )
    review = audit.raters["judge"].review
    assert (review.rule.clear_past, review.rule.refer_past) == (None, 4)
    assert review.share_reviewed.value == pytest.approx(200 / 220)
    assert summary(audit).startswith("No score clears a case")
    assert "takes 29 cases" in summary(audit) and reason in summary(audit) and "fall" not in summary(audit)


def test_an_unscored_case_is_work_for_the_clinician():
    table = pd.concat(
        [counted((1, 1, 95), (5, 5, 95)), counted((1, None, 5), (5, None, 5))], ignore_index=True
    )
    audit = audit_core.audit_scores(table, scale="0-5", **OPTIONS)
    assert summary(audit).startswith(
        "Have a clinician check every unscored case, which is 5% of cases; refer scores of 3 or below and clear the rest"
    )


def test_there_is_no_rule_until_the_worse_end_is_known(tmp_path):
    KNOWN.to_csv(table := tmp_path / "t.csv", index=False)
    found = as_json("scores", table, "--reference", "truth", *TARGETS, "--save", tmp_path / "a.json")
    review = found["raters"]["judge"]["review"]
    assert review["rule"] is review["sensitivity"]["value"] is None and "which end" in review["limits"][0]
    found = as_json("open", tmp_path / "a.json", "--worst", "low", "--cutoff", 3)
    assert found["raters"]["judge"]["review"]["share_reviewed"]["value"] == 0.225


def test_there_is_no_rule_at_a_guessed_cutoff():
    audit = audit_core.audit_scores(KNOWN, scale="1-5", **OPTIONS)
    assert audit.raters["judge"].review.rule is None and "choose the cut-off" in summary(audit)


def test_one_target_is_refused():
    with pytest.raises(audit_core.InputError, match="both targets"):
        audit_core.audit_scores(KNOWN, review_sensitivity=0.9)


def test_level_probabilities_cut_the_workload_and_survive_saving(tmp_path):
    rng = np.random.default_rng(0)
    truth = rng.integers(1, 5, 600)
    weights = np.exp(-((np.arange(1, 5) - rng.normal(2.5 + 0.5 * (truth - 2.5), 0.45)[:, None]) ** 2))
    table = pd.DataFrame(weights / weights.sum(axis=1, keepdims=True), columns=["p1", "p2", "p3", "p4"])
    table = table.assign(truth=truth, judge=weights.argmax(axis=1) + 1)
    audit = audit_core.audit_scores(
        table, scale="1-4", cutoff=2, probabilities=["p1", "p2", "p3", "p4"], **OPTIONS
    )
    whole, finer = audit.raters["judge"].review, audit.raters[MOST_PROBABLE].review
    assert finer.share_reviewed.value < whole.share_reviewed.value - 0.3
    audit_core.save_audit(audit, tmp_path / "a.json")
    assert "check expected levels from" in run("open", tmp_path / "a.json", "--detail", MOST_PROBABLE).stdout
    reopened = as_json("open", tmp_path / "a.json")["raters"][MOST_PROBABLE]["review"]
    assert reopened["share_reviewed"]["value"] == finer.share_reviewed.value


def test_the_rule_is_judged_and_presented(tmp_path):
    criteria = [
        {"measure": "review.sensitivity", "at_least": 0.9},
        {"measure": "review.share_reviewed", "at_most": 0.1},
    ]
    audit = audit_core.audit_scores(KNOWN, scale="0-5", criteria=criteria, **OPTIONS)
    assert [judged.status for judged in audit.criteria] == ["pass", "fail"]
    audit_core.write_report(audit, tmp_path / "r.html")
    assert summary(audit) in (tmp_path / "r.html").read_text("utf-8")
    audit_core.write_slides(audit, tmp_path / "s.pptx")
    shapes = [shape for slide in Presentation(tmp_path / "s.pptx").slides for shape in slide.shapes]
    drawn = {series.name for shape in shapes if shape.has_chart for series in shape.chart.plots[0].series}
    assert {"The rater alone", "The chosen rule"} <= drawn


def test_a_model_has_a_rule_and_a_mapping(tmp_path):
    vignettes(100).to_csv(cases := tmp_path / "cases.csv", index=False)
    with serving(
        lambda call: 3 if right_level(call) == 2 and chosen(call, 0.5) else right_level(call)
    ) as server:
        command = ("model", cases, "--rater", "openai:stand-in", "--base-url", server.url, "--repeats", 2)
        files = ("--mapping", tmp_path / "m.json", "--save", tmp_path / "a.json")
        found = as_json(*command, *TARGETS, *files)["raters"]["openai:stand-in"]
    assert (
        found["review"]["sensitivity"]["value"] == 1 > found["accuracy"]["screening"]["sensitivity"]["value"]
    )
    (new := tmp_path / "new.csv").write_text("level\n2\n3\n4\n")
    assert worklist(tmp_path / "m.json", new, "--rater", "level")["action"].tolist() == [
        "refer",
        "review",
        "clear",
    ]
    stricter = as_json("open", tmp_path / "a.json", "--review-sensitivity", 0.99, *TARGETS[2:])
    assert stricter["raters"]["openai:stand-in"]["review"]["rule"]["clear_past"] is None


def test_a_rule_that_misses_more_than_the_rater_alone_says_so():
    table = counted((1, 1, 196), (3, 3, 4), (4, 3, 100), (5, 5, 100))
    assert summary(audit_core.audit_scores(table, scale="0-5", **OPTIONS)).endswith(
        "missed referrals rise from 0 to 10 in 1,000; false referrals fall from 250 to 0 in 1,000."
    )
