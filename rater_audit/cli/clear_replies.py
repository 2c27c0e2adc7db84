"""`rater-audit clear-replies`."""

import click

from rater_audit.raters.runner.store import clear_saved
from rater_audit.raters.settings import Settings


@click.command()
@click.confirmation_option(prompt="Delete every saved reply? Asking again may cost money.")
def command() -> None:
    """Delete the models' saved replies."""
    click.echo(f"Saved replies deleted: {clear_saved(Settings()):,}")
