"""`rater-audit compare`."""

from pathlib import Path
from typing import Any

import click

from rater_audit import saved
from rater_audit.audits.compare import ORDER, RENAMED, compare
from rater_audit.audits.newly_missed import with_newly_missed
from rater_audit.cli import flags, output
from rater_audit.report.comparison.presenter import ComparisonPresenter


@click.command()
@click.argument("before", metavar="BEFORE.json", type=flags.EXISTING)
@click.argument("after", metavar="AFTER.json", type=flags.EXISTING)
@click.option(
    "--rater",
    "raters",
    metavar="BEFORE=AFTER",
    multiple=True,
    help="Of several raters, compare these two, whose names differ. For an audit without --by, leave its side empty. Repeatable.",
)
@click.option(
    "--cases",
    type=flags.EXISTING,
    metavar="TABLE",
    multiple=True,
    help="A table that a model's audits read, to list the rows that it newly misses. Repeatable.",
)
@click.option(
    "--confirm",
    type=click.Choice([ORDER, RENAMED]),
    multiple=True,
    help="That the order is right despite the dates, or that columns which differ were only renamed. Repeatable.",
)
@output.format_flags
@output.report_cases_flag
def command(
    before: Path,
    after: Path,
    raters: tuple[str, ...],
    cases: tuple[Path, ...],
    confirm: tuple[str, ...],
    **given: Any,
) -> None:
    """Compare two saved audits of one kind: each main figure before and after, and its change."""
    renamed = dict(pair.partition("=")[::2] for pair in raters)
    comparison = with_newly_missed(
        compare(saved.read_audit(before), saved.read_audit(after), renamed, confirm), cases
    )
    presenter = ComparisonPresenter(comparison)
    with_text = [presenter.missed_cases(with_text=True)] if comparison.newly_missed else []
    flags.parsed(output.Output, given).write_outline(presenter, lambda: with_text, [presenter.preface()])
    if comparison.may_be_renamed:
        output.announce(f"If the columns that differ were only renamed, add --confirm {RENAMED}.")
