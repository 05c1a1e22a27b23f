"""Pairwise metrics that the kernels are functions of.

`metric(A)` precomputes what it can for the samples A. Calling the result on samples B returns a
matrix of shape (len(A), len(B)).
"""

from collections.abc import Callable
from typing import Any

import numpy as np

type Metric = Callable[[Any], Callable[[Any], np.ndarray]]

ROUNDING_ERROR = 2e-14  # of a squared distance, relative to the squared norm

_CENTER_SAMPLE_SIZE = 9


class DotProducts:
    def __init__(self, A: np.ndarray) -> None:
        self._A = A

    def __call__(self, B: np.ndarray) -> np.ndarray:
        return self._A @ B.T


class Cosines:
    """(u·v + 1) / √((u·u + 1)(v·v + 1)): the cosine after appending a 1 to each sample."""

    def __init__(self, A: np.ndarray) -> None:
        self._A = self._normalize(A)

    def __call__(self, B: np.ndarray) -> np.ndarray:
        return self._A @ self._normalize(B).T

    @staticmethod
    def _normalize(samples: np.ndarray) -> np.ndarray:
        samples = np.column_stack([samples, np.ones(len(samples))])
        return samples / np.linalg.norm(samples, axis=1, keepdims=True)


class SquaredDistances:
    """‖u‖² + ‖v‖² − 2u·v as one matrix product, centred to limit cancellation error."""

    def __init__(self, A: np.ndarray) -> None:
        # The median of a subsample, since one outlier would shift a mean.
        subsample = np.sort(A[:: len(A) // _CENTER_SAMPLE_SIZE + 1], axis=0)
        self._center = subsample[len(subsample) // 2] if len(subsample) else 0
        A = A - self._center
        self._left = np.column_stack([-2 * A, np.einsum("ij,ij->i", A, A), np.ones(len(A))])

    def __call__(self, B: np.ndarray) -> np.ndarray:
        right = np.ones((len(B), self._left.shape[1]))
        B = np.subtract(B, self._center, out=right[:, :-2])
        right[:, -1] = squared_norms = np.einsum("ij,ij->i", B, B)
        distances = self._left @ right.T
        # Between equal samples only rounding error is left, which ERBF's root would magnify.
        limits = ROUNDING_ERROR * squared_norms
        if distances.min(initial=np.inf) < limits.max(initial=0):  # seldom, and quicker to test
            distances.ravel()[np.flatnonzero(distances < limits)] = 0
        return distances


def raise_to_power(base: np.ndarray, degree: float) -> np.ndarray:
    """base^degree. A fractional power keeps the base's sign, so it is defined everywhere."""
    if degree != int(degree):
        return np.copysign(np.abs(base) ** degree, base)
    result = base.copy()
    for bit in f"{int(degree):b}"[1:]:  # square and multiply: many times faster than np.power
        result *= result
        if bit == "1":
            result *= base
    return result
