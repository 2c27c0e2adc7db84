"""Score tables that were once misread or refused, each with its right answer and others of its kind."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from sklearn.metrics import cohen_kappa_score

from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.audits.tables import FileOptions, load_table

FILES = Path(__file__).parent / "score_files"


def table_at(path, **reading):
    return load_table(path, FileOptions(**reading))


def kappa(found, rater):
    levels = list(found.scale.levels)
    return round(
        cohen_kappa_score(found.reference, found.scores[rater], labels=levels, weights="quadratic"), 2
    )


def codes(found):
    return [notice.code for notice in found.notices]


def test_an_end_that_one_rater_alone_gives_is_on_the_scale(ratings):
    found = ratings(table_at(FILES / "rare_end.csv"))
    assert (str(found.scale), kappa(found, "harsh")) == ("0–4", 0.91)


def test_a_score_is_taken_from_its_json_cell(ratings):
    found = ratings(table_at(FILES / "label_studio.csv"), reference="1")
    assert (list(found.scores), kappa(found, "2")) == (["2"], 1)


def test_no_other_column_stands_in_for_a_score_that_cannot_be_read(ratings):
    frame = (
        pd.read_csv(FILES / "label_studio.csv").assign(rating="see file").rename(columns={"lead_time": "x"})
    )
    with pytest.raises(InputError):
        ratings(frame, reference="1")


def test_two_header_rows_name_the_readers(ratings):
    table = table_at(FILES / "two_header_rows.csv")
    with pytest.raises(InputError, match=r"“reader_c”.*two header rows"):
        ratings(table)
    found = ratings(table, reference="reader_a")
    assert {rater: kappa(found, rater) for rater in found.scores} == {"reader_b": 1, "reader_c": 1}
    assert list(ratings(table, reference=["reader_a", "reader_b"]).scores) == ["reader_c"]


@pytest.mark.parametrize("corner", ["grade", "", "id", "Unnamed: 0", "predicted"])
@pytest.mark.parametrize(("down", "across"), [("", ""), ("True_", "Pred_"), ("Actual ", ""), ("", "rater")])
def test_a_matrix_is_read_whatever_its_corner_and_labels(corner, down, across, ratings):
    counts = pd.read_csv(FILES / "matrix_corner.csv", index_col=0)
    written = counts.add_prefix(across).add_prefix(down, axis=0).to_csv(index_label=corner)
    found = ratings(written, reference="rows")
    (scores,) = found.scores.values()
    assert pd.crosstab(found.reference, scores).to_numpy().tolist() == counts.to_numpy().tolist()


def test_a_repeated_name_takes_the_one_below_whatever_else_is_in_that_row(ratings):
    content = "reference,score,score,batch\n,first,second,7\n" + "1,1,2,7\n3,3,3,7\n" * 5
    assert list(ratings(content).scores) == ["first", "second"]


def test_constant_scores_are_read(ratings):
    found = ratings(table_at(FILES / "constant.csv"), scale="0-5")
    assert (set(found.reference), set(found.scores["model"]), codes(found)) == ({3}, {3}, [])


def test_html_under_another_name_is_named():
    with pytest.raises(InputError, match="HTML"):
        table_at(FILES / "html.xls")


@pytest.mark.parametrize("reference", ["reference", None])
def test_raters_in_rows_are_named_and_can_be_transposed(reference, ratings):
    with pytest.raises(InputError, match="raters are in rows"):
        ratings(table_at(FILES / "raters_in_rows.csv"), reference=reference)
    found = ratings(table_at(FILES / "raters_in_rows.csv", transpose=True), reference=reference)
    assert (len(found.reference), kappa(found, "model")) == (40, 1)


@pytest.mark.parametrize("reference", ["1", "1.0"])
def test_rater_one_point_zero_is_rater_one(reference, ratings):
    found = ratings(table_at(FILES / "float_ids.csv"), reference=reference)
    assert (list(found.scores), kappa(found, "2")) == (["2"], 1)


def test_a_reference_may_lie_between_two_levels(ratings):
    found = ratings(table_at(FILES / "adjacent_reference.csv"), scale="D,C,B,A")
    assert dict(zip(found.details["reference"], found.reference, strict=True)) == {
        **{"D": 1, "C": 2, "B": 3, "A": 4},
        **{"C/D": 1.5, "A/B": 3.5},
    }
    found = ratings("ref,model\n2-3,2-3\n3 or 4,3\n2½,2\n1-3,2\n1,1\n", scale="1-5", raters=["model"])
    np.testing.assert_array_equal(found.reference, [2.5, 3.5, 2.5, np.nan, 1])
    assert np.isnan(found.scores["model"][0])


@pytest.mark.parametrize("dropped", [[], ["run_id"]])
def test_every_run_is_audited_and_the_case_is_the_cluster(dropped, ratings):
    frame = pd.read_csv(FILES / "repeats.csv")
    found = ratings(frame.drop(columns=dropped), reference="truth")
    assert np.bincount(found.cluster).tolist() == [5] * 40
    for model, own in frame.groupby("model"):
        assert sorted(zip(found.reference, found.scores[model], strict=True)) == sorted(
            zip(own.truth, own.score, strict=True)
        )


def test_a_reference_scored_once_serves_every_run(ratings):
    frame = pd.read_csv(FILES / "repeats.csv")
    expert = frame.drop_duplicates("case_id").assign(model="expert", run_id=None, score=frame.truth)
    found = ratings(pd.concat([expert, frame]).drop(columns="truth"))
    np.testing.assert_array_equal(found.reference, frame.truth[frame.model == "m"])
    np.testing.assert_array_equal(found.scores["m"], frame.score[frame.model == "m"])


def test_well_known_labels_set_the_order_of_their_codes(ratings):
    found = ratings(table_at(FILES / "codes_out_of_order.sav"))
    assert (found.scale.written, kappa(found, "model")) == ("poor,fair,good,very good,excellent", 0.93)


def test_other_labels_out_of_order_are_asked_about(ratings, tmp_path):
    labels = {1: "ash", 2: "elm", 6: "fir", 3: "oak", 4: "yew"}
    frame = pd.DataFrame({"reference": [*labels] * 4, "model": [*labels] * 4})
    pyreadstat.write_sav(frame, tmp_path / "t.sav", variable_value_labels=dict.fromkeys(frame, labels))
    with pytest.raises(InputError, match="--scale ash,elm,fir,oak,yew"):
        ratings(table_at(tmp_path / "t.sav"))
    assert ratings(table_at(tmp_path / "t.sav"), scale="ash,elm,fir,oak,yew").reference[:5].tolist() == [
        1,
        2,
        3,
        4,
        5,
    ]
    assert ratings(table_at(tmp_path / "t.sav"), confirm="label_order").reference[2] == 6


def test_the_worse_end_is_in_doubt_until_it_is_given(ratings):
    table = table_at(FILES / "severity_direction.csv")
    assert codes(ratings(table, reference="severity")) == ["direction_unknown"]
    for given in ({"worst": "6"}, {"worst": "high"}, {"scale": "6-0"}, {"scale": "0-6", "worst": "6"}):
        found = ratings(table, reference="severity", **given)
        assert (found.scale, codes(found)) == (Scale(0, 6, "high"), [])
    with pytest.raises(InputError, match="0 or 6"):
        ratings(table, reference="severity", worst="3")


@pytest.mark.parametrize(
    ("title", "worst"),
    [("clinician_score", None), ("true mRS", "high"), ("true Shulman", "low"), ("true ESI", None)],
)
def test_zero_to_five_has_no_direction_unless_the_name_is_that_of_such_a_scale(title, worst, panel, ratings):
    found = ratings(panel.rename(columns={"reference": title}))
    assert (None if codes(found) else found.scale.worst) == worst


def test_an_old_excel_file_is_read_with_its_merged_cells():
    assert table_at(FILES / "merged.xls").frame.to_dict("list") == {
        "case": ["007", "7", "é"],
        "seen": ["2024-01-02", "2024-01-03", "2024-01-04"],
        "reference": ["3", "3", "5"],
        "model": ["2.5", "3", "4"],
    }


def test_medask_is_read_over_all_its_runs(data, ratings):
    table = table_at(data / "ratings/medask.jsonl")
    with pytest.raises(InputError, match="list its words"):
        ratings(table)
    found = ratings(table, scale="em,ne,sc")
    rows = pd.read_json(data / "ratings/medask.jsonl", lines=True)
    assert {model: (own == found.reference).sum() for model, own in found.scores.items()} == dict(
        rows.groupby("model").correct.sum()
    )
    assert np.bincount(found.cluster).tolist() == [5] * 45


@pytest.mark.parametrize(
    ("name", "members", "raters", "scale"),
    [
        ("holmquist", list("ABCDEFG"), 0, "1–5"),
        ("lesion", [f"student_{number}" for number in range(1, 7)], 4, "0–6"),
        ("hanna_coherence", [f"Human {number} CH" for number in (1, 2, 3)], 5, "1–5"),
    ],
)
def test_public_panels_need_only_their_members(name, members, raters, scale, data, ratings):
    found = ratings(table_at(data / f"ratings/{name}.csv"), reference=members)
    assert (list(found.panel), len(found.scores), str(found.scale)) == (members, raters, scale)
