"""Comparing saved audits of every kind and release, and what the result says."""

import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import audit_core
from audit_core import InputError, audit_paired, audit_scores, audit_triage, compare_audits
from audit_core.estimate import Estimate
from benchmarks import comparing
from rater_audit.cli import main
from rater_audit.report.comparison.presenter import ComparisonPresenter
from rater_audit.report.slides import talk
from rater_audit.report.slides.slide import FINDING
from rater_audit.study.apply.bands import WITHHELD
from tests.mock_llm import Refusal
from tests.model.stand_ins import audited, right_level, vignettes

TESTS = Path(__file__).parents[1]
RNG = np.random.default_rng(0)
CASES = comparing.score_cases(300, RNG).assign(
    id=[f"MRN{number}X" for number in RNG.integers(10**8, size=300)]
)
V1, V2 = (comparing.scored(CASES, pull, RNG) for pull in (0, 0.35))
ITEMS = comparing.visits(300, RNG).assign(id=range(300))


def scores(table, **options):
    return audit_scores(table, **{"reference": "reference", "scale": "0-5"} | options)


def paired(gap, comparator="male", scale="1-5", items=ITEMS):
    table = comparing.in_both_versions(items, gap, np.random.default_rng(int(100 * gap)))
    return audit_paired(table, item="id", attributes={"sex": comparator}, level="level", scale=scale)


def compare(*arguments):
    return CliRunner().invoke(main, ["compare", *map(str, arguments)])


def verdicts(comparison):
    return {change.measure: change.verdict for change in comparison.changes}


def headline(comparison):
    return ComparisonPresenter(comparison).headline()


@pytest.fixture(scope="module")
def first():
    return scores(V1)


def test_a_new_version_in_a_new_export_is_paired_and_its_worst_harm_comes_first(first, tmp_path):
    export = (
        V1.rename(columns={"rater": "v1"})
        .assign(v2=V2["rater"], exported="today")
        .sample(frac=1, random_state=1)
    )
    files = tmp_path / "before.json", tmp_path / "after.json"
    audit_core.save_audit(first, files[0])
    audit_core.save_audit(scores(export, raters="v2"), files[1])
    outputs = "--report", tmp_path / "r.html", "--slides", tmp_path / "s.pptx"
    found = json.loads(compare(*files, "--json", *outputs).stdout)
    mae = next(change for change in found["changes"] if change["measure"] == "mae")
    misses = [(table["rater"] - table["reference"]).abs().mean() for table in (V1, V2)]
    assert [mae[key]["value"] for key in ("before", "after", "change")] == pytest.approx(
        [*misses, np.diff(misses)[0]]
    )
    assert (found["overlap"], mae["rater"], mae["verdict"]) == ("same", "v2", "worse")
    assert found["settings_that_differ"] == [{"setting": "raters", "before": "rater", "after": "v2"}]
    assert found["finding"].startswith("Worse: the share caught at the worst level fell")
    assert found["finding"] in (tmp_path / "r.html").read_text("utf-8") and (tmp_path / "s.pptx").exists()
    assert compare(*files).stdout.startswith("Settings that differ: raters (rater → v2).")
    assert "mrn" + CASES["id"][0][3:-1] not in files[1].read_text().lower()


def test_several_raters_are_matched_by_name_and_the_rest_are_named():
    before, after = scores(V1.assign(old=V2["rater"])), scores(V1.assign(new=V1["rater"].clip(1)))
    comparison = compare_audits(before, after)
    assert (comparison.raters, comparison.only_before, comparison.only_after) == (
        {"rater": "rater"},
        ["old"],
        ["new"],
    )
    assert "Only the later audit has “new”." in ComparisonPresenter(comparison).notices()
    assert "for “old” then “new”," in headline(compare_audits(before, after, raters={"old": "new"}))


@pytest.mark.parametrize(
    ("options", "setting", "blocked", "judged"),
    [
        ({"cutoff": 2}, "cutoff", "screening.sensitivity", "mae"),
        ({"scale": "0-6"}, "scale", "mae", None),
        ({"scale": "5-0"}, "worst end", "screening.sensitivity", "mae"),
        ({"reference": "rater", "raters": "reference"}, "reference", "mae", None),
    ],
)
def test_a_figure_whose_settings_differ_is_no_finding(first, options, setting, blocked, judged):
    comparison = compare_audits(first, scores(V2, **options))
    assert setting in [each.setting for each in comparison.settings_that_differ]
    assert verdicts(comparison)[blocked] == "not_comparable"
    assert (
        verdicts(comparison)[judged] == "worse"
        if judged
        else "No change can be judged" in headline(comparison)
    )


def test_a_seed_and_a_renamed_reference_block_nothing(first):
    comparison = compare_audits(
        first, scores(V2.rename(columns={"reference": "gold"}), reference="gold", seed=5)
    )
    assert [each.setting for each in comparison.settings_that_differ] == ["name of the reference"]
    assert verdicts(comparison)["mae"] == "worse"


def test_unscored_cases_are_a_change_of_their_own(first):
    lazy = scores(V1.assign(rater=V1["rater"].where(V1["rater"] == V1["reference"])))
    assert "the share left unscored rose from 0%" in headline(compare_audits(first, lazy))
    for comparison, verdict in (
        (compare_audits(first, lazy), "worse"),
        (compare_audits(lazy, first), "better"),
    ):
        judged = {
            each.measure: each.verdict for each in comparison.changes if each.verdict in ("worse", "better")
        }
        assert judged == {"unscored_share": verdict} and verdicts(comparison)["mae"] == "not_comparable"


def test_the_same_rater_is_not_called_worse_on_harder_cases():
    narrow = pd.concat([V2] * 2).drop(columns="id")
    comparison = compare_audits(scores(narrow), scores(narrow[narrow["reference"].isin([0, 1, 5])]))
    assert comparison.mix_differs and verdicts(comparison)["mae"] == "changed"
    assert "another mix" in ComparisonPresenter(comparison).warnings()[0]


def test_a_panel_alone_is_compared_by_its_agreement():
    panels = (
        table.assign(other=V1["reference"].clip(1, 4))
        for table in (V1, V2.assign(rater=V2["rater"][::-1].values))
    )
    comparison = compare_audits(
        *(scores(table, reference=["reference", "rater", "other"]) for table in panels)
    )
    assert verdicts(comparison) == {"panel.alpha_ordinal": "worse", "panel.icc": "worse"}


def test_a_gap_and_then_no_clear_gap_is_not_called_a_change():
    others = comparing.visits(40, np.random.default_rng(1)).assign(id=range(40))
    comparison = compare_audits(paired(0.15), paired(0.1, items=others))
    gap = comparison.changes[0]
    assert gap.before.above(0) and gap.after.covers(0) and not comparison.paired
    assert headline(comparison).startswith("No change is clear. The gap between women and men went from")
    assert "no evidence of a change" in ComparisonPresenter(comparison).further_findings()[0]


@pytest.mark.parametrize("options", [{"comparator": "female"}, {"scale": "5-1"}])
def test_a_gap_with_another_sign_is_not_called_a_change(options):
    comparison = compare_audits(paired(0.4), paired(0.4, **options))
    assert comparison.settings_that_differ and not comparison.clear_changes
    assert all(change.change.value is None for change in comparison.changes)
    assert "No change can be judged, since the audits differ in" in headline(comparison)


def test_groups_whose_names_are_withheld_are_not_matched_by_their_numbers():
    audit = paired(0.4)
    sex = audit.attributes["sex"]
    numbered = replace(
        audit, attributes={"sex": replace(sex, groups={f"no. 2 {WITHHELD}": sex.groups["female"]})}
    )
    comparison = compare_audits(numbered, numbered)
    assert [(each.verdict, each.change.value) for each in comparison.changes] == [("not_comparable", None)]


def test_a_gap_that_turns_round_is_neither_better_nor_worse():
    table = comparing.in_both_versions(ITEMS, 0.4, np.random.default_rng(1))
    turned = table.assign(sex=table["sex"].map({"female": "M", "male": "F"}))
    after = audit_paired(turned, item="id", attributes={"sex": "M"}, level="level", scale="1-5")
    comparison = compare_audits(paired(0.4), after)
    assert comparison.changes[0].verdict == "changed" and "turned against “M”: it went from +0." in headline(
        comparison
    )


def with_gaps(audit, **gaps):
    """The audit with these groups, each with a gap of that size, in place of its own."""
    sex = audit.attributes["sex"]
    groups = {
        name: replace(sex.groups["female"], mean_shift=Estimate(gap, gap - 0.06, gap + 0.06), sketches={})
        for name, gap in gaps.items()
    }
    return replace(audit, attributes={"sex": replace(sex, groups=groups)})


def test_a_smaller_gap_against_the_other_group_is_not_called_better():
    comparison = compare_audits(with_gaps(paired(0.4), female=0.45), with_gaps(paired(0.4), female=-0.09))
    assert headline(comparison).startswith(
        "The gap between women and men turned against men: it went from +0.45 to −0.09"
    )


def test_a_clear_gap_for_a_relabelled_group_is_the_headline():
    audit = paired(0.4)
    comparison = compare_audits(with_gaps(audit, female=0, nb=0), with_gaps(audit, female=0, nonbinary=0.89))
    presenter = ComparisonPresenter(comparison)
    assert "+0.89 levels (+0.83 to +0.95), against “nonbinary”" in presenter.headline()
    assert any("+0.89 levels" in " ".join(slide.notes) for slide in talk(presenter) if FINDING in slide.topic)
    assert "(nb → nonbinary)" in presenter.preface()
    assert presenter.further_findings()[0].startswith(
        "No change is clear among the figures that can be compared"
    )


def test_audits_in_the_reverse_order_of_their_data_are_asked_about(first):
    spans = ("2025-01", "2025-03"), ("2025-04", "2025-06")
    q1, q2 = (replace(first, provenance=replace(first.provenance, data_span=span)) for span in spans)
    assert "from 2025-04 to 2025-06, audited on" in ComparisonPresenter(compare_audits(q1, q2)).stamp()
    with pytest.raises(InputError, match="Swap them, or confirm"):
        compare_audits(q2, q1)
    assert compare_audits(q2, q1, confirm="order").changes
    assert "one and the same audit" in ComparisonPresenter(compare_audits(q1, q1)).next_step()


def test_one_model_of_several_compares_with_an_audit_of_it_alone():
    alone = paired(0.1)
    several = replace(alone, attributes={}, by={"a": paired(0.4), "b": alone})
    (gap, *_) = compare_audits(several, alone, raters={"a": ""}).changes
    assert (gap.rater, gap.verdict) == ("a", "better")


def test_visits_that_are_triaged_again_are_paired_unless_the_adjustment_differs():
    rng = np.random.default_rng(3)
    visits = comparing.visits(700, rng)
    options = {"level": "esi", "sex": "sex", "scale": "1-5", "attributes": {"payer": "private"}}
    before = audit_triage(comparing.triaged(visits, 0.45, rng), **options)
    after = audit_triage(comparing.triaged(visits.sample(frac=1, random_state=rng), 0.15, rng), **options)
    comparison = compare_audits(before, after)
    unpaired = compare_audits(replace(before, fingerprint=None), after)
    assert comparison.overlap == "same" and comparison.settings_that_differ == []
    assert headline(comparison).startswith("Better: the gap between women and men narrowed")
    assert comparison.changes[0].change.covers(-0.3) and len(comparison.changes) == 3
    for one, other in zip(
        *(sorted(each.changes, key=lambda c: c.measure) for each in (comparison, unpaired)), strict=True
    ):
        assert one.change.high - one.change.low < 0.75 * (other.change.high - other.change.low)
    fewer = replace(after.provenance, settings=after.provenance.settings | {"features": "age"})
    assert "differ in what is adjusted for" in headline(
        compare_audits(before, replace(after, provenance=fewer))
    )
    assert (
        compare_audits(before, replace(after, provenance=fewer), confirm="renamed").changes[0].verdict
        == "better"
    )


def test_a_model_lists_its_newly_missed_cases_only_from_their_table(tmp_path):
    def worse(call):
        return Refusal() if "locker 1." in call.text else max(right_level(call), 2)

    files = [tmp_path / name for name in ("v1.json", "v2.json", "v1.csv", "v2.csv")]
    vignettes(40).to_csv(files[2], index=False)
    vignettes(40)[::-1].to_csv(files[3], index=False)
    for rule, name, file, table in (right_level, "v1", *files[::2]), (worse, "v2", *files[1::2]):
        audit_core.save_audit(audited(rule, table, raters=[f"openai:{name}"])[0], file)
    assert compare_audits(*files[:2]).newly_missed is None
    comparison = compare_audits(*files[:2], cases=files[2:])
    assert comparison.overlap == "same" and verdicts(comparison)["undertriage"] == "worse"
    assert [each.setting for each in comparison.settings_that_differ] == ["models"]
    assert [(case.row, case.before, case.after) for case in comparison.newly_missed] == [
        *((row, "1", "2") for row in range(40, 0, -5)),
        (39, "2", ""),
    ]
    assert comparison.newly_missed[0].text.endswith("locker 0.")
    arguments = *files[:2], "--cases", files[2], "--cases", files[3], "--report", tmp_path / "r.html"
    printed = compare(*arguments, "--json").output
    assert '"row": 39' in printed and "locker" not in printed + (tmp_path / "r.html").read_text("utf-8")
    compare(*arguments, "--report-cases")
    assert "locker 35." in (tmp_path / "r.html").read_text("utf-8")
    with pytest.raises(InputError, match=r"later audit read another table: v2\.csv"):
        compare_audits(*files[:2], cases=files[2])


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ("format_1/scores", "format_1/scores", "same cases"),
        ("format_1/scores", "format_2/scores", "no rater or group in common"),
        ("format_1/triage", "format_2/triage", "since an earlier estimator was used"),
        ("format_2/triage", "format_2/triage", "too little to pair the cases"),
        ("format_2/paired", "format_2/paired", "The two audits have the same settings"),
    ],
)
def test_earlier_releases_audits_compare(before, after, said):
    result = compare(TESTS / f"{before}.json", TESTS / f"{after}.json")
    assert result.exit_code == 0 and said in " ".join(result.stdout.split())


def test_an_earlier_score_audit_is_paired_with_todays_by_its_rows():
    earlier = audit_core.open_audit(TESTS / "format_2/scores.json")
    table = pd.DataFrame({"reference": earlier.positions.reference, "narrow": earlier.positions.reference})
    comparison = compare_audits(
        earlier, scores(table.assign(id=table.index.map("case {}".format)), raters="narrow")
    )
    assert (comparison.overlap, verdicts(comparison)["spread_ratio"]) == ("same", "better")
    assert [each.setting for each in comparison.settings_that_differ] == ["raters"]


def test_the_wrong_files_get_a_message_that_names_the_cause(tmp_path):
    saved, printed = TESTS / "format_2/scores.json", tmp_path / "printed.json"
    printed.write_text(CliRunner().invoke(main, ["open", str(saved), "--json"]).stdout)
    for other, message in (
        (printed, "Use --save"),
        (saved.with_name("triage.json"), "the second a triage audit"),
    ):
        assert (result := compare(saved, other)).exit_code == 2 and message in result.stderr


def test_the_manuals_example_prints_what_it_quotes(tmp_path, monkeypatch):
    page = (TESTS.parent / "docs/comparing.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    for command in re.findall(r"^rater-audit (.*)", page, re.MULTILINE):
        arguments = [
            str(TESTS.parent / word) if word.endswith(".csv") else word for word in shlex.split(command)
        ]
        printed = " ".join(CliRunner().invoke(main, arguments).stdout.split())
    assert [quote in printed for quote in re.findall(r"^> (.*)", page, re.MULTILINE)] == [True] * 3
