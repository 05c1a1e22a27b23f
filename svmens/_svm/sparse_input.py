"""Input handling for a sparse matrix, which stays sparse."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import validate_data

from svmens._preprocessing.sparse_scaler import SparseScaler, fit_sparse_scaler
from svmens._utils.memory import check_shape
from svmens._utils.samples import check_column_order, get_columns

MAX_DENSIFIED_COLUMNS = 256  # a narrower table is small enough when it is dense


@dataclass(frozen=True)
class SparseInput:
    columns: pd.Index | None  # of a DataFrame
    encoder = None

    def encode(self, estimator: Any, X: Any, reset: bool = False) -> sparse.csr_array:
        check_column_order(X, self.columns)
        if isinstance(X, pd.DataFrame) and not is_sparse_frame(X):
            X = pd.DataFrame(X.to_numpy(float, na_value=np.nan), columns=X.columns)
        X = validate_data(
            estimator,
            X,
            accept_sparse="csr",
            dtype=float,
            ensure_all_finite="allow-nan",
            reset=reset,
        )
        check_shape(X.shape[0], 1)  # columns without a value take no memory
        X = sparse.csr_array(X, dtype=float, copy=True)
        X.sum_duplicates()
        X.eliminate_zeros()
        return X

    def fit_transforms(self, X: sparse.csr_array, scale: str | None) -> tuple[SparseScaler, dict]:
        scaler = fit_sparse_scaler(X, scale)
        return scaler, {"scaled": scaler.transform}


def fit_sparse_input(estimator: Any, X: Any) -> tuple[SparseInput, sparse.csr_array]:
    handler = SparseInput(get_columns(X))
    return handler, handler.encode(estimator, X, reset=True)


def is_sparse_frame(X: pd.DataFrame) -> bool:
    """Whether all columns are sparse, numeric, and omit their zeros."""
    return all(
        isinstance(dtype, pd.SparseDtype) and dtype.kind in "biuf" and dtype.fill_value in {0}
        for dtype in X.dtypes
    )
