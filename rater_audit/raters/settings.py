"""The settings of a run of raters: addresses, keys, prompts and limits."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from audit_core.errors import InputError

MAX_WORKERS = 64
# For each choice, the outcomes of the saved replies that a rerun asks again. A failed request is never saved.
ASK_AGAIN = {
    "unreadable": ("empty", "cut_off", "unreadable"),
    "unscored": ("empty", "cut_off", "unreadable", "refused", "out_of_scale"),
    "none": (),
}


@dataclass(frozen=True)
class Settings:
    """How raters are reached and asked. The options of an audit give these, and explain them."""

    base_url: str | None = None
    keys: dict[str, str] = field(default_factory=dict, repr=False)  # by kind of rater
    api_key_env: str = field(default="", repr=False)  # names the variable that holds the key for `base_url`
    region: str = ""  # these two are a cloud account's
    project: str = ""
    use_environment: bool = True  # False for a visitor, who may use nothing of the server's own
    allow_remote: bool = False
    prompts: tuple[str, ...] = ("rubric",)
    custom_prompt: str = ""
    repeats: int = 1
    temperature: float | None = 0.0  # None sends none
    workers: int = 4
    timeout: float = 120.0  # seconds that one try may take
    max_tokens: int | None = None  # of a reply
    ask_again: str = "unreadable"  # a key of ASK_AGAIN
    replies: Literal["saved", "fresh"] | None = None  # whether to use a finished run's replies; None asks
    session: str = ""  # runs that share one use each other's replies without asking, as on one page
    show_cases: bool = False  # whether a log may show patients' records and models' replies
    seed: int = 0
    store: Path | None = None  # the SQLite file of saved replies; by default under `home()`
    base_url_kinds: tuple[str, ...] = ()  # the kinds that `base_url` is meant for; set by `for_run`

    def named_key(self) -> str:
        """The key in the environment variable that the user named, or "" if they named none."""
        name = self.api_key_env
        key = os.environ.get(name, "").strip() if self.use_environment else ""
        if name and not key:  # a key given in place of its variable's name is not quoted
            which = name if re.fullmatch(r"[A-Z][A-Z_]*\d{0,3}", name) else "that you named"
            raise InputError(
                f"The environment variable {which} holds no key. Give a name, not the key itself."
            )
        return key

    def for_run(self, specs: Sequence[str]) -> "Settings":
        """Fix which raters `base_url` applies to: `openai:` if it is among these SPECs or kinds, else all.

        Ignoring the address would send the data to a provider when the user has named another server.
        """
        kinds = tuple(spec.partition(":")[0].strip() for spec in specs)
        addressed = ("openai",) if "openai" in kinds else kinds
        return replace(self, base_url_kinds=self.base_url_kinds or addressed)
