"""SVMs with a squared loss, solved by linear algebra instead of LIBSVM.

The hinge loss estimates the sign of 2p − 1, where p is a class's probability. A squared loss
estimates 2p − 1 itself, so these members still rank samples where one class wins everywhere.
"""

from collections.abc import Callable, Iterable
from functools import partial
from math import ceil
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve, cholesky, eigh, get_lapack_funcs
from scipy.optimize import minimize
from sklearn.linear_model import Ridge, RidgeCV

from svmens._svm.gram_matrix import RowBlock
from svmens._svm.member import Member, round_hyperparameter
from svmens._svm.solutions import Hyperplane, KernelExpansion
from svmens._utils.parallel import raise_if_cancelled
from svmens.auto._candidates import LEAST_SQUARES, SQUARED_HINGE
from svmens.auto._cholesky import factorize_in_place, solve_in_place
from svmens.auto._task import TrainingSet

_LBFGS_OPTIONS = {"maxiter": 15, "ftol": 1e-5}  # the validation loss has converged by then
# A large system is factorised in float32, twice as fast, unless C makes it too ill-conditioned.
_MIN_FLOAT32_SAMPLES, _MAX_FLOAT32_C = 1100, 100
_LEAVE_ONE_OUT_SAMPLE_RANGE = 400, 2000  # a third of the samples, within this range
_MAX_RELATIVE_C = 1e9  # beyond it, the Cholesky factorisation could fail by rounding error
_PENALTY_COUNT = 8
_INTERCEPT_VARIANCE = 100  # of its prior, relative to that of the noise
_MAX_ERROR_RATIO = 0.97  # a weak penalty counts if it cuts the leave-one-out error to this ratio


def solve_dual(
    blocks: Iterable[RowBlock],
    data: TrainingSet,
    C: float,
    buffer: np.ndarray,
    is_custom: bool = False,
) -> KernelExpansion:
    """The least-squares SVM: (K + c + I/C)·α = y, where the constant c provides the intercept.

    A user's kernel (`is_custom`) may have any magnitude, and need not be positive definite.
    """
    raise_if_cancelled()
    n, constant = len(data), _INTERCEPT_VARIANCE / C if is_custom else 1
    is_single = n >= _MIN_FLOAT32_SAMPLES and C <= _MAX_FLOAT32_C and not is_custom
    matrix = buffer.view(np.float32 if is_single else float)[: n * n].reshape(n, n)
    for start, block in blocks:
        np.add(block, constant, out=matrix[start : start + len(block), start:], dtype=matrix.dtype)
    # Rounding the kernel values cannot lower an eigenvalue by more than this.
    jitter = np.finfo(block.dtype).eps * matrix.trace()
    ridge = 1 / (C * data.sample_weight) + jitter
    mean = np.average(data.targets, axis=0, weights=data.sample_weight)
    if is_custom and not _is_positive_definite(matrix, ridge / 2):
        alpha = _solve_indefinite(matrix, ridge, data.targets - mean)
    else:
        matrix.ravel()[:: n + 1] += ridge
        alpha = solve_in_place(matrix, data.targets - mean).astype(float)
    return KernelExpansion(np.arange(n), alpha.T, mean + constant * alpha.sum(axis=0))


def _is_positive_definite(matrix: np.ndarray, ridge: np.ndarray) -> bool:
    trial = np.triu(matrix)
    trial.ravel()[:: len(trial) + 1] += ridge
    return factorize_in_place(trial)


def _solve_indefinite(matrix: np.ndarray, ridge: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Move each eigenvalue away from zero. Simply added, `ridge` could cancel a negative one."""
    scale = 1 / np.sqrt(ridge)[:, None]
    values, vectors = eigh((np.triu(matrix) * scale * scale.T).T, overwrite_a=True)
    shifted = values + np.copysign(1, values)
    return scale * (vectors @ (vectors.T @ (scale * targets) / shifted[:, None]))


def solve_primal(features: Any, data: TrainingSet, members: list[Member]) -> list[Hyperplane]:
    """Linear SVMs, in time linear in the samples. `features` is overwritten.

    A member's loss is least squares or the squared hinge, which is zero beyond the margin.
    """
    raise_if_cancelled()
    if sparse.issparse(features):
        return [_solve_sparse(features, data, member.C) for member in members]
    dtype = features.dtype
    sample_weight = data.sample_weight.astype(dtype)
    center = sample_weight @ features / len(data)
    bias = np.average(data.targets, axis=0, weights=data.sample_weight)
    # From here on, each sample is multiplied by the square root of its weight.
    root_weight = np.sqrt(sample_weight)[:, None]
    features -= center
    features *= root_weight
    targets = (root_weight * (data.targets - bias)).astype(dtype)
    is_dual = features.shape[1] > len(data) and all(m.loss == LEAST_SQUARES for m in members)
    products = (features @ features.T if is_dual else features.T @ features).astype(float)
    right_side = targets if is_dual else features.T @ targets

    def solve(C: float, loss: str) -> Hyperplane:
        factor = cholesky(products + np.eye(len(products)) / C, lower=True, check_finite=False)
        solution = cho_solve((factor, True), right_side, check_finite=False)
        plane = Hyperplane(features.T @ solution if is_dual else solution, bias)
        if loss == SQUARED_HINGE and len(factor):  # constant columns give a basis no feature
            plane = _minimize_squared_hinge(features, root_weight, data.targets, C, factor, plane)
        return Hyperplane(plane.weights, plane.bias - center @ plane.weights)

    return [solve(member.C, member.loss) for member in members]


def _solve_sparse(features: Any, data: TrainingSet, C: float) -> Hyperplane:
    ridge = Ridge(1 / C, solver="sparse_cg").fit(features, data.targets, data.sample_weight)
    return Hyperplane(np.atleast_2d(ridge.coef_).T, np.atleast_1d(ridge.intercept_))


def find_weak_penalty(
    transform: Callable, X: np.ndarray, targets: np.ndarray, usual_C: float
) -> float | None:
    """A C above `usual_C` with which ridge regression is better, by leave-one-out error.

    That happens where the target depends on a direction of little variance, as in spectra. C is
    relative to the total variance of the features.
    """
    step = ceil(len(X) / np.clip(len(X) // 3, *_LEAVE_ONE_OUT_SAMPLE_RANGE))
    features, targets = transform(X[::step]), targets[::step]
    values = np.geomspace(usual_C, _MAX_RELATIVE_C, _PENALTY_COUNT)
    search = RidgeCV((features.var(axis=0).sum() or 1) / values, store_cv_results=True)
    errors = search.fit(features, targets).cv_results_.reshape(-1, len(values)).mean(axis=0)
    is_better = errors.min() < _MAX_ERROR_RATIO * errors[0]
    return round_hyperparameter(values[errors.argmin()]) if is_better else None


def _minimize_squared_hinge(
    features: np.ndarray,
    root_weight: np.ndarray,
    targets: np.ndarray,
    C: float,
    factor: np.ndarray,
    start: Hyperplane,
) -> Hyperplane:
    """L-BFGS from the least-squares solution, preconditioned by its Cholesky factor."""
    targets, bias_scale = targets.astype(features.dtype), np.sqrt(len(targets))
    # For a small system, the checks in scipy.linalg.solve_triangular take longer than the solve.
    solve_triangular = partial(get_lapack_funcs("trtrs"), np.asfortranarray(factor), lower=True)

    def unpack(parameters: np.ndarray) -> Hyperplane:
        parameters = parameters.reshape(-1, targets.shape[1])
        w, _ = solve_triangular(parameters[:-1], trans=True)
        return Hyperplane(w, parameters[-1] / bias_scale)

    def compute_loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        plane = unpack(parameters)
        w, b = plane.weights, plane.bias
        f = features @ w.astype(features.dtype) + root_weight * b.astype(features.dtype)
        slack = np.maximum(root_weight - targets * f, 0)
        residuals = -targets * slack
        w_gradient, _ = solve_triangular(features.T @ residuals + w / C)
        loss = (np.square(slack).sum(dtype=float) + np.square(w).sum() / C) / 2
        return loss, np.vstack([w_gradient, root_weight.T @ residuals / bias_scale]).ravel()

    initial = np.vstack([factor.T @ start.weights, start.bias * bias_scale]).ravel()
    result = minimize(
        compute_loss_and_gradient, initial, jac=True, method="L-BFGS-B", options=_LBFGS_OPTIONS
    )
    return unpack(result.x)
