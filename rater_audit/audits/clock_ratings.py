"""Has the raters score the drawings, and adds the panel, the raters and the groups of the labels table."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from audit_core.arrays import Floats
from audit_core.errors import InputError
from audit_core.notice import Notice
from audit_core.progress import Progress, silent
from audit_core.provenance import Provenance
from audit_core.scale import Scale
from audit_core.scores.panel import consensus
from audit_core.scores.ratings import Ratings
from rater_audit.drawings.drawing import Drawings
from rater_audit.raters.clocks.scoring import rate_drawings
from rater_audit.raters.image_models import baseline
from rater_audit.raters.protocols import Spec
from rater_audit.raters.registry import resolve
from rater_audit.raters.settings import Settings
from rater_audit.study.apply.scorers import SETTLED

TRAINED_ON_PANEL = Notice(
    "trained_on_panel",
    "It learned from this panel's median scores of the other drawings, so the replacement test favours it. "
    "It may do less well beside other clinicians.",
)


def rate_clocks(
    drawings: Drawings, specs: Sequence[Spec], settings: Settings, progress: Progress = silent
) -> Ratings:
    """Every rater's scores beside the reference."""
    _check(drawings, specs)
    scale = drawings.scale
    ratings = rate_drawings(specs, drawings, settings, progress)
    assert ratings.details is not None
    rated = ratings.details["file"]  # a prompt's examples are missing here

    def aligned(by_scorer: dict[str, dict[str, float]]) -> dict[str, Floats]:
        return {name: rated.map(scores).to_numpy(float) for name, scores in by_scorer.items()}

    panel = aligned(drawings.panel)
    learners = [
        spec for spec in specs if isinstance(spec, str) and panel and _learns_from(drawings, spec, scale)
    ]
    used = ratings.provenance.settings | {
        "scale": scale.written,
        "SHA-256 of the drawings as read, with their reference scores": _checksum(drawings),
    }
    if rubric := drawings.chosen_rubric and drawings.rubric:
        used["rubric"] = rubric.title
    agreed = rated.map(drawings.settled).to_numpy(float)
    ratings = _with_items(ratings, drawings)
    return replace(
        ratings,
        cutoff=rubric.cutoff if rubric else None,
        scores=aligned(drawings.table_scores) | ratings.scores,
        reference=_unless_settled(consensus(panel, scale), agreed) if panel else ratings.reference,
        panel=panel,
        ids=rated.map({item.name: item.digest or item.name for item in drawings.items}),
        rater_notices=ratings.rater_notices
        | {spec: (*ratings.rater_notices.get(spec, ()), TRAINED_ON_PANEL) for spec in learners},
        groups={title: rated.map(labels).rename(title) for title, labels in drawings.groups.items()},
        notices=(*drawings.notices, *ratings.notices),
        provenance=replace(ratings.provenance, settings=used, noun="drawing"),
    )


def _with_items(ratings: Ratings, drawings: Drawings) -> Ratings:
    """The ratings with the reference's and the table's points beside the models'. An item needs both sides."""
    assert ratings.details is not None
    names, items = ratings.details["file"], {}
    for item, scale in drawings.item_scales.items():
        members = {
            scorer: np.array([own.get(name, {}).get(item, np.nan) for name in names])
            for scorer, own in drawings.points.items()
        }
        raters = {name: members.pop(name) for name in drawings.table_scores if name in members}
        raters |= ratings.items[item].scores if item in ratings.items else {}
        agreed = members.pop(SETTLED, np.full(len(names), np.nan))
        if raters and any(np.isfinite(points).any() for points in members.values()):
            items[item] = Ratings(
                scale,
                _unless_settled(consensus(members, scale), agreed),
                raters,
                cluster=ratings.cluster,
                provenance=Provenance(noun="drawing"),
                panel=members if len(members) > 1 else {},
            )
    notes = ratings.provenance.notes
    if ratings.items and not items:
        notes += ("Only the total is audited, since the reference has no points for the rubric's items.",)
    return replace(ratings, items=items, provenance=replace(ratings.provenance, notes=notes))


def _unless_settled(median: Floats, agreed: Floats) -> Floats:
    return np.where(np.isnan(agreed), median, agreed)


def _check(drawings: Drawings, specs: Sequence[Spec]) -> None:
    if all(item.reference is None for item in drawings.items):
        why = [*drawings.provenance.notes, *(notice.text for notice in drawings.notices)]
        raise InputError(f"No drawing has a reference score. {' '.join(why)}")
    if not (specs or drawings.table_scores or drawings.panel):
        raise InputError("No rater is chosen. Choose at least one, such as a model.", "--rater")
    if "builtin" in specs and not drawings.are_clocks:
        raise InputError(
            f"The baseline model (builtin) measures a dial and its hands, so it cannot score a drawing of "
            f"“{drawings.subject}”. Choose another rater.",
            "--rater",
        )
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
