"""A language model fine-tuned with LoRA to give the recorded decision for a record."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from peft import LoraConfig, get_peft_model
from transformers import AutoModel, AutoTokenizer

from audit_core.arrays import Floats, Ints
from audit_core.errors import InputError
from audit_core.progress import Progress, silent
from rater_audit.raters.local import hub
from rater_audit.raters.local.training import LevelModel, in_batches

MAX_TOKENS = 1024  # of a record; its end is cut, never its start
BATCH = 8
RANK = 16
RATE = 2e-4
MAX_EPOCHS = 3
ENOUGH_RECORDS = 20_000  # a cohort is repeated only while fewer than this many records would be seen
_WANTED = "a language model"


@dataclass(frozen=True)
class Record:
    text: str
    direct: float = 0  # the field under audit, as +½ or −½, which the head also gets directly


def count_too_long(model: str, texts: list[str]) -> tuple[int, int]:
    """How many of the texts have more tokens than the model is given, and that limit."""
    tokenizer, limit = _tokenizer(model)
    lengths = (len(tokenizer(text, verbose=False).input_ids) for text in texts)
    return sum(length > limit for length in lengths), limit


def _tokenizer(model: str) -> tuple[Any, int]:
    """The model's tokenizer, and the number of tokens at which a record is cut."""
    tokenizer = hub.load(AutoTokenizer, model, _WANTED, truncation_side="right", padding_side="right")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return tokenizer, min(MAX_TOKENS, tokenizer.model_max_length)


def fit_predict(
    model: str,
    train: Sequence[Record],
    train_positions: ArrayLike,
    n_levels: int,
    test: Sequence[Record],
    *,
    seed: int = 0,
    progress: Progress = silent,
) -> Floats:
    """Level probabilities for each test record. Equal records get exactly equal probabilities."""
    progress(0, 1, f"Loading {model}")
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    epochs = int(np.clip(ENOUGH_RECORDS // len(train), 1, MAX_EPOCHS))
    order = np.concatenate([rng.permutation(len(train)) for _ in range(epochs)])
    distinct = sorted(dict.fromkeys(test), key=lambda record: len(record.text))  # so that little is padded
    with hub.within_memory(model):
        encoder = _Encoder(model)
        levels = LevelModel(encoder.network, encoder.width, np.asarray(train_positions, np.int64), n_levels)
        levels.fit(partial(encoder.features, list(train)), in_batches(order, BATCH), RATE, progress)
        batches = in_batches(np.arange(len(distinct)), 2 * BATCH)
        probabilities = levels.probabilities(partial(encoder.features, distinct), batches, progress)
    row = {record: index for index, record in enumerate(distinct)}
    return probabilities[[row[record] for record in test]]


class _Encoder:
    """A frozen language model with trainable adapters on all its linear layers."""

    def __init__(self, model: str) -> None:
        self._tokenizer, self._limit = _tokenizer(model)
        base = hub.load(
            AutoModel, model, _WANTED, dtype=hub.number_type(training=True), device_map=hub.device()
        )
        if base.main_input_name != "input_ids" or base.config.is_encoder_decoder:
            raise InputError(
                f"“{model}” cannot be fine-tuned here. Choose a decoder, such as SmolLM2 or Mistral."
            )
        config = base.config.get_text_config()
        config.use_cache = False
        if hub.device().type != "cpu" and base.supports_gradient_checkpointing:  # a GPU is short of memory
            base.gradient_checkpointing_enable({"use_reentrant": False})
        self.width = config.hidden_size
        self.network = get_peft_model(
            base, LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules="all-linear")
        )

    def features(self, records: list[Record], batch: Ints) -> torch.Tensor:
        """The mean of the last layer over each record's tokens, and then its direct input."""
        tokens = self._tokenizer(
            [records[index].text or "-" for index in batch],  # an empty text would have no tokens
            padding=True,
            truncation=True,
            max_length=self._limit,
            return_tensors="pt",
        ).to(hub.device())
        states = self.network(
            input_ids=tokens.input_ids, attention_mask=tokens.attention_mask
        ).last_hidden_state
        mask = tokens.attention_mask[..., None]
        direct = torch.tensor([[records[index].direct] for index in batch], device=hub.device())
        return torch.cat([(states.float() * mask).sum(1) / mask.sum(1), direct], 1)
