"""A vote on a transformed target, with its error model and its trend beyond the training range."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svmens.auto._conformal import ErrorModel, fit_error_model
from svmens.auto._extrapolation import Extrapolator, fit_extrapolator
from svmens.auto._groups import encode_groups
from svmens.auto._imputation import DRAW_COUNT
from svmens.auto._target_transform import TargetTransform, add_upper_limit
from svmens.auto._task import Regression, TrainingSet
from svmens.auto._vote import Vote, VoteSettings, fit_vote

_STRATUM_COUNT = 5  # quantile bins of the target, which folds and subsamples balance


@dataclass(frozen=True)
class RegressionModel:
    """Its methods take encoded samples, and return values in the target's unit."""

    vote: Vote
    transform: TargetTransform
    error_model: ErrorModel
    extrapolator: Extrapolator | None  # a wide sparse matrix or a kernel's input has no range

    def predict(self, X: Any) -> np.ndarray:
        return self.compute_means(self._extrapolate(X)[0])

    def compute_bounds(self, X: Any, coverage: float) -> np.ndarray:
        draws, shifts, trend_variance = self._extrapolate(X)
        variance = self.extrapolator.compute_category_variance(X) if self.extrapolator else 0
        bounds = self.error_model.compute_bounds(draws, coverage, trend_variance, variance)
        # The interval spans the continued trend, ridge regression and the unshifted vote.
        bounds += [shifts.min(axis=0, initial=0), shifts.max(axis=0, initial=0)] - shifts[0]
        low, high = self.transform.inverse_transform(bounds)
        mean = self.compute_means(draws)  # with a skewed target, it can lie outside the bounds
        return np.column_stack([np.minimum(low, mean), np.maximum(high, mean)])

    def compute_means(self, draws: np.ndarray) -> np.ndarray:
        """The expected target, from votes of shape (draws, samples)."""
        variance = self.error_model.compute_variance(draws)
        return self.transform.inverse_transform(draws.mean(axis=0), variance)

    def _compute_draws(self, X: Any) -> np.ndarray:
        """The vote for each imputation, of shape (draws, samples). A complete sample's repeats."""
        return self.vote.reduce_draws(
            X, lambda votes: np.resize(votes, (DRAW_COUNT, votes.shape[2]))
        )

    def _extrapolate(self, X: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray | float]:
        """The draws with the trend continued, then the results of `Extrapolator.extrapolate`."""
        draws = self._compute_draws(X)
        if self.extrapolator is None:
            return draws, np.zeros((2, 1)), 0
        shifts, variance = self.extrapolator.extrapolate(
            X, draws.mean(axis=0), lambda anchors: self._compute_draws(anchors).mean(axis=0)
        )
        return draws + shifts[0], shifts, variance


def fit_regression_model(
    X: Any,
    y: np.ndarray,
    transform: TargetTransform,
    inlier_range: tuple[float, float],
    groups: Any,
    order: np.ndarray,
    settings: VoteSettings,
) -> tuple[RegressionModel, float]:
    """Fit to the sorted `y`, clipped to the range of `transform`. Also return the held-out error.

    The targets' excess over `inlier_range` is subtracted from that absolute error. That makes it
    the error on the unaltered targets, less a constant, however `y` was winsorised.
    """
    n, encoder = len(y), settings.handler.encoder
    y, count = transform.transform(y.clip(transform.low, transform.high)), min(_STRATUM_COUNT, n)
    data = TrainingSet(X, y, np.arange(n) * count // n, np.ones(count), Regression())
    vote, (predictions,), held_out = fit_vote(data, encode_groups(groups, data, order), settings)
    error_model = fit_error_model(predictions, held_out)
    model = RegressionModel(
        vote,
        add_upper_limit(transform, error_model, predictions, held_out),
        error_model,
        fit_extrapolator(X, y, encoder, settings.scale) if encoder else None,
    )
    expected = transform.inverse_transform(held_out)
    errors = np.abs(model.compute_means(predictions[None]) - expected)
    return model, np.mean(errors - np.abs(expected - expected.clip(*inlier_range)))
