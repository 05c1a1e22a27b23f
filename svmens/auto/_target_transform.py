"""Standardise a numeric target, through its square root or logarithm if that is learned better."""

from dataclasses import dataclass, replace
from math import ceil
from typing import Any, Literal

import numpy as np
from sklearn.linear_model import RidgeCV

from svmens._preprocessing.encoder import ColumnEncoder
from svmens._preprocessing.outliers import find_vector_outliers
from svmens._preprocessing.scaler import fit_scaler
from svmens.auto._conformal import ErrorModel

_MIN_SKEWNESS = 1  # below it, the square root is not tried
_MAX_NEGATIVE_FRACTION = 0.05  # of the largest value; an amount is only negative by noise
_ROOT_OFFSET = 0.01  # of the range, so that the root has a finite gradient at the minimum
# The logarithm is tried from this ratio of the largest value to the smallest. Below it, the root is
# as good, and much safer: an overshoot is not exponentiated.
_MIN_LOG_RATIO = 1000
_MAX_LOG_ERROR_RATIO = 0.9  # of its absolute error to that of the best other transform
_MAX_EXPONENTIAL_GROWTH = 10  # times the largest target; beyond it, a trend continues linearly
_MAX_TRIAL_SAMPLES = 2000
_TRIAL_PENALTIES = np.logspace(-7, 0.5, 6)
_MIN_CENSORED_COUNT = 3  # if 3 samples should exceed a value, none does with probability e⁻³ = 5%


type Kind = Literal["linear", "root", "log"]


@dataclass(frozen=True)
class TargetTransform:
    """Map the training range to [0, 1], evenly or by the root or the logarithm; standardise."""

    low: float
    high: float
    kind: Kind
    mean: float = 0.0
    deviation: float = 1.0
    upper_limit: float = np.inf

    def transform(self, y: np.ndarray) -> np.ndarray:
        values = (y - self.low) / (self.high - self.low or 1.0)
        if self.kind == "root":
            values = np.sqrt(values + _ROOT_OFFSET)
        elif self.kind == "log":
            values = np.log(y / self.high)
        return (values - self.mean) / (self.deviation or 1.0)

    def inverse_transform(self, scores: np.ndarray, variance: np.ndarray | float = 0) -> np.ndarray:
        """The expected target, if the transformed target has this mean and variance."""
        values = scores * self.deviation + self.mean
        if self.kind == "log":
            values = values + variance * self.deviation**2 / 2  # for the mean of a log-normal
            capped = np.minimum(values, np.log(_MAX_EXPONENTIAL_GROWTH))
            factors = np.exp(capped) * (1 + values - capped)
            return (factors * self.high).clip(*self.limits)
        if self.kind == "root":
            # E[v²] = E[v]² + Var[v]. With its sign, it continues below the range.
            values = values * np.abs(values) + variance * self.deviation**2 - _ROOT_OFFSET
        return (values * (self.high - self.low) + self.low).clip(*self.limits)

    @property
    def limits(self) -> tuple[float, float]:
        return 0 if self.low >= 0 else -np.inf, self.upper_limit  # as for prices and counts


def list_target_ranges(y: np.ndarray) -> list[tuple[float, float]]:
    """The ranges to which `y` might be winsorised: that of its inliers first, then wider ones."""
    is_outlier = find_vector_outliers(y)
    masks, outliers = [~is_outlier], y[is_outlier]
    if len(outliers) > 1:  # a single outlier cannot be both learned and held out
        # Real large values may have outliers of their own, such as a code for "unknown".
        is_outlier[is_outlier] = find_vector_outliers(outliers)
        masks += [~is_outlier, np.full(len(y), True)]
    return list(dict.fromkeys((y[mask].min(), y[mask].max()) for mask in masks))


def fit_target_transform(y: np.ndarray, kind: Kind) -> TargetTransform:
    unstandardized = TargetTransform(y.min(), y.max(), kind)
    values = unstandardized.transform(y)
    return replace(unstandardized, mean=values.mean(), deviation=values.std())


def list_target_transforms(
    X: Any, y: np.ndarray, encoder: ColumnEncoder | None, scale: str
) -> list[TargetTransform]:
    """The transforms that are worth a fit. For a skewed target, ridge regression screens them.

    The logarithm never comes alone: it suits a linear model of a rate, but then overshoots.
    """
    kinds: list[Kind] = ["linear", "root"]
    if 0 < _MIN_LOG_RATIO * y.min() < y.max():
        kinds.append("log")
    plain, *_ = transforms = [fit_target_transform(y, kind) for kind in kinds]
    step = ceil(len(y) / _MAX_TRIAL_SAMPLES)
    X, y = X[::step], y[::step]
    expected = plain.transform(y)
    is_signed = plain.low < -_MAX_NEGATIVE_FRACTION * plain.high
    if encoder is None or is_signed or np.mean(expected**3) < _MIN_SKEWNESS:
        return [plain]
    features = fit_scaler(encoder, X, scale).transform(X)
    targets = np.column_stack([transform.transform(y) for transform in transforms])
    predictions = np.empty(targets.shape)
    for fold in (0, 1):
        training = slice(1 - fold, None, 2)
        ridge = RidgeCV(_TRIAL_PENALTIES, alpha_per_target=True)
        predictions[fold::2] = ridge.fit(features[training], targets[training]).predict(
            features[fold::2]
        )
    variances = np.mean((predictions - targets) ** 2, axis=0)
    means = [t.inverse_transform(predictions[:, i], variances[i]) for i, t in enumerate(transforms)]
    errors = np.abs(plain.transform(np.clip(means, y.min(), y.max())) - expected)
    best = np.square(errors[:2]).sum(axis=1).argmin()
    # Over several orders of magnitude, one or two rows would decide the squared error.
    if "log" in kinds and errors[-1].mean() < _MAX_LOG_ERROR_RATIO * errors[best].mean():
        return [transforms[best], transforms[-1]]
    return [transforms[best]]


def add_upper_limit(
    transform: TargetTransform, errors: ErrorModel, predictions: np.ndarray, y: np.ndarray
) -> TargetTransform:
    """Limit a fraction to 1, or a percentage to 100, if the held-out samples show that limit.

    A trend that has merely not reached the limit has about no samples that should have exceeded it.
    `predictions` and `y` are transformed.
    """
    limit = 1 if transform.high <= 1 else 100
    if not 0 <= transform.low < transform.high <= limit:
        return transform
    threshold = transform.transform(np.array(limit)).item()
    evidence = errors.estimate_count_above(threshold, predictions, y) + np.sum(y == threshold)
    return replace(transform, upper_limit=limit) if evidence > _MIN_CENSORED_COUNT else transform
