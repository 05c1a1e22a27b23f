"""The Laplacian kernel's metric, with the interface of those in `pairwise`."""

import numpy as np
from scipy.spatial.distance import cdist

_MIN_BINARY_COLUMNS = 4  # with fewer, the matrix product is slower than cdist


class CityBlockDistances:
    """Σ|u − v|. Over columns in which A is binary, such as one-hot ones, it is a matrix product."""

    def __init__(self, A: np.ndarray) -> None:
        low, high = A.min(axis=0, initial=np.inf), A.max(axis=0, initial=-np.inf)
        is_binary = ((low == A) | (high == A)).all(axis=0) & (len(A) > 0)
        self._is_binary = is_binary & (is_binary.sum() >= _MIN_BINARY_COLUMNS)
        self._low, self._high = low[self._is_binary], high[self._is_binary]
        self._is_high = np.column_stack([A[:, self._is_binary] > self._low, np.ones(len(A))])
        self._continuous = A.compress(~self._is_binary, axis=1)

    def __call__(self, B: np.ndarray) -> np.ndarray:
        if not self._is_binary.any():
            return cdist(self._continuous, B, "cityblock")
        from_low = np.abs(B[:, self._is_binary] - self._low)
        from_high = np.abs(B[:, self._is_binary] - self._high)
        distances = self._is_high @ np.column_stack([from_high - from_low, from_low.sum(axis=1)]).T
        if not self._is_binary.all():
            distances += cdist(self._continuous, B.compress(~self._is_binary, axis=1), "cityblock")
        return np.abs(distances, out=distances)
