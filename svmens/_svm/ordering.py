"""A canonical order for the training samples and their classes.

LIBSVM stops near the optimum, at a point that depends on the order of samples and classes. In a
canonical order, no result depends on the order of rows or columns, or on the labels' names.
"""

from typing import Any

import numpy as np

from svmens._svm.row_keys import compute_row_keys
from svmens._utils.memory import iter_blocks
from svmens._utils.parallel import run_interruptibly

_MAX_SORTED_COLUMNS = 1000
_MAX_UNINTERRUPTIBLE_SIZE = 1_000_000  # values; a longer sort would delay Ctrl-C


def is_narrow_table(X: Any) -> bool:
    return isinstance(X, np.ndarray) and X.shape[1] <= _MAX_SORTED_COLUMNS


def find_canonical_order(X: Any, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An order for the samples (by class, then by value), and one for the classes (by size)."""
    if not is_narrow_table(X):
        rank = 1.0 + compute_row_keys(X)
    elif X.size > _MAX_UNINTERRUPTIBLE_SIZE:
        rank = run_interruptibly("Sorting rows", _rank_rows, X, y)
    else:
        rank = _rank_rows(X, y)
    # Classes of equal size are ordered by the ranks of their samples.
    class_order = np.lexsort([np.bincount(y, rank**2), np.bincount(y, rank), -np.bincount(y)])
    return np.lexsort([rank, np.argsort(class_order)[y]]), class_order


def find_first_occurrences(sorted_values: np.ndarray) -> np.ndarray:
    """For values sorted along the last axis, the first index at which each value occurs."""
    is_new = np.ones(sorted_values.shape, dtype=bool)
    is_new[..., 1:] = _is_different(sorted_values[..., 1:], sorted_values[..., :-1])
    return np.maximum.accumulate(is_new * np.arange(sorted_values.shape[-1]), axis=-1)


def _rank_rows(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each row's dense lexicographic rank, comparing the most class-separating column first."""
    column_order = np.argsort(_compute_class_separation(X, y), kind="stable")
    leading_column = X[:, column_order[-1]]
    order = np.argsort(leading_column)
    # Only the rows that tie in that column need the others. So do those with NaN.
    is_above = np.diff(leading_column[order], prepend=-np.inf, append=np.inf) > 0
    is_tied = ~(is_above[1:] & is_above[:-1])
    tied = order[is_tied]
    order[is_tied] = tied[np.lexsort([X[tied, j] for j in column_order])]
    is_new = np.ones(len(order), dtype=bool)
    for block in iter_blocks(len(order) - 1, X.shape[1]):
        is_new[1:][block] = _is_different(X[order[:-1][block]], X[order[1:][block]]).any(axis=1)
    rank = np.empty(len(order))
    rank[order] = np.cumsum(is_new)
    return rank


def _compute_class_separation(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A sort key for each column that depends on ranks alone, not on its index or unit."""
    keys, class_count = np.empty(X.shape[1]), y.max() + 1
    for block in iter_blocks(X.shape[1], len(X)):
        columns = np.ascontiguousarray(X[:, block].T)
        order = np.argsort(columns)
        ranks = find_first_occurrences(np.take_along_axis(columns, order, axis=1))
        column_and_class = y[order] + class_count * np.arange(len(columns))[:, None]
        rank_sums = np.bincount(column_and_class.ravel(), ranks.ravel()).reshape(-1, class_count)
        keys[block] = np.sort(rank_sums**2).sum(axis=1)
    return keys


def _is_different(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a != b) & ~(np.isnan(a) & np.isnan(b))
