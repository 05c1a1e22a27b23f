"""AutoRegressor: the same screening and stacking as AutoEnsemble's, for a numeric target."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import ceil
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from svmens._preprocessing.numeric_target import parse_numeric_target
from svmens._preprocessing.scaler import UNCOMPRESSED
from svmens._svm.base import fit_atomically
from svmens._svm.ordering import find_canonical_order
from svmens._utils.arguments import KernelSpec
from svmens._utils.diagnostics import warn
from svmens.auto._base import AutoMixin
from svmens.auto._feature_outliers import has_linear_outliers
from svmens.auto._regression import fit_regression_model
from svmens.auto._target_transform import (
    list_target_ranges,
    list_target_transforms,
)
from svmens.exceptions import OutlierWarning

_DEFAULT_COVERAGE = 0.9  # up to here, too few samples widen the intervals instead of raising
_RATIO_DECIMALS = 6  # of coverage / (1 - coverage), so that rounding error cannot add a sample


class AutoRegressor(AutoMixin, RegressorMixin, BaseEstimator):
    """A weighted average of SVMs with nothing to set, which predicts a number.

    Candidates with several kernels and losses, on several feature transforms, are
    cross-validated. Their out-of-fold predictions give the weights, and their errors the intervals.

    Parameters
    ----------
    kernels : list or "precomputed", optional
        Your own kernels, as names or functions f(A, B), in place of the built-in candidates. With
        "precomputed", X has the shape (samples, training samples, kernels).
    n_jobs : int, optional
        Threads; -1 for all cores. It never changes a result.
    random_state : int, default=0
        Seeds the folds, subsamples and partitions.

    Attributes
    ----------
    members_ : list of the selected members, each with `kernel`, `p`, `C`, `view`, `loss` and `name`
    weights_ : array of each member's fraction of the average
    target_limits_ : the lowest and the highest possible prediction, such as (0, 100); or infinite
    n_cells_ : number of partitions (cells); 1 if the table needed none

    Examples
    --------
    >>> X, y = [[x] for x in range(20)], [3 * x + 1 for x in range(20)]
    >>> AutoRegressor().fit(X, y).predict([[4], [12]]).round().tolist()
    [13.0, 37.0]
    """

    def __init__(
        self,
        kernels: Sequence[KernelSpec] | str | None = None,
        *,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.kernels = kernels
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, *, groups: Any = None) -> Self:
        """Select the members, weight them and train them.

        Parameters
        ----------
        X : array, DataFrame or sparse matrix of shape (samples, columns)
            It may hold text and missing values. With `kernels`, it is as for `SVM.fit`.
        y : array of shape (samples,)
        groups : array of shape (samples,), optional
            Samples that share a value, such as one patient's visits, stay in one fold. The
            intervals are then calibrated for new groups.
        """
        with fit_atomically(self):
            X, settings = self._fit_input(X)
            y = parse_numeric_target(y, X.shape[0])
            order, _ = find_canonical_order(X, np.zeros(len(y), dtype=int))
            order = order[np.argsort(y[order], kind="stable")]
            X, y = X[order], y[order]
            ranges = list_target_ranges(y)
            if has_linear_outliers(X, y, self._input.encoder):
                ranges, settings = [(y[0], y[-1])], replace(settings, scale=UNCOMPRESSED)
            fits = [
                fit_regression_model(X, y, transform, ranges[0], groups, order, settings)
                for target_range in ranges
                for transform in list_target_transforms(
                    X, y.clip(*target_range), self._input.encoder, settings.scale
                )
            ]
            self._model, _ = fits[np.nanargmin([error for _, error in fits])]
            self._store_vote(self._model.vote)
            self._row_count, self.target_limits_ = len(y), self._model.transform.limits
            low, high = self._model.transform.low, self._model.transform.high
            if count := np.count_nonzero((y < low) | (y > high)):
                warn(
                    f"y has {count:,} outlier(s), such as {y[0] if y[0] < low else y[-1]:g}, that "
                    f"X does not predict. They are clipped to the range {low:g} to {high:g} for "
                    "training. If they are errors or mean 'unknown', remove their rows.",
                    OutlierWarning,
                )
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The expected value for each sample.

        Parameters
        ----------
        X : table with the training columns
        """
        return self._map_blocks(X, lambda block: self._model.predict(block))

    def predict_interval(self, X: Any, coverage: float = _DEFAULT_COVERAGE) -> np.ndarray:
        """A lower and an upper bound for each sample, of shape (samples, 2).

        Parameters
        ----------
        X : table with the training columns
        coverage : float between 0 and 1, default=0.9
            The marginal coverage: the fraction of new samples that their intervals contain. Above
            0.9 it requires coverage / (1 − coverage) training samples, such as 99 for 0.99.

        Examples
        --------
        >>> X = np.random.default_rng(0).normal(size=(2400, 2))
        >>> y = X[:, 0] + X[:, 1]  # the model is not shown the second column
        >>> low, high = AutoRegressor().fit(X[:400, :1], y[:400]).predict_interval(X[400:, :1]).T
        >>> round(float(np.mean((low <= y[400:]) & (y[400:] <= high))), 1)
        0.9
        """
        check_is_fitted(self)
        if not 0 < coverage < 1:
            raise ValueError(f"coverage must lie between 0 and 1, such as 0.9; got {coverage!r}.")
        required = ceil(round(coverage / (1 - coverage), _RATIO_DECIMALS))
        count = len(self._model.error_model.sorted_ratios)
        if count < required and coverage > _DEFAULT_COVERAGE:
            hint = ", or fit on more rows"
            if count < self._row_count:
                hint = f". Of {self._row_count:,} training rows, only a subsample is held out"
            raise ValueError(
                f"coverage={coverage} requires at least {required:,} rows to calibrate the "
                f"intervals; got {count:,}. Use a lower coverage{hint}."
            )
        return self._map_blocks(X, partial(self._model.compute_bounds, coverage=coverage))

    def summary(self) -> pd.DataFrame:
        """The members with their weights.

        `cv_r2` helped to select the members, so it is no estimate for new samples.

        Examples
        --------
        >>> list(AutoRegressor().fit([[1], [2], [3], [4]], [2, 4, 6, 8]).summary())
        ['kernel', 'view', 'loss', 'p', 'C', 'weight', 'cv_r2']
        """
        check_is_fitted(self)
        return self._describe_weighted_members().assign(cv_r2=self._vote.cv_scores)
