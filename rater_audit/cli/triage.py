"""`rater-audit triage`."""

from pathlib import Path
from typing import Any

import click

from rater_audit.audits import triage
from rater_audit.audits.export_pairs import blinded_versions, command_to_return, how_to_return
from rater_audit.cli import flags, output
from rater_audit.report.export import to_csv
from rater_audit.report.pairs import single_pairs


@click.command()
@flags.one_or_two_tables
@flags.for_options(triage.TriageOptions)
@output.result_flags
@flags.output_file("--pairs", "csv", "Write every row's two versions and levels, or why it was left out.")
@flags.output_file("--export-pairs", "csv", "Write both versions, shuffled and blinded, for others to score.")
def command(
    table: Path, second: Path | None, pairs: Path | None, export_pairs: Path | None, **given: Any
) -> None:
    """Audit recorded decisions by swapping the patient's sex. What the columns mean is proposed, or asked."""
    options = flags.parsed(triage.TriageOptions, given)
    settled = triage.settle([table, second], options)
    run = triage.run(settled, options, output.ProgressPrinter(), output.announce)
    pair_table = run.pairs
    assert pair_table
    if pairs:
        output.write(pairs, to_csv(pair_table()))
    if export_pairs and run.versions:
        output.write(export_pairs, to_csv(blinded_versions(run.versions, options.seed)))
        output.announce(how_to_return(run.versions.visits, export_pairs.name))
        output.announce(f"Or run: {command_to_return(run.versions.visits, export_pairs.name)}")
    shown = flags.parsed(output.Output, given | {"criteria": settled.study.criteria})
    shown.show(run.audit, lambda: [single_pairs(run.audit, pair_table())])
