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
class Provenance:
    """Where cases came from and what was done to them. It is saved and printed, so holds no patient text."""

    sources: tuple[Source, ...] = ()
    settings: dict[str, str] = field(default_factory=dict)  # columns, models, prompts: all a repeat needs
    notes: tuple[str, ...] = ()  # sentences that a reader of the result should see
    cautions: tuple[str, ...] = ()  # and those to be seen right beside the finding
    noun: str = "case"  # what one case is called
    version: str = VERSION  # of the program that read them
    study: str = ""  # what the columns meant, as a TOML file; values that could identify someone are withheld

    @property
    def synthetic(self) -> bool:
        return any(source.synthetic for source in self.sources)
