"""Has the raters score the drawings, and adds the groups and patients that the labels table names."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from audit_core.arrays import Floats
from audit_core.errors import InputError
from audit_core.notice import Notice
from audit_core.progress import Progress, silent
from audit_core.scale import Scale
from audit_core.scores.panel import consensus
from audit_core.scores.ratings import Ratings
from rater_audit.drawings.drawing import Drawings, merge_clusters
from rater_audit.files.table import Table
from rater_audit.raters.clocks.scoring import rate_drawings
from rater_audit.raters.image_models import baseline
from rater_audit.raters.protocols import Spec
from rater_audit.raters.registry import resolve
from rater_audit.raters.settings import Settings
from rater_audit.study.apply import values
from rater_audit.study.columns.groups import group_labels

TRAINED_ON_PANEL = Notice(
    "trained_on_panel",
    "It learned from this panel's median scores of the other drawings, so the replacement test favours it. "
    "It may do less well beside other clinicians.",
)


def rate_clocks(
    drawings: Drawings,
    specs: Sequence[Spec],
    settings: Settings,
    scale: Scale,
    groups: Sequence[str] = (),
    cluster: str | None = None,
    progress: Progress = silent,
) -> Ratings:
    """Every rater's scores beside the reference. `groups` and `cluster` are columns of the labels table."""
    _check(drawings, specs, bool(groups or cluster))
    labels = Table("the labels table", pd.DataFrame() if drawings.labels is None else drawings.labels)
    by_group = {title: group_labels(labels.frame[title], ()) for title in map(labels.column, groups)}
    if cluster:
        drawings = _by_patient(drawings, labels.frame[labels.column(cluster)])
    ratings = rate_drawings(specs, drawings, settings, progress, scale)
    assert ratings.details is not None
    rated = ratings.details["file"]  # a prompt's examples are missing here
    rows = pd.Index([item.name for item in drawings.items]).get_indexer(rated)

    def aligned(by_scorer: dict[str, dict[str, float]]) -> dict[str, Floats]:
        return {name: rated.map(scores).to_numpy(float) for name, scores in by_scorer.items()}

    panel = aligned(drawings.panel)
    learners = [
        spec for spec in specs if isinstance(spec, str) and panel and _learns_from(drawings, spec, scale)
    ]
    chosen = {
        "scale": scale.written,
        "groups": ", ".join(by_group),
        "cluster": cluster,
        "SHA-256 of the drawings as read, with their reference scores": _checksum(drawings),
    }
    used = ratings.provenance.settings | {name: value for name, value in chosen.items() if value}
    return replace(
        ratings,
        scores=aligned(drawings.table_scores) | ratings.scores,
        reference=consensus(panel, scale) if panel else ratings.reference,
        panel=panel,
        rater_notices=ratings.rater_notices
        | {spec: (*ratings.rater_notices.get(spec, ()), TRAINED_ON_PANEL) for spec in learners},
        groups={title: column.iloc[rows].reset_index(drop=True) for title, column in by_group.items()},
        notices=(*drawings.notices, *ratings.notices),
        provenance=replace(ratings.provenance, settings=used, noun="drawing"),
    )


def _check(drawings: Drawings, specs: Sequence[Spec], needs_table: bool) -> None:
    if all(item.reference is None for item in drawings.items):
        why = [*drawings.provenance.notes, *(notice.text for notice in drawings.notices)]
        raise InputError(f"No drawing has a reference score. {' '.join(why)}")
    if needs_table and drawings.labels is None:
        raise InputError("Groups and clusters are columns of a labels table. Give one.")
    if not (specs or drawings.table_scores or drawings.panel):
        raise InputError("No rater is chosen. Choose at least one, such as builtin.")
    names = {str(getattr(spec, "__name__", spec)) for spec in specs}
    if twice := names & drawings.table_scores.keys():
        raise InputError(
            f"“{min(twice)}” names both a rater to run and scores in the labels table. Rename the latter."
        )


def _learns_from(drawings: Drawings, spec: str, scale: Scale) -> bool:
    """Whether this rater is trained on the drawings' reference scores."""
    kind = resolve(spec).kind
    return baseline.can_train(drawings.items, scale) if kind == "builtin" else kind in ("probe", "finetune")


def _checksum(drawings: Drawings) -> str:
    scores = sorted((hashlib.sha256(item.png).hexdigest(), str(item.reference)) for item in drawings.items)
    return hashlib.sha256(repr(scores).encode()).hexdigest()


def _by_patient(drawings: Drawings, patients: pd.Series) -> Drawings:
    """Put each patient's drawings in one cluster, so that neither training nor resampling splits them."""
    clusters = merge_clusters([item.cluster for item in drawings.items], values.clusters(patients).tolist())
    items = (replace(item, cluster=cluster) for item, cluster in zip(drawings.items, clusters, strict=True))
    return replace(drawings, items=tuple(items))
