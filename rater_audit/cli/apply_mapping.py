"""`rater-audit apply-mapping`."""

from pathlib import Path
from typing import Any

import click

from rater_audit import saved
from rater_audit.audits.calibrated_scores import with_mapping
from rater_audit.audits.tables import FileOptions, load_table
from rater_audit.cli import flags
from rater_audit.questions import OpenQuestions
from rater_audit.report.export import to_csv
from rater_audit.storage import read_file


@click.command()
@click.argument("mapping", type=flags.EXISTING)
@click.argument("table", type=flags.EXISTING)
@click.option("--rater", metavar="COL", help="The scores to calibrate; by default the mapping's own rater.")
@flags.for_options(FileOptions)
def command(mapping: Path, table: Path, rater: str | None, **given: Any) -> None:
    """Calibrate new scores with a saved mapping, add the action of its review rule, and print the table as CSV."""
    loaded = saved.load_mapping(read_file(mapping), mapping.name)
    try:
        scores = load_table(table, FileOptions.of(**given))
    except OpenQuestions as asked:
        raise FileOptions.asking(asked.questions) from None
    frame, counts = with_mapping(scores, rater or loaded.rater, loaded)
    click.echo(to_csv(frame), nl=False)
    click.echo(counts, err=True)
