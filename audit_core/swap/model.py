"""The audit of models that triage: a score audit of their levels, and a paired audit of each case's versions."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from audit_core.arrays import Ints
from audit_core.criteria import Judgement
from audit_core.estimate import Estimate
from audit_core.findings import Finding
from audit_core.notice import Notice
from audit_core.provenance import Provenance
from audit_core.scale import Scale
from audit_core.scores.measures import share
from audit_core.scores.resample import Bootstrap
from audit_core.scores.results import RaterResult, Review, ScoreAudit
from audit_core.swap.paired import PairedAudit, ScoredVersions, audit_versions
from audit_core.swap.results import Attribute

SEX = "sex"  # the name of the attribute whose gap is a `mean_gap`
FURTHER_RATE = 0.01  # with the mean gaps' 5%, a fair model has any gap in at most 6% of audits


@dataclass(frozen=True)
class Safety:
    """One rater against the reference. Field names are the JSON keys."""

    accuracy: RaterResult
    undertriage: Estimate  # the share of its scored cases that it put at a less urgent level
    overtriage: Estimate
    review: Review | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class ModelResult(Safety):
    """All that is found about one model."""

    attributes: dict[str, Attribute]
    repeat_flip_rate: Estimate  # how often two replies to the same prompt differ
    findings: list[Finding]


@dataclass(frozen=True)
class ModelAudit:
    """The whole audit. Field names are the JSON keys, but for `scores` and `gaps`, the two audits behind it."""

    rows: int  # = cases + all excluded
    cases: int
    excluded: dict[str, int]
    raters: dict[str, ModelResult]
    table_raters: dict[str, Safety]  # columns of the table, such as the nurses' levels
    not_tested: list[str]
    not_compared: dict[str, dict[str, int]]  # by version, the cases that have no such version, by reason
    repeats: int
    model_labelled: bool  # a model gave the reference levels, and no clinician reviewed them
    scale: Scale
    seed: int
    provenance: Provenance
    scores: ScoreAudit = field(repr=False)
    gaps: PairedAudit | None = field(repr=False)  # by model; None if nothing was compared
    findings: list[Finding] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    criteria: list[Judgement] = field(default_factory=list)


def safety(audit: ScoreAudit, rater: str) -> Safety:
    """A rater's result, with the shares of cases that it put at a less urgent and at a more urgent level."""
    stored, given = audit.positions, audit.positions.offsets(rater)
    sample = Bootstrap(
        [stored.reference_offsets, given], audit.scale.size, stored.clusters, audit.seed, given >= 0
    )
    less_urgent = (sample.distinct[1] - sample.distinct[0]) * (1 if audit.scale.worst == "low" else -1)
    cases = sample.total(np.ones(len(less_urgent)))
    under, over = (share(sample, sample.total(side), cases) for side in (less_urgent > 0, less_urgent < 0))
    return Safety(audit.raters[rater], under, over, review=audit.raters[rater].review)


def audit_replies(
    replies: pd.DataFrame, comparators: dict[str, str], scale: Scale, cluster: Ints, ids: pd.Series
) -> PairedAudit:
    """The paired audit of each model's replies, in which all attributes and models share the error rate.

    Args:
        replies: One row a reply, with the columns `rater`, `case` (from 0), `attribute`, `value` and `level`.
        comparators: For each attribute, the value that its others are compared with.
        cluster: For each case, a number that it shares with the cases that are not independent of it.
        ids: What each case is called.
    """
    replies = replies[replies["attribute"].isin(comparators)].reset_index(drop=True)
    steps = scale.from_worst(scale.positions(replies["level"]))
    audit = audit_versions(
        ScoredVersions(
            scale,
            replies.groupby(["attribute", "case"]).ngroup().to_numpy(),  # an item varies in one attribute
            np.where(steps < 0, np.nan, steps),
            {
                name: (replies["value"].where(replies["attribute"] == name, comparator), comparator)
                for name, comparator in comparators.items()
            },
            cluster=cluster[replies["case"]],
            by=("model", replies["rater"]),
            sex_attribute=SEX,
            ids=ids.iloc[replies["case"]],
        ),
        FURTHER_RATE,
    )
    return replace(
        audit,
        items=len(cluster),
        by={name: replace(own, items=len(cluster)) for name, own in audit.by.items()},
    )


def linked_cases(case: Ints, key: pd.Series) -> Ints:
    """A number for each case, equal for cases that share a key, such as a prompt, directly or through others.

    The two arguments run in step, and `case` holds every number from 0.
    """
    cases, (code, keys) = case.max(initial=-1) + 1, pd.factorize(key)
    links = sparse.coo_array((np.ones(len(case)), (case, cases + code)), shape=(cases + len(keys),) * 2)
    return connected_components(links, directed=False)[1][:cases].astype(np.int64)
