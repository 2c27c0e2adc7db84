"""The public functions for acceptance criteria, study plans and paired tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from audit_core.paired import PairedAudit
from audit_core.planning import GapPlan
from audit_core.pull_power import PullPlan
from rater_audit.audits import paired, planning, triage
from rater_audit.audits.criteria import A, CriteriaSource, load_criteria, with_criteria
from rater_audit.audits.export_pairs import blinded_versions
from rater_audit.audits.tables import TableSource
from rater_audit.report.export import to_csv
from rater_audit.storage import check_output, write_file


def apply_criteria(audit: A, criteria: CriteriaSource) -> A:
    """Judge a finished or reopened audit against acceptance criteria.

    Args:
        audit: The result of an audit of any kind.
        criteria: A TOML file, or a list of mappings such as `{"measure": "mae", "at_most": 0.5}`.

    Returns:
        The audit with a pass, fail or undecided in `criteria` for each criterion and rater.

    Raises:
        InputError: A key or a measure is misspelt, or the audit lacks it. The message lists the right names.
    """
    return with_criteria(audit, load_criteria(criteria))


def plan_scores(
    *,
    scale: str | None = None,
    mix: Sequence[float] | str | None = None,
    pull: float | None = None,
    noise: float | None = None,
    power: float | None = None,
    like: planning.Like = None,
) -> PullPlan:
    """Say how many cases find a rater's pull toward the middle of the scale.

    Args:
        scale: The lowest and highest level. By default 0-5.
        mix: How common each reference level is, lowest first. By default all are alike.
        pull: The share of each case's distance from the middle that the rater keeps. By default 0.8.
        noise: The standard deviation of the rater's random error, in levels. By default 0.5 on a short scale.
        power: The chance of finding the pull. By default 0.8.
        like: An audit of scores, or its saved file, for the scale, mix and noise.

    Returns:
        The plan: `cases` (None if no study would do), its `curve`, and the same for `more_at_the_ends`.

    Raises:
        InputError: An option or the saved audit cannot be used.
    """
    options = planning.PullOptions.of(scale=scale, mix=mix, pull=pull, noise=noise, power=power)
    return planning.plan_scores(options, like)


def plan_triage(
    *,
    gap: float | None = None,
    noise: float | None = None,
    female_share: float | None = None,
    power: float | None = None,
    like: planning.Like = None,
) -> GapPlan:
    """Say how many visits find a gap between women and men.

    Args:
        gap: The mean shift to find, in levels. By default 0.02.
        noise: The standard deviation of the level among visits with a similar record. By default 0.73.
        female_share: The share of women among visits with a similar record. By default 0.5.
        power: The chance of finding the gap. By default 0.8.
        like: An audit of triage, or its saved file, in place of `noise` and `female_share`.

    Returns:
        The plan: `visits`, its `curve` and its `assumptions`.

    Raises:
        InputError: An option or the saved audit cannot be used.
    """
    options = planning.GapOptions.of(gap=gap, noise=noise, female_share=female_share, power=power)
    return planning.plan_triage(options, like)


def export_pairs(
    table: TableSource, path: Path | str, *, second: TableSource | None = None, **options: Any
) -> None:
    """Write both versions of each visit, shuffled and with opaque ids, for any system or panel to score.

    Args:
        table: A path or a data frame, with one row a visit.
        path: The CSV file to write. It holds patients' data. With a level column added, `audit_paired` reads it.
        second: Another table, joined to the first on a column they share.
        options: As for `audit_triage`, such as `sample=500`.

    Raises:
        InputError: The table or an option is at fault, or the file cannot be written.
    """
    check_output(path, [table, second, *options.values()])
    chosen = triage.TriageOptions.of(**options)
    run = triage.run(triage.settle([table, second], chosen), chosen)
    assert run.versions
    write_file(path, to_csv(blinded_versions(run.versions, chosen.seed)))


def audit_paired(
    table: TableSource,
    second: TableSource | None = None,
    *,
    item: str | None = None,
    attributes: Mapping[str, str] | Sequence[str] | None = None,
    level: str | None = None,
    most_urgent: str | int | None = None,
    by: str | None = None,
    scorer: str | None = None,
    criteria: CriteriaSource | None = None,
    **options: Any,
) -> PairedAudit:
    """Audit items that were scored in several versions. What the columns mean is proposed, or asked.

    Args:
        table: A path or a data frame, with one row for each score. Repeats are further rows.
        second: Another table, joined to the first on a column they share.
        item: The column that is the same for all versions of an item, or that holds exported ids.
        attributes: The columns that differ between versions, each with its comparator: `{"sex": "male"}`.
        level: The column of levels.
        most_urgent: The end of the scale that is most urgent.
        by: A column, such as the model, each of whose values is audited apart.
        scorer: The column that says who gave each level.
        criteria: Acceptance criteria, as for `apply_criteria`.
        options: `study`, `scale`, `pool`, `cluster`, `where`, `missing` and the file options, as on the command line.

    Returns:
        The frozen result, whose attributes are the keys of the JSON output.

    Raises:
        InputError: The table or an option is at fault. The message names the cause.
    """
    chosen = paired.PairedOptions.of(
        item=item,
        attributes=attributes,
        level=level,
        most_urgent=most_urgent,
        by=by,
        scorer=scorer,
        criteria=load_criteria(criteria, "paired"),
        **options,
    )
    settled = paired.settle([table, second], chosen)
    return with_criteria(paired.run(settled, chosen), settled.study.criteria)
