"""`rater-audit dossier`."""

import json
from pathlib import Path
from typing import Any

import click

from rater_audit import saved
from rater_audit.audits.dossier import DossierOptions, assemble
from rater_audit.cli import flags, output
from rater_audit.report.dossier.documents import dossier_report, dossier_summary


@click.command()
@click.argument("audits", type=flags.EXISTING, nargs=-1, required=True, metavar="AUDIT.json …")
@flags.for_options(DossierOptions)
@output.json_flag
@flags.output_file("--report", "html", "Write a self-contained report in place of the summary.")
def command(audits: tuple[Path, ...], as_json: bool, report: Path | None, **given: Any) -> None:
    """Put several saved audits in one document for a committee."""
    opened = [saved.read_audit(file) for file in audits]
    dossier = assemble(opened, flags.parsed(DossierOptions, given))
    if report:
        output.write(report, dossier_report(dossier).encode())
    if as_json:
        click.echo(json.dumps(dossier.json(), indent=2, allow_nan=False))
    if as_json or report:
        output.announce(dossier.headline())
    else:
        click.echo(dossier_summary(dossier))
