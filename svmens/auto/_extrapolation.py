"""Samples unlike those of training: a value beyond its column's range, or an unseen category.

Out-of-fold errors say nothing about them, and most kernels flatten beyond the range. So the
ensemble is evaluated at an anchor on the range's boundary, and ridge regression continues the
trend from there. The ridge regression also estimates how much a new category may differ.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.special import expit
from sklearn.linear_model import RidgeCV

from svmens._preprocessing.encoder import ColumnEncoder
from svmens._preprocessing.scaler import Scaler, fit_scaler
from svmens.auto._transforms import compute_principal_axes

_MAX_RIDGE_SAMPLES = 1000
_PENALTIES = np.logspace(-7, 4, 12)
_IN_RANGE_FRACTION = 0.9  # of samples like those of training; the range is padded to hold them
_BLEND_RATE = 4  # per standard deviation beyond the range; see benchmarks/extrapolation.py
_TAIL_SAMPLES = 5  # at each end of a column, whose spread measures the length of its tail
_LONG_TAIL = 1.5  # in standard deviations; the trend beyond such a tail is damped by the factor 1/e
_MIN_COLUMN_SLOPE = 0.3  # of one standardised column on another; less may be sampling error
_MIN_COLLINEAR_SLOPE = 0.8  # a real trend can break a weaker correlation
_MAX_CONTRADICTION = 10  # in standard deviations; it halves the plausibility
_MAX_LEVERAGE_RATIO = 2  # of a clipped anchor to an exact one
_SLOPE_ERROR = 0.15  # the standard deviation of the slope beyond the range, relative to the slope


@dataclass(frozen=True)
class Extrapolator:
    scaler: Scaler
    coefficients: np.ndarray  # this and the next two describe the ridge regression
    intercept: float
    error_variance: float  # by leave-one-out cross-validation
    column_range: np.ndarray  # (2, columns); infinite for a categorical column
    damping: np.ndarray  # (2, numeric columns): a factor for the trend below and above the range
    centered: np.ndarray  # (samples, numeric columns): the features, for their covariances
    mean: np.ndarray  # of those features
    whitening: np.ndarray  # (numeric columns, axes), regularised like the ridge regression
    # By column: whether each code occurs at most once, with -1 last; the variance of its effect.
    categories: dict[int, tuple[np.ndarray, float]]

    def extrapolate(
        self, X: np.ndarray, predictions: np.ndarray, predict: Callable[[np.ndarray], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Shifts of `predictions`, and the variance to add to their errors; zero within the range.

        The shifts have shape (3, samples). The first is to be applied. The others, which intervals
        should span, lead to the fully continued trend and to ridge regression alone.
        """
        shifts, variance = np.zeros((3, len(X))), np.zeros(len(X))
        low, high = self.column_range
        rows = np.flatnonzero((np.less(X, low) | np.greater(X, high)).any(axis=1))
        if not len(rows):
            return shifts, variance
        features, clipped = (self.scaler.transform(A) for A in (X[rows], X[rows].clip(low, high)))
        excess = (features - clipped)[:, : len(self.scaler.numeric)]  # in standard deviations
        anchors, plausibility = self._find_anchors(X[rows], excess)
        linear = features @ self.coefficients
        trend = plausibility * (linear - self.scaler.transform(anchors) @ self.coefficients)
        to_ridge = linear + self.intercept - predictions[rows]
        continued = predict(anchors) + trend - predictions[rows]

        distances = np.abs(excess) + np.finfo(float).eps  # so that their sum is never zero
        weights = 1 - np.exp(-_BLEND_RATE * distances.max(axis=1))
        damping = np.average(np.where(excess < 0, *self.damping), axis=1, weights=distances)
        shifts[:, rows] = weights * [damping * continued, continued, to_ridge]
        variance[rows] = weights * (self.error_variance + (_SLOPE_ERROR * trend) ** 2)
        return shifts, variance

    def compute_category_variance(self, X: np.ndarray) -> np.ndarray | float:
        """The variance of each sample's unknown category effects."""
        return sum(
            is_rare[X[:, column].astype(int)] * variance
            for column, (is_rare, variance) in self.categories.items()
        )

    def _find_anchors(self, X: np.ndarray, excess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Similar samples within the range, and the plausibility of each excess, from 0 to 1.

        Correlated columns move with the one of largest `excess`, by their regression on it.
        Clipping alone would break their collinearity. Where even that does, as in spectra, the
        anchor follows the regression exactly, and may stay beyond the range of another column.
        """
        farthest = np.abs(excess).argmax(axis=1)
        columns, inverse = np.unique(farthest, return_inverse=True)
        # A column's pseudo-inverse gives the slope of every column on it, or 0 if it is constant.
        slopes = (np.linalg.pinv(self.centered.T[columns, :, None])[:, 0] @ self.centered)[inverse]
        steps = excess[np.arange(len(X)), farthest, None] * slopes
        steps *= np.nan_to_num(self.scaler.scale, posinf=0)
        is_collinear = np.abs(slopes) > _MIN_COLLINEAR_SLOPE
        is_collinear[np.arange(len(X)), farthest] = False
        plausibility = self._compute_plausibility(X, steps, excess, is_collinear)
        steps *= plausibility[:, None]

        exact, clipped = X.copy(), X.copy()
        exact[:, self.scaler.numeric] -= steps
        clipped[:, self.scaler.numeric] -= steps * (np.abs(slopes) >= _MIN_COLUMN_SLOPE)
        clipped = clipped.clip(*self.column_range)
        max_leverage = _MAX_LEVERAGE_RATIO * self._compute_leverage(exact)
        is_atypical = self._compute_leverage(clipped) > max_leverage
        return np.where(is_atypical[:, None], exact, clipped), plausibility

    def _compute_plausibility(
        self, X: np.ndarray, steps: np.ndarray, excess: np.ndarray, is_collinear: np.ndarray
    ) -> np.ndarray:
        """Near 0 if `steps` take a collinear column far out of its range, as after a typo."""
        moved = X[:, self.scaler.numeric] - steps
        limits = self.column_range[:, self.scaler.numeric]
        overshoot = np.abs(moved - moved.clip(*limits)) / self.scaler.scale - np.abs(excess)
        contradiction = np.fmax.reduce(overshoot, axis=1, where=is_collinear, initial=0)
        return expit(_MAX_CONTRADICTION - contradiction)

    def _compute_leverage(self, X: np.ndarray) -> np.ndarray:
        """The squared Mahalanobis distance, with which the ridge regression's variance grows."""
        numbers = self.scaler.transform(X)[:, : len(self.mean)]
        return np.square((numbers - self.mean) @ self.whitening).sum(axis=1)


def fit_extrapolator(
    X: np.ndarray, y: np.ndarray, encoder: ColumnEncoder, method: str = "standard"
) -> Extrapolator:
    """`X` is encoded, and sorted by the transformed target `y`."""
    subsample = slice(None, None, ceil(len(X) / _MAX_RIDGE_SAMPLES))
    scaler = fit_scaler(encoder, X[subsample], method)
    features = scaler.transform(X[subsample])
    ridge = RidgeCV(_PENALTIES).fit(features, y[subsample])

    # In a wide table nearly every sample is the extreme of some column. So the range is padded by
    # a quantile of the training samples' excess over the range of the other samples.
    numbers = features[:, : len(scaler.numeric)]
    ordered = np.sort(numbers, axis=0)
    excess = np.maximum(numbers - ordered[-2], ordered[1] - numbers).max(axis=1, initial=0)
    padding, scale = np.full(X.shape[1], np.inf), np.nan_to_num(scaler.scale, posinf=0)
    padding[scaler.numeric] = scale * np.quantile(excess, _IN_RANGE_FRACTION)
    column_range = np.array([np.fmin.reduce(X) - padding, np.fmax.reduce(X) + padding])
    # In a long tail, a few samples set the slope, and an ordinary new one may lie far beyond them.
    tails = np.ptp([ordered[:_TAIL_SAMPLES], ordered[-_TAIL_SAMPLES:]], axis=1)

    residuals = y[subsample] - features @ ridge.coef_
    feature_columns, categories = scaler.locate_features()[0], {}
    for column, names in encoder.categories.items():
        codes, is_one_hot = X[:, column].astype(int), feature_columns == column
        partial_residuals = residuals + features[:, is_one_hot] @ ridge.coef_[is_one_hot]
        is_rare = np.bincount(codes[codes >= 0], minlength=len(names) + 1) <= 1
        categories[column] = is_rare, _estimate_effect_variance(codes[subsample], partial_residuals)
    centered = numbers - numbers.mean(axis=0)
    variances, axes = compute_principal_axes(centered)
    return Extrapolator(
        scaler,
        ridge.coef_,
        ridge.intercept_,
        -ridge.best_score_,
        column_range,
        np.exp(-((tails / _LONG_TAIL) ** 2)),
        centered,
        numbers.mean(axis=0),
        axes / np.sqrt(variances + ridge.alpha_),
        categories,
    )


def _estimate_effect_variance(codes: np.ndarray, values: np.ndarray) -> float:
    """The variance of a new category's mean of `values`, by one-way analysis of variance."""
    _, indices, counts = np.unique(codes[codes >= 0], return_inverse=True, return_counts=True)
    values, count = values[codes >= 0], len(counts)
    if count < 2:
        return 0.0
    means = np.bincount(indices, values) / counts
    within = np.square(values - means[indices]).sum() / max(1, len(values) - count)
    between = max(0, means.var(ddof=1) - np.mean(within / counts))
    # Few categories give an uncertain mean and variance; this approximates Student's t for them.
    return between * (count + 1) ** 2 / (count * (count - 1))
