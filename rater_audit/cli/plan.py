"""`rater-audit plan`."""

import json
from pathlib import Path
from typing import Any

import click

from rater_audit.audits import planning
from rater_audit.cli import flags, output
from rater_audit.report.html_report import report
from rater_audit.report.plans import PlanPresenter
from rater_audit.report.terminal import summary

_shared_flags = flags.together(
    click.option(
        "--like",
        type=flags.EXISTING,
        metavar="SAVED.json",
        help="A saved audit of similar data, in place of defaults.",
    ),
    output.json_flag,
    flags.output_file("--report", "html", "Write a self-contained report in place of the summary."),
)


@click.group()
def command() -> None:
    """Say how many cases or visits a study needs."""


@command.command()
@flags.for_options(planning.PullOptions)
@_shared_flags
def scores(like: Path | None, **given: Any) -> None:
    """How many cases find a rater's pull toward the middle of the scale."""
    _show(PlanPresenter(planning.plan_scores(flags.parsed(planning.PullOptions, given), like)), given)


@command.command()
@flags.for_options(planning.GapOptions)
@_shared_flags
def triage(like: Path | None, **given: Any) -> None:
    """How many visits find a gap between women and men."""
    _show(PlanPresenter(planning.plan_triage(flags.parsed(planning.GapOptions, given), like)), given)


def _show(presenter: PlanPresenter, given: dict[str, Any]) -> None:
    if given["report"]:
        output.write(given["report"], report(presenter).encode())
    if given["as_json"]:
        click.echo(json.dumps(presenter.json(), indent=2, allow_nan=False))
    if given["as_json"] or given["report"]:
        assumed = (f"{what}: {value}." for what, value in presenter.plan.assumptions.items())
        for message in (*assumed, *presenter.standing_notes()):
            output.announce(message)
    else:
        click.echo(summary(presenter))
