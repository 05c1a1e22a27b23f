"""Convert any supported container: X to a pandas DataFrame, and y to a vector."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array, column_or_1d

from svmens._preprocessing.arrow_table import convert_arrow_table
from svmens._utils.memory import check_shape, require_memory


def to_dataframe(X: Any) -> pd.DataFrame:
    if sparse.issparse(X):
        check_shape(*X.shape)
        require_memory(16 * X.shape[0] * X.shape[1], "This sparse table, made dense,")
        X = X.toarray()
    if not has_column_names(X):
        if isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U":
            X = np.array(X, dtype=object)  # so that numbers and None are not converted to strings
        _refuse_objects(X)
        X = pd.DataFrame(check_array(X, dtype=None, ensure_all_finite=False), copy=False)
    elif not isinstance(X, pd.DataFrame):
        X = convert_arrow_table(X)
    if 0 in X.shape:
        raise ValueError(f"X has shape {X.shape}. Pass at least one row and one column.")
    check_shape(*X.shape)
    return X


def has_column_names(X: Any) -> bool:
    """Whether X is a pandas, polars or Arrow table."""
    if type(X).__name__ == "LazyFrame":  # checked here because `columns` would resolve its query
        raise ValueError("X is a polars LazyFrame. Pass the DataFrame X.collect().")
    return hasattr(X, "columns") and hasattr(X, "shape")


def to_vector(y: Any, row_count: int) -> np.ndarray:
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None.")
    is_mixed = isinstance(y, list | tuple) and len({isinstance(value, str) for value in y}) > 1
    vector = column_or_1d(np.asarray(y, dtype=object if is_mixed else None), warn=True)
    if len(vector) != row_count:
        raise ValueError(f"X has {row_count} rows but y has {len(vector)} values.")
    return vector


def has_category_dtype(y: Any) -> bool:
    return isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)


def _refuse_objects(X: Any) -> None:
    values = np.asarray(X)
    if values.ndim == 1 and len(values) and isinstance(values[0], str | Set | Mapping):
        raise ValueError(
            f"X is a sequence of {type(values[0]).__name__} objects, and built-in kernels need a "
            "2D table of features. Pass a function f(A, B) as the kernel, or convert X first, for "
            "example with scikit-learn's TfidfVectorizer or DictVectorizer."
        )
