"""Has the raters score the drawings, and adds the panel, the raters and the groups of the labels table."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from audit_core.errors import InputError
from audit_core.notice import Notice
from audit_core.progress import Progress, silent
from audit_core.provenance import Provenance
from audit_core.scores.panel import consensus
from audit_core.scores.ratings import Ratings
from rater_audit.drawings.drawing import Drawings
from rater_audit.raters.clocks.scoring import DrawingRaters
from rater_audit.raters.image_models import baseline
from rater_audit.raters.protocols import DrawingScores, Spec
from rater_audit.raters.registry import resolve
from rater_audit.raters.runner.summary import ReplyReport, UnscoredReply
from rater_audit.raters.settings import Settings
from rater_audit.study.apply.scorers import SETTLED
from rater_audit.study.rubrics import TOTAL

_TRAINED = "probe", "finetune"  # the kinds of rater that always learn from the reference
TRAINED_ON_PANEL = Notice(
    "trained_on_panel",
    "It learned from this panel's median scores of the other drawings, so the replacement test favours it. "
    "It may do less well beside other clinicians.",
)


def rate_drawings(
    specs: Sequence[Spec], drawings: Drawings, settings: Settings, progress: Progress = silent
) -> Ratings:
    """Every rater's score for every drawing, beside the reference."""
    _check(drawings, specs)
    raters = DrawingRaters(specs, drawings, settings)
    scored, report = raters.run(progress)
    provenance = _provenance(drawings, report)
    drawings = raters.drawings  # without a prompt's examples
    parts = {item: _beside_reference(drawings, item, scored) for item in drawings.item_scales}
    items = {item: own for item, own in parts.items() if own.scores and np.isfinite(own.reference).any()}
    if not items and any(own.points for own in scored.values()):
        note = "Only the total is audited, since the reference has no points for the rubric's items."
        provenance = replace(provenance, notes=(*provenance.notes, note))
    names = pd.Series([item.name for item in drawings.items])
    details, expected, notices = {"file": names.tolist()}, {}, [*drawings.notices, *report.notices]
    for name, own in scored.items():
        details |= {f"{name}: {title}": cells for title, cells in own.details.items()}
        notices += own.notices
        if own.expected_levels is not None:
            expected[name] = own.expected_levels
    left_out = {"unreadable image": len(drawings.unreadable)} | drawings.left_out
    learners = [spec for spec in specs if isinstance(spec, str) and _learns_from_panel(drawings, spec)]
    return replace(
        _beside_reference(drawings, TOTAL, scored),
        expected_levels=expected,
        groups={title: names.map(labels).rename(title) for title, labels in drawings.groups.items()},
        details=pd.DataFrame(details),
        left_out={reason: count for reason, count in left_out.items() if count},
        ids=pd.Series([item.digest or item.name for item in drawings.items]),
        baselines=raters.baselines,
        notices=tuple(notices),
        provenance=provenance,
        rater_notices=dict.fromkeys(learners, (TRAINED_ON_PANEL,)),
        failures={name: own.failures for name, own in scored.items() if own.failures},
        cutoff=drawings.rubric.cutoff if drawings.chosen_rubric and drawings.rubric else None,
        items=items,
    )


def unscored_replies(ratings: Ratings) -> tuple[UnscoredReply, ...]:
    """The reply, or the server's error, for each drawing that a prompted rater left without a score."""
    details = pd.DataFrame() if ratings.details is None else ratings.details
    return tuple(
        UnscoredReply(name, *row)
        for name in ratings.scores
        if f"{name}: outcome" in details
        for row in details[["file", f"{name}: outcome", f"{name}: reply"]].itertuples(index=False)
        if row[1] != "ok"
    )


def _beside_reference(drawings: Drawings, part: str, scored: dict[str, DrawingScores]) -> Ratings:
    """The ratings of the TOTAL or of one item: the reference's, the table's raters' and those of the raters run."""
    scale = drawings.item_scales.get(part, drawings.scale)
    given = {name: own.scores if part == TOTAL else own.points.get(part) for name, own in scored.items()}
    scores = {name: own for name, own in given.items() if own is not None}
    in_table, count = drawings.scores_on(part), len(drawings.items)
    members = {name: in_table[name] for name in drawings.members if name in in_table}
    reference = np.array([item.reference if part == TOTAL else None for item in drawings.items], float)
    if members:
        agreed = in_table.get(SETTLED, np.full(count, np.nan))
        reference = np.where(np.isnan(agreed), consensus(members, scale), agreed)
    clusters = np.array([item.cluster for item in drawings.items], dtype=np.int64)
    return Ratings(
        scale,
        reference,
        {name: in_table[name] for name in drawings.table_raters if name in in_table} | scores,
        cluster=clusters if len(set(clusters)) < count else None,
        provenance=Provenance(noun="drawing"),
        panel=members if len(members) > 1 else {},
    )


def _check(drawings: Drawings, specs: Sequence[Spec]) -> None:
    if all(item.reference is None for item in drawings.items):
        why = [*drawings.provenance.notes, *(notice.text for notice in drawings.notices)]
        raise InputError(f"No drawing has a reference score. {' '.join(why)}")
    if not (specs or drawings.table_raters or drawings.panel):
        raise InputError("No rater is chosen. Choose at least one, such as a model.", "--rater")
    if "builtin" in specs and not drawings.are_clocks:
        raise InputError(
            f"The baseline model (builtin) measures a dial and its hands, so it cannot score a drawing of "
            f"“{drawings.subject}”. Choose another rater.",
            "--rater",
        )
    names = {str(getattr(spec, "__name__", spec)) for spec in specs}
    if twice := names.intersection(drawings.table_raters):
        raise InputError(
            f"“{min(twice)}” names both a rater to run and scores in the labels table. Rename the latter."
        )


def _learns_from_panel(drawings: Drawings, spec: str) -> bool:
    """Whether this rater is trained on reference scores that a panel gave."""
    kind = resolve(spec).kind
    learns = baseline.can_train(drawings.items, drawings.scale) if kind == "builtin" else kind in _TRAINED
    return learns and bool(drawings.panel)


def _provenance(drawings: Drawings, report: ReplyReport) -> Provenance:
    known = report.added_to(drawings.provenance)
    scores = sorted((hashlib.sha256(item.png).hexdigest(), str(item.reference)) for item in drawings.items)
    checksum = hashlib.sha256(repr(scores).encode()).hexdigest()
    used = {
        "scale": drawings.scale.written,
        "SHA-256 of the drawings as read, with their reference scores": checksum,
    }
    if drawings.chosen_rubric:
        used["rubric"] = drawings.chosen_rubric.title
    return replace(known, settings=known.settings | used, noun="drawing", audited_on=str(date.today()))
