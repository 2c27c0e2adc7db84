"""`rater-audit open`."""

from pathlib import Path
from typing import Any

import click

from audit_core.scores.results import ScoreAudit
from audit_core.scores.view import with_worst_end
from audit_core.swap.model import ModelAudit
from rater_audit import saved
from rater_audit.audits.model_analysis import with_model_view
from rater_audit.audits.score_analysis import ViewOptions, with_view_options
from rater_audit.cli import flags, output
from rater_audit.study.apply.worst_end import with_worst


@click.command()
@click.argument("file", type=flags.EXISTING)
@output.format_flags
@output.criteria_flag
@flags.for_options(ViewOptions)
@click.option(
    "--worst", metavar="LEVEL", help="The worse end of a score audit's scale: its level, or low or high."
)
def command(file: Path, worst: str | None, **given: Any) -> None:
    """Show a saved audit, without its data."""
    audit = saved.read_audit(file)
    if isinstance(audit, ScoreAudit):
        if worst:
            audit = with_worst_end(audit, with_worst(audit.scale, worst).worst)
        audit = with_view_options(audit, flags.parsed(ViewOptions, given))
    elif isinstance(audit, ModelAudit):
        audit = with_model_view(audit, flags.parsed(ViewOptions, given))
    flags.parsed(output.Output, given).show(audit)
