"""Criteria are named, limited and reported in a committee's words and units."""

import pytest

from audit_core import apply_criteria
from audit_core.criteria import Criterion
from rater_audit.audits.criteria import offered_measures
from rater_audit.report.criteria_words import asks_for, title_of
from rater_audit.report.outline import present
from tests.dossier.audits import NARROW, paired, scores


@pytest.mark.parametrize(
    ("criterion", "words"),
    [
        (Criterion("accuracy.screening.sensitivity", 0.925), "Urgent patients caught: at least 92.5%"),
        (Criterion("screening.missed_per_1000", None, 5), "Cases missed: at most 5 per 1,000"),
        (Criterion("mean_shift", -0.05, 0.05), "Gap in level: within ±0.05 levels"),
        (Criterion("mean_error", -0.1, 0.25), "Lean (mean error): from −0.1 to 0.25 levels"),
        (Criterion("undertriage", None, 0.07), "Undertriage: at most 7%"),
        (Criterion("undertriage.gap_at_same_level", None, 0.02), "Gap in undertriage: at most 20 per 1,000"),
        (
            Criterion("by_threshold.2.gap", None, 0.01),
            "Gap in urgent ratings (level 2): at most 10 per 1,000",
        ),
        (Criterion("calibrated.mae", None, 0.5), "Average miss (calibrated): at most 0.5 levels"),
        (Criterion("raters.gpt-4.5.exact", 0.6), "Exactly right (gpt-4.5): at least 60%"),
        (
            Criterion("attributes.race.groups.Black.mean_shift", None, 0.1),
            "Gap in level (race Black): at most 0.1 levels",
        ),
        (Criterion("highest.reference_use", 0.1), "Highest reference use: at least 10%"),
    ],
)
def test_a_limit_is_written_in_its_unit(criterion, words):
    assert asks_for(criterion) == words


def test_each_kind_of_audit_is_offered_its_own_few_measures_and_can_be_judged_by_them(records):
    of_scores, of_pairs = scores({"a": NARROW}, calibrate=True), paired({"a": lambda item, _: 1 + item % 5})
    assert len(offered_measures(of_scores)) == 12
    assert list(map(title_of, offered_measures(records))) == [
        "Gap in level",
        "Gap in urgent ratings (level 2)",
        "Gap in level (each group)",
    ]
    assert all(key.startswith("attributes.") for key in offered_measures(of_pairs))
    for audit in of_scores, records, of_pairs:
        offered = offered_measures(audit)
        judged = apply_criteria(audit, [{"measure": key, "at_most": 1} for key in offered])
        assert list(dict.fromkeys(each.criterion.measure for each in judged.criteria)) == offered


def test_the_verdict_table_and_picture_share_words_and_units():
    presenter = present(
        scores({"a": NARROW}, cutoff=0, criteria=[{"measure": "screening.sensitivity", "at_least": 0.9}])
    )
    table, chart = next(section for section in presenter.sections() if section.id == "criteria").blocks
    assert presenter.decision() == "“a” fails the criterion. Failed: “Sensitivity: at least 90%”."
    assert table.frame.to_numpy().tolist() == [
        ["Sensitivity (level 0): at least 90%", "0.0% (0.0 to 16.1)", "Fail"]
    ]
    assert (chart.title, chart.plot.band[0]) == ("Sensitivity: at least 90%", 90)
    assert chart.plot.facets[0].values[0].high == pytest.approx(16.1, abs=0.05)
