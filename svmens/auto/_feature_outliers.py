"""Detect outliers that continue a linear relation, which compressing them would bend."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.linear_model import RidgeCV

from svmens._preprocessing.encoder import ColumnEncoder
from svmens._preprocessing.outliers import find_vector_outliers
from svmens._preprocessing.scaler import fit_scaler

_MAX_RIDGE_SAMPLES = 1000
_MAX_OUTLIER_FRACTION = 0.5  # of the samples; the others must determine the line
_MAX_ERROR_RATIO = 0.25  # on the outliers, without compression and with it
_MIN_RELATIVE_ERROR = 5  # of compressed outliers, in units of the inliers' error


def has_linear_outliers(X: Any, y: np.ndarray, encoder: ColumnEncoder | None) -> bool:
    """Whether X has outliers whose targets lie on the others' line, and y has no further one."""
    if encoder is None or not len((scaler := fit_scaler(encoder, X, "standard")).with_outliers):
        return False
    low, high = scaler.inlier_range
    values = X[:, scaler.numeric[scaler.with_outliers]]
    is_outlier = ((values < low) | (values > high)).any(axis=1)
    is_unexplained = find_vector_outliers(y) & ~is_outlier
    if is_unexplained.any() or is_outlier.mean() > _MAX_OUTLIER_FRACTION:
        return False
    inliers, outliers = (
        rows[:: 1 + len(rows) // _MAX_RIDGE_SAMPLES]
        for rows in map(np.flatnonzero, (~is_outlier, is_outlier))
    )
    ridge = RidgeCV().fit(scaler.transform(X[inliers]), y[inliers])
    compressed, linear = (
        np.abs(ridge.predict(variant.transform(X[outliers])) - y[outliers]).mean()
        for variant in (scaler, replace(scaler, with_outliers=np.arange(0)))
    )
    is_large = compressed > _MIN_RELATIVE_ERROR * np.sqrt(-ridge.best_score_)
    return bool(is_large and linear < _MAX_ERROR_RATIO * compressed)
