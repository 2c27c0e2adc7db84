"""`rater-audit scores`."""

from pathlib import Path
from typing import Any

import click

from rater_audit.audits import scores
from rater_audit.cli import flags, output, score_output


@click.command()
@flags.one_or_two_tables
@flags.for_options(scores.ScoreOptions)
@score_output.result_flags
def command(table: Path, second: Path | None, **given: Any) -> None:
    """Audit a table of scores. What the columns mean is proposed, or asked."""
    given["calibrate"] |= bool(given["mapping"])
    options = flags.parsed(scores.ScoreOptions, given)
    settled = scores.settle([table, second], options)
    run = scores.run(settled, options, output.ProgressPrinter(), output.announce)
    flags.parsed(score_output.ScoreOutput, given | {"criteria": settled.study.criteria}).show_run(run)
