"""Results to standard output and to files; progress and notices to standard error."""

import json
import shlex
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from audit_core.comparison.figures import AnyAudit
from audit_core.criteria import Criterion
from audit_core.scores.results import ScoreAudit
from rater_audit import saved
from rater_audit.audits.criteria import exit_status, load_criteria, with_criteria
from rater_audit.audits.options import Options
from rater_audit.cli import flags
from rater_audit.report.blocks import Section
from rater_audit.report.html_report import report
from rater_audit.report.outline import present
from rater_audit.report.presenter import Outline
from rater_audit.report.slides import slides
from rater_audit.report.terminal import summary
from rater_audit.storage import write_file

json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the summary.")
report_flag = flags.output_file("--report", "html", "Write a self-contained report in place of the summary.")
format_flags = flags.together(
    json_flag,
    report_flag,
    flags.output_file("--slides", "pptx", "Write a PowerPoint file in place of the summary."),
)
criteria_flag = click.option(
    "--criteria",
    type=flags.EXISTING,
    metavar="FILE.toml",
    callback=lambda context, _, path: load_criteria(path, context.info_name),
    help="Acceptance criteria. The exit status is 3 if any fails, else 4 if any is undecided.",
)
report_cases_flag = click.option(
    "--report-cases", is_flag=True, help="Put single cases, with patients' data, in the report and slides."
)
save_flag = flags.output_file(
    "--save", "json", "Save the audit, for `rater-audit open`, `compare` and `dossier`."
)
result_flags = flags.together(format_flags, criteria_flag, report_cases_flag, save_flag)


class Output(Options):
    """Where an audit goes: the values of `result_flags`."""

    as_json: bool = False
    report: Path | None = None
    slides: Path | None = None
    report_cases: bool = False
    save: Path | None = None
    criteria: tuple[Criterion, ...] = ()

    def show(self, audit: AnyAudit, cases: Callable[[], list[Section]] = list) -> None:
        """`cases` gives the sections that hold patients' data, which are written only if asked for."""
        try:
            audit = with_criteria(audit, self.criteria or None)
        finally:  # a criterion on something that this audit lacks must not cost the run
            if self.save:
                write(self.save, saved.dump(audit))
            self.write_outline(present(audit), cases, audit.provenance.notes)
        if isinstance(audit, ScoreAudit) and audit.raters and not audit.direction_known:
            low, high = (shlex.quote(audit.scale.labels[place]) for place in (0, -1))
            announce(f"To see the clinical cost, name the worse end: --worst {low} or --worst {high}.")
        if self.criteria:
            click.get_current_context().exit(exit_status(audit))

    def write_outline(
        self, outline: Outline, cases: Callable[[], list[Section]] = list, notes: Iterable[str] = ()
    ) -> None:
        """Print the summary, or else write what was asked for, with `notes` and all notices on standard error."""
        if not (self.as_json or self.report or self.slides):
            click.echo(summary(outline))
            return
        single_cases = cases() if self.report_cases else []
        if self.report:
            write(self.report, report(outline, single_cases).encode())
        if self.slides:
            write(self.slides, slides(outline, single_cases))
        if self.as_json:
            click.echo(json.dumps(outline.json(), indent=2, allow_nan=False))
        said = [
            *notes,
            *outline.warnings(),
            *outline.notices(),
            *outline.standing_notes(),
            outline.decision(),
        ]
        for message in filter(None, dict.fromkeys(said)):
            announce(message)


def write(path: Path, data: bytes) -> None:
    write_file(path, data)
    announce(f"Wrote {path}")


def announce(message: str) -> None:
    click.echo(message, err=True)


class ProgressPrinter:
    """Prints the progress of work that takes over a second: often on a terminal, seldom in a log."""

    def __init__(self) -> None:
        self._next = time.monotonic() + 1

    def __call__(self, done: int, total: int, stage: str) -> None:
        if time.monotonic() >= self._next:
            announce(f"{stage}: {done:,} of {total:,}")
            self._next = time.monotonic() + (2 if sys.stderr.isatty() else 15)
