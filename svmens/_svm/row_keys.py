"""A cheap key for each sample, where sorting by every column is slow or impossible."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from svmens._utils.samples import FrameRows, Samples

_KEY_BITS = 40  # the rest of a float64 may be rounding error


def compute_row_keys(X: Any) -> np.ndarray:
    """Integers that are equal for equal samples, and independent of row and column order.

    Samples that are neither numbers nor strings cannot be compared, and keep their order.
    """
    if isinstance(X, Samples):
        return compute_row_keys(X.values)[X.indices]
    if isinstance(X, FrameRows):
        return np.arange(X.shape[0])
    if X.dtype.kind not in "biuf":
        is_text = X.ndim == 1 and all(isinstance(sample, str) for sample in X)
        return pd.factorize(np.asarray(X), sort=True)[0] if is_text else np.arange(len(X))
    if sparse.issparse(X):
        X = sparse.csr_array((np.nan_to_num(X.data), X.indices, X.indptr), X.shape, dtype=float)
    else:
        X = X.reshape(len(X), -1).astype(float, copy=False)
    with np.errstate(all="ignore"):
        totals = np.ones(X.shape[0]) @ X
        if np.isnan(totals).any() and isinstance(X, np.ndarray) and not np.isfinite(X).all():
            return compute_row_keys(np.nan_to_num(X, posinf=0, neginf=0))
        # A projection whose weights depend on each column's values, but not on its index.
        mantissas, exponents = np.frexp(X @ (1 / (np.pi + np.abs(totals))))
    rounded = np.ldexp(np.round(np.ldexp(mantissas, _KEY_BITS)), exponents - _KEY_BITS)
    return np.unique(rounded, return_inverse=True)[1]
