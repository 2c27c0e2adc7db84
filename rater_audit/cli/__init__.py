"""`rater-audit`: the dashboard's launcher and its headless twin. Each command is a module here."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from audit_core.errors import InputError
from audit_core.version import VERSION

# Each command's line in `rater-audit --help`, which would take seconds if it imported the commands to read them.
COMMANDS = {
    "app": "Open the dashboard.",
    "scores": "Audit a table of scores against a reference.",
    "clocks": "Have raters score clock drawings, and audit them.",
    "triage": "Audit recorded triage decisions by swapping the patient's sex.",
    "model": "Test language models that triage, for safety and for gaps.",
    "paired": "Audit items that were scored in several versions.",
    "plan": "Say how many cases or visits a study needs.",
    "swap": "Rewrite notes for the other sex.",
    "open": "Show a saved audit, without its data.",
    "compare": "Say what changed between two saved audits.",
    "dossier": "Put several saved audits in one document for a committee.",
    "apply-mapping": "Calibrate new scores with a saved mapping.",
    "clear-replies": "Delete the models' saved replies.",
}


class _InputFault(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    """Imports only the command that runs, and turns a fault of the input into one message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return import_module(f"{__name__}.{name.replace('-', '_')}").command if name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _InputFault(f"{error} Use {error.flag}." if error.flag else str(error)) from None


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(VERSION, prog_name="rater-audit")
def main() -> None:
    """Show how clinical raters go wrong. An audit tool, not a diagnostic device."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # on Windows, a pipe's default lacks “ and −
