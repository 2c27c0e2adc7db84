"""A data frame keeps its values and its types."""

import numpy as np
import pandas as pd
import pytest

from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.files import declared
from rater_audit.files.table import from_frame, join
from rater_audit.study.apply import values


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pd.Series([2**63 - 1, None], dtype="Int64"), [str(2**63 - 1), ""]),
        (pd.Series([12345678901.0, np.nan]), ["12345678901", ""]),
        (pd.Series([0.1, None], dtype="float32"), ["0.1", ""]),
        (pd.Series([1.5, None], dtype="double[pyarrow]"), ["1.5", ""]),
        (pd.Series([True, None], dtype="boolean"), ["True", ""]),
        (pd.Series(pd.to_datetime(["1986-03-08", None])), ["1986-03-08", ""]),
        (pd.Series([3.0, None], dtype="category"), ["3", ""]),
        (pd.Series(["007", 7], dtype=object), ["007", "7"]),
        (pd.Series([b"\xff", [1, 2]]), ["b'\\xff'", "[1, 2]"]),
        (pd.Series(["1,234", "1.234"]), ["1,234", "1.234"]),
    ],
)
def test_values_are_kept_as_they_are(column, expected):
    assert from_frame(pd.DataFrame({"row": ["a", "b"], 0: column})).frame["0"].tolist() == expected


def test_floats_are_exact(panel, ratings):
    panel["second"] = panel.reference * np.pi / 3.2 + 1e-9
    np.testing.assert_array_equal(ratings(from_frame(panel)).scores["second"], panel.second)


def test_na_is_a_group_and_a_missing_value_is_not(panel, ratings):
    found = ratings(from_frame(panel.assign(region=["NA", "EU", None] * 20)), groups=["region"])
    assert found.groups["region"][:3].tolist() == ["NA", "EU", values.NOT_RECORDED]


def test_a_comma_in_a_string_is_a_decimal_mark_only_where_the_column_shows_it():
    frame = from_frame(pd.DataFrame({"sure": ["2,5", "3,333"], "either": ["1,234", "2"]})).frame
    np.testing.assert_array_equal(values.numbers(frame["sure"]), [2.5, 3.333])
    np.testing.assert_array_equal(values.numbers(frame["either"]), [np.nan, 2])


@pytest.mark.parametrize(
    ("order", "scale", "level"),
    [
        (["oak", "elm", "ash"], Scale(1, 3, "low", ("oak", "elm", "ash")), 2),
        (["none", "mild", "severe"], Scale(1, 3, "high", ("none", "mild", "severe")), 2),
        ([0, 1, 2, 3], Scale(0, 3), 1),
    ],
)
def test_an_ordered_categorical_gives_the_scale_with_its_unused_levels(order, scale, level, ratings):
    column = pd.Categorical([order[2], order[1]] * 5, order, ordered=True)
    found = ratings(from_frame(pd.DataFrame({"reference": column, "model": column})))
    assert (found.scale, found.reference[1], found.scores["model"][1]) == (scale, level, level)


def test_booleans_are_a_scale_of_two(ratings):
    found = ratings(from_frame(pd.DataFrame({"reference": [True, False], "model": [True, True]})))
    assert found.scale.label(found.scale.positions(found.reference)).tolist() == ["True", "False"]


def test_a_categorical_of_numbers_is_known_as_one_after_a_join(panel):
    wards = pd.DataFrame({"case": panel.case, "unit": pd.Categorical(panel.index % 20)})
    frame = join(from_frame(panel), from_frame(wards)).frame
    assert [title for title in frame if declared.is_categorical(frame[title])] == ["unit"]


def test_a_crosstab_is_read_with_its_index(panel, ratings):
    found = ratings(from_frame(pd.crosstab(panel.reference, panel["first"])))
    assert (found.reference == found.scores["columns"]).sum() == (panel.reference == panel["first"]).sum()


def test_the_hash_follows_the_content(panel):
    same, again, changed = (from_frame(f).sources[0].sha256 for f in (panel, panel.copy(), panel[::-1]))
    assert same == again != changed


def test_an_empty_frame_is_refused():
    with pytest.raises(InputError, match="no rows"):
        from_frame(pd.DataFrame())
