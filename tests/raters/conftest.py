import os
import ssl
from dataclasses import replace
from io import BytesIO

import pytest
from PIL import Image

from rater_audit.drawings.drawing import Drawing, Drawings
from rater_audit.raters.providers.service import Endpoint
from rater_audit.raters.registry import PROVIDERS
from rater_audit.raters.runner import retry
from tests.mock_llm import MockLLM

SERVICES = [name for name, kind in PROVIDERS.items() if kind.service and not kind.service.cloud]


@pytest.fixture(autouse=True)
def provider(monkeypatch, request):
    """Stands in for every provider's own address, so that no test can reach one, or use a real key."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "GEMINI_", "GOOGLE_", "AWS_", "AZURE_", "CLOUD_ML_")):
            monkeypatch.delenv(name)
    monkeypatch.setattr(retry, "FIRST_PAUSE", 0)
    # Loading certificates would take most of each test's time, and only a model's download needs them.
    if not request.node.get_closest_marker("models"):
        for loader in ("load_verify_locations", "set_default_verify_paths"):
            monkeypatch.setattr(ssl.SSLContext, loader, lambda *_, **__: None)
    with MockLLM() as stand_in:
        for name in SERVICES:
            service = replace(PROVIDERS[name].service, url=stand_in.url)
            monkeypatch.setitem(PROVIDERS, name, replace(PROVIDERS[name], service=service))
        yield stand_in


@pytest.fixture
def server():
    """A compatible server, at an address that the user types."""
    with MockLLM() as running:
        yield running


@pytest.fixture(params=SERVICES)
def kind(request):
    return request.param


@pytest.fixture
def far_away(monkeypatch):
    """Count the loopback servers as other machines."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setattr(Endpoint, "remote", True)


@pytest.fixture
def swatches():
    """Makes a set whose images are as wide as 20 plus their score, and all unlike."""

    def make(references):
        items = []
        for index, reference in enumerate(references):
            Image.new("L", (20 + (reference or 0), 20 + index)).save(file := BytesIO(), "PNG")
            items.append(Drawing(f"secret_name_{index}.png", file.getvalue(), reference, index))
        return Drawings(tuple(items))

    return make
