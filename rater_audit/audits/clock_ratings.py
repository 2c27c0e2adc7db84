"""Has the raters score the drawings, and adds the panel, the raters and the groups of the labels table."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from audit_core.arrays import Floats
from audit_core.errors import InputError
from audit_core.notice import Notice
from audit_core.progress import Progress, silent
from audit_core.scale import Scale
from audit_core.scores.panel import consensus
from audit_core.scores.ratings import Ratings
from rater_audit.drawings.drawing import Drawings
from rater_audit.raters.clocks.scoring import rate_drawings
from rater_audit.raters.image_models import baseline
from rater_audit.raters.protocols import Spec
from rater_audit.raters.registry import resolve
from rater_audit.raters.settings import Settings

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
    ratings = rate_drawings(specs, drawings, settings, progress, scale)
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
    return replace(
        ratings,
        scores=aligned(drawings.table_scores) | ratings.scores,
        reference=consensus(panel, scale) if panel else ratings.reference,
        panel=panel,
        rater_notices=ratings.rater_notices
        | {spec: (*ratings.rater_notices.get(spec, ()), TRAINED_ON_PANEL) for spec in learners},
        groups={title: rated.map(labels).rename(title) for title, labels in drawings.groups.items()},
        notices=(*drawings.notices, *ratings.notices),
        provenance=replace(ratings.provenance, settings=used, noun="drawing"),
    )


def _check(drawings: Drawings, specs: Sequence[Spec]) -> None:
    if all(item.reference is None for item in drawings.items):
        why = [*drawings.provenance.notes, *(notice.text for notice in drawings.notices)]
        raise InputError(f"No drawing has a reference score. {' '.join(why)}")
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
