"""From models' replies to a finished model audit, by way of the score audit and the paired audit."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.arrays import Ints, Mask
from audit_core.errors import InputError
from audit_core.estimate import Estimate
from audit_core.notice import Notice
from audit_core.pairing import can_serve_as_ids, record_hashes
from audit_core.progress import Progress
from audit_core.scores.ratings import Ratings
from audit_core.scores.results import ScoreAudit
from audit_core.swap.model import ModelAudit, ModelResult, audit_replies, linked_cases, safety
from audit_core.swap.paired import PairedAudit
from rater_audit.audits.score_analysis import AnalysisOptions, ViewOptions, analyse, with_view_options
from rater_audit.audits.versions import USUAL_VALUES, Versions
from rater_audit.raters.runner.summary import ReplyReport, tallied
from rater_audit.report.model.findings import with_model_findings
from rater_audit.report.paired_findings import with_paired_findings
from rater_audit.study.apply.model import ModelCases
from rater_audit.study.apply.values import case_ids
from rater_audit.study.apply.visits import Visits


def analyse_replies(
    cases: ModelCases,
    versions: Versions,
    replies: pd.DataFrame,
    report: ReplyReport,
    options: AnalysisOptions,
    progress: Progress,
) -> ModelAudit:
    """The audit of `replies`: the rows of the versions' table, for each `rater` and `repeat`, as `VisitRater` fills them."""
    visits, cluster = cases.visits, _independent_units(cases, versions)
    known = visits.provenance
    settings = {"reference" if name == "level" else name: value for name, value in known.settings.items()}
    provenance = report.added_to(replace(known, settings=settings))
    usable = (visits.excluded == "").to_numpy()
    rows, ids = np.flatnonzero(usable) + 1, _case_ids(visits, usable)
    scores = analyse(
        replace(_ratings(cases, replies, cluster), provenance=provenance, ids=ids), options, progress
    )
    scores = replace(scores, positions=replace(scores.positions, table_rows=rows.tolist()))
    gaps = None
    if versions.comparators:
        gaps = with_paired_findings(
            audit_replies(replies, versions.comparators, visits.scale, cluster, ids), "case"
        )
    without_a_version = (version.partition(":")[0] for version in versions.not_compared)
    audit = ModelAudit(
        rows=scores.rows,
        cases=scores.cases,
        excluded=scores.left_out,
        raters={name: _model_result(scores, gaps, name) for name in replies["rater"].unique()},
        table_raters={name: safety(scores, name) for name in cases.table_raters},
        not_tested=[
            name
            for name in dict.fromkeys([*USUAL_VALUES, *without_a_version])
            if name not in versions.comparators
        ],
        not_compared=versions.not_compared,
        repeats=int(replies["repeat"].max()) + 1,
        model_labelled=cases.built_in,
        scale=visits.scale,
        seed=options.seed,
        provenance=provenance,
        scores=scores,
        gaps=gaps,
        notices=[*_notices(versions, report), *(gaps.notices if gaps else ())],
    )
    return with_model_findings(audit)


def with_model_view(audit: ModelAudit, options: ViewOptions) -> ModelAudit:
    """A finished audit with other view options, such as another cut-off for urgent patients."""
    if not options.model_fields_set:
        return audit
    if not audit.scores.positions.reference:
        raise InputError(
            "This audit holds estimates and counts only, so it can be shown only as it was saved."
        )
    return with_scores(audit, with_view_options(audit.scores, options))


def with_scores(audit: ModelAudit, scores: ScoreAudit) -> ModelAudit:
    """The audit with its score audit seen in another view, and all that follows from that."""
    raters = {name: replace(own, **vars(safety(scores, name))) for name, own in audit.raters.items()}
    beside = {name: safety(scores, name) for name in audit.table_raters}
    return with_model_findings(replace(audit, scores=scores, raters=raters, table_raters=beside))


def case_hashes(visits: Visits, rows: Mask) -> pd.Series:
    """A number for each of these rows, which is equal for equal cases in any table."""
    return record_hashes(visits.fields, visits.text, visits.in_group)[rows].reset_index(drop=True)


def _case_ids(visits: Visits, rows: Mask) -> pd.Series:
    """Cases go by their content if that tells them apart, or else by their id or their row."""
    if can_serve_as_ids(hashes := case_hashes(visits, rows)):
        return hashes
    return pd.Series(np.flatnonzero(rows)) if visits.visit_id is None else case_ids(visits.visit_id[rows])


def _independent_units(cases: ModelCases, versions: Versions) -> Ints:
    """A number for each case. Cases of one patient share it, and so do cases with one prompt and thus one reply."""
    table, patient = versions.table, cases.visits.cluster
    if patient is None:
        return linked_cases(table["case"].to_numpy(), table["record"])
    keys = pd.Series([*table["record"], *patient[table["row"] - 1]], dtype=object)
    return linked_cases(np.tile(table["case"], 2), keys)


def _ratings(cases: ModelCases, replies: pd.DataFrame, cluster: Ints) -> Ratings:
    """The levels of the cases as recorded. A model in use is asked once, so its first reply counts."""
    visits = cases.visits
    usable, recorded = (visits.excluded == "").to_numpy(), replies[replies["attribute"] == ""]
    first = {str(name): own for name, own in recorded[recorded["repeat"] == 0].groupby("rater", sort=False)}
    means = recorded.groupby(["rater", "case"])["expected"].mean()
    fractional = recorded["repeat"].gt(0) | (recorded["expected"] - recorded["level"]).abs().gt(0)
    return Ratings(
        visits.scale,
        visits.level[usable],
        {name: own["level"].to_numpy() for name, own in first.items()}
        | {name: levels[usable] for name, levels in cases.table_raters.items()},
        expected_levels={name: means[name].to_numpy() for name in recorded["rater"][fractional].unique()},
        groups={title: labels[usable].reset_index(drop=True) for title, labels in visits.groups.items()},
        cluster=cluster if cluster.max() + 1 < len(cluster) else None,
        left_out={str(reason): int(n) for reason, n in visits.excluded.value_counts().items() if reason},
        failures={name: dict(Counter(own["outcome"][own["level"].isna()])) for name, own in first.items()},
        triage=True,
    )


def _model_result(scores: ScoreAudit, gaps: PairedAudit | None, name: str) -> ModelResult:
    own = gaps.by[name] if gaps else None
    return ModelResult(
        **vars(safety(scores, name)),
        attributes=own.attributes if own else {},
        repeat_flip_rate=own.repeat_flip_rate if own else Estimate(),
        findings=[],
    )


def _notices(versions: Versions, report: ReplyReport) -> list[Notice]:
    notices = list(report.notices)
    for name in dict.fromkeys(reply.rater for reply in report.unscored):
        causes = Counter(reply.outcome for reply in report.unscored if reply.rater == name)
        text = f"{causes.total():,} requests to “{name}” gave no level: {tallied(causes)}."
        notices.append(Notice("unscored_replies", text))
    if "age" in versions.comparators:
        text = "Triage scales use age on purpose, so a gap between ages need not be unfair."
        notices.append(Notice("age_as_attribute", text))
    return notices
