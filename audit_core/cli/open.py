"""`rater-audit open`."""

from pathlib import Path
from typing import Any

import click

from audit_core import saved
from audit_core.cli import options, output


@click.command()
@click.argument("file", type=options.EXISTING)
@output.formats
@output.views
def command(file: Path, **given: Any) -> None:
    """Show a saved audit, without its data."""
    output.Output.take(given).show(saved.load_audit(file.read_bytes(), file.name))
