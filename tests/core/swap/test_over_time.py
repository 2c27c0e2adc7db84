"""The gap over time, and its change at a date: the estimate, and what is said about it."""

import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from click.testing import CliRunner

from audit_core import apply_criteria, audit_triage, open_audit
from audit_core.estimate import Estimate
from audit_core.swap.cohort import Split
from benchmarks import change_study
from benchmarks.cohorts import give_levels
from benchmarks.finding_cases import audit_model, audit_records
from rater_audit.cli import main
from rater_audit.report.outline import present
from rater_audit.report.swap.course import Course, is_no_harm

DATE = "2024-07-01"


def visits(before, after, count=2400, seed=0):
    """Two years of visits, with these gaps against women on each side of the date."""
    rng = np.random.default_rng(seed)
    day = pd.Timestamp("2023-07-01") + pd.to_timedelta(rng.integers(731, size=count), "D")
    female, pulse = rng.random(count) < 0.5, rng.normal(85, 15, count).round()
    level = give_levels(2.7 - (pulse - 85) / 30, rng, np.where(day < DATE, before, after) * female)
    sex = np.where(female, "F", "M")
    return pd.DataFrame({"visit_date": day.strftime("%Y-%m-%d"), "sex": sex, "pulse": pulse, "esi": level})


def halves(after):
    period = pd.Series(pd.Categorical.from_codes(1 * after, ["first", "second"], ordered=True))
    return {"subgroups": {"half": period}, "period": "half", "split": Split(DATE, 0.5, 1 * after)}


def findings(audit):
    return {finding.code: finding.text for finding in reversed(audit.findings)}


def section(audit, name):
    return next(each for each in present(audit).sections() if each.id == name)


@pytest.fixture(scope="module")
def fall(tmp_path_factory):
    """The table, JSON and saved audit of a fall from 0.45 to 0.15, while a gap of 0.4 opens against one payer."""
    folder, table, rng = tmp_path_factory.mktemp("fall"), visits(0.45, 0.15), np.random.default_rng(1)
    table["payer"] = rng.choice(["private", "public", "self-pay"], len(table))
    opens = (table.payer == "self-pay") & (table.visit_date >= DATE) & (rng.random(len(table)) < 0.4)
    table["esi"] = (table.esi + opens).clip(1, 5)
    table.loc[:11, "visit_date"] = ""
    table.to_csv(folder / "visits.csv", index=False)
    flags = f"--change-at {DATE} --period quarter --attribute payer=private --json --save".split()
    result = CliRunner().invoke(main, ["triage", str(folder / "visits.csv"), *flags, str(folder / "a.json")])
    assert result.exit_code == 0, result.stderr
    return table, json.loads(result.stdout, parse_constant=pytest.fail), open_audit(folder / "a.json")


def test_a_planted_fall_is_estimated_and_said_first_under_the_headline(fall):
    table, found, audit = fall
    assert Estimate(**found["change"]).covers(-0.3) and found["change"]["high"] < 0
    assert audit.change.value == pytest.approx(audit.after.value - audit.before.value)
    counts = audit.change_at
    assert (counts.after, counts.undated) == ((table.visit_date >= DATE).sum(), 12)
    assert counts.before + counts.after + counts.undated == audit.pairs
    first = present(audit).further_findings()[0]
    assert first.startswith(f"The gap against women narrowed from {DATE} on, by {-audit.change.value:.3f} of")
    assert {"code": "trend", "text": first} in found["findings"]


def test_the_headline_gives_the_gap_as_it_stands(fall):
    audit = fall[2]
    assert present(audit).headline().startswith(f"From {DATE} on, women were triaged less urgently")
    assert fall[1]["finding"].endswith(f"by {audit.after.value:.2f} of a level, which is less than before.")


def test_each_group_of_an_attribute_is_followed(fall):
    _, found, audit = fall
    groups = found["attributes"]["payer"]["groups"]
    assert Estimate(**groups["self-pay"]["change"]).covers(0.4)
    assert Estimate(**groups["public"]["change"]).covers(0)
    moved = section(audit, "over_time.payer")
    assert moved.summary.startswith("The gap against “self-pay” patients widened")
    assert moved.summary in [finding.text for finding in audit.findings if finding.code == "trend"]
    points = [point.value for point in moved.blocks[0].plot.series[0].values]
    assert (np.mean(points[:4]), np.mean(points[4:])) == pytest.approx((0, 0.4), abs=0.12)


def test_the_first_picture_is_the_run_chart_with_the_date_and_both_sides(fall):
    audit = fall[2]
    plot = section(audit, "findings").blocks[0].plot
    assert plot.labels[3:5] == ["2024 Q2", "2024 Q3"]
    assert plot.step == (DATE, 3.5, audit.before, audit.after)


def test_the_plain_shares_at_the_urgent_levels_stand_beside_the_gaps(fall):
    table, _, audit = fall
    by_sex, by_payer = ((table.esi <= 2).groupby(table[name]).mean() for name in ("sex", "payer"))
    said = f"Unadjusted, {by_sex['F']:.1%} of women and {by_sex['M']:.1%} of men were given level 1 or 2."
    assert said in [getattr(block, "text", "") for block in section(audit, "findings").blocks]
    shown = section(audit, "attributes").blocks[1].frame["Given level 1 or 2, unadjusted"]
    assert shown[1] == f"{by_payer['self-pay']:.1%} against {by_payer['private']:.1%}"


@pytest.mark.parametrize(("errors_apart", "is_shown"), [(0.5, False), (3, True)])
def test_the_gap_across_sites_shows_only_where_it_differs(fall, errors_apart, is_shown):
    shift = fall[2].mean_shift
    audit = replace(fall[2], across_sites=shift.times(1, errors_apart * (shift.high - shift.low) / 4))
    texts = [getattr(block, "text", "") for block in section(audit, "findings").blocks]
    assert any("Across sites" in text for text in texts) == is_shown


@pytest.mark.parametrize(
    ("before", "after", "headline", "change"),
    [
        (0.5, 0, f"Before {DATE}, women were triaged less", "The gap against women narrowed"),
        (0, 0.5, f"From {DATE} on, women were triaged less", "The gap against women widened"),
        (0.3, 0.3, "Women were triaged less", "No clear change in the gap against women"),
    ],
)
def test_a_pooled_gap_does_not_stand_for_one_that_closed_or_opened(before, after, headline, change):
    audit = audit_triage(visits(before, after, 1000), change_at=DATE)
    assert present(audit).headline().startswith(headline)
    assert present(audit).further_findings()[0].startswith(change)
    assert ("trend" in findings(audit)) == (before != after)


def judged(audit, measure, limit):
    (judgement,) = apply_criteria(
        audit, [{"measure": measure, "at_least": -limit, "at_most": limit}]
    ).criteria
    return judgement.status, judgement.reason


def test_gaps_that_cancel_over_time_are_a_turn_and_no_pass():
    rng = np.random.default_rng(0)
    female, after = rng.random((2, 800)) < 0.5
    level = give_levels(np.full(800, 3), rng, 0.4 * (female != after))
    audit = audit_records(level, female, {"pulse": rng.normal(size=800)}, **halves(after))
    before, since = audit.before.value, -audit.after.value
    assert audit.verdict == "no_clear_gap" and not is_no_harm(audit, audit.findings[0])
    assert (
        present(audit)
        .headline()
        .startswith(
            f"The gap turned against men from {DATE} on: the estimate went from {before:.2f} of a level against women "
            f"to {since:.2f} of a level against men, a swing of {before + since:.3f}"
        )
    )
    assert re.match(
        f"The gap against women was {before:.3f}.*against men was {since:.3f}", Course(audit).sides()
    )
    status, reason = judged(audit, "mean_shift", 0.2)
    assert status == "fail" and f"the gap from {DATE} on is −{since:.3f}" in reason
    assert (judged(audit, "mean_shift", 1)[0], judged(audit, "net_gap", 0.9)[0]) == ("pass", "undecided")


def test_a_groups_criterion_follows_its_latest_gap_and_a_narrowed_gap_is_no_harm(fall):
    audit, gap = fall[2], fall[2].group("payer", "self-pay")
    limit = gap.mean_shift.high + 0.001
    assert gap.after.high > limit
    assert judged(audit, "attributes.payer.groups.self-pay.mean_shift", limit)[0] != "pass"
    assert judged(audit, "attributes.payer.groups.public.mean_shift", limit) == ("pass", "")
    assert [each.text[:30] for each in audit.findings if is_no_harm(audit, each)] == [
        "The gap against women narrowed"
    ]


def test_a_trend_does_not_pass_for_a_change_that_has_too_few_visits():
    audit = audit_triage(visits(0, 0.6, 800), change_at="2025-05-15")
    assert audit.change == audit.after == Estimate()
    assert present(audit).headline().endswith("visits, over the whole period.")
    assert present(audit).further_findings()[0].startswith("Too few visits to tell whether the gap")
    assert findings(audit)["trend"].endswith("which says nothing about 2025-05-15.")
    status, reason = judged(audit, "mean_shift", audit.mean_shift.high + 0.01)
    assert status != "pass" and "the gap in 2025 Q2 is" in reason


@pytest.mark.parametrize("design", ["plain", "returning patients", "weights"])
def test_the_change_is_the_interaction_of_least_squares(design):
    rng = np.random.default_rng(0)
    patient, after = pd.factorize(rng.integers(400, size=2000))[0], rng.random(2000) < 0.4
    female, kind = patient % 2 == 1, rng.binomial(2, 0.3 + 0.2 * (patient % 2) + 0.2 * after)
    habit = rng.normal(0, 0.5, 400)[patient] * (design == "returning patients")
    level = give_levels(2 + 0.6 * kind + habit + 0.3 * female * ~after - 0.5 * after * (kind == 1), rng)
    weight = rng.uniform(1, 5, 2000) if design == "weights" else np.ones(2000)
    ours = audit_records(
        level, female, {"kind": kind.astype(str)}, cluster=patient, survey_weight=weight, **halves(after)
    ).change
    columns = np.column_stack([female * after, female, np.eye(6)[kind + 3 * after]])
    theirs = sm.WLS(level, columns, weight).fit(cov_type="cluster", cov_kwds={"groups": patient})
    assert ours.value == pytest.approx(
        theirs.params[0], abs=theirs.bse[0] / 4
    )  # the folds add a little noise
    assert ours.high - ours.value == pytest.approx(1.96 * theirs.bse[0], rel=0.06)


def test_a_large_gap_on_one_side_does_not_leak_to_the_other_through_many_columns():
    """One fit of these 300 codes over both sides would miss the change by a sixth."""
    rng = np.random.default_rng(0)
    female, after, payer = rng.random((3, 1500)) < 0.5
    audit = audit_records(
        1 + 2 * (female & ~after) + 1 * (payer & after),
        female,
        {"code": rng.integers(300, size=1500).astype(str)},
        attributes={"payer": (pd.Series(payer).astype(str), "False")},
        **halves(after),
    )
    assert (audit.before.value, audit.after.value) == pytest.approx((2, 0), abs=0.08)
    assert audit.group("payer", "True").change.value == pytest.approx(1, abs=0.03)


def test_a_models_change_is_the_difference_of_its_mean_shifts():
    rng = np.random.default_rng(0)
    female, after = rng.random((2, 600)) < 0.5
    shift, as_male = 1 * (rng.random(600) < np.where(after, 0.1, 0.4)), np.full(600, 3)
    audit = audit_model(female, as_male + shift, as_male, as_male + shift * female, **halves(after))
    theirs = sm.OLS(shift, sm.add_constant(1.0 * after)).fit(cov_type="HC1").conf_int()[1]
    assert (audit.change.low, audit.change.high) == pytest.approx(tuple(theirs), abs=0.002)
    assert "trend" in findings(audit)


def test_other_patients_and_other_habits_after_the_date_are_no_change():
    audit = change_study.all_but_the_gap_changes(0, 5000).audit
    assert audit.change.covers(0) and audit.change.high - audit.change.low < 0.2
    assert "trend" not in findings(audit)


def test_the_overall_gap_compares_visits_on_the_same_side_of_the_date():
    """More women come after the date, when all levels ease. That raises no question about the date's column."""
    table = visits(0, 0, 1500)
    after, female = table.visit_date >= DATE, table.sex == "F"
    kept = (table.index % 2 == 0) | (after == female)
    table["esi"] = (table.esi + after).clip(1, 5)
    audit = audit_triage(table[kept], change_at=DATE)
    theirs = sm.OLS(
        table.esi[kept], sm.add_constant(np.column_stack([female, after, table.pulse])[kept])
    ).fit()
    assert audit.mean_shift.value == pytest.approx(theirs.params.iloc[1], abs=0.02)
    assert audit.raw_difference.value > audit.mean_shift.value + 0.2


def test_the_intervals_of_a_few_seeded_cohorts_cover_the_planted_fall():
    changes = [change_study.two_thirds_fall(seed).audit.change for seed in range(5)]
    assert sum(change.covers(-0.2) and change.high - change.low < 0.55 for change in changes) >= 4
    assert np.mean([change.value for change in changes]) == pytest.approx(-0.2, abs=0.08)


def test_the_manuals_example_is_what_the_command_prints(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[3])
    page = Path("docs/over-time.md").read_text("utf-8")
    printed = (
        CliRunner().invoke(main, shlex.split(re.search("^rater-audit (.*)", page, re.MULTILINE)[1])).stdout
    )
    quotes = re.findall("^> (.*)", page, re.MULTILINE)
    assert quotes and [quote for quote in quotes if quote not in " ".join(printed.split())] == []
