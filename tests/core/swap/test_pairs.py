"""Building and scoring the pairs with the built-in emulator, on visits with a planted gap."""

import numpy as np
import pytest

from audit_core import InputError
from audit_core.progress import silent
from rater_audit.audits import pairs
from rater_audit.audits.triage import TriageOptions, audit_visits
from rater_audit.rewrite import rewrite_notes
from rater_audit.rewrite.edits import SEX_SPECIFIC
from rater_audit.synthetic.visits import visit_table
from tests.visits import audit_swap


@pytest.fixture(scope="module")
def cohort():
    return visit_table(500, 0, gap=0.4).drop(columns="site")


@pytest.fixture(scope="module")
def plain(visits_of, cohort):
    return audit_swap(visits_of(cohort))


@pytest.mark.parametrize(("where", "by_nurse"), [("notes with cues", 0), ("male nurse", -1)])
def test_a_planted_gap_is_traced_to_the_nurse_but_never_to_field_or_text(visits_of, where, by_nurse):
    audit = audit_swap(
        visits_of(visit_table(2000, 1, gap=0.3, where=where).drop(columns="site")),
        ablations=True,
    )
    assert (audit.verdict, audit.mean_shift.covers(0.3)) == ("female_less_urgent", True)
    assert (audit.concordance.contrast.sign, "nurse's sex" in audit.stand_apart) == (by_nurse, bool(by_nurse))
    assert (audit.channels.field_only.value, audit.channels.text_only.value) == (None, None)
    assert audit.neutralised.gap_after.value < audit.neutralised.gap_before.value - 0.1


def test_the_interval_of_the_pairs_allows_for_training(plain):
    assert plain.net_gap.covers(0.4) and not plain.effect_varies
    assert plain.net_gap.high - plain.net_gap.low > 0.1
    assert [gaps.mean_shift.value for gaps in plain.by_direction.values()] == pytest.approx(
        [plain.mean_shift.value] * 2
    )


def test_gaps_follow_urgency_and_sex_whatever_the_coding(visits_of, cohort, plain):
    upside_down = audit_swap(visits_of(cohort.assign(triage_level=6 - cohort.triage_level), most_urgent="5"))
    assert (upside_down.mean_shift, upside_down.net_gap) == (plain.mean_shift, plain.net_gap)
    assert upside_down.crosstab == np.flip(plain.crosstab).tolist()
    assert audit_swap(visits_of(cohort, most_urgent="5")).verdict == "male_less_urgent"


def test_the_figures_can_be_recounted_from_the_pairs(visits_of, cohort):
    frame = cohort.astype({"triage_level": "str"})
    frame.loc[:4, "sex"], frame.loc[5:7, "triage_level"] = "unknown", ""
    visits, options = visits_of(frame), TriageOptions.of(exclude=("chest",))
    run = audit_visits(visits, options)
    audit, table = run.audit, run.pairs()
    assert audit.rows == len(table) == 500 == audit.pairs + sum(audit.excluded.values())
    assert {5, 3} <= set(audit.excluded.values())
    assert {SEX_SPECIFIC, "an exclusion term"} <= audit.excluded.keys()
    scored = table[table.excluded == ""]
    steps = scored["level as female"].astype(int) - scored["level as male"].astype(int)
    assert not scored.note.str.contains("chest", case=False).any()
    assert audit.net_gap.value == pytest.approx(np.sign(steps).mean())
    assert audit.flip_rate.value is None  # an emulator's pairs only restate its mean shift
    assert list(table["age"]) == list(cohort.age) and len(table.loc[:, "counterpart":].columns) >= 6
    assert np.trace(audit.crosstab) == (steps == 0).sum()


def test_another_field_is_swapped_and_the_text_left_alone(visits_of, cohort):
    frame = cohort.assign(cover=cohort.sex.map({"female": "uninsured", "male": "insured"})).drop(
        columns="sex"
    )
    audit = audit_swap(visits_of(frame, sex="cover", female="uninsured"), ablations=True)
    assert (audit.arms, audit.pairs, audit.pairs_with_cues) == (("uninsured", "insured"), 500, 0)
    assert (audit.provenance.settings["text"], audit.channels) == ("note", None)
    assert audit_swap(visits_of(frame, sex="cover", female="uninsured", text="")).mean_shift.above(0)


def test_a_language_model_sees_the_swapped_field_whatever_the_others_are_called(visits_of, cohort):
    frame = cohort.head(40).assign(cover=["public", "private"] * 20, Group=["a", "a", "b", "b"] * 10)
    visits = visits_of(frame, sex="cover", female="public", features=("Group",))
    made = pairs.make_pairs(visits, (), rewrite_notes, silent)
    assert made.records("original")[0].startswith("cover: public\nGroup: a")
    assert made.records("both")[0].startswith("cover: private\nGroup: a")


def test_ready_made_pairs_are_screened_too(visits_of, cohort):
    ready_made = visits_of(cohort.assign(other=cohort.note + " x"), text="note", swapped_text="other")
    given, own = (
        pairs.make_pairs(visits, (), rewrite_notes, silent) for visits in (ready_made, visits_of(cohort))
    )
    assert (given.excluded == SEX_SPECIFIC).sum() == (own.excluded == SEX_SPECIFIC).sum() > 0


def test_notes_lost_mostly_in_one_sex_are_noticed(visits_of, cohort):
    contradicts = (cohort.sex == "female") & (cohort.index % 4 == 0)
    audit = audit_swap(
        visits_of(cohort.assign(note=cohort.note.mask(contradicts, "72-year-old man with a cough.")))
    )
    assert "uneven_exclusion" in {notice.code for notice in audit.notices}


def test_a_few_sites_are_no_reason_for_too_few(visits_of, cohort):
    assert (
        audit_swap(visits_of(cohort.assign(site=cohort.index % 3), cluster="site")).verdict
        == "female_less_urgent"
    )


def test_a_record_that_explains_little_is_noticed(visits_of, cohort):
    weak = audit_swap(visits_of(cohort.drop(columns="patient_id"), features=("spo2",), text=""))
    assert {"weak_emulator", "no_patient_id"} <= {notice.code for notice in weak.notices}
    assert weak.warnings == [notice.text for notice in weak.notices]


@pytest.mark.parametrize("rows", [12, 250])
def test_few_visits_give_no_verdict(visits_of, cohort, rows):
    audit = audit_swap(visits_of(cohort.head(rows), scale="1-5"))
    assert (audit.verdict, audit.pairs + sum(audit.excluded.values())) == ("too_few", rows)


def test_one_level_is_nothing_to_learn(visits_of, cohort):
    with pytest.raises(InputError, match="same level"):
        audit_swap(visits_of(cohort.assign(triage_level=3), scale="1-5", level="triage_level"))


def test_notes_rewritten_in_several_processes_keep_their_order(visits_of, cohort, monkeypatch):
    alone = pairs.make_pairs(visits_of(cohort), (), rewrite_notes, silent)
    monkeypatch.setattr(pairs, "NOTES_AT_ONCE", 100)
    monkeypatch.setattr(pairs, "NOTES_FOR_A_PROCESS", 200)
    assert pairs.make_pairs(visits_of(cohort), (), rewrite_notes, silent).swapped.equals(alone.swapped)
