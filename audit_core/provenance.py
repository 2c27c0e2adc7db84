"""Where an audit's data came from, and the settings needed to repeat it."""

from dataclasses import dataclass, field

from audit_core.version import VERSION


@dataclass(frozen=True)
class Source:
    """One input, as a report cites it."""

    name: str
    sha256: str
    synthetic: bool = False
    credit: str = ""  # for a built-in example: what it is, and whose


@dataclass(frozen=True)
class AskedModel:
    """How a language model was asked, under one prompt, and what became of the request's settings."""

    name: str  # a rater's name in the result, or a rewriter's SPEC
    prompt: str  # with placeholders where a case's data go
    is_rewriter: bool = False
    answered_as: tuple[str, ...] = ()  # the model versions that the server named
    temperature: float | None = None  # the one that was sent, if any was
    answered: int = 0  # requests that got a reply
    temperature_rejected: int = 0  # of those, how many were answered only without the temperature
    repeats: int = 1
    reply_days: tuple[str, ...] = ()  # the first and last, as 2026-03-01; empty if any reply has no date


@dataclass(frozen=True)
class Provenance:
    """Where cases came from and what was done to them. It is saved and printed, so holds no patient text."""

    sources: tuple[Source, ...] = ()
    settings: dict[str, str] = field(default_factory=dict)  # columns, models, prompts: all a repeat needs
    notes: tuple[str, ...] = ()  # sentences that a reader of the result should see
    cautions: tuple[str, ...] = ()  # and those to be seen right beside the finding
    noun: str = "case"  # what one case is called
    version: str = VERSION  # of the program that read them
    study: str = ""  # what the columns meant, as a TOML file; values that could identify someone are withheld
    audited_on: str = ""  # as 2026-03-01; earlier releases did not record it
    data_span: tuple[str, ...] = ()  # the first and last month, or quarter or year, if the cases have dates
    models: tuple[AskedModel, ...] = ()

    @property
    def synthetic(self) -> bool:
        return any(source.synthetic for source in self.sources)

    @property
    def before_findings(self) -> bool:
        """Whether a release before 2.0 made the audit. Those tested one verdict, and no further findings."""
        return self.version.startswith("1.")

    def setting(self, name: str) -> str:
        """A setting's value; "" if there was none."""
        value = self.settings.get(name, "")
        return "" if value == "(none)" else value

    def version_of(self, rater: str) -> str | None:
        """The name under which a model's service answered, or ""; None for a rater that the audit did not ask."""
        return (
            self.setting(f"Model that answered for {rater}")
            if f"Replies of {rater}" in self.settings
            else None
        )
