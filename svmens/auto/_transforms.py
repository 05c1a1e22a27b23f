"""Feature transforms, which change the distances that a kernel sees. A member's `view` names one.

Each is fitted to training samples, and is then a function from encoded samples to features.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from svmens._preprocessing.scaler import Scaler
from svmens._preprocessing.sparse_scaler import SparseScaler
from svmens._svm.ordering import find_first_occurrences
from svmens._utils.pairwise import SquaredDistances
from svmens.auto._cholesky import solve_in_place
from svmens.auto._task import TrainingSet
from svmens.validation import stratified_sample

_RANK_KNOTS = 33
_REWEIGHTING_ROUNDS = 2  # the second regression is fitted with less noise than the first
_RIDGE_SAMPLE_RANGE = 400, 900  # the cost of a kernel ridge regression is cubic in its samples
_MAX_STANDARD_SCORE = 1e6  # a kernel of larger features could overflow float32
_MIN_RELEVANCE = 0.01  # relative to the largest; such a feature is dropped, to save time
_BETWEEN_CLASS_WEIGHT = 0.3  # keeps directions that have no within-class variance
_WHITENING_SHRINKAGE = 0.1  # of the mean variance, so that noise is not amplified
_MAX_OUTPUTS = 32  # only the largest classes count towards a sparse feature's relevance
_MIN_EIGENVALUE = 1e-10  # relative to the largest


@dataclass(frozen=True)
class RankInterpolator:
    """For each column with over two values, a piecewise-linear map to its standardised rank."""

    columns: np.ndarray
    knots: np.ndarray  # this and the next two have shape (knots, columns)
    ranks: np.ndarray
    slopes: np.ndarray

    def transform_in_place(self, features: np.ndarray) -> None:
        """np.interp for all columns at once."""
        values = np.maximum(features.take(self.columns, axis=1), self.knots[0])
        segment = np.zeros(values.shape, np.uint8)
        for knot in self.knots[1:]:
            segment += (values >= knot).view(np.uint8)
        indices = segment.astype(np.intp) * len(self.columns) + np.arange(len(self.columns))
        values -= self.knots.take(indices)
        features[:, self.columns] = self.ranks.take(indices) + self.slopes.take(indices) * values


def fit_rank_interpolator(numbers: np.ndarray) -> RankInterpolator:
    ordered = np.sort(numbers, axis=0)
    columns = np.flatnonzero((np.diff(ordered, axis=0) > 0).sum(axis=0) > 1)
    ordered = ordered.take(columns, axis=1)
    indices = np.linspace(0, len(ordered) - 1, _RANK_KNOTS).astype(int)
    knots = ordered[indices]
    # A tied value's rank is the mean of its first and last index.
    first = find_first_occurrences(ordered.T).T[indices]
    last = len(ordered) - 1 - find_first_occurrences(ordered[::-1].T).T[::-1][indices]
    ranks = first + last + 1 - len(ordered)
    ranks = ranks / np.sqrt((ranks**2).mean(axis=0))
    rise, run = (np.diff(a, axis=0, append=a[-1:]) for a in (ranks, knots))
    slopes = np.divide(rise, run, out=np.zeros_like(rise), where=run > 0)
    return RankInterpolator(columns, knots, ranks, slopes)


@dataclass(frozen=True)
class LinearTransform:
    """Standardise, optionally replace numbers by their ranks, then apply a linear map."""

    scaler: Scaler
    weights: np.ndarray | None = None  # a factor per feature, or a matrix
    ranks: RankInterpolator | None = None

    def __call__(self, X: np.ndarray) -> np.ndarray:
        features = self.scaler.transform(X)
        features.clip(-_MAX_STANDARD_SCORE, _MAX_STANDARD_SCORE, out=features)
        if self.ranks is not None:
            self.ranks.transform_in_place(features)
        if self.weights is None:
            return features
        if self.weights.ndim == 2:
            return features @ self.weights
        is_used = self.weights > 0
        return features.compress(is_used, axis=1) * self.weights[is_used]


def fit_scaled(scaler: Scaler, data: TrainingSet) -> LinearTransform:
    return LinearTransform(scaler)


def fit_minmax(scaler: Scaler, data: TrainingSet) -> LinearTransform:
    """Each feature divided by its range, which shrinks those that are nearly always zero."""
    ranges = np.ptp(scaler.transform(data.X), axis=0)
    return LinearTransform(scaler, 1 / np.where(ranges > 0, ranges, 1))


def fit_ranked(scaler: Scaler, data: TrainingSet) -> LinearTransform:
    """Ranks, which are robust to outliers, each weighted by its relevance."""
    ranks = fit_rank_interpolator(scaler.transform(data.X)[:, : len(scaler.numeric)])
    return _weight_by_relevance(LinearTransform(scaler, ranks=ranks), data)


def fit_relevant(scaler: Scaler, data: TrainingSet) -> LinearTransform:
    """Each feature weighted by its relevance. Unlike ranks, this preserves linear relations."""
    return _weight_by_relevance(LinearTransform(scaler), data)


def fit_whitened(scaler: Scaler, data: TrainingSet) -> LinearTransform:
    """Whiten the covariance within the strata, as linear discriminant analysis does."""
    features = scaler.transform(data.X)
    in_stratum = np.eye(len(data.stratum_weights))[data.strata]
    means = in_stratum.T @ features / np.maximum(in_stratum.sum(axis=0), 1)[:, None]
    within, between = features - means[data.strata], means[data.strata] - features.mean(axis=0)
    variances, axes = compute_principal_axes(within + _BETWEEN_CLASS_WEIGHT * between)
    if not len(variances):
        return LinearTransform(scaler)
    matrix = axes / np.sqrt(variances + _WHITENING_SHRINKAGE * variances.mean())
    return LinearTransform(scaler, matrix / np.sqrt((features @ matrix).var(axis=0).sum()))


def fit_learned(scaler: Scaler, data: TrainingSet) -> LinearTransform:
    """Metric learning by a recursive feature machine: scale up directions of large gradient."""
    subsample = _subsample_for_ridge(data)
    features = scaler.transform(subsample.X)
    matrix = None
    for _ in range(_REWEIGHTING_ROUNDS):
        mapped = features if matrix is None else features @ matrix
        gradients = _compute_ridge_gradients(mapped, subsample.targets, penalty=0.003)
        values, axes = compute_principal_axes(gradients if matrix is None else gradients @ matrix.T)
        if len(values):
            matrix = axes * (values / values.max()) ** 0.25
    return LinearTransform(scaler, matrix)


def fit_sparse_relevant(scaler: SparseScaler, data: TrainingSet) -> Callable[[Any], Any]:
    """For sparse X: each feature weighted by the root of its correlation with the targets."""
    features, targets = scaler.transform(data.X), data.task.encode_targets(data.y, _MAX_OUTPUTS)
    covariances = np.linalg.norm(features.T @ (targets - targets.mean(axis=0)), axis=1)
    norms = np.sqrt(features.power(2).sum(axis=0))
    weights = np.sqrt(covariances / np.maximum(norms, np.finfo(float).tiny))
    return partial(_weight_sparse_columns, scaler, weights.astype(np.float32))


def _weight_sparse_columns(scaler: SparseScaler, weights: np.ndarray, X: Any) -> Any:
    features = scaler.transform(X)
    features.data *= weights[features.indices]
    return features


def compute_principal_axes(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The non-zero eigenvalues and eigenvectors of matrixᵀ·matrix, through its smaller side."""
    is_wide = matrix.shape[1] > len(matrix)
    values, vectors = np.linalg.eigh(matrix @ matrix.T if is_wide else matrix.T @ matrix)
    is_nonzero = values > _MIN_EIGENVALUE * values.max(initial=_MIN_EIGENVALUE)
    values, vectors = values[is_nonzero], vectors[:, is_nonzero]
    return values, matrix.T @ vectors / np.sqrt(values) if is_wide else vectors


def _weight_by_relevance(transform: LinearTransform, data: TrainingSet) -> LinearTransform:
    """A feature's relevance is the norm of a ridge regression's gradients along it."""
    subsample = _subsample_for_ridge(data)
    features = transform(subsample.X)
    relevance = np.ones(features.shape[1])
    for _ in range(_REWEIGHTING_ROUNDS):
        gradients = _compute_ridge_gradients(features * relevance, subsample.targets, penalty=0.03)
        if (gradients := gradients * relevance).any():
            relevance = np.linalg.norm(gradients, axis=0)
            relevance /= relevance.max()
    return replace(transform, weights=np.where(relevance < _MIN_RELEVANCE, 0, relevance))


def _subsample_for_ridge(data: TrainingSet) -> TrainingSet:
    """A third of the samples, within `_RIDGE_SAMPLE_RANGE`. A rare class gets up to a quarter."""
    size = int(np.clip(len(data) // 3, *_RIDGE_SAMPLE_RANGE))
    return data[np.sort(stratified_sample(data.strata, size, np.random.default_rng(0), size // 4))]


def _compute_ridge_gradients(
    features: np.ndarray, targets: np.ndarray, penalty: float
) -> np.ndarray:
    """The gradient, at each sample, of a kernel ridge regression with the ERBF kernel."""
    squared_distances = SquaredDistances(features)(features)
    distances = np.sqrt(squared_distances / (squared_distances.mean() or 1), dtype=np.float32)
    gram = np.exp(-0.5 * distances)
    distances[distances < 1e-3] = np.inf  # ERBF is not differentiable at distance 0
    contributions = gram / distances
    gram = gram.astype(float)
    gram.ravel()[:: len(gram) + 1] += penalty
    alpha = solve_in_place(gram, targets - targets.mean(axis=0))
    factors = alpha.T
    if len(factors) > 1:  # a random signed sum of the outputs per sample: unbiased, and cheaper
        factors = np.random.default_rng(0).choice([-1.0, 1.0], alpha.shape) @ factors
    contributions = contributions * factors
    return contributions @ features - contributions.sum(axis=1, keepdims=True) * features
