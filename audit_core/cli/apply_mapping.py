"""`rater-audit apply-mapping`."""

from pathlib import Path
from typing import Any

import click

from audit_core import saved
from audit_core.cli import options
from audit_core.inputs.disk import table_at
from audit_core.present.corrected import with_mapping
from audit_core.present.export import to_csv


@click.command()
@click.argument("mapping", type=options.EXISTING)
@click.argument("table", type=options.EXISTING)
@options.column("--rater", "The scores to calibrate; by default the column named as the mapping's rater.")
@options.reading
def command(mapping: Path, table: Path, rater: str | None, **reading: Any) -> None:
    """Calibrate new scores with a saved mapping, and print the table as CSV."""
    loaded = saved.load_mapping(mapping.read_bytes(), mapping.name)
    frame, said = with_mapping(table_at(table, **reading), rater or loaded.rater, loaded)
    click.echo(to_csv(frame), nl=False)
    click.echo(said, err=True)
