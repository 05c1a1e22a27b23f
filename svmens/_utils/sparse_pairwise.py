"""The metrics of `pairwise`, for samples in a CSR matrix."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import manhattan_distances

from svmens._utils import pairwise
from svmens._utils.city_block import CityBlockDistances


def prepare_metric(metric: pairwise.Metric, A: Any) -> Callable[[Any], np.ndarray]:
    """`metric(A)` for a sparse A. A callable kernel handles sparse samples itself."""
    if metric in _SPARSE_METRICS:
        return partial(_SPARSE_METRICS[metric], A)
    return metric(A)


def _compute_dot_products(A: Any, B: Any) -> np.ndarray:
    if A.shape[0] < B.shape[0]:  # the product converts its right operand to CSR
        return _compute_dot_products(B, A).T.copy()
    return (A @ B.T).toarray()


def _compute_cosines(A: Any, B: Any) -> np.ndarray:
    products = _compute_dot_products(A, B) + 1
    return products / np.outer(*(np.sqrt(_compute_squared_norms(X) + 1) for X in (A, B)))


def _compute_squared_distances(A: Any, B: Any) -> np.ndarray:
    norm_sums = np.add.outer(_compute_squared_norms(A), _compute_squared_norms(B))
    distances = norm_sums - 2 * _compute_dot_products(A, B)
    distances[distances < pairwise.ROUNDING_ERROR * norm_sums] = 0
    return distances


def _compute_squared_norms(X: Any) -> np.ndarray:
    return X.power(2) @ np.ones(X.shape[1])


_SPARSE_METRICS: dict[Any, Callable[[Any, Any], np.ndarray]] = {
    pairwise.DotProducts: _compute_dot_products,
    pairwise.Cosines: _compute_cosines,
    pairwise.SquaredDistances: _compute_squared_distances,
    CityBlockDistances: manhattan_distances,
}
