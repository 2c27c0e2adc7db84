"""Several raters and prompts on one set of drawings."""

import re
import sys
from contextlib import nullcontext
from dataclasses import replace
from importlib import import_module
from io import BytesIO
from unittest.mock import patch

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import rater_audit
from audit_core import audit_clocks
from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.audits.clock_ratings import rate_drawings
from rater_audit.raters import extras
from rater_audit.raters.image_models import baseline
from rater_audit.raters.local.model import LocalModel
from rater_audit.raters.protocols import Reply
from rater_audit.raters.runner.forecast import Forecast
from rater_audit.raters.settings import Settings
from rater_audit.study.rubrics import RUBRICS
from tests.mock_llm import CutOff, Raw, Refusal
from tests.raters.asking import forecast

NAN = np.nan


def true_score(png):
    return Image.open(BytesIO(png)).width - 20


def test_a_failure_is_unscored_counted_and_readable(server, swatches):
    answers = ["0", Refusal("No."), CutOff("2"), "11", "Nice clock.", Raw(400, "Bad image.")]
    server.reply = lambda call: answers[true_score(call.images[-1])]
    drawings = replace(swatches(range(6)), unreadable={"torn.png": "damaged"})
    ratings = rate_drawings(["openai:m"], drawings, Settings(server.url))
    assert_array_equal(ratings.scores["openai:m"], [0, NAN, NAN, NAN, NAN, NAN])
    outcomes = ["ok", "refused", "cut_off", "out_of_scale", "unreadable", "failed"]
    assert list(ratings.details["openai:m: outcome"]) == outcomes
    assert ratings.details["openai:m: reply"][4] == "Nice clock."
    assert "5 of 6 requests to openai:m gave no score" in ratings.notices[-1].text
    assert ratings.failures == {"openai:m": dict.fromkeys(outcomes[1:], 1)}
    assert "Nice clock" not in str([ratings.provenance, ratings.notices])
    assert ratings.left_out == {"unreadable image": 1}


def test_each_prompt_is_a_rater_paired_with_the_first(server, swatches):
    server.reply = lambda call: "1" if "Mine" in call.text else "2" if "patient" in call.text else "3"
    settings = Settings(server.url, prompts=("rubric", "neutral", "custom"), custom_prompt="Mine {x}")
    assert forecast(["openai:m"], swatches([0, 5]), settings) == Forecast(6, 0)
    ratings = rate_drawings(["openai:m"], swatches([0, 5]), settings)
    rubric, neutral, custom = (f"openai:m ({prompt})" for prompt in settings.prompts)
    assert {name: scores[0] for name, scores in ratings.scores.items()} == {rubric: 2, neutral: 3, custom: 1}
    assert ratings.baselines == {neutral: rubric, custom: rubric}
    assert server.calls[-1].text.startswith("Mine {x}\nEnd your reply with JSON")


@pytest.mark.parametrize("rubric", RUBRICS)
def test_the_neutral_prompt_has_no_clinical_words(server, swatches, rubric):
    drawings = replace(swatches([0]), scale=RUBRICS[rubric].scale, chosen_rubric=RUBRICS[rubric])
    rate_drawings(["openai:m"], drawings, Settings(server.url, prompts=("rubric", "neutral")))
    clinical = re.compile(r"patient|cogniti|impair|screen|test|shulman|nhats|visuospatial|sever", re.I)
    assert [bool(clinical.search(call.text)) for call in server.calls] == [True, False]


def test_the_rubric_follows_a_scale_that_runs_the_other_way(server, swatches):
    rate_drawings(["openai:m"], replace(swatches([1]), scale=Scale.parse("6-1")), Settings(server.url))
    assert "1: a perfect clock" in server.calls[0].text and "6: no reasonable" in server.calls[0].text


def test_examples_cover_the_scale_and_no_rater_is_audited_on_them_or_their_twins(server, swatches):
    drawings = swatches([*range(6)] * 10)
    copies = tuple(replace(item, name=f"copy of {item.name}") for item in drawings.items)
    drawings = replace(drawings, items=drawings.items + copies)
    server.reply = lambda call: str(true_score(call.images[-1]))
    settings = Settings(server.url, prompts=("examples",))
    ratings = rate_drawings(["openai:m", lambda image: image.width - 20], drawings, settings)
    examples = server.calls[0].images[:-1]
    assert list(map(true_score, examples)) == [0, 1, 2, 3, 4, 5]
    assert all(call.images[:-1] == examples and call.images[-1] not in examples for call in server.calls)
    assert (len(ratings.reference), ratings.left_out) == (108, {"example in the prompt": 12})
    assert len(set(ratings.cluster)) == 54
    for scores in ratings.scores.values():
        assert_array_equal(scores, ratings.reference)


def test_a_small_set_gets_synthetic_examples_and_says_so(server, swatches):
    ratings = rate_drawings(["openai:m"], swatches([0, 5]), Settings(server.url, prompts=("examples",)))
    assert (len(server.calls[0].images), len(ratings.reference)) == (7, 2)
    assert "synthetic" in ratings.provenance.notes[0]


def test_repeats_do_not_pull_scores_from_the_ends(server, swatches):
    answers = iter(["0", "1", "2", "?", "5", "5", "?", "?", "?"])
    server.reply = lambda call: next(answers)
    ratings = rate_drawings(["openai:m"], swatches([0, 5, 3]), Settings(server.url, repeats=3, workers=1))
    assert_array_equal(ratings.scores["openai:m"], [0, 5, NAN])
    assert_array_equal(ratings.expected_levels["openai:m"], [1, 5, NAN])
    assert "agreed on 50% of the 2 drawings" in ratings.provenance.notes[0]
    assert ratings.failures == {"openai:m": {"unreadable": 1}}


def test_level_probabilities_refine_a_score_but_never_make_one(swatches, monkeypatch):
    shares = (0.0, 0.75, 0.25, 0.0, 0.0, 0.0)
    texts = iter(["1", "11", "four"])
    monkeypatch.setattr(LocalModel, "require_ready", lambda _: None)
    monkeypatch.setattr(
        LocalModel, "connect", lambda *_: nullcontext(lambda _: Reply(next(texts), "ok", shares))
    )
    ratings = rate_drawings(["local:m"], swatches([0, 1, 2]), Settings(repeats=5))
    assert_array_equal(ratings.scores["local:m"], [1, NAN, 4])
    assert_array_equal(ratings.expected_levels["local:m"], [1.25, NAN, 4])
    assert "asked once" in ratings.provenance.notes[0]


def test_a_python_rater_may_decline_or_fail(swatches, tmp_path, monkeypatch):
    (tmp_path / "my_rater.py").write_text("def rate(image): return [2.5, None, 'x'][image.width - 20]")
    monkeypatch.syspath_prepend(tmp_path)
    ratings = rate_drawings(["python:my_rater:rate"], swatches(range(4)), Settings())
    assert_array_equal(ratings.scores["python:my_rater:rate"], [2.5, NAN, NAN, NAN])
    assert "ValueError on 1, IndexError on 1" in ratings.notices[0].text
    assert ratings.failures == {"python:my_rater:rate": {"failed": 2}}


def test_builtin_is_not_said_to_have_learned_if_the_examples_left_it_too_few_drawings(
    server, swatches, monkeypatch
):
    monkeypatch.setattr(baseline, "_measure", lambda png: np.zeros(48))
    drawings = swatches([*range(6)] * 10)
    scores = {item.name: {"score": item.reference} for item in drawings.items}
    with_panel = replace(drawings, points={"a": scores, "b": scores})
    ratings = rate_drawings(["openai:m", "builtin"], with_panel, Settings(server.url, prompts=("examples",)))
    assert "fitted on generated" in str(ratings.provenance.notes) and not ratings.rater_notices


def test_a_python_rater_is_not_said_to_have_learned_from_the_panel(swatches, tmp_path, monkeypatch):
    (tmp_path / "fixed_rater.py").write_text("def rate(image): return 3")
    monkeypatch.syspath_prepend(tmp_path)
    drawings = swatches(range(6))
    scores = {item.name: {"score": item.reference} for item in drawings.items}
    with_panel = replace(drawings, points={"a": scores, "b": scores})
    ratings = rate_drawings(["python:fixed_rater:rate"], with_panel, Settings())
    assert (list(ratings.panel), ratings.rater_notices) == (["a", "b"], {})


@pytest.mark.parametrize(
    ("spec", "options", "message"),
    [
        ("gpt-5", {}, "no rater “gpt-5”"),
        ("gemini:", {}, "names no model"),
        ("builtin:x", {}, "takes no model"),
        ("gemini:m", {}, "GEMINI_API_KEY"),
        ("probe:m", {}, r'pip install "\.\[models\]"'),
        ("builtin", {"prompts": ("fewshot",)}, "no prompt “fewshot”"),
        ("builtin", {"prompts": ("rubric", "custom")}, "custom prompt is empty"),
    ],
)
def test_a_fault_is_found_before_any_request_is_paid_for(
    server, swatches, monkeypatch, spec, options, message
):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=message):
        rate_drawings(["openai:m", spec], swatches([1]), Settings(server.url, **options))
    assert not server.calls


@pytest.mark.parametrize("option", ["repeats", "workers", "timeout"])
def test_a_limit_of_zero_is_refused_before_the_drawings_are_read(option):
    with pytest.raises(InputError, match=f"“{option}” cannot be used"):
        audit_clocks("no such folder", **{option: 0})


@pytest.mark.parametrize(("spec", "message"), [("python:no.such:f", "Cannot import"), (len, "every drawing")])
def test_a_broken_python_rater_is_named(swatches, spec, message):
    with pytest.raises(InputError, match=message):
        rate_drawings([spec], swatches([1]), Settings())


def test_listing_the_raters_imports_no_sdk_and_no_torch(monkeypatch):
    monkeypatch.setattr(
        rater_audit, "raters", rater_audit.raters
    )  # so that the package is put back afterwards
    others = {
        name: module for name, module in sys.modules.items() if not name.startswith("rater_audit.raters")
    }
    unimportable = dict.fromkeys(["torch", "transformers", "openai", "anthropic", "google", "streamlit"])
    with patch.dict(sys.modules, others | unimportable, clear=True):
        assert "gemini" in import_module("rater_audit.raters.registry").PROVIDERS
        import_module("rater_audit.raters.clocks.scoring")
