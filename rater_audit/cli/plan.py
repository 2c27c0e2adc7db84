"""`rater-audit plan`."""

from pathlib import Path
from typing import Any

import click

from audit_core.planning import GapPlan
from audit_core.pull_power import PullPlan
from rater_audit.audits import planning
from rater_audit.cli import flags, output
from rater_audit.report.plans import PlanPresenter

_shared_flags = flags.together(
    click.option(
        "--like",
        type=flags.EXISTING,
        metavar="SAVED.json",
        help="A saved audit of similar data, in place of defaults.",
    ),
    output.json_flag,
    output.report_flag,
)


@click.group()
def command() -> None:
    """Say how many cases or visits a study needs."""


@command.command()
@flags.for_options(planning.PullOptions)
@_shared_flags
def scores(like: Path | None, **given: Any) -> None:
    """How many cases find a rater's pull toward the middle of the scale."""
    _show(planning.plan_scores(flags.parsed(planning.PullOptions, given), like), given)


@command.command()
@flags.for_options(planning.GapOptions)
@_shared_flags
def triage(like: Path | None, **given: Any) -> None:
    """How many visits find a gap between women and men."""
    _show(planning.plan_triage(flags.parsed(planning.GapOptions, given), like), given)


def _show(plan: PullPlan | GapPlan, given: dict[str, Any]) -> None:
    assumed = (f"{what}: {value}." for what, value in plan.assumptions.items())
    flags.parsed(output.Output, given).write_outline(PlanPresenter(plan), notes=assumed)
