"""`rater-audit clocks`."""

from pathlib import Path
from typing import Any

import click

from rater_audit.audits import clocks
from rater_audit.cli import flags, output, score_output


@click.command()
@click.argument("drawings", metavar="FOLDER_OR_ZIP", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--labels",
    type=flags.EXISTING,
    metavar="TABLE",
    multiple=True,
    help="Reference scores; else folder names give them. Repeat it for each scorer of a panel.",
)
@flags.for_options(clocks.ClockOptions)
@score_output.result_flags
def command(drawings: Path, labels: tuple[Path, ...], **given: Any) -> None:
    """Have raters score clock drawings, and audit them."""
    given["calibrate"] |= bool(given["mapping"])
    options, progress = flags.parsed(clocks.ClockOptions, given), output.ProgressPrinter()
    settled = clocks.settle(drawings, labels, options, progress)
    shown = flags.parsed(score_output.ScoreOutput, given | {"criteria": settled.study.criteria})
    if labelled := settled.cases:  # before any request is paid for
        shown.check_raters(len(options.specs(labelled)) + len(labelled.table_raters))
    shown.show_run(clocks.run(settled, options, progress, output.announce))
