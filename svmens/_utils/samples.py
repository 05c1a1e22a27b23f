"""The samples of a user's kernel, in containers that are indexed by row like an array."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics.pairwise import check_pairwise_arrays


class ObjectList(np.ndarray):
    """A user's list, as an object array that can be indexed. A kernel receives it as a list."""


@dataclass(frozen=True)
class FrameRows:
    """A DataFrame with text. A kernel receives it with its own column labels and dtypes."""

    frame: pd.DataFrame

    @property
    def shape(self) -> tuple[int, int]:
        return self.frame.shape

    def __getitem__(self, rows: np.ndarray | slice) -> FrameRows:
        return FrameRows(self.frame.iloc[rows])


@dataclass(frozen=True)
class Samples:
    """Some of the user's samples: as given, and encoded if a built-in kernel needs features."""

    values: Any
    encoded: Any
    indices: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.indices), 1

    def __getitem__(self, rows: np.ndarray | slice) -> Samples:
        return Samples(self.values, self.encoded, self.indices[rows])

    def take_values(self) -> Any:
        is_all = np.array_equal(self.indices, np.arange(self.values.shape[0]))
        return self.values if is_all else self.values[self.indices]


def is_object_list(X: Any) -> bool:
    """Whether X is a sequence of anything but equally long rows of numbers."""
    if isinstance(X, Sequence) and all(isinstance(row, list | tuple | np.ndarray) for row in X):
        with suppress(ValueError):  # the rows, or their items, differ in shape
            values = np.asarray(X)
            return values.ndim != 2 or values.dtype.kind not in "biuf"
    return isinstance(X, Sequence)


def is_table(X: Any) -> bool:
    """Whether X has rows and columns, as opposed to one object, such as a string, per sample."""
    return not is_object_list(X) and np.ndim(X) == 2


def to_indexable(X: Any, is_list: bool) -> Any:
    """The user's samples, with their values unchanged."""
    if isinstance(X, pd.DataFrame):
        if any(dtype.kind not in "biuf" for dtype in X.dtypes):
            return FrameRows(X.copy(deep=False))
        values = X.to_numpy()
        return X.to_numpy(float, na_value=np.nan) if values.dtype == object else values
    if sparse.issparse(X):
        return X.tocsr()
    if isinstance(X, str) or not len(X):
        raise ValueError(f"X must be a sequence of at least one sample; got {X!r}.")
    if is_list or isinstance(X, pd.Series) and X.dtype.kind == "O":
        return np.fromiter(X, object, len(X)).view(ObjectList)
    return np.asarray(X)


def is_numeric_table(values: Any) -> bool:
    """Whether the result of `to_indexable` has rows and columns of numbers."""
    return not isinstance(values, FrameRows) and values.ndim == 2 and values.dtype.kind in "biuf"


def get_columns(X: Any) -> pd.Index | None:
    return X.columns if isinstance(X, pd.DataFrame) else None


def check_column_order(X: Any, expected: pd.Index | None) -> None:
    """scikit-learn compares labels only if they are strings, and sample ids are often integers."""
    if (columns := get_columns(X)) is None or expected is None or columns.equals(expected):
        return
    if set(columns) == set(expected):
        raise ValueError("The columns are those of training in another order. Reorder them.")


def check_sample_pair(A: Any, B: Any, allow_objects: bool) -> tuple[Any, Any]:
    """Two tables of floats, both dense or both sparse; or else objects, if they are allowed."""
    try:
        A, B = check_pairwise_arrays(A, B, dtype=float)
    except TypeError, ValueError:
        if not allow_objects:
            raise
        is_list = is_object_list(A) or is_object_list(B)
        return to_indexable(A, is_list), to_indexable(B, is_list)
    is_mixed = sparse.issparse(A) != sparse.issparse(B)
    return (sparse.csr_array(A), sparse.csr_array(B)) if is_mixed else (A, B)


def restore_container(X: Any) -> Any:
    if isinstance(X, ObjectList):
        return X.tolist()
    return X.frame.reset_index(drop=True) if isinstance(X, FrameRows) else X
