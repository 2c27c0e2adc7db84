"""A Hugging Face chat model in this process, for images or text. With no temperature it takes the likeliest token."""

from concurrent.futures import CancelledError
from threading import Event
from typing import Any

import torch
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    AutoProcessor,
    AutoTokenizer,
)

from audit_core.errors import InputError
from rater_audit.drawings.images import from_png
from rater_audit.raters.local import hub
from rater_audit.raters.protocols import Reply, Request, RequestFailed

MAX_TOKENS = 512
_WANTED = "a chat model"


class ChatModel:
    """Loads a model, and answers requests with it until `cancel` is set."""

    def __init__(self, model: str, cancel: Event) -> None:
        self._name, self._cancel = model, cancel
        config = hub.load(AutoConfig, model, _WANTED)
        self._sees = hasattr(config, "vision_config")
        self._context = getattr(config.get_text_config(), "max_position_embeddings", float("inf"))
        self._processor = hub.load(AutoProcessor if self._sees else AutoTokenizer, model, _WANTED)
        if not getattr(self._processor, "chat_template", None):
            raise InputError(
                f"“{model}” is not a chat model. Choose one whose name ends in Instruct, or the like."
            )
        self._tokenizer = self._processor.tokenizer if self._sees else self._processor
        self._vocabulary = self._tokenizer.get_vocab()
        if self._sees and hasattr(self._processor.image_processor, "do_image_splitting"):
            self._processor.image_processor.do_image_splitting = False  # ten times the work, for one drawing
        with hub.within_memory(model):
            auto_class = AutoModelForImageTextToText if self._sees else AutoModelForCausalLM
            self._network = hub.load(
                auto_class, model, _WANTED, dtype=hub.number_type(training=False), device_map=hub.device()
            )

    def __call__(self, request: Request) -> Reply:
        inputs = self._encode(request).to(hub.device())
        length = inputs["input_ids"].shape[1]
        if length >= self._context:
            raise RequestFailed(
                f"The prompt's {length:,} tokens are too many for this model.", transient=False
            )
        limit = min(request.max_tokens or MAX_TOKENS, self._context - length)
        sampling = {"do_sample": True, "temperature": request.temperature, "top_k": 0, "top_p": 1.0}
        with hub.within_memory(self._name):
            output = self._network.generate(
                **inputs,
                max_new_tokens=limit,
                **(sampling if request.temperature else {"do_sample": False}),
                num_beams=1,
                repetition_penalty=1.0,  # a penalty would steer it from the levels that the prompt names
                stopping_criteria=[lambda *_, **__: self._cancel.is_set()],
                output_logits=bool(request.levels),
                return_dict_in_generate=True,
            )
        if self._cancel.is_set():
            raise CancelledError
        tokens = output.sequences[0, length:].tolist()
        ended = len(tokens) < limit or tokens[-1] in self._tokenizer.all_special_ids
        # Special tokens stay, but for the one that ends the reply: some models mark their reasoning with them.
        text = self._tokenizer.decode(tokens[:-1] if ended else tokens).strip()
        if not ended:
            return Reply(text, "cut_off")
        return Reply(text, "ok", self._probabilities(tokens, output.logits, request.levels))

    def _encode(self, request: Request) -> Any:
        content: Any
        if self._sees:
            content = [
                {"type": "text", "text": part}
                if isinstance(part, str)
                else {"type": "image", "image": from_png(part).convert("RGB")}
                for part in request.parts
            ]
        elif any(isinstance(part, bytes) for part in request.parts):
            raise InputError(
                f"“{self._name}” reads only text. To rate drawings, choose a vision-language model."
            )
        else:
            content = "\n".join(map(str, request.parts))
        return self._processor.apply_chat_template(
            [{"role": "user", "content": content}],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
        )

    def _probabilities(self, tokens: list[int], logits: Any, levels: tuple[int, ...]) -> tuple[float, ...]:
        """The probability of each level at the token where the reply names one; () unless there is just one.

        The reply is still read as text, so these cannot hide an answer such as "11".
        """
        found = []
        for space in ("", "Ġ", "▁"):  # how vocabularies mark the start of a word
            ids = [self._vocabulary.get(f"{space}{level}") for level in levels]
            if None not in ids:
                found += [logits[step][0, ids] for step, token in enumerate(tokens) if token in ids]
        return tuple(torch.softmax(found[0].float(), 0).tolist()) if len(found) == 1 else ()
