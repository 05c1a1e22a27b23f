"""A basis expansion, with which a linear SVM can learn from all of a large table."""

from dataclasses import dataclass

import numpy as np

from svmens._preprocessing.scaler import Scaler
from svmens.auto._task import TrainingSet
from svmens.auto._transforms import LinearTransform, compute_principal_axes

APPROXIMATE_BASIS_SIZE = 1000  # features that this expansion and that of `_rules` add

_MAX_SEGMENTS = 600  # in all; the solver's time is quadratic in the features
_MAX_SEGMENTS_PER_COLUMN = 16
_FULL_HEIGHT_SEGMENTS = 4  # a column with more has them scaled down, to keep its total weight
_MAX_MINOR_VARIANCE = 0.3  # of standardised columns, along a difference of correlated ones
_MAX_MINOR_AXES = 10


@dataclass(frozen=True)
class PiecewiseLinearBasis:
    """The "ramps" view: for each quantile interval of a column, a feature that rises across it.

    Differences of correlated columns, such as length and width, count as columns too.
    """

    standardize: LinearTransform
    minor_axes: np.ndarray  # (numeric columns, axes)
    column: np.ndarray  # this and the next three have one entry per segment
    start: np.ndarray
    length: np.ndarray
    height: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.expand(self.compute_columns(X))

    def compute_columns(self, X: np.ndarray) -> np.ndarray:
        return _prepend_projections(self.standardize(X), self.minor_axes)

    def expand(self, columns: np.ndarray) -> np.ndarray:
        fractions = (columns.take(self.column, axis=1) - self.start) / self.length
        segments = fractions.clip(0, 1, out=fractions).astype(np.float32) * self.height
        indicators = columns[:, sum(self.minor_axes.shape) :]
        return np.hstack([segments, indicators], dtype=np.float32)


def fit_piecewise_linear_basis(scaler: Scaler, data: TrainingSet) -> PiecewiseLinearBasis:
    standardize = LinearTransform(scaler)
    numbers = standardize(data.X)[:, : len(scaler.numeric)]
    axes = _compute_minor_axes(numbers)
    numbers = _prepend_projections(numbers, axes)
    count = int(np.clip(_MAX_SEGMENTS // max(1, numbers.shape[1]), 1, _MAX_SEGMENTS_PER_COLUMN))
    knots = [_compute_knots(column, count) for column in numbers.T]
    sizes = np.array([len(column_knots) - 1 for column_knots in knots], dtype=int)
    heights = np.sqrt(_FULL_HEIGHT_SEGMENTS / np.maximum(sizes, _FULL_HEIGHT_SEGMENTS))
    return PiecewiseLinearBasis(
        standardize,
        axes,
        column=np.repeat(np.arange(len(knots)), sizes),
        start=np.concatenate([[], *(column_knots[:-1] for column_knots in knots)]),
        length=np.concatenate([[], *map(np.diff, knots)]),
        height=np.repeat(heights, sizes).astype(np.float32),
    )


def _prepend_projections(features: np.ndarray, axes: np.ndarray) -> np.ndarray:
    return np.column_stack([features[:, : len(axes)] @ axes, features])


def _compute_minor_axes(numbers: np.ndarray) -> np.ndarray:
    """The directions of least variance, scaled to unit variance, of shape (columns, axes)."""
    numbers = numbers - numbers.mean(axis=0)
    deviation = numbers.std(axis=0)
    if np.count_nonzero(deviation) < 2:
        return np.zeros((numbers.shape[1], 0))
    scale = np.where(deviation > 0, deviation, np.inf)
    variances, axes = compute_principal_axes(numbers / scale / np.sqrt(len(numbers)))
    minor = np.flatnonzero(variances < _MAX_MINOR_VARIANCE)[:_MAX_MINOR_AXES]
    axes = axes[:, minor] / scale[:, None] / np.sqrt(variances[minor])
    skew = ((numbers @ axes) ** 3).sum(axis=0)
    return np.where(skew < 0, -axes, axes)  # an eigenvector's sign is arbitrary


def _compute_knots(column: np.ndarray, segment_count: int) -> np.ndarray:
    """Quantiles of the values, and of the distinct values if most samples are tied."""
    levels = np.linspace(0, 1, segment_count + 1)
    knots = np.unique(np.quantile(column, levels, method="nearest"))
    if len(knots) <= segment_count / 2:
        knots = np.union1d(knots, np.quantile(np.unique(column), levels[::2], method="nearest"))
    return knots
