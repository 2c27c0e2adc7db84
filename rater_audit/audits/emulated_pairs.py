"""Audits the recorded decisions: an emulator learns them, and scores both versions of each visit."""

from dataclasses import replace

import numpy as np

from audit_core.errors import InputError
from audit_core.progress import Progress
from audit_core.provenance import Provenance
from audit_core.swap.analysis import analyse, unscored, with_notices
from audit_core.swap.cohort import Cohort
from audit_core.swap.emulator import emulate
from rater_audit.audits.pairs import Pairs, ScoredPairs, cohort_of
from rater_audit.audits.uneven_losses import allow_for_missing_levels
from rater_audit.raters.registry import resolve

FEWEST_TO_TRAIN = 10  # visits in each arm, and patients


def audit_by_emulator(
    pairs: Pairs, rater: str, ablations: bool, seed: int, progress: Progress
) -> ScoredPairs:
    """`rater` is "builtin", or finetune:MODEL to add a language model to the built-in learners."""
    cohort = cohort_of(pairs)
    if min(rows.sum() for rows in cohort.arm_rows.values()) < FEWEST_TO_TRAIN:
        reason = f"training needs {' and '.join(f'{FEWEST_TO_TRAIN} {arm}' for arm in cohort.arms)} visits"
        nobody = pairs.without(np.ones(len(cohort.level), bool), reason)
        return ScoredPairs(nobody, unscored(cohort, "with_training", seed))
    _require_something_to_learn(cohort, pairs.visits.provenance)
    cohort, notices = allow_for_missing_levels(cohort, pairs.visits)
    predictions, own_shifts, notes = None, None, tuple[str, ...]()
    if resolve(rater).kind == "finetune":
        from rater_audit.raters.triage.finetuned import SWAPS, FineTunedModel  # needs torch

        model = FineTunedModel(resolve(rater).model, cohort, seed, progress)
        records = {each: (pairs.records(each), pairs.shown_in_group(each)) for each in ("original", *SWAPS)}
        notes = tuple(model.note_on_cut_records(records["original"][0]))
        predictions, own_shifts = model.predict(pairs.records("neutral")), model.own_shifts(records)
    emulated = emulate(cohort, seed, progress, predictions)
    audit = analyse(cohort, emulated, ablations=ablations, seed=seed, readable=_with_unpaired(cohort, pairs))
    audit = replace(audit, channels=own_shifts or audit.channels, provenance=Provenance(notes=notes))
    return ScoredPairs(pairs, with_notices(audit, notices), emulated)


def _with_unpaired(cohort: Cohort, pairs: Pairs) -> Cohort | None:
    """The cohort with the visits that have no counterpart too, if there are any and undertriage is measured."""
    if cohort.expert is None or pairs.kept[pairs.offered].all():
        return None
    everyone = cohort_of(replace(pairs, excluded=pairs.excluded.mask(pairs.offered, "")))
    return replace(everyone, excess_loss=cohort.excess_loss)


def _require_something_to_learn(cohort: Cohort, provenance: Provenance) -> None:
    if cohort.cluster is not None and cohort.cluster.max() + 1 < FEWEST_TO_TRAIN:
        raise InputError(
            f"“{provenance.settings.get('cluster')}” parts the visits into only {cohort.cluster.max() + 1} "
            f"patients or clusters, and training needs {FEWEST_TO_TRAIN}. Choose a patient id, or none; give "
            "sites as sites."
        )
    if len(np.unique(cohort.level)) < 2:
        raise InputError(
            "Every usable visit has the same level, so there is nothing to learn. Check the level column."
        )
