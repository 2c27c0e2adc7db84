"""`rater-audit dossier`."""

import json
from pathlib import Path
from typing import Any

import click

from rater_audit import saved
from rater_audit.audits.dossier import DossierOptions, assemble
from rater_audit.cli import flags, output
from rater_audit.report.dossier.documents import dossier_report, dossier_summary
from rater_audit.report.dossier.talk import dossier_talk
from rater_audit.report.slides import powerpoint


@click.command()
@click.argument("audits", type=flags.EXISTING, nargs=-1, required=True, metavar="AUDIT.json …")
@flags.for_options(DossierOptions)
@output.format_flags
def command(
    audits: tuple[Path, ...], as_json: bool, report: Path | None, slides: Path | None, **given: Any
) -> None:
    """Put several saved audits in one document for a committee."""
    dossier = assemble([saved.read_audit(file) for file in audits], flags.parsed(DossierOptions, given))
    if report:
        output.write(report, dossier_report(dossier).encode())
    if slides:
        output.write(slides, powerpoint(dossier_talk(dossier)))
    if as_json:
        click.echo(json.dumps(dossier.json(), indent=2, allow_nan=False))
    if as_json or report or slides:
        output.announce("\n".join(dossier.opening()))
    else:
        click.echo(dossier_summary(dossier))
