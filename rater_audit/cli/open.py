"""`rater-audit open`."""

from pathlib import Path
from typing import Any

import click

from audit_core.scores.results import ScoreAudit
from rater_audit import saved
from rater_audit.audits.score_analysis import ViewOptions, with_view
from rater_audit.cli import flags, output
from rater_audit.storage import read_file


@click.command()
@click.argument("file", type=flags.EXISTING)
@output.format_flags
@flags.for_options(ViewOptions)
def command(file: Path, **given: Any) -> None:
    """Show a saved audit, without its data."""
    audit = saved.load_audit(read_file(file), file.name)
    if isinstance(audit, ScoreAudit):
        audit = with_view(audit, flags.parsed(ViewOptions, given))
    flags.parsed(output.Output, given).show(audit)
