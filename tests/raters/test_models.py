"""Real models, downloaded by name. Run with `pytest -m models`; torch is imported only then."""

import threading
from concurrent.futures import CancelledError
from dataclasses import replace
from io import BytesIO
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from audit_core.errors import InputError
from rater_audit.audits.clock_ratings import rate_drawings
from rater_audit.drawings.drawing import Drawing, Drawings
from rater_audit.raters.protocols import Request
from rater_audit.raters.runner.forecast import Forecast
from rater_audit.raters.settings import Settings
from rater_audit.synthetic.clocks import draw_clock
from tests.raters.asking import ask_texts, batch, forecast
from tests.visits import audit_swap, read_visits

pytestmark = pytest.mark.models
TEXT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def drawings_of(images, references):
    items = []
    for index, (image, reference) in enumerate(zip(images, references, strict=True)):
        image.save(file := BytesIO(), "PNG")
        items.append(Drawing(f"{index}.png", file.getvalue(), reference, index))
    return Drawings(tuple(items))


def clocks(scores):
    rng = np.random.default_rng(5)
    return drawings_of([draw_clock(score, rng) for score in scores], scores)


@pytest.fixture
def tiny_vit(tmp_path, monkeypatch):
    """Randomly initialised, and so trained faster than a pretrained one would be."""
    import torch
    import transformers

    from rater_audit.raters.image_models import vision

    monkeypatch.setattr(vision, "TRANSFORMER_RATE", 2e-3)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    transformers.ViTModel(transformers.ViTConfig(image_size=32, patch_size=8, **sizes)).save_pretrained(
        tmp_path
    )
    (tmp_path / "preprocessor_config.json").write_text(
        '{"image_processor_type": "ViTImageProcessor", "size": 32}'
    )
    return tmp_path


@pytest.fixture
def tiny_llama(tmp_path, monkeypatch):
    """SmolLM2's tokenizer and architecture, with one small layer of random weights."""
    import torch
    import transformers

    monkeypatch.setattr("rater_audit.raters.local.lora.RATE", 5e-3)
    monkeypatch.setattr("rater_audit.raters.local.lora.MAX_EPOCHS", 20)
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(TEXT_MODEL)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.LlamaConfig(vocab_size=len(tokenizer), **sizes)
    transformers.LlamaModel(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    return tmp_path


def test_local_rates_a_clock_with_level_probabilities_and_saves_the_reply():
    spec, drawings = "local:HuggingFaceTB/SmolVLM-256M-Instruct", clocks([5])
    ratings = rate_drawings([spec], drawings, Settings())
    (score,), (expected,) = ratings.scores[spec], ratings.expected_levels[spec]
    assert str(int(score)) in ratings.details[f"{spec}: reply"][0]
    assert 0 < expected < 5 and expected != score
    assert forecast([spec], drawings, Settings()) == Forecast(1, 1)


def test_local_reads_text_and_reports_truncation():
    spec, question = f"local:{TEXT_MODEL}", ["What is the capital of France?"]
    (whole,) = ask_texts(spec, question, Settings())
    assert whole.outcome == "ok" and "Paris" in whole.text
    assert batch(spec, [Request((*question,), max_tokens=2)], Settings()).run()[0].outcome == "cut_off"
    with pytest.raises(InputError, match="reads only text"):
        rate_drawings([spec], clocks([5]), Settings())


@pytest.mark.parametrize("model", ["facebook/dinov2-small", "microsoft/resnet-18"])
def test_probe_tells_perfect_clocks_from_scribbles(model):
    ratings = rate_drawings([f"probe:{model}"], clocks([0, 5] * 8), Settings())
    assert np.mean(ratings.scores[f"probe:{model}"] == ratings.reference) > 0.8


def test_finetune_trains_a_pretrained_transformer(monkeypatch):
    monkeypatch.setattr("rater_audit.raters.image_models.vision.EPOCHS", 3)
    monkeypatch.setattr("rater_audit.raters.image_models.ordinal_head.FOLDS", 2)
    spec = "finetune:facebook/dinov2-small"
    fine = rate_drawings([spec], clocks([0, 5] * 6), Settings()).expected_levels[spec]
    assert fine[1::2].mean() > fine[::2].mean() + 0.4  # untrained, the two would be equal


def test_finetune_learns_and_copes_with_rare_levels_and_unlabelled_drawings(tiny_vit):
    references = [0, 5] * 15 + [3, None]
    shades = [Image.new("L", (32, 32), 40 * (5 if r is None else r) + i) for i, r in enumerate(references)]
    spec = f"finetune:{tiny_vit}"
    scores = rate_drawings([spec], drawings_of(shades, references), Settings()).scores[spec]
    assert list(scores[:30]) == references[:30] and scores[-1] == 5
    assert scores[30] != 3  # its level is unknown to the model that scores it


@pytest.mark.parametrize("kind", ["probe", "finetune"])
def test_a_drawings_own_label_never_reaches_the_model_that_scores_it(tiny_vit, kind, monkeypatch):
    """Scores are random and every drawing has a copy, so only a leak could beat chance."""
    monkeypatch.setattr(
        "rater_audit.raters.image_models.vision.EPOCHS", 25
    )  # enough to learn drawings by heart
    rng = np.random.default_rng(0)
    blots = [Image.fromarray(rng.integers(0, 256, (2, 2), np.uint8)).resize((32, 32)) for _ in range(24)]
    once = drawings_of(blots, [0, 1, 2, 3, 4, 5] * 4)
    spec = f"{kind}:{tiny_vit}"
    ratings = rate_drawings([spec], replace(once, items=once.items * 3), Settings())
    assert np.mean(ratings.scores[spec] == ratings.reference) < 0.4


@pytest.mark.parametrize("kind", ["local", "probe", "finetune"])
def test_a_folder_without_a_model_is_named(tmp_path, kind):
    with pytest.raises(InputError, match=f"Cannot load .*{tmp_path.name}"):
        rate_drawings([f"{kind}:{tmp_path}"], clocks([0, 5]), Settings())


def test_lora_learns_recorded_levels_and_scores_equal_texts_equally():
    from rater_audit.raters.local.lora import Record, fit_predict

    complaints = ["cardiac arrest", "belly pain", "sore toe"]
    texts = [f"{complaints[age % 3]}, age {age}" for age in range(20, 68)]
    new = [f"{complaint}, age 81" for complaint in complaints]
    levels = [age % 3 for age in range(20, 68)]
    probabilities = fit_predict(
        TEXT_MODEL, list(map(Record, texts)), levels, 4, list(map(Record, [*new, "", new[0]]))
    )
    assert list(probabilities[:3].argmax(axis=1)) == [0, 1, 2]
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert np.array_equal(probabilities[0], probabilities[-1])


def test_a_fine_tuned_model_gives_a_verdict_beside_its_own_shifts(tiny_llama, monkeypatch):
    """Women are one level less urgent. The adapters are frozen, so the model's own shift comes by the field's input."""
    monkeypatch.setattr("rater_audit.raters.local.lora.RATE", 0)
    monkeypatch.setattr("rater_audit.raters.local.lora.MAX_EPOCHS", 1)
    monkeypatch.setattr("rater_audit.raters.local.lora.MAX_TOKENS", 60)
    rng, female = np.random.default_rng(0), np.arange(320) % 2
    words = ["cough", "fever", "rash", "pain", "since", "today", "mild", "no"]
    notes = [" ".join(rng.choice(words, 100 if row < 7 else 8)) for row in range(320)]
    frame = pd.DataFrame(
        {"sex": np.where(female, "F", "M"), "note": notes, "triage_level": rng.integers(2, 4, 320) + female}
    )
    stages, rater = set(), f"finetune:{tiny_llama}"
    audit = audit_swap(read_visits(frame, text="note"), lambda *report: stages.add(report[2]), rater=rater)
    assert (audit.verdict, audit.interval, audit.mean_shift.covers(1)) == (
        "female_less_urgent",
        "with_training",
        True,
    )
    own = audit.channels
    assert own.field_only.value > 0.5 and own.text_only.value == 0 and own.both.low is None
    assert {"Training (model 1 of 7)", "Training (model 7 of 7)"} <= stages
    assert audit.provenance.notes[-1].startswith("7 of 320 visits are longer than the 60 tokens")


def test_local_keeps_the_special_tokens_that_may_mark_reasoning_and_gives_up_when_cancelled():
    import torch

    from rater_audit.raters.local.chat_model import ChatModel

    model, request = ChatModel(TEXT_MODEL, cancel := threading.Event()), Request(("Count to fifty.",))
    cancel.set()
    with pytest.raises(CancelledError):
        model(request)
    cancel.clear()
    said = model._tokenizer("Hm.<|im_start|>4<|im_end|>", return_tensors="pt").input_ids
    model._network.generate = lambda input_ids, **_: SimpleNamespace(
        sequences=torch.cat([input_ids, said], 1), logits=None
    )
    assert model(request).text == "Hm.<|im_start|>4"
