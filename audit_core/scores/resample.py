"""The bootstrap of cases or clusters (Efron and Tibshirani 1993), as weights on the distinct cases."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import sparse

from audit_core.arrays import Floats, Ints, Mask
from audit_core.pairing import packed

RESAMPLES = 1000
_MOST_KINDS = 150  # up to here, a multinomial draw over kinds of unit is the quicker way
_MOST_BLOCKS = 1000
_LARGEST_CODE = 100_000


class Sample(ABC):
    """Some cases, weighted in many ways at once.

    Every measure is a function of totals over cases. Methods take one value for each of the `distinct` cases and
    return "draws": the observed total or mean, followed by that under each other weighting.
    """

    distinct: list[Floats]
    counts: Floats  # how many cases each stands for
    _blocks: sparse.csr_array  # how often each block holds each distinct case

    @abstractmethod
    def _draws(self, by_block: Floats) -> Floats:
        """From totals in each block, along the last axis, to draws of the whole total."""

    def total(self, values: Floats | Mask) -> Floats:
        return self._draws(self._blocks @ values.astype(float))

    def mean(self, values: Floats | Mask, among: Floats | Mask | None = None) -> Floats:
        """The mean of `values`, weighted by `among`."""
        weights = np.ones(len(values)) if among is None else among
        return ratio(self.total(values * weights), self.total(weights))

    def totals_by(self, group: Ints, groups: int, values: Floats | Mask | None = None) -> Floats:
        """A row of draws for each group from 0: the total of `values`, or the number of cases."""
        return self._draws((self._blocks @ _indicator(group, groups, values)).toarray().T)


class Bootstrap(Sample):
    """1,000 resamples of the units, which are cases or whole clusters.

    Units with equal scores are interchangeable, so one multinomial draw over the kinds of unit is a resample.
    Where kinds are many, units are dealt at random into at most 1,000 blocks, and the blocks are resampled. So
    the cost hardly grows with the cases or the levels, and the order of the rows changes nothing.
    """

    def __init__(
        self,
        columns: Sequence[Floats | Ints | Mask],
        size: int,
        cluster: Ints | None,
        seed: int,
        among: Mask | slice = slice(None),
    ) -> None:
        """`columns` hold each case's offsets on a scale of `size` levels, and whatever else tells cases apart.

        Only the cases `among` count.
        """
        kept = [column[among].astype(float) for column in columns]
        codes, first, case = np.unique(_codes(kept, size), return_index=True, return_inverse=True)
        unit = np.arange(len(case)) if cluster is None else pd.factorize(cluster[among])[0]
        self.distinct = [column[first] for column in kept]
        self.counts = np.bincount(case).astype(float)
        self.cases, self.units = len(case), int(unit.max(initial=-1)) + 1
        ones = np.ones(len(case), np.uint64)
        self._by_unit = sparse.csr_array((ones, (unit, case)), shape=(self.units, len(first)))
        # A unit's kind is the sum of its cases' random keys, which their order cannot change.
        keys = np.random.default_rng(0).integers(2**64, size=codes.max(initial=0) + 1, dtype=np.uint64)
        fingerprint = self._by_unit @ keys[codes]
        _, example, copies = np.unique(fingerprint, return_index=True, return_counts=True)
        rng = np.random.default_rng(seed)
        if not self.units:
            self._blocks, self._weights = self._by_unit, np.zeros((0, 1 + RESAMPLES))
        elif len(copies) <= _MOST_KINDS:
            self._blocks = self._by_unit[example]
            drawn = rng.multinomial(self.units, copies / self.units, RESAMPLES)
            self._weights = np.column_stack([copies, drawn.T]).astype(float)
        else:
            blocks = min(self.units, _MOST_BLOCKS)
            block = np.empty(self.units, np.int64)
            block[np.argsort(fingerprint)] = rng.permutation(self.units) % blocks
            self._blocks = (_indicator(block, blocks).T @ self._by_unit).tocsr()
            self._weights = _block_weights(blocks, seed)

    def _draws(self, by_block: Floats) -> Floats:
        return by_block @ self._weights

    def units_by(self, group: Ints, groups: int) -> Ints:
        """How many units have a case in each group."""
        return np.bincount((self._by_unit @ _indicator(group, groups)).indices, minlength=groups)

    def unit_totals(self, values: Floats) -> Floats:
        """The observed total of `values` in each unit."""
        return self._by_unit @ values


class Nudged(Sample):
    """A draw for each bucket of a sketch, in which that bucket's cases weigh 1% more or less, by their sign.

    A measure's draw then departs from its observed value by that bucket's signed sum of influence.
    """

    def __init__(self, columns: Sequence[Floats], size: int, buckets: sparse.csc_array) -> None:
        _, first, case = np.unique(_codes(columns, size), return_index=True, return_inverse=True)
        self.distinct = [column[first] for column in columns]
        in_buckets = (buckets @ _indicator(case, len(first))).tocsr()
        self.counts = np.bincount(case).astype(float)
        self._blocks = sparse.vstack([sparse.csr_array(self.counts[None]), in_buckets], "csr")

    def _draws(self, by_block: Floats) -> Floats:
        observed = by_block[..., :1]
        return np.concatenate([observed, observed + by_block[..., 1:] / 100], axis=-1)

    @staticmethod
    def sketches(draws: dict[str, Floats]) -> dict[str, str]:
        """Each measure's sketch, from its draws."""
        return {name: packed(values[1:] - values[0]) for name, values in draws.items()}


def ratio(above: Floats, below: Floats) -> Floats:
    """Elementwise quotient, NaN where the denominator is not positive."""
    return np.divide(above, below, out=np.full(np.shape(above), np.nan), where=below > 1e-9)


def _codes(columns: Sequence[Floats], size: int) -> Ints:
    """A number for each case, equal for cases that are equal in every column."""
    code = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        values = np.union1d(np.arange(size), pd.unique(column))
        code = code * len(values) + np.searchsorted(values, column)
        if code.max(initial=0) > _LARGEST_CODE:
            code = np.unique(code, return_inverse=True)[1]
    return code


def _indicator(group: Ints, groups: int, values: Floats | Mask | None = None) -> sparse.csr_array:
    """A matrix with a row for each entry, which holds its value, or 1, in its group's column."""
    data = np.ones(len(group)) if values is None else values.astype(float)
    return sparse.csr_array((data, group, np.arange(len(group) + 1)), shape=(len(group), groups))


@lru_cache(maxsize=2)
def _block_weights(blocks: int, seed: int) -> Floats:
    """How often each block is drawn: once in the first column, then a column for each resample."""
    drawn = np.random.default_rng([seed, 1]).integers(blocks, size=(RESAMPLES, blocks))
    return np.column_stack([np.ones(blocks), *(np.bincount(row, minlength=blocks) for row in drawn)])
