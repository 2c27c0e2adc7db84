"""`rater-audit model`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from audit_core.errors import InputError
from rater_audit.audits import model
from rater_audit.audits.model_options import ModelOptions
from rater_audit.cli import flags, output, score_output
from rater_audit.report.export import to_csv
from rater_audit.report.model.moved import moved_pairs, moved_section
from rater_audit.report.model.plan import trial_table
from rater_audit.report.terminal import as_text
from rater_audit.text import counted


@click.command()
@click.argument("cases", type=flags.EXISTING, required=False)
@click.argument("second", type=flags.EXISTING, required=False)
@flags.for_options(ModelOptions)
@click.option(
    "--trial", is_flag=True, help="Ask about three cases only, and say what the whole run would take."
)
@output.result_flags
@flags.output_file("--pairs", "csv", "Write the pairs whose level moved, with the cases and the replies.")
@score_output.mapping_flag
def command(
    cases: Path | None,
    second: Path | None,
    trial: bool,
    pairs: Path | None,
    mapping: Path | None,
    **given: Any,
) -> None:
    """Test models that triage, on your CASES or else on 100 built-in ones: who is missed, and who is treated unlike."""
    given["calibrate"] |= bool(mapping)
    options = flags.parsed(ModelOptions, given)
    if mapping and len(options.raters or ()) > 1:
        raise InputError("--mapping needs exactly one model.")
    settled = model.settle([cases, second], options)
    planned = model.plan(settled, options, output.announce)
    if trial:
        _show_trial(planned)
        return
    run = model.run(planned, output.ProgressPrinter(), output.announce)
    if pairs:
        output.write(pairs, to_csv(moved_pairs(run.audit, run.replies)))
    if mapping:
        score_output.write_mapping(mapping, run.audit.scores, next(iter(run.audit.raters)))
    shown = flags.parsed(output.Output, given | {"criteria": settled.study.criteria})
    shown.show(run.audit, lambda: [moved_section(run.audit, run.replies)])


def _show_trial(planned: model.ModelPlan) -> None:
    """Cases and replies are patients' data, so those of the user's own table are printed only on request."""
    table = trial_table(model.trial(planned, announce=output.announce), planned.cases)
    if not (planned.cases.built_in or planned.options.show_cases):
        table = replace(table, frame=table.frame.drop(columns=["Case, as it was sent", "Reply"]))
        output.announce("Add --show-cases to read these cases and the replies.")
    forecast = planned.forecast(planned.all_requests())
    rest = f"The whole run takes {counted(forecast.requests - forecast.saved, 'more request')}."
    click.echo("\n\n".join([as_text([table]), rest, *planned.sentences]))
