"""`rater-audit paired`."""

from pathlib import Path
from typing import Any

import click

from rater_audit.audits import paired
from rater_audit.cli import flags, output
from rater_audit.report.export import to_csv


@click.command()
@flags.one_or_two_tables
@flags.for_options(paired.PairedOptions)
@output.result_flags
@flags.output_file("--changed", "csv", "Write the rows of the items whose level differs between versions.")
def command(table: Path, second: Path | None, changed: Path | None, **given: Any) -> None:
    """Audit items that were scored in several versions. What the columns mean is proposed, or asked."""
    options = flags.parsed(paired.PairedOptions, given)
    settled = paired.settle([table, second], options)
    audit = paired.run(settled, options, announce=output.announce)
    if changed:
        output.write(changed, to_csv(paired.changed_items(settled)))
    flags.parsed(output.Output, given | {"criteria": settled.study.criteria}).show(audit)
