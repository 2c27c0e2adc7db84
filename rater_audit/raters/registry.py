"""Every kind of rater, in one list. A provider's SDK, and torch, are imported only when a rater runs."""

from dataclasses import dataclass
from typing import Any

from audit_core.errors import InputError
from rater_audit.raters.extras import require_models
from rater_audit.raters.image_models import baseline, user_function
from rater_audit.raters.local.model import LocalModel
from rater_audit.raters.protocols import DrawingScores, LanguageModel, RateDrawings
from rater_audit.raters.providers import anthropic, gemini, openai
from rater_audit.raters.providers.hosted import HostedModel
from rater_audit.raters.providers.service import Service
from rater_audit.raters.settings import Settings


@dataclass(frozen=True)
class Provider:
    """One kind of rater: a hosted `service`, a function that `rates` drawings, or with neither a local chat model."""

    description: str
    service: Service | None = None
    rates: RateDrawings | None = None
    example: str = ""  # a model to suggest. Hosted models have none, since services retire them
    needs_models: bool = False  # the `models` extra

    @property
    def prompted(self) -> bool:
        return self.rates is None

    @property
    def on_server(self) -> bool:
        """Whether it would use the server's cloud account, or load a model or code there. Visitors may not."""
        return self.service.cloud is not None if self.service else bool(self.example)


def _probe(*arguments: Any) -> DrawingScores:
    from rater_audit.raters.image_models import vision

    return vision.probe(*arguments)


def _finetune(*arguments: Any) -> DrawingScores:
    from rater_audit.raters.image_models import vision

    return vision.finetune(*arguments)


PROVIDERS = {
    "builtin": Provider("The baseline model. It needs no key and no download.", rates=baseline.rate),
    "openai": Provider("OpenAI, or a compatible server such as Ollama, vLLM or llama.cpp.", openai.OPENAI),
    "anthropic": Provider("Anthropic's Claude models.", anthropic.ANTHROPIC),
    "gemini": Provider("Google's Gemini models.", gemini.GEMINI),
    "azure": Provider("A deployment in your Azure OpenAI resource.", openai.AZURE),
    "foundry": Provider("A Claude deployment in your Microsoft Foundry resource.", anthropic.FOUNDRY),
    "bedrock": Provider("Claude in your Amazon Bedrock account.", anthropic.BEDROCK),
    "vertex": Provider("Gemini in your Google Cloud project.", gemini.VERTEX),
    "vertex-claude": Provider("Claude in your Google Cloud project.", anthropic.VERTEX),
    "local": Provider(
        "A Hugging Face language or vision-language model, run on this computer.",
        example="HuggingFaceTB/SmolVLM-256M-Instruct",
        needs_models=True,
    ),
    "probe": Provider(
        "A frozen ViT, DINOv2 or ResNet, with an ordinal head trained on your scores.",
        rates=_probe,
        example="facebook/dinov2-small",
        needs_models=True,
    ),
    "finetune": Provider(
        "A ViT, DINOv2 or ResNet, fully fine-tuned on your scores. Slow without a GPU.",
        rates=_finetune,
        example="facebook/dinov2-small",
        needs_models=True,
    ),
    "python": Provider(
        "Your own Python function, from an image to a score.",
        rates=user_function.rate,
        example="package.module:function",
    ),
}


@dataclass(frozen=True)
class Rater:
    """A SPEC, split into its kind and its model, with the provider of that kind."""

    spec: str
    kind: str
    model: str
    provider: Provider

    @property
    def prompted(self) -> bool:
        return self.provider.prompted

    def require_usable(self, settings: Settings) -> None:
        """Raise InputError if this user may not run the rater, or its packages are not installed."""
        self._require_allowed(settings)
        if self.provider.needs_models:
            require_models(self.kind)

    def language_model(self, settings: Settings) -> LanguageModel:
        """The model to prompt, with its address and key settled. Nothing is sent or loaded."""
        if not self.prompted:
            raise InputError(f"{self.spec} takes no prompt. Choose a language model, such as openai:MODEL.")
        self._require_allowed(settings)
        service = self.provider.service
        return HostedModel(service, self.kind, self.model, settings) if service else LocalModel(self.model)

    def _require_allowed(self, settings: Settings) -> None:
        if self.provider.on_server and not settings.use_environment:
            raise InputError(
                f"A shared server does not run {self.spec} for visitors. Run Rater Audit on your own computer."
            )


def resolve(spec: str) -> Rater:
    """The rater that a SPEC such as "openai:MODEL" names."""
    kind, _, model = (part.strip() for part in spec.partition(":"))
    if kind not in PROVIDERS:
        known = ", ".join(name if name == "builtin" else f"{name}:MODEL" for name in PROVIDERS)
        raise InputError(f"There is no rater “{spec}”. Choose from {known}.")
    provider = PROVIDERS[kind]
    if kind == "builtin" and model:
        raise InputError("The rater “builtin” takes no model. Write it as builtin.")
    if kind != "builtin" and not model:
        raise InputError(f"“{spec}” names no model. Write it as {kind}:{provider.example or 'MODEL'}.")
    return Rater(spec, kind, model, provider)


def list_models(kind: str, settings: Settings) -> list[str]:
    """Ask a hosted service which models it offers. No data are sent. The list is empty if it gives none."""
    service = PROVIDERS[kind].service
    return HostedModel(service, kind, "", settings).list_models() if service else []
