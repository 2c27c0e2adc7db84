"""The files that `scores` and `clocks` can write besides those of every audit."""

from dataclasses import replace
from pathlib import Path

from audit_core.errors import InputError
from audit_core.scores.results import ScoreAudit
from audit_core.scores.review import mapping_with_rule
from audit_core.scores.view import with_view
from rater_audit import saved
from rater_audit.audits.calibrated_scores import with_calibrated
from rater_audit.audits.score_analysis import ScoreRun
from rater_audit.cli import flags, output
from rater_audit.report.export import to_csv
from rater_audit.report.scores.single_cases import Cases

mapping_flag = flags.output_file(
    "--mapping", "json", "Write the one rater's calibration and review rule, for `apply-mapping`."
)
result_flags = flags.together(
    output.result_flags,
    flags.output_file(
        "--cases", "csv", "Write every case's scores and replies, with calibrated and held-out ones."
    ),
    mapping_flag,
)


class ScoreOutput(output.Output):
    """The values of `result_flags`."""

    cases: Path | None = None
    mapping: Path | None = None

    def check_raters(self, count: int) -> None:
        if self.mapping and count != 1:
            raise InputError("--mapping needs exactly one rater, under one prompt.")

    def show_run(self, run: ScoreRun) -> None:
        audit, ratings = run.audit, run.ratings
        assert ratings
        self.check_raters(len(audit.raters))
        if self.mapping and not audit.view.method:  # so that the summary is about the mapping that is written
            audit = with_view(audit, replace(audit.view, method="quantile"))
        if self.cases:
            calibrated = [name for name, result in audit.raters.items() if result.calibrated]
            output.write(self.cases, to_csv(with_calibrated(ratings, calibrated, audit.seed)))
        if self.mapping:
            write_mapping(self.mapping, audit, next(iter(audit.raters)))
        self.show(audit, lambda: Cases(ratings, run.drawings).for_report(list(audit.raters)))


def write_mapping(path: Path, audit: ScoreAudit, rater: str) -> None:
    """Write a rater's calibration and review rule."""
    if not (mapping := mapping_with_rule(audit, rater, audit.view.method or "quantile")):
        raise InputError("--mapping needs scores for at least two patients.")
    output.write(path, saved.dump(mapping))
    if review := audit.raters[rater].review:
        for limit in review.limits:
            output.announce(limit)
