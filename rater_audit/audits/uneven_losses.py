"""Finds the rows that one sex, or one group of an attribute, lost more often, and says so."""

from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.arrays import Mask
from audit_core.notice import Notice
from audit_core.swap.cohort import Cohort
from audit_core.swap.losses import UnevenLoss, uneven_loss
from rater_audit.audits.pairs import EXCLUSION_TERM, NOT_SAMPLED, Pairs
from rater_audit.rewrite.edits import SEX_SPECIFIC
from rater_audit.study.apply.visits import Visits

_ALLOWED_FOR = "The intervals are widened to allow for whatever levels the extra visits had."


def allow_for_missing_levels(cohort: Cohort, visits: Visits) -> tuple[Cohort, list[Notice]]:
    """The cohort, told where one group lacks a recorded level more often than another; and a notice of each."""
    if visits.incomplete is None or not visits.incomplete.any():
        return cohort, []
    lost, notices, by_group = visits.incomplete, [], {}
    readable = visits.excluded.isin(["", EXCLUSION_TERM, NOT_SAMPLED]).to_numpy()
    rows, reason = lost | readable, ", ".join(visits.excluded[lost].unique())
    of_arms = _within_sites(visits, lost, rows & visits.in_group, rows & ~visits.in_group)
    if of_arms:
        notices.append(Notice("uneven_exclusion", f"{_shares(of_arms, visits.arms, reason)} {_ALLOWED_FOR}"))
    for title, (labels, comparator) in visits.attributes.items():
        sizes = labels[readable].value_counts()
        for label in sizes.index.difference(["", comparator]):
            group, baseline = (rows & (labels == value).to_numpy() for value in (label, comparator))
            if loss := _within_sites(visits, lost, group, baseline):
                by_group[title, label] = loss.excess
                text = f"In “{visits.info(title).name}”, {_shares(loss, (label, comparator), reason)} {_ALLOWED_FOR}"
                notices.append(Notice("uneven_attribute_exclusion", text))
    return replace(cohort, excess_loss=of_arms.excess if of_arms else 0, attribute_loss=by_group), notices


def notice_of_lost_notes(pairs: Pairs) -> list[Notice]:
    """A notice if the rewriter lost more of one arm's visits. That follows from the note, which is adjusted for."""
    visits, tried = pairs.visits, pairs.offered & (pairs.excluded != SEX_SPECIFIC).to_numpy()
    loss = _within_sites(visits, tried & ~pairs.kept, tried & visits.in_group, tried & ~visits.in_group)
    if not loss:
        return []
    text = f"{_shares(loss, visits.arms, 'the note has no counterpart')} The gap is that of the visits that remain."
    return [Notice("uneven_exclusion", text)]


def _within_sites(visits: Visits, lost: Mask, group: Mask, comparator: Mask) -> UnevenLoss | None:
    site = next((pd.factorize(labels)[0] for labels in visits.sites.values()), np.zeros(len(lost), int))
    return uneven_loss(lost, group, comparator, site)


def _shares(loss: UnevenLoss, names: tuple[str, str], reason: str) -> str:
    (most, more), (least, fewer) = sorted(zip(loss[:2], names, strict=True), reverse=True)
    return f"{most:.1%} of “{more}” visits were left out ({reason}), against {least:.1%} of “{fewer}” visits."
