"""Loads Hugging Face models, by name or from a folder. Their own code is never run."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers

from audit_core.errors import InputError
from rater_audit.raters.extras import require_extra

transformers.logging.set_verbosity_error()  # it would report each pretrained head that is left unused
transformers.logging.disable_progress_bar()


def device() -> torch.device:
    """The GPU, if there is one."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def number_type(training: bool) -> torch.dtype:
    """bfloat16 on a GPU that has it, and float32 elsewhere. Apple's GPUs train in float32 too.

    Never float16: a model trained in bfloat16 can overflow it, and Gemma 3 then gives empty replies.
    """
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device().type == "mps" and not training and torch.backends.mps.is_macos_or_newer(14, 0)
    return torch.bfloat16 if native else torch.float32


def mixed_precision() -> torch.autocast:
    """Autocast for training: bfloat16 on a GPU or CPU that has instructions for it."""
    abilities: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()  # not in older torch
    on_cpu = device().type == "cpu" and bool(abilities.get("avx512_bf16") or abilities.get("amx_bf16"))
    return torch.autocast(
        "cuda" if device().type == "cuda" else "cpu",
        torch.bfloat16,
        enabled=on_cpu or number_type(training=True) == torch.bfloat16,
    )


def load(auto_class: Any, model: str, wanted: str, **options: Any) -> Any:
    """`auto_class.from_pretrained`. `wanted` tells the user what sort of model would have done."""
    try:
        return auto_class.from_pretrained(model, trust_remote_code=False, **options)
    except torch.OutOfMemoryError:
        raise
    except Exception as error:  # the hub, the file formats and each architecture raise their own
        if "torchvision" in str(error).casefold():
            require_extra("models", ["torchvision"], f"“{model}” needs torchvision, from")
        reason = str(error).strip().partition("\n")[0][:300]
        raise InputError(
            f"Cannot load “{model}” as {wanted} ({reason}). Give its name on huggingface.co or its folder, "
            "and check the connection. Models that bring their own code are not run."
        ) from error


@contextmanager
def within_memory(model: str) -> Iterator[None]:
    """Turn running out of GPU memory into an InputError."""
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise InputError(f"“{model}” does not fit in the GPU's memory. Choose a smaller model.") from error
