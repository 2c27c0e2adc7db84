import numpy as np
import pandas as pd
import pytest

from audit_core.scale import Scale
from rater_audit.study.apply import values

NAN = np.nan


def column(*cells):
    return pd.Series(cells, dtype="str", name="x")


def level_among_plain_ones(cell):
    return values.levels(column(cell, "1", "2", "4", "5"), Scale(1, 5))[0]


@pytest.mark.parametrize(
    "cell",
    ["3", "3.0", "03", "ESI 3", "esi-3", "Level III", "3 - Urgent", "3 (urgent)", "3/5", "3B", "３", "'3"],
)
def test_a_level_is_read_however_it_is_written(cell):
    assert level_among_plain_ones(cell) == 3


@pytest.mark.parametrize(
    "cell",
    [
        "",
        "NA",
        "#N/A",
        "inf",
        "2-3",
        "2 or 3",
        "2/3",
        "3-Apr",
        "03-févr",
        "2024-03-04",
        "error 3",
        "3 Unknown",
        "3%",
    ],
)
def test_what_is_not_one_level_is_no_score(cell):
    assert np.isnan(level_among_plain_ones(cell))


def test_a_word_before_every_level_is_the_scales_name():
    np.testing.assert_array_equal(values.levels(column("Bay 1", "Bay 2", "error 3")), [1, 2, NAN])


def test_on_a_scale_of_names_a_number_is_not_a_place():
    words, halves = Scale.parse("severe,mild,none"), Scale.parse("0,0.5,1,2,3")
    np.testing.assert_array_equal(values.levels(column("MILD", "1 Mild", "1"), words), [2, 2, NAN])
    np.testing.assert_array_equal(values.levels(column("1.0", ".5", "4"), halves), [3, 2, NAN])
    np.testing.assert_array_equal(values.levels(column("B-", "b", "B+"), Scale.parse("B-,B,B+")), [1, 2, 3])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["40", "52 years", ">89", "90+", "6 months", "refused"], [40, 52, 89, 90, NAN, NAN]),
        (["4.5 mmol/L", "6 mmol/L", "90 mg/dL"], [4.5, 6, NAN]),
        (["7/10", "3-4", "120/80"], [7, NAN, NAN]),
    ],
)
def test_measurements(cells, expected):
    np.testing.assert_array_equal(values.numbers(column(*cells)), expected)


@pytest.mark.parametrize(
    ("found", "codes"),
    [([0, 10, 99, -9], [-9, 99]), ([20, 85, 99, 999], [999]), ([-4, -1, 3], []), ([99, 999], [])],
)
def test_only_codes_far_outside_the_rest_mean_missing(found, codes):
    assert values.without_codes(np.array(found, dtype=float))[1] == codes


def test_spellings_of_a_category_are_one():
    found = values.labels(column("North", "north.", "North", "NA", "Nörth"))
    assert found.tolist() == ["North", "North", "North", "", "North"]


def test_ids_keep_their_zeros_and_rows_without_one_stand_alone():
    assert values.clusters(column("007", "7", "a", "A", "", "", "007")).tolist() == [0, 1, 2, 2, 3, 4, 0]
