"""User-defined kernels, callable or precomputed, as metrics that need no further formula."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from math import isqrt
from typing import Any

import numpy as np
from scipy import sparse

from svmens._utils.arguments import get_kernel_name
from svmens._utils.memory import get_values_per_row, iter_blocks
from svmens._utils.samples import Samples, restore_container

_TILE_SIZE_RANGE = 512, 2048  # samples on each side of one call
_MAX_BROADCAST_VALUES = 2**25


@dataclass(frozen=True)
class CallableKernel:
    function: Callable[..., Any] = field(hash=False)
    p: float | None

    def __call__(self, A: Any) -> Callable[[Any], np.ndarray]:
        return partial(self._evaluate, A)

    def _evaluate(self, A: Any, B: Any) -> np.ndarray:
        size = get_tile_size(A)
        if 0 < A.shape[0] <= size and B.shape[0] <= size:
            return self._evaluate_tile(A, B)
        values = np.empty((A.shape[0], B.shape[0]))
        for rows, columns in product(*(iter_blocks(X.shape[0], 1, size) for X in (A, B))):
            values[rows, columns] = self._evaluate_tile(A[rows], B[columns])
        return values

    def _evaluate_tile(self, A: Any, B: Any) -> np.ndarray:
        arguments = [restore_container(A), restore_container(B)]
        tile = to_float_array(self.function(*arguments, *([] if self.p is None else [self.p])))
        if tile.shape != (expected := (A.shape[0], B.shape[0])):
            raise ValueError(
                f"The kernel {get_kernel_name(self.function)} returned shape {tile.shape}. "
                f"It must return one value for each pair of samples: {expected}."
            )
        return tile


@dataclass(frozen=True)
class PrecomputedKernel:
    """One kernel of `Samples` whose values have the shape (samples, training samples, kernels)."""

    selection: int | tuple[float, ...]  # the index of a kernel, or the weights of their sum
    __name__: str

    def __call__(self, A: Samples) -> Callable[[Samples], np.ndarray]:
        return partial(self._look_up, A.indices)  # so that a model does not keep the Gram matrix

    def _look_up(self, training_indices: np.ndarray, B: Samples) -> np.ndarray:
        values = np.empty((len(B.indices), len(training_indices)))
        is_sum = isinstance(self.selection, tuple)
        for row, index in enumerate(B.indices):  # faster than np.ix_
            source = (
                B.values[index] @ self.selection if is_sum else B.values[index, :, self.selection]
            )
            values[row] = source.take(training_indices, mode="clip")  # skips the bounds check
        return values.T


def to_float_array(matrix: Any) -> np.ndarray:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, dtype=float)


def get_tile_size(X: Any) -> int:
    """An even number of samples. It is smaller for wide X, since a kernel may broadcast A and B."""
    size = isqrt(_MAX_BROADCAST_VALUES // get_values_per_row(X))
    return int(np.clip(size - size % 2, *_TILE_SIZE_RANGE))
