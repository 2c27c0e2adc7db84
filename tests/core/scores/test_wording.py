"""What the score audit says and shows."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation

import audit_core
from audit_core.notice import Notice
from audit_core.scale import Scale
from audit_core.scores import audit_arrays
from audit_core.scores.audit import audit_scores
from audit_core.scores.calibrate import apply_mapping
from audit_core.scores.ratings import Ratings
from audit_core.scores.results import View
from audit_core.scores.view import with_view, with_worst_end
from benchmarks.scores_study import Cases, codes
from rater_audit import saved
from rater_audit.audits.calibrated_scores import with_calibrated
from rater_audit.report.blocks import Chart, Grid, Text
from rater_audit.report.html_report import report
from rater_audit.report.outline import present
from rater_audit.report.scores.sentences import about_rater, certainty
from rater_audit.report.terminal import summary
from rater_audit.synthetic.scores import score_table

SCALE = Scale(0, 5)


def audit_of(reference, scores, scale="0-5", **options):
    return audit_arrays(
        reference, scores if isinstance(scores, dict) else {"m": scores}, scale=scale, **options
    )


def section(audit, title):
    (found,) = (part for part in present(audit).own_sections() if part.title == title)
    return found


def texts(part):
    return " ".join([part.summary, *(block.text for block in part.blocks if isinstance(block, Text))])


@pytest.mark.parametrize(
    ("shape", "n", "make", "said"),
    [
        (
            "flat",
            600,
            lambda c: (c.truth, c.whole(pull=0.6, noise=0.5)),
            "“m” avoids the ends of the scale: it put",
        ),
        (
            "bell",
            3000,
            lambda c: (c.whole(), c.truth),
            "gives the ends of the scale less often than the reference:",
        ),
        (
            "flat",
            600,
            lambda c: (c.truth, c.truth.clip(2, 5)),
            "that the reference put at the worst level (0)",
        ),
        (
            "skewed",
            3000,
            lambda c: (c.truth, c.whole(noise=0.8)),
            "leans slightly toward 0, the worse end, by 0.",
        ),
        ("bell", 40, lambda c: (c.truth, c.whole(noise=0.8)), "shows no clear bias, and caught"),
        (
            "flat",
            600,
            lambda c: (c.truth, np.where(c.truth == 2, np.nan, c.truth)),
            "of 600 cases that it scored.",
        ),
        ("flat", 60, lambda c: (c.truth, np.full(60, 3)), "is not shown to follow the reference"),
        (
            "flat",
            60,
            lambda c: (np.full(60, 3), c.truth),
            "cannot be judged, since the reference is the same",
        ),
    ],
)
def test_the_headline_is_one_sentence_that_nothing_withdraws(shape, n, make, said):
    headline = present(audit_of(*make(Cases(n, 0, shape)))).headline()
    assert said in headline
    assert not re.search(r"\. |\b[Bb]ut\b|could|may ", headline)


@pytest.mark.parametrize(("reliability", "blamed"), [(None, False), (0.5, False), (0.95, True)])
def test_a_narrow_rater_is_blamed_only_if_the_reference_is_reliable_enough(reliability, blamed):
    cases = Cases(3000, 0, "bell")
    table = pd.DataFrame({"reference": cases.whole(), "m": cases.truth})
    audit = audit_core.audit_scores(table, raters=["m"], scale="0-5", reference_reliability=reliability)
    presenter, ends = present(audit), table.isin([0, 5]).sum()
    assert (
        f"put {ends['m']} cases at level 0 or 5, where the reference put {ends['reference']}."
        in presenter.headline()
    )
    assert ("avoids" in presenter.headline(), "calibration" in presenter.next_step()) == (blamed, blamed)
    assert (
        ("second clinician" in presenter.next_step())
        == ("reference_noise" in codes(audit.raters["m"]))
        != blamed
    )


def test_every_output_has_the_further_findings_under_the_headline(tmp_path):
    truth = np.arange(6).repeat(50)
    audit = audit_of(truth, {"a": truth, "b": truth.clip(0, 4), "c": truth.clip(1, 4), "d": truth})
    presenter = present(audit)
    assert [finding["code"] for finding in presenter.json()["findings"]] == [
        *("compressed", "misses_worst", "avoids_one_end", "shift")
    ]
    lines = [presenter.headline(), *presenter.further_findings()]
    assert lines == [*(finding.text for finding in audit.findings), "“a” and “d” show no clear bias."]
    audit_core.write_slides(audit, tmp_path / "deck.pptx")
    slides = list(Presentation(tmp_path / "deck.pptx").slides)[2:]
    spoken = " ".join(slide.notes_slide.notes_text_frame.text for slide in slides)
    for output in (" ".join(summary(presenter).split()), report(presenter), spoken):
        places = [output.index(line) for line in lines]
        assert places == sorted(places)


@pytest.mark.parametrize(
    ("outcome", "did", "step"),
    [
        ("refused", "refused", "refusals"),
        ("timed_out", "timed out", "time"),
        ("unreadable", "another format", "prompt"),
    ],
)
@pytest.mark.parametrize("scored", [0, 20])
def test_a_model_that_gave_no_scores_is_told_so(outcome, did, step, scored):
    truth = np.tile(np.arange(6.0), 7)
    scores = np.where(np.arange(42) < scored, truth, np.nan)
    presenter = present(
        audit_scores(Ratings(SCALE, truth, {"m": scores}, failures={"m": {outcome: 42 - scored}}))
    )
    assert did in presenter.headline() and f"on {42 - scored} of the 42 cases" in presenter.headline()
    assert step in presenter.next_step() and "Collect more" not in summary(presenter)
    assert f"{scored} were audited and {42 - scored} left out" in presenter.accounting().summary


def test_a_lean_is_put_in_terms_of_urgency_for_triage():
    cases = Cases(600, 0, "bell")
    table = pd.DataFrame({"ESI_expert": cases.truth, "nurse": cases.whole(shift=0.5)})
    for scale, end, term in (("0-5", "less urgent", "undertriage"), ("5-0", "more urgent", "overtriage")):
        audit = audit_core.audit_scores(table, reference="ESI_expert", raters=["nurse"], scale=scale)
        assert f"leans toward 5, the {end} end ({term})" in audit.findings[-1].text
        assert f"5 as the {end}." in " ".join(present(audit).standing_notes())


def test_a_verdict_on_pooled_ends_says_so():
    audit = audit_of([1, 2, 3, 4] * 20, [2, 2, 3, 3] * 20)
    said = about_rater(audit.raters["m"], audit.scale, "case")
    assert "Taking 0–1 together, it put 0 cases there and the reference 20." in said


def test_the_histogram_shows_what_half_points_hide():
    reference = np.arange(6).repeat(20)
    _, histogram = (
        b
        for b in section(audit_of(reference, reference.clip(0.5, 4.5)), "Findings").blocks
        if isinstance(b, Chart)
    )
    assert [[each.value for each in series.values] for series in histogram.plot.series] == [
        [20] * 6,
        [10, 30, 20, 20, 30, 10],
    ]


@pytest.mark.parametrize(
    ("rater", "code", "caution"),
    [
        (lambda scores: scores * 20, "other_scale", "runs from 0 to 100"),
        (lambda scores: scores / 5, "other_scale", "runs from 0 to 1."),
        (lambda scores: scores.where(scores.between(1, 4)), "unscored_ends", "cases at the ends"),
    ],
)
def test_a_rater_on_another_scale_or_silent_at_the_ends_gets_a_notice(rater, code, caution):
    table = score_table()
    audit = audit_of(table["reference"], rater(table["simulated faithful"]))
    assert code in codes(audit.raters["m"])
    assert any(caution in said for said in audit.provenance.cautions)


def test_no_cost_is_given_while_the_worse_end_is_in_doubt():
    cases = Cases(200, 0)
    ratings = Ratings(
        SCALE, cases.truth, {"m": cases.whole()}, notices=(Notice("direction_unknown", "Which?"),)
    )
    audit = audit_scores(ratings, calibrate=True)
    screening = present(audit).json()["raters"]["m"]["screening"]
    assert (
        screening["cutoff"]
        is screening["missed_per_1000"]["value"]
        is screening["sensitivity"]["value"]
        is None
    )
    assert not section(audit, "Clinical cost").blocks
    assert "per 1,000" not in summary(present(audit))


def test_the_worst_cases_are_judged_once_the_worse_end_is_chosen():
    truth = np.arange(6).repeat(50)
    unknown = (Notice("direction_unknown", "Which?"),)
    audit = audit_scores(Ratings(SCALE, truth, {"m": truth.clip(1, 5)}, notices=unknown))
    assert not audit.raters["m"].has_finding("misses_worst")
    low, high = (with_worst_end(audit, end) for end in ("low", "high"))
    assert (low.raters["m"].verdict, high.raters["m"].verdict) == ("misses_worst", "shifted_up")
    assert (low.notices, low.raters["m"].screening.cutoff, high.raters["m"].screening.cutoff) == ([], 3, 2)


@pytest.mark.parametrize("n", [12, 40])
def test_an_undecided_result_says_how_many_more_cases(n):
    cases = Cases(n, 0, "bell")
    said = present(audit_of(cases.truth, cases.whole(noise=0.8))).next_step()
    assert re.search(r"Collect more cases\. About [\d,]+ more cases", said)


def test_a_rater_too_noisy_to_plan_for_is_told_once_to_collect_more():
    cases = Cases(40, 0)
    said = present(audit_of(cases.truth, cases.whole(noise=2))).next_step()
    assert "Collect more cases. The cases at the ends of the scale matter most." in said


def test_calibration_says_what_gets_worse():
    """A harsh rater refers nearly everyone who should be. Correcting it lowers its error and misses more."""
    cases = Cases(2000, 0)
    audit = audit_of(cases.truth, cases.whole(shift=-0.9), calibrate=True)
    said = section(audit, "Calibrate").summary
    assert "helps" not in said
    assert "missed referrals" in said.partition("Worse:")[2].partition("Better:")[0]
    assert "average miss" in said.partition("Better:")[2]


def test_calibration_that_only_helps_says_so():
    reference = np.arange(6).repeat(50)
    said = section(audit_of(reference, 1.1 + 0.5 * reference, calibrate=True), "Calibrate").summary
    assert said.startswith("Quantile matching helps “m”: ends caught 0% → 100%")


def test_the_mapping_is_shown_and_the_corrected_scores_follow_it():
    cases = Cases(80, 0)
    ratings = Ratings(SCALE, cases.truth, {"m": cases.fractional(pull=0.6)})
    audit, table = audit_scores(ratings, calibrate=True), with_calibrated(ratings, ["m"], 0)
    calibrated = audit.raters["m"].calibrated
    mapping = calibrated.calibration.mapping
    assert (
        table["m: after quantile matching"].astype(int).tolist()
        == apply_mapping(mapping, ratings.scores["m"]).tolist()
    )
    held_out = table["m: held-out check of quantile matching (not for use)"].astype(int)
    assert abs(held_out - cases.truth).mean() == pytest.approx(calibrated.mae.value)
    (shown,) = (
        b.frame for b in section(audit, "Calibrate").blocks if isinstance(b, Grid) and "mapping" in b.title
    )
    assert shown["Quantile matching"][1] == f"{mapping.cuts[0]:.2f} to {mapping.cuts[1]:.2f}"


def test_calibration_is_a_trade_if_one_worst_case_is_lost():
    """The rater catches every 0, and also gives 0 to a few others. Matching the counts loses one."""
    reference = np.arange(6).repeat(50)
    scores = 0.4 + 0.6 * reference + np.linspace(0, 0.01, 300)
    scores[0], scores[50] = 0.49, 0.3
    audit = audit_of(reference, scores, calibrate=True)
    said = section(with_view(audit, View(method="quantile")), "Calibrate").summary
    assert "is a trade" in said and "Worse: worst cases caught 100% → 98%" in said


def test_one_method_of_calibration_is_shown_and_the_other_on_request():
    cases = Cases(600, 0)
    audit = audit_of(cases.truth, cases.fractional(pull=0.5, noise=0.7), calibrate=True)
    assert (
        audit.raters["m"].calibrated.lowest.recall.low
        > audit.raters["m"].calibrated_isotonic.lowest.recall.high
    )
    for method, title in ((None, "Quantile matching"), ("isotonic", "Isotonic regression")):
        shown = section(with_view(audit, View(method=method)), "Calibrate")
        assert shown.summary.startswith(title)
        assert list(shown.blocks[0].frame.columns) == ["Measure", "Before", title]


def test_a_rater_that_never_gives_an_end_does_not_only_pass():
    cases = Cases(600, 0)
    audit = audit_of({name: cases.whole() for name in "ABC"}, cases.truth.clip(1, 4))
    lowest = sum(audit.raters["m"].confusion[0])
    assert audit.raters["m"].replacement.passes
    assert "avoids the ends" in present(audit).headline()
    assert f"It missed {lowest} of {lowest} of the lowest" in section(audit, "Replacement test").summary


def test_a_pass_states_its_margin_and_both_errors():
    """Each member is off in its own 3% of the cases, and the rater in another 9%."""
    truth, place = np.tile(np.arange(5.0), 200), np.arange(1000) // 30
    panel = {name: truth + (place == k) for k, name in enumerate("ABC")}
    rater = truth + np.isin(place, (3, 4, 5))
    assert section(audit_of(panel, rater), "Replacement test").summary.startswith(
        "“m” passes the replacement test at a margin of 0.2. It misses the other members by 0.12 levels on average, "
        "and a member does by 0.06."
    )
    two = audit_of({name: panel[name] for name in "AB"}, truth)
    assert two.raters["m"].replacement.winning_rate == 1 and not two.raters["m"].replacement.passes
    criteria = [{"measure": "replacement.winning_rate", "at_least": 0.5}]
    assert audit_core.apply_criteria(two, criteria).criteria[0].status == "undecided"


@pytest.mark.parametrize(("noise", "said"), [(0.5, "3 members agree well"), (5, "3 members hardly agree")])
def test_a_panel_needs_no_rater(noise, said):
    cases = Cases(200, 0)
    audit = audit_of({name: cases.whole(noise=noise) for name in "ABC"}, {}, calibrate=True)
    presenter = present(saved.load_audit(saved.dump(audit), "saved"))
    data = json.loads(json.dumps(presenter.json(), allow_nan=False))
    assert (data["raters"], data["panel"]["members"]) == ({}, ["A", "B", "C"])
    assert all(said in output for output in (data["finding"], summary(presenter)))
    assert "Each member against the rest" in report(presenter)


def test_many_raters_give_one_overview_and_detail_for_those_chosen():
    cases = Cases(300, 0)
    audit = audit_of(cases.truth, {f"r{i}": cases.whole(pull=1 - i / 50, noise=0.3) for i in range(33)})
    sections = present(audit).own_sections()
    assert sum(isinstance(block, Chart) for part in sections for block in part.blocks) < 10
    assert list(dict.fromkeys(part.tab for part in sections)) == ["Finding", "Decision", "Details"]
    for view, shown in ((View(), 2), (View(raters=("r3",)), 1)):
        pictured = [
            b.rater
            for b in section(replace(audit, view=view), "Findings").blocks
            if isinstance(b, Chart) and b.rater
        ]
        assert len(pictured) == shown
    assert pictured == ["r3"]
    assert len(section(audit, "All raters").blocks[1].frame) == 33


def test_a_gap_between_groups_is_shown_whichever_rater_has_it():
    cases, site = Cases(1000, 0), np.arange(1000) % 2
    raters = {name: cases.whole(pull=0.6) for name in "abc"}
    raters["uneven"] = (cases.unbounded() + site - 0.5).round().clip(0, 5)
    assert (
        "“uneven” scores −0."
        in section(audit_of(cases.truth, raters, groups={"site": site}), "Subgroups").summary
    )


def test_a_birth_date_names_no_group():
    cases = Cases(600, 0)
    born = pd.date_range("1950-01-01", periods=600, freq="17D").strftime("%d/%m/%Y")
    audit = audit_of(cases.truth, cases.whole(), groups={"born": born})
    assert list(audit.raters["m"].by_group["born"]) == ["1950s", "1960s", "1970s"]


def test_a_rater_with_no_score_at_all_is_reported():
    cases = Cases(100, 0)
    raters = {"m": np.full(100, np.nan), "other": cases.whole()}
    audit = audit_of(
        {n: cases.whole() for n in "AB"}, raters, groups={"g": np.arange(100) % 2}, calibrate=True
    )
    assert "None of the 100 cases got a usable score." in summary(present(audit))


def test_only_a_firm_bias_is_called_unlikely_to_be_chance():
    truth = np.arange(6).repeat(200)
    slight = np.where(np.arange(len(truth)) % 10, truth, (truth + 1).clip(0, 5))
    audit = audit_of(truth, {"narrow": truth.clip(1, 4), "slight": slight, "exact": truth})
    assert audit.raters["slight"].verdict == "shifted_up"
    firm = [name for name, r in audit.raters.items() if "unlikely to be chance" in certainty(audit, r)]
    assert firm == ["narrow"]
