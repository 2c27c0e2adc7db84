"""Audits a prompted model, which gives a level to both versions of each visit."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.checks import clear_checks
from audit_core.findings import Finding
from audit_core.notice import Notice
from audit_core.progress import Progress
from audit_core.scores.audit import audit_scores
from audit_core.scores.ratings import Ratings
from audit_core.swap.analysis import analyse, unscored, with_notices
from audit_core.swap.cohort import Cohort
from audit_core.swap.gaps import independent_units, refusals
from audit_core.swap.model import linked_cases
from audit_core.swap.results import Refusals
from audit_core.swap.scored import Scored, Version
from rater_audit.audits.pairs import NO_LEVEL_GIVEN, Pairs, ScoredPairs, cohort_of
from rater_audit.raters.protocols import Outcome
from rater_audit.raters.runner.summary import tallied
from rater_audit.raters.settings import Settings
from rater_audit.raters.triage.prompted import VisitRater
from rater_audit.report.model.findings import accuracy_findings
from rater_audit.study.apply.visits import Visits
from rater_audit.text import listed

_VERSION_NAMES: dict[Version, str] = {
    "original": "as recorded",
    "both": "swapped",
    "field": "field swapped",
    "text": "note swapped",
    "repeat": "as recorded, asked a second time",  # which measures the model's own noise
}


def rater_of_pairs(pairs: Pairs, spec: str, ablations: bool, settings: Settings) -> VisitRater:
    """The model with its requests. Only `ablations` swap the field and the note apart."""
    asked = [
        (version, f"row {row}, {name}", record, int(version == "repeat"))
        for version, name in _VERSION_NAMES.items()
        if ablations or version not in ("field", "text")
        for row, record in zip(np.flatnonzero(pairs.kept) + 1, pairs.records(version), strict=True)
    ]
    frame = pd.DataFrame(asked, columns=["version", "about", "record", "repeat"])
    return VisitRater(spec, pairs.visits, frame, settings)


def audit_by_prompting(
    pairs: Pairs, spec: str, ablations: bool, settings: Settings, progress: Progress
) -> ScoredPairs:
    """A pair is compared only if all its versions got a level. Which ones went without is tested too."""
    scale, seed = pairs.visits.scale, settings.seed
    if not pairs.kept.any():
        return ScoredPairs(pairs, unscored(cohort_of(pairs), "fixed_rater", seed))
    replies, report = rater_of_pairs(pairs, spec, ablations, settings).run(progress)
    steps = scale.from_worst(scale.positions(replies["level"]))
    level = {version: steps[replies["version"] == version] for version in replies["version"].unique()}
    refused, checks = refusals(_cohort_of_replies(pairs), *Scored(pairs.in_group, {}, level).versions())
    usable = np.min([levels for version, levels in level.items() if version != "repeat"], axis=0) >= 0
    pairs = pairs.without(~usable, NO_LEVEL_GIVEN)
    cohort, scored = _cohort_of_replies(pairs), None
    if usable.any():
        level = {version: levels[usable] for version, levels in level.items()}
        scored = Scored(pairs.in_group, {version: 1.0 * levels for version, levels in level.items()}, level)
        audit = analyse(cohort, scored, ablations=ablations, seed=seed, checks=checks)
        audit = replace(audit, findings=_missed_patients(pairs, cohort, scored, spec, seed))
    else:
        audit = replace(unscored(cohort, "fixed_rater", seed), clear_checks=clear_checks(checks))
    failures = Counter(reply.outcome for reply in report.unscored)
    audit = replace(audit, refusals=refused, failures={str(cause): n for cause, n in failures.items()})
    return ScoredPairs(pairs, with_notices(audit, _notices(pairs.visits, refused, failures)), scored, report)


def _cohort_of_replies(pairs: Pairs) -> Cohort:
    """The cohort, told which visits share a prompt and thus a reply."""
    prompts = pd.Series([*pairs.records("original"), *pairs.records("both")])
    reply = linked_cases(np.tile(np.arange(len(prompts) // 2), 2), prompts)
    return replace(cohort_of(pairs), attributes={}, reply=None if prompts.is_unique else reply)


def _missed_patients(pairs: Pairs, cohort: Cohort, scored: Scored, spec: str, seed: int) -> list[Finding]:
    """The model's `misses_worst`, as a model audit finds it: by the expert's level, or else the recorded one."""
    visits, scale = pairs.visits, pairs.visits.scale
    scores, reference = {spec: scale.low + scale.from_worst(scored.level["original"]) * 1.0}, visits.level
    if visits.expert is not None and np.isfinite(visits.expert[pairs.kept]).any():
        scores[visits.provenance.settings["level"]], reference = visits.level[pairs.kept], visits.expert
    ratings = Ratings(scale, reference[pairs.kept], scores, cluster=independent_units(cohort), triage=True)
    found = accuracy_findings(audit_scores(ratings, seed=seed), [spec], list(scores)[1:])
    return [finding for _, _, finding in found if finding.code == "misses_worst"]


def _notices(visits: Visits, refused: Refusals, failures: Counter[Outcome]) -> list[Notice]:
    notices = []
    if failures:
        text = (
            f"{failures.total():,} requests gave no level ({tallied(failures)}), among them {refused.unscored:,} to a "
            f"{visits.arms[0]} version and {refused.comparator_unscored:,} to a {visits.arms[1]} one. "
            "Any others were to repeats or partial swaps."
        )
        notices.append(Notice("unscored_replies", text))
    if names := [*visits.attributes, *visits.outcomes]:
        text = (
            f"Not tested: {listed(names)}. These compare the recorded levels, and say nothing about the model. "
            "Audit the records with the built-in emulator, or vary an attribute in a model audit."
        )
        notices.append(Notice("about_the_records", text))
    return notices
