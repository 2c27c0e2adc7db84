"""A visit's record as numbers that are the same for both versions of it."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import chdtri

from audit_core.arrays import Floats, Ints, Mask
from audit_core.swap.cohort import Cohort
from audit_core.swap.interactions import choose_pairs, products
from audit_core.swap.words import FEWEST_USES

KNOTS = (0, 0.002, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 0.998, 1)  # quantiles: urgency lives in the tails
MOST_DENSE_COLUMNS, MOST_COARSE, MOST_PRODUCTS = 1500, 40, 200
INTERACTION_WEIGHT = 0.5
WORD_WEIGHT = 0.3  # against 1 for a category, so that ridge regression shrinks words harder
NOTE = "the note"

# The kinds of adjustment, in the order in which the design holds them and the robustness steps add them.
Step = Literal["age", "complaint", "measurements", "other columns", "interactions", "staff", "site"]
STEPS: tuple[Step, ...] = get_args(Step)


@dataclass(frozen=True, eq=False)
class ColumnBlock:
    """The design's columns for one recorded column."""

    name: str
    step: Step
    columns: sparse.csr_array
    numbers: Floats | None = None  # the values themselves, for a measurement
    times: str | None = None  # the other recorded column, for an interaction


class Design:
    """A constant and the blocks side by side, sorted by step. One design serves every fold.

    `is_sparse` marks the columns of the widest blocks, such as thousands of sites, where all together would be too
    many for a dense factorisation. They are adjusted for in full all the same.
    """

    def __init__(self, blocks: list[ColumnBlock], rows: int) -> None:
        self.blocks = sorted(blocks, key=lambda block: STEPS.index(block.step))
        constant = sparse.csr_array(np.ones((rows, 1)))
        self.matrix = sparse.hstack([constant, *(block.columns for block in self.blocks)], format="csr")
        # The number of columns up to and including each step.
        self.width = {
            step: 1 + sum(block.columns.shape[1] for block, _ in self.spans(step)) for step in STEPS
        }
        self.is_sparse, columns = np.zeros(self.matrix.shape[1], bool), 0
        for block, span in sorted(self.spans(), key=lambda each: each[0].columns.shape[1]):
            if block.name != NOTE:  # words overlap too much for the sparse solver, and are never too many
                columns += block.columns.shape[1]
                self.is_sparse[span] = columns > MOST_DENSE_COLUMNS

    def spans(self, step: Step = "site") -> list[tuple[ColumnBlock, slice]]:
        """The blocks up to and including a step, each with its columns in `matrix`."""
        edges = pairwise(np.cumsum([1, *(block.columns.shape[1] for block in self.blocks)]))
        spans = [(block, slice(*edge)) for block, edge in zip(self.blocks, edges, strict=True)]
        return [(block, span) for block, span in spans if STEPS.index(block.step) <= STEPS.index(step)]

    def without(self, names: Collection[str]) -> "Design":
        kept = [block for block in self.blocks if not {block.name, block.times} & set(names)]
        return Design(kept, self.matrix.shape[0])


def build_design(cohort: Cohort) -> Design:
    """Splines for the measurements, indicators for the categories, and the words of the note."""
    roles: dict[Hashable, Step] = dict.fromkeys(cohort.age_fields, "age")
    roles |= dict.fromkeys(cohort.complaint_fields, "complaint")
    blocks, categories = list[ColumnBlock](), list[ColumnBlock]()
    if notes := cohort.notes:
        blocks.append(ColumnBlock(NOTE, "complaint", notes.presence() * WORD_WEIGHT))
        for _, column in notes.measurements().items():
            blocks.append(_measurement(NOTE, "complaint", column, cohort))
    for name, column in cohort.fields.items():
        if pd.api.types.is_numeric_dtype(column):
            blocks.append(_measurement(str(name), roles.get(name, "measurements"), column, cohort))
        else:
            categories.append(ColumnBlock(str(name), roles.get(name, "other columns"), indicators(column)))
    if cohort.has_cue is not None:
        categories.append(ColumnBlock(NOTE, "complaint", indicators(cohort.has_cue)))
    if cohort.staff_in_group is not None:
        categories.append(ColumnBlock("the nurse's sex", "other columns", indicators(cohort.staff_in_group)))
    if cohort.split:
        categories.append(ColumnBlock("the side of the date", "other columns", indicators(cohort.split.side)))
    staff = [ColumnBlock(name, "staff", indicators(labels)) for name, labels in cohort.staff.items()]
    sites = [ColumnBlock(name, "site", indicators(labels)) for name, labels in cohort.sites.items()]
    blocks += map(_commonest, categories + staff + sites)
    blocks = [block for block in blocks if block.columns.shape[1] > 1]
    return Design(blocks + _interactions(blocks, cohort), len(cohort.level))


def columns_that_repeat(labels: pd.Series, cohort: Cohort) -> list[str]:
    """The recorded columns that each all but give `labels` away, as age gives its band.

    Guessing the commonest label for each value of the column must remove nine tenths of the errors made without
    it (Goodman and Kruskal's λ).
    """
    label, found = indicators(labels), []
    for name, column in [*cohort.fields.items(), *cohort.sites.items(), *cohort.staff.items()]:
        is_fine = pd.api.types.is_numeric_dtype(column) and column.nunique() > 200
        counts = indicators(pd.qcut(column, 200, duplicates="drop") if is_fine else column).T @ label
        right, by_chance = counts.max(axis=1).sum(), label.sum(axis=0).max()
        if counts.shape[0] < len(labels) / 3 and right - by_chance > 0.9 * (len(labels) - by_chance):
            found.append(str(name))
    return found


def indicators(column: pd.Series | NDArray[Any]) -> sparse.csr_array:
    """A column for each distinct value, a missing one included."""
    codes, values = pd.factorize(column, use_na_sentinel=False)
    return sparse.eye_array(len(values), format="csr")[codes]


def spline_basis(values: Floats, knots: Floats) -> Floats:
    """Linear spline basis plus a missing indicator."""
    hats = [np.nan_to_num(np.interp(values, knots, peak)) for peak in np.eye(len(knots))]
    return np.column_stack([*hats, np.isnan(values)])


def _interactions(blocks: list[ColumnBlock], cohort: Cohort) -> list[ColumnBlock]:
    """A block of products for each pair of columns that the screen chooses."""
    bases, targets = [_coarse(block) for block in blocks], np.column_stack([cohort.in_group, cohort.level])
    found = []
    for a, b in choose_pairs(bases, [block.numbers is None for block in blocks], targets.astype(float)):
        steps: list[Step] = ["interactions", blocks[a].step, blocks[b].step]
        columns = products(bases[a], bases[b]) * INTERACTION_WEIGHT
        block = ColumnBlock(blocks[a].name, max(steps, key=STEPS.index), columns, times=blocks[b].name)
        found.append(_commonest(block, MOST_PRODUCTS))
    return found


def _coarse(block: ColumnBlock) -> sparse.csr_array:
    """A spline with three knots for a measurement; else the indicators that split the visits most evenly."""
    if block.numbers is not None:
        knots = np.unique(np.nanquantile(block.numbers, [0.1, 0.5, 0.9]))
        return sparse.csr_array(spline_basis(block.numbers, knots))
    rows, width = block.columns.shape
    share = np.bincount(block.columns.indices, minlength=width) / rows
    # Equal columns, such as two words that always go together, have equal random projections.
    distinct = np.unique(np.random.default_rng(0).random(rows) @ block.columns, return_index=True)[1]
    evenest = distinct[np.lexsort([distinct, np.abs(share[distinct] - 0.5)])[:MOST_COARSE]]
    return block.columns[:, evenest].astype(bool).astype(float)


def _measurement(name: str, step: Step, column: pd.Series, cohort: Cohort) -> ColumnBlock:
    codes, values = pd.factorize(column, sort=True, use_na_sentinel=False)
    each = sparse.eye_array(len(values), format="csr")
    if len(values) > len(KNOTS) + 1:
        basis = spline_basis(values.to_numpy(float), np.unique(column.quantile(list(KNOTS))))
        jumps = len(values) <= max(len(codes) // FEWEST_USES, 750) and any(
            _jumps(codes, basis, target, cohort.cluster) for target in (cohort.in_group, cohort.level)
        )
        curve = sparse.csr_array(basis)
        each = sparse.hstack([curve, each], format="csr") if jumps else curve
    return ColumnBlock(name, step, each[codes], column.to_numpy(float))


def _jumps(codes: Ints, basis: Floats, target: Mask | Ints, cluster: Ints | None) -> bool:
    """Whether the target's mean jumps from one number to the next, as between codes (χ² lack of fit, p < 0.0001).

    A curve through such numbers would leave their effects on the level to be taken for the group's.
    """
    if cluster is not None:  # a patient's age is no more evidence for being repeated
        once = ~pd.Series(cluster * len(basis) + codes).duplicated().to_numpy()
        codes, target = codes[once], target[once]
    root = np.sqrt(np.bincount(codes))
    means, weighted = np.bincount(codes, target) / root, basis * root[:, None]
    fitted, _, rank, _ = np.linalg.lstsq(weighted, means)
    return bool(((means - weighted @ fitted) ** 2).sum() > target.var() * chdtri(len(basis) - rank, 1e-4))


def _commonest(block: ColumnBlock, most: int | None = None) -> ColumnBlock:
    """The block without the columns that are too rare to learn from, and with at most `most` of the others."""
    uses = block.columns.sum(axis=0)
    too_rare = np.sort(uses)[::-1][len(uses) if most is None else most :].max(initial=FEWEST_USES - 1)
    return replace(block, columns=block.columns[:, np.flatnonzero(uses > too_rare)])
