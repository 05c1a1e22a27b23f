"""The kernels. Each is a formula of one pairwise metric of samples u and v, such as distance."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.sparse import issparse

from svmens._utils.arguments import KernelSpec, check_finite, check_kernel
from svmens._utils.city_block import CityBlockDistances
from svmens._utils.pairwise import (
    Cosines,
    DotProducts,
    Metric,
    SquaredDistances,
    raise_to_power,
)
from svmens._utils.samples import check_sample_pair
from svmens._utils.sparse_pairwise import prepare_metric
from svmens._utils.user_kernels import CallableKernel, PrecomputedKernel

__all__ = ["gram"]


def linear(dot_product: np.ndarray) -> np.ndarray:
    """K(u, v) = u·v"""
    return dot_product


def poly(dot_product: np.ndarray, p: float) -> np.ndarray:
    """K(u, v) = (u·v + 1)^p"""
    return raise_to_power(dot_product + 1, p)


def normalized_poly(cosine: np.ndarray, p: float) -> np.ndarray:
    """K(u, v) = ((u·v + 1) / √((u·u + 1)(v·v + 1)))^p, which is poly with K(u, u) = 1"""
    return raise_to_power(cosine, p)


def rbf(squared_distance: np.ndarray, p: float) -> np.ndarray:
    """K(u, v) = exp(−‖u − v‖² / 2p²)"""
    return np.exp(squared_distance / (-2 * p * p))


def erbf(squared_distance: np.ndarray, p: float) -> np.ndarray:
    """K(u, v) = exp(−‖u − v‖ / 2p²)"""
    return np.exp(np.sqrt(squared_distance) / (-2 * p * p))


def laplacian(city_block_distance: np.ndarray, p: float) -> np.ndarray:
    """K(u, v) = exp(−Σ|u − v| / 2p²)"""
    return np.exp(city_block_distance / (-2 * p * p))


# The metric is the costly part, so kernels with the same metric share its values.
FORMULAS: dict[str, tuple] = {
    "linear": (linear, DotProducts),
    "poly": (poly, DotProducts),
    "rbf": (rbf, SquaredDistances),
    "erbf": (erbf, SquaredDistances),
    "laplacian": (laplacian, CityBlockDistances),
}


@dataclass(frozen=True)
class Kernel:
    """A formula with its parameter and its metric. `spec` is a kernel's name or a callable."""

    spec: KernelSpec = field(hash=False)  # a callable object need not be hashable
    p: float | None = None
    normalize_poly: bool = False

    def __post_init__(self) -> None:
        check_kernel(self.spec, self.p, list(FORMULAS))

    @property
    def metric(self) -> Metric:
        return self._get_formula_and_metric()[1]

    def prepare(self, A: Any) -> Callable[[Any], np.ndarray]:
        """A function that computes the metric between the samples A and any others."""
        return prepare_metric(self.metric, A) if issparse(A) else self.metric(A)

    def __call__(self, metric_values: np.ndarray) -> np.ndarray:
        formula = self._get_formula_and_metric()[0]
        with np.errstate(over="ignore"):
            values = formula(metric_values) if formula is linear else formula(metric_values, self.p)
        if formula in (linear, poly):  # the others lie between −1 and 1
            check_finite(self.spec, values)
        return values

    def _get_formula_and_metric(self) -> tuple:
        if isinstance(self.spec, PrecomputedKernel):
            return linear, self.spec
        if not isinstance(self.spec, str):
            return linear, CallableKernel(self.spec, self.p)
        if self.spec == "poly" and self.normalize_poly:
            return normalized_poly, Cosines
        return FORMULAS[self.spec]


def gram(
    kernel: KernelSpec,
    A: Any,
    B: Any = None,
    p: float | None = None,
    normalize_poly: bool = False,
) -> np.ndarray:
    """The kernel between each row of A and each row of B, of shape (len(A), len(B)).

    Parameters
    ----------
    kernel : "linear", "poly", "rbf", "erbf", "laplacian", or a function f(A, B) or f(A, B, p)
    A, B : arrays or sparse matrices of shape (rows, columns)
        They are converted to floats, but a function may take lists of any objects. Without B, the
        rows of A are compared with each other.
    p : float
        The degree of poly, or the width of rbf, erbf and laplacian.
    normalize_poly : bool, default=False
        Divide poly by √(K(u, u)·K(v, v)).

    Examples
    --------
    >>> gram("erbf", [[0, 0]], [[3, 4]], p=5).round(3)
    array([[0.905]])
    """
    formula = Kernel(kernel, None if kernel == "linear" else p, normalize_poly)
    A, B = check_sample_pair(A, A if B is None else B, allow_objects=callable(kernel))
    return formula(formula.prepare(A)(B))
