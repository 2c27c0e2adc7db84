"""Out-of-fold predictions from the record: ridge regression, then boosted trees for what a sum of columns misses."""

from functools import cache
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from scipy import sparse
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import ThreadpoolController

from audit_core.arrays import Floats, Ints, Mask
from audit_core.swap.features import Design, Step

PENALTY = 1.0  # light, since what a penalty shrinks away is confounding left in


class BoostingBudget(NamedTuple):
    """The most that boosted trees may use."""

    rounds: int
    rows: int


@cache
def thread_pools() -> ThreadpoolController:
    """The numeric libraries' thread pools. Unbounded, their threads spin and stall beside other work."""
    return ThreadpoolController()


class Learner:
    """Learns from the visits that have a training `weight` above 0, and predicts every visit.

    `gram` is X'WX for those weights, over the design's dense columns. The design is sorted by step, and the leading
    block of a Cholesky factor is the factor of the leading block, so one factor serves the ridge regression up to
    every step. In [[A, B], [B', D]] = X'WX + λI, A is the dense part; `across` is B and `among` is D.
    """

    def __init__(self, design: Design, weight: Floats, gram: Floats) -> None:
        self.design, self.weight = design, weight
        self.dense, self.wide = np.flatnonzero(~design.is_sparse), np.flatnonzero(design.is_sparse)
        squares = np.zeros(len(design.is_sparse))
        squares[self.dense] = np.diag(gram)
        if len(self.wide):
            products = (design.matrix[:, self.wide].T.multiply(weight) @ design.matrix).T.tocsr()
            self.across = products[self.dense]
            self.among = products[self.wide] + PENALTY * sparse.eye_array(len(self.wide))
            squares[self.wide] = products[self.wide].diagonal()
        self.mean_square = squares / max(weight.sum(), 1)
        gram[np.diag_indices_from(gram)] += [1e-9] + [PENALTY] * (len(gram) - 1)
        self.factor = cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False)

    def solve(self, products: Floats, step: Step) -> Floats:
        """(X'WX + λI)⁻¹ `products` for the columns up to `step`, and 0 for the later ones.

        The sparse columns are solved first, by conjugate gradients on their Schur complement D − B'A⁻¹B.
        """
        solution, dense = np.zeros(products.shape), products[self.dense]
        if count := np.searchsorted(self.wide, self.design.width[step]):
            wide, across, among = self.wide[:count], self.across[:, :count], self.among[:count, :count]
            back, scaling = across.T.tocsr(), sparse.diags_array(1 / among.diagonal())
            schur = LinearOperator(
                among.shape, lambda x: among @ x - back @ self.solve_dense(across @ x, step), dtype=float
            )
            left = (products[wide] - back @ self.solve_dense(dense, step)).reshape(count, -1)
            found = np.column_stack([cg(schur, column, rtol=1e-7, M=scaling)[0] for column in left.T])
            solution[wide] = found.reshape(solution[wide].shape)
            dense = dense - across @ solution[wide]
        solution[self.dense] = self.solve_dense(dense, step)
        return solution

    def solve_dense(self, products: Floats, step: Step) -> Floats:
        """A⁻¹ `products` for the dense columns up to `step`, and 0 for the later ones."""
        half = solve_triangular(self.factor, products, lower=True, check_finite=False)
        half[np.searchsorted(self.dense, self.design.width[step]) :] = 0
        return solve_triangular(self.factor, half, lower=True, trans="T", check_finite=False)

    def coefficients(self, targets: Floats, step: Step) -> Floats:
        """Ridge coefficients for one target, or for each column of several."""
        return self.solve(self.design.matrix.T @ (targets.T * self.weight).T, step)

    def boost(self, target: Floats, step: Step, budget: BoostingBudget) -> Floats:
        """Ridge regression, trees on its residuals, and ridge regression again on what the trees leave."""
        with thread_pools().limit(limits=1, user_api="openmp"):  # this limit is per thread
            inputs = self._tree_inputs(self.coefficients(target, step), step)
            rows = np.flatnonzero(self.weight)
            if not len(rows):
                return np.zeros(len(target))
            rows = rows[:: 1 + len(rows) // budget.rows]
            inputs = inputs[:, ~np.isnan(inputs[rows]).all(axis=0)]
            trees = HistGradientBoostingRegressor(
                max_iter=min(budget.rounds, 5 + len(rows) // 100),
                learning_rate=0.25,
                max_leaf_nodes=8 if len(rows) < 8_000 else 16,
                l2_regularization=10,
                max_bins=127,
                n_iter_no_change=5,  # for early stopping, from 10,000 rows on
                random_state=0,
            )
            # Equal weights fit faster as None.
            weight = self.weight[rows] if np.ptp(self.weight[rows]) else None
            bends = trees.fit(inputs[rows], (target - inputs[:, 0])[rows], weight).predict(inputs)
        return bends + self.design.matrix @ self.coefficients(target - bends, step)

    def _tree_inputs(self, coefficients: Floats, step: Step) -> Floats:
        """The ridge score, each category column's part in it, the measurements, and the most telling indicators."""
        design, numbers, parts = self.design, [], [coefficients]
        is_indicator = np.zeros(len(coefficients), bool)
        for block, columns in design.spans(step):
            if block.numbers is not None:
                numbers.append(block.numbers)
            else:
                is_indicator[columns] = True
                parts.append(np.zeros(len(coefficients)))
                parts[-1][columns] = coefficients[columns]
        influence = is_indicator * coefficients**2 * self.mean_square
        telling = np.argsort(-influence, kind="stable")[: min(12 + len(self.weight) // 1000, 24)]
        indicators = design.matrix[:, telling[influence[telling] > 0]].toarray()
        return np.column_stack([design.matrix @ np.column_stack(parts), *numbers, indicators])


class CrossFit:
    """A learner for each fold, trained on the other folds. Its methods return out-of-fold residuals."""

    def __init__(self, design: Design, fold: Ints, weight: Floats) -> None:
        self.design, self.weight = design, weight
        self.folds: list[Mask] = [fold == k for k in range(fold.max() + 1)]
        dense = design.matrix[:, ~design.is_sparse] if design.is_sparse.any() else design.matrix
        grams = Parallel(2, prefer="threads")(
            delayed(cross_products)(dense[rows], weight[rows]) for rows in self.folds
        )
        total = sum(grams)
        self.learners = [
            Learner(design, weight * ~rows, np.subtract(total, gram, out=gram))
            for rows, gram in zip(self.folds, grams, strict=True)
        ]
        self.held_out = [design.matrix[rows] for rows in self.folds]

    def ridge_residuals(self, targets: Floats, step: Step = "site") -> Floats:
        products = self._products((targets.T * self.weight).T)
        residuals = targets.astype(float)
        for learner, rows, x, own in zip(self.learners, self.folds, self.held_out, products, strict=True):
            residuals[rows] -= x @ learner.solve(sum(products) - own, step)
        return residuals

    def boosted_residuals(self, target: Floats, step: Step, budget: BoostingBudget) -> Floats:
        # One after another, unless `joblib.parallel_config` names a cluster. Not in threads: scikit-learn's trees
        # swap the process's warning filters as they fit.
        predictions = Parallel()(delayed(learner.boost)(target, step, budget) for learner in self.learners)
        return target - np.select(self.folds, predictions)

    def inflation(self, residual: Floats, step: Step = "site") -> float:
        """How much the usual standard error of a regression on `residual` is too small, as a factor.

        Each visit's level enters twice: in its own residual, and in the predictions for the other folds. With
        S the out-of-fold ridge smoother, v the residual and noise of variance 1, Σ v·(y − Sy) has variance
        ‖(I − S)'v‖², where the usual formula gives Σ v²(1 + ‖S_i‖²). The ratio tends to 1 as visits outnumber
        columns. ‖S_i‖² is measured by smoothing pure noise.
        """
        own = residual * self.weight
        passed_on = sum(
            learner.weight * (self.design.matrix @ learner.solve(products, step))
            for learner, products in zip(self.learners, self._products(own), strict=True)
        )
        noise = np.random.default_rng(0).normal(size=(len(own), 1 + 40_000 // len(own)))
        usual = own**2 @ (1 + ((noise - self.ridge_residuals(noise, step)) ** 2).mean(axis=1))
        return max(1, np.sqrt(((own - passed_on) ** 2).sum() / usual)) if usual else 1

    def _products(self, values: Floats) -> list[Floats]:
        return [x.T @ values[rows] for x, rows in zip(self.held_out, self.folds, strict=True)]


def cross_products(matrix: sparse.csr_array, weight: Floats) -> Floats:
    """X'WX. Products of two common columns are far quicker dense, and the others sparse."""
    is_common = np.bincount(matrix.indices, minlength=matrix.shape[1]) > len(weight) / 40
    common, rare = np.flatnonzero(is_common), np.flatnonzero(~is_common)
    scaled = sparse.diags_array(np.sqrt(weight)) @ matrix
    gram = np.zeros((len(is_common), len(is_common)))
    gram[rare] = (scaled[:, rare].T.tocsr() @ scaled).toarray()
    gram[:, rare] = gram[rare].T
    chunks = (scaled[start : start + 4096][:, common].toarray() for start in range(0, len(weight), 4096))
    gram[np.ix_(common, common)] = sum(chunk.T @ chunk for chunk in chunks)
    return gram
