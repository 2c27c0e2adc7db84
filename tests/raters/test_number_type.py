"""The choice of number type, with a stub in the place of torch and its GPU."""

import runpy
import sys
from importlib.util import find_spec
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from audit_core.errors import InputError
from rater_audit.raters import extras


def hub_on(monkeypatch, device, native_bfloat16=False):
    torch = MagicMock(bfloat16="bfloat16", float16="float16", float32="float32", OutOfMemoryError=MemoryError)
    torch.accelerator.current_accelerator.return_value = SimpleNamespace(type=device)
    # An older GPU emulates bfloat16, slowly, and torch counts that as support unless told not to.
    torch.cuda.is_bf16_supported = lambda including_emulation=True: native_bfloat16 or including_emulation
    torch.backends.mps.is_macos_or_newer.return_value = native_bfloat16
    monkeypatch.setitem(sys.modules, "torch", torch)
    monkeypatch.setitem(sys.modules, "transformers", MagicMock())
    return SimpleNamespace(**runpy.run_path(find_spec("rater_audit.raters.local.hub").origin))


@pytest.mark.parametrize(
    ("device", "native", "to_run", "to_train"),
    [
        ("cuda", True, "bfloat16", "bfloat16"),
        ("cuda", False, "float32", "float32"),
        ("mps", True, "bfloat16", "float32"),
        ("mps", False, "float32", "float32"),
        ("cpu", False, "float32", "float32"),
    ],
)
def test_the_number_type_follows_the_device_and_is_never_float16(
    monkeypatch, device, native, to_run, to_train
):
    hub = hub_on(monkeypatch, device, native)
    assert (hub.number_type(training=False), hub.number_type(training=True)) == (to_run, to_train)


def test_a_processor_that_needs_torchvision_gives_the_install_command(monkeypatch):
    hub, processor = hub_on(monkeypatch, "cpu"), MagicMock()
    processor.from_pretrained.side_effect = ImportError(
        "\nAutoVideoProcessor requires the Torchvision library"
    )
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'needs torchvision.*pip install "\.\[models\]"'):
        hub.load(processor, "m", "a chat model")
