from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from sklearn.metrics import cohen_kappa_score

from audit_core.errors import InputError
from audit_core.scale import Scale
from benchmarks import drawings_baseline
from rater_audit.drawings.collection import read_drawings
from rater_audit.drawings.drawing import Drawing
from rater_audit.raters.image_models import baseline
from rater_audit.raters.image_models.ordinal_head import OrdinalModel, folds, out_of_fold
from rater_audit.synthetic.clocks import draw_clock, sample_clocks
from tests.read.drawings.mockups import sample_drawings

SAMPLES = Path(__file__).parents[2] / "sample_data" / "synthetic_clocks"
SHULMAN = Scale(0, 5)


@pytest.fixture(scope="module")
def samples():
    """The samples. Each is measured once, however many tests rate it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(baseline, "_measure", cache(baseline._measure))
        yield sample_drawings()


def kappa(items, probabilities):
    reference = [int(item.reference) for item in items]
    return cohen_kappa_score(reference, probabilities.argmax(axis=1), labels=range(6), weights="quadratic")


def test_the_samples_are_what_the_generator_draws():
    drawn = {SAMPLES / name: image for name, image in sample_clocks()}
    assert set(drawn) == set(SAMPLES.rglob("*.png"))
    for path, image in drawn.items():
        with Image.open(path) as kept:
            assert np.mean(np.asarray(image) != np.asarray(kept)) < 0.002  # rounding differs between machines


def test_the_samples_are_marked_synthetic_and_all_differ(samples):
    assert samples.provenance.synthetic
    assert len({item.cluster for item in samples.items}) == 120


def test_the_stored_features_are_what_the_code_measures():
    kept = np.load(baseline.FEATURES_FILE)
    assert len(kept) == baseline.GENERATED
    rows = range(0, baseline.GENERATED, 97)
    same = np.isclose([baseline.generated_features(row) for row in rows], kept[rows], atol=0.01)
    assert same.mean(axis=0).min() > 0.8, "run: python -m rater_audit.raters.image_models.baseline"


def test_builtin_learns_the_samples_out_of_fold(samples):
    probabilities, note = baseline.level_probabilities(samples.items, SHULMAN)
    assert kappa(samples.items, probabilities) > 0.85
    assert "trained on this set's 120" in note


def test_builtin_cannot_learn_shuffled_scores_even_from_copies(samples):
    scores = np.random.default_rng(0).permutation(60) % 6
    items = [replace(d, reference=s, name=f"{s}/a") for d, s in zip(samples.items[::2], scores, strict=True)]
    assert kappa(items * 2, baseline.level_probabilities(items * 2, SHULMAN)[0]) < 0.3


def test_with_few_labels_builtin_uses_generated_clocks_and_sees_only_pixels(samples):
    items = samples.items[::5]
    probabilities, note = baseline.level_probabilities(items, SHULMAN)
    assert kappa(items, probabilities) > 0.85
    assert "generated (synthetic) clocks" in note
    unnamed = [replace(item, name="", reference=None) for item in items]
    assert np.array_equal(
        baseline.level_probabilities(unnamed, Scale.parse("6-1"))[0][:, ::-1], probabilities
    )


@pytest.mark.parametrize(
    "version",
    [
        "48 px, no border",
        "blurred by 1%",
        "thickened by 2%",
        "faint inside a bold outline",
        "faint on one side, 96 px",
    ],
)
def test_resolution_and_pen_do_not_spoil_a_perfect_clock_or_mend_a_bad_one(version):
    truth = np.array([5] * 8 + [0, 1])
    clocks = [draw_clock(score, np.random.default_rng([9, n])) for n, score in enumerate(truth)]
    given = drawings_baseline.scores([drawings_baseline.VERSIONS[version](clock) for clock in clocks])
    assert np.abs(given - truth).max() <= 1


def test_the_generated_model_is_refused_for_a_scale_it_does_not_have(samples):
    with pytest.raises(InputError, match="six Shulman levels"):
        baseline.level_probabilities(samples.items[:3], Scale(0, 10))


def test_the_real_clocks_are_read_whole_and_rated_as_documented(data):
    items = read_drawings(data / "clocks" / "drawings").items
    assert [item.reference for item in items] == sorted([0, 1, 2, 3, 4, 5] * 2)
    assert len({item.cluster for item in items}) == 12
    errors = baseline.level_probabilities(items, SHULMAN)[0].argmax(axis=1) - [
        item.reference for item in items
    ]
    assert np.abs(errors).max() == 1
    assert np.sum(errors == 0) == 8, "update docs/validation.md"


SETS = st.lists(st.tuples(st.none() | st.integers(0, 5), st.integers(2, 14)), max_size=40).map(
    lambda cases: [
        Drawing(str(index), bytes([index]), score, cluster)
        for index, (score, cluster) in enumerate([(0, 0), (5, 1), *cases])
    ]
)


@given(SETS, st.integers(0, 9))
def test_every_drawing_is_tested_once_and_copies_never_straddle(items, seed):
    splits = folds(items, SHULMAN, seed)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(items)))
    for train, test in splits:
        assert len(train)
        assert all(items[index].reference is not None for index in train)
        assert not {items[index].cluster for index in train} & {items[index].cluster for index in test}


@given(SETS)
def test_the_order_of_the_files_changes_no_fold(items):
    def tested(items):
        return [{items[index].name for index in test} for _, test in folds(items, SHULMAN, 0)]

    assert tested(items) == tested(items[::-1])


def test_a_drawings_own_score_does_not_move_its_rating_toward_it():
    rng = np.random.default_rng(0)
    items = [Drawing("", bytes([index]), index % 5, index) for index in range(40)]
    items[0] = replace(items[0], reference=5)
    probabilities = out_of_fold(rng.normal(size=(40, 60)), items, SHULMAN, 0)
    assert probabilities[0, 5] == 0
    assert probabilities[1:, 5].max() > 0


@pytest.mark.parametrize("levels", [[2], [0, 5], [0, 1, 3, 4]])
def test_probabilities_sum_to_one_over_the_levels_seen(levels):
    features = np.random.default_rng(0).normal(size=(40, 5))
    probabilities = OrdinalModel(features, np.resize(levels, 40), 6).probabilities(features * 10)
    assert probabilities.min() >= 0
    assert probabilities[:, levels].sum(axis=1) == pytest.approx(1)
