import numpy as np
import pandas as pd
import pytest

from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.study.apply.scores import MOST_PROBABLE


def said(found):
    return " ".join([*found.provenance.notes, *(notice.text for notice in found.notices)])


def pairs(found):
    (scores,) = found.scores.values()
    return sorted(zip(found.reference.tolist(), scores.tolist(), strict=True))


def long(panel):
    return panel.melt("case", var_name="rater", value_name="score")


def test_columns_are_guessed_and_fractions_kept(panel, ratings):
    other = panel.assign(age=panel.index + 30, frail=panel.index % 2, error=panel["first"] - panel.reference)
    found = ratings(other.rename(columns={"first": "model run 2"}))
    assert (found.scale, list(found.scores), found.cluster) == (Scale(0, 5), ["model run 2", "second"], None)
    np.testing.assert_array_equal(found.scores["second"], panel.second)


def test_stray_codes_do_not_stretch_the_scale_and_reach_the_audit(panel, ratings):
    panel = panel.astype(object)
    panel.loc[:1, "reference"], panel.loc[2:4, "first"] = [99, -9], [7, "refused", ""]
    found = ratings(panel)
    assert found.scale == Scale(0, 5)
    np.testing.assert_array_equal(found.scores["first"][2:5], [7, np.nan, np.nan])
    assert "1 value could not be read, the first in data row 4" in said(found)
    assert "refused" not in said(found)


def test_a_scale_may_reach_below_zero(panel, ratings):
    assert ratings(panel[["reference", "first"]] - 2).scale == Scale(-2, 3)


def test_a_missing_code_on_the_scale_can_be_declared(panel, ratings):
    assert np.isnan(ratings(panel, missing=["0"], scale="0-5").reference).sum() == 10


def test_a_scale_may_run_either_way(panel, ratings):
    assert ratings(panel, scale="5-0").scale == Scale(0, 5, "high")


def test_well_known_words_make_a_scale(ratings):
    found = ratings("expert,model\nMild,none\nsevere,Moderate\nmild,mild\n")
    assert found.scale == Scale(1, 4, "high", ("none", "mild", "moderate", "severe"))
    assert pairs(found) == [(2, 1), (2, 2), (4, 3)]


def test_other_words_must_be_put_in_order(ratings):
    content = "expert,model\nash,elm\nelm,oak\n"
    with pytest.raises(InputError, match="list its words"):
        ratings(content)
    assert pairs(ratings(content, scale="oak,elm,ash")) == [(2, 1), (3, 2)]


def test_counts_equal_repeated_rows(panel, ratings):
    rows = panel[["reference", "first"]]
    assert pairs(ratings(rows.value_counts().reset_index())) == pairs(ratings(rows))


def test_the_cases_of_a_count_table_do_not_carry_the_count(ratings):
    """Read again, a download of them would count each case as many."""
    cases = ratings("ref,model,n\n0,0,2\n1,1,1\n").details
    assert cases.to_dict("list") == {"ref": ["0", "0", "1"], "model": ["0", "0", "1"]}


@pytest.mark.parametrize("margins", [False, True])
def test_a_confusion_matrix_equals_its_rows(margins, panel, ratings):
    rows = panel[["reference", "first"]].clip(upper=pd.Series({"reference": 5, "first": 4}), axis=1)
    matrix = pd.crosstab(rows.reference, rows["first"], margins=margins).to_csv()
    assert pairs(ratings(matrix)) == pairs(ratings(rows))


def test_a_matrix_that_does_not_name_its_reference_is_not_guessed(ratings):
    content = ",0,1,2\n0,5,1,0\n1,0,6,2\n2,0,3,4\n"
    with pytest.raises(InputError, match="Choose the reference"):
        ratings(content)
    assert pairs(ratings(content, reference="columns")).count((1, 2)) == 3


@pytest.mark.parametrize("count", ["-1", "2.5", "many"])
def test_a_count_must_be_a_whole_number(count, ratings):
    with pytest.raises(InputError, match="data row 2"):
        ratings(f"ref,model,n\n0,0,4\n1,1,{count}\n", count="n")


def test_a_filter_counts_the_cases_it_leaves_out(ratings):
    content = "ref,model,n,prompt\n0,0,4,a\n1,1,5,a\n0,1,7,b\n"
    found = ratings(content, where=[("prompt", "A")])
    assert (len(found.reference), found.left_out) == (9, {"left out by the filter": 7})


def test_long_format_equals_wide_in_any_order(panel, ratings):
    found = ratings(long(panel).sample(frac=1, random_state=0)[5:])
    order = found.details["case"].argsort()
    read = np.column_stack([found.reference, found.scores["first"], found.scores["second"]])[order]
    assert np.isnan(read).sum() == 5
    np.testing.assert_array_equal(read[~np.isnan(read)], panel.iloc[:, 1:].to_numpy()[~np.isnan(read)])


def test_long_format_may_keep_its_reference_in_a_column(panel, ratings):
    found = ratings(panel.melt(["case", "reference"], var_name="model", value_name="score"))
    np.testing.assert_array_equal(found.reference, panel.reference)
    np.testing.assert_array_equal(found.scores["second"], panel.second)


def test_long_format_does_not_mix_rounds(panel, ratings):
    both = pd.concat([long(panel).assign(wave=1), long(panel).assign(wave=2)])
    with pytest.raises(InputError, match="“wave”"):
        ratings(both)
    assert len(ratings(both, where=[("wave", "2")]).reference) == len(panel)
    assert "1 repeat left out" in said(ratings(pd.concat([long(panel), long(panel)[:1]])))


@pytest.mark.parametrize("shape", [pd.DataFrame.copy, lambda wide: long(wide).dropna()])
def test_several_references_are_a_panel_with_gaps_and_need_no_rater(shape, panel, ratings):
    panel.loc[3, "first"] = np.nan
    found = ratings(shape(panel), reference=["reference", "FIRST"])
    assert list(found.scores) == ["second"]
    pd.testing.assert_frame_equal(pd.DataFrame(found.panel), panel[["reference", "first"]].astype(float))
    assert ratings(shape(panel), reference=["reference", "first", "second"]).scores == {}


def test_a_reference_named_twice_is_no_panel(panel, ratings):
    assert ratings(panel, reference=["reference", "Reference"]).panel == {}


def test_scores_past_the_ends_and_half_points_reach_the_audit(panel, ratings):
    panel = panel.assign(first=panel.reference.clip(0.5, 4.5), second=panel.reference * 1.3 - 0.75)
    found = ratings(panel)
    assert found.scale == Scale(0, 5)
    pd.testing.assert_frame_equal(pd.DataFrame(found.scores), panel[["first", "second"]])


def test_a_pooled_column_is_named_without_its_values(panel, ratings):
    found = ratings(panel.assign(judge_name=["Aaa", "Bbb"] * 30))
    assert "values of “judge_name” are audited together" in said(found)
    assert "Aaa" not in said(found)


def test_probabilities_give_a_level_and_a_finer_score(ratings):
    content = "human,p_1,p_2,p_3\n" + "1,.7,.2,.1\n3,0,.5,.5\n2,.1,.8,.1\n" * 3 + "2,,,\n"
    found = ratings(content)
    np.testing.assert_array_equal(found.scores[MOST_PROBABLE][[0, 1, 2, -1]], [1, 3, 2, np.nan])
    np.testing.assert_allclose(found.expected_levels[MOST_PROBABLE][:3], [1.4, 2.5, 2])


def test_repeat_patients_and_repeated_cases_are_clusters(panel, ratings):
    assert ratings(panel.assign(patient_id=panel.index // 3)).cluster.max() == 19
    assert ratings(pd.concat([panel, panel])).cluster.max() == 59
    assert ratings(pd.concat([panel, panel]), cluster="").cluster is None


@pytest.mark.parametrize(
    ("known", "cause"),
    [
        ({"raters": ["frist"]}, "The closest: “first”"),
        ({"raters": ["reference"], "reference": "reference"}, "both the reference and a rater"),
        ({"scale": "10-20", "raters": ["first"]}, "on the scale 10–20"),
        ({"probabilities": ["first", "second"]}, "one for each level"),
        ({"where": [("case", "z")]}, "never holds"),
    ],
)
def test_a_wrong_choice_is_named(known, cause, panel, ratings):
    with pytest.raises(InputError, match=cause):
        ratings(panel, **known)
