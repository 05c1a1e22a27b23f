"""Input handling for user-defined kernels: a callable's samples, or precomputed values."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations_with_replacement
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

from svmens._preprocessing.frame import has_column_names, to_dataframe
from svmens._svm.table_input import fit_table_input
from svmens._utils.arguments import KernelSpec
from svmens._utils.memory import iter_blocks
from svmens._utils.samples import (
    Samples,
    check_column_order,
    get_columns,
    is_numeric_table,
    is_object_list,
    to_indexable,
)
from svmens._utils.user_kernels import PrecomputedKernel

_MAX_ASYMMETRY = 1e-4  # relative to the largest value; float32 arithmetic stays below it
_SYMMETRY_BLOCK_ROWS = 256  # few enough for a tile and its mirror image to stay in the CPU cache


@dataclass(frozen=True)
class RawInput:
    """For callable kernels, which receive the user's values."""

    is_list: bool  # decided once, so that a batch of equally long lists is still a list
    is_table: bool
    columns: pd.Index | None  # of a DataFrame
    table_input: Any  # if built-in kernels need features too
    encoder = None

    def encode(self, estimator: Any, X: Any) -> Samples:
        frame = to_dataframe(X) if has_column_names(X) else None
        values = to_indexable(X if frame is None else frame, self.is_list)
        if self.is_table:
            table = values if frame is None else frame
            validate_data(estimator, table, skip_check_array=True, reset=False)
        check_column_order(frame, self.columns)
        encoded = self.table_input and self.table_input.encode(estimator, X)
        return Samples(values, encoded, np.arange(values.shape[0]))

    def fit_transforms(self, X: Samples, scale: str | None) -> tuple[Any, dict]:
        if self.table_input is None:
            return None, {"raw": Samples.take_values}
        scaler, _ = self.table_input.fit_transforms(X.encoded[X.indices], scale)
        return scaler, {"raw": Samples.take_values, "scaled": partial(_scale_samples, scaler)}


@dataclass(frozen=True)
class PrecomputedInput:
    training_shape: tuple[int, ...]
    columns: pd.Index | None  # of a DataFrame
    encoder = None

    def encode(self, estimator: Any, X: Any) -> Samples:
        values = _check_kernel_values(X)
        if values.shape[1:] != self.training_shape[1:]:
            expected = ", ".join(map(str, self.training_shape[1:]))
            raise ValueError(
                f"X must hold the kernel between each new sample and every training sample, in the "
                f"shape (new samples, {expected}); got {values.shape}."
            )
        validate_data(estimator, X, skip_check_array=True, reset=False)
        check_column_order(X, self.columns)
        return Samples(np.atleast_3d(values), None, np.arange(len(values)))

    def fit_transforms(self, X: Samples, scale: str | None) -> tuple[None, dict]:
        return None, {"raw": itemgetter(slice(None))}


def fit_raw_input(
    estimator: Any, X: Any, kernels: list[KernelSpec], adds_linear: bool
) -> tuple[RawInput, Samples]:
    if is_frame := has_column_names(X):
        X = to_dataframe(X)
    is_list = is_object_list(X)
    values = to_indexable(X, is_list)
    is_2d = is_frame or values.ndim == 2
    if is_2d:
        validate_data(estimator, X if is_frame else values, skip_check_array=True)
    # One column of text holds objects, such as sequences, and not features.
    is_table = is_2d and (estimator.n_features_in_ > 1 or is_numeric_table(values))
    needs_features = not all(map(callable, kernels)) or (adds_linear and is_table)
    table_input, encoded = fit_table_input(estimator, X) if needs_features else (None, None)
    samples = Samples(values, encoded, np.arange(values.shape[0]))
    return RawInput(is_list, is_table, get_columns(X), table_input), samples


def fit_precomputed_input(
    estimator: Any, X: Any, dimensions: tuple[int, ...]
) -> tuple[PrecomputedInput, Samples, list[Any]]:
    """Also returns a kernel for each matrix. `dimensions` lists the valid values of `X.ndim`."""
    values = _check_kernel_values(X)
    if values.ndim not in dimensions or values.shape[0] != values.shape[1]:
        shapes = {2: "(samples, samples)", 3: "(samples, samples, kernels)"}
        raise ValueError(
            f"With precomputed kernels, {type(estimator).__name__} needs square Gram matrices: X "
            f"must have the shape {' or '.join(map(shapes.__getitem__, dimensions))}; "
            f"got {values.shape}."
        )
    matrices = np.atleast_3d(values)
    for index in range(matrices.shape[2]):
        _check_symmetric(matrices[:, :, index], index)
    validate_data(estimator, X, skip_check_array=True)
    kernels = [
        PrecomputedKernel(index, f"precomputed[{index}]" if values.ndim == 3 else "precomputed")
        for index in range(matrices.shape[2])
    ]
    samples = Samples(matrices, None, np.arange(len(values)))
    return PrecomputedInput(values.shape, get_columns(X)), samples, kernels


def _scale_samples(scaler: Any, X: Samples) -> Any:
    return scaler.transform(X.encoded[X.indices])


def _check_kernel_values(X: Any) -> np.ndarray:
    X = X.toarray() if sparse.issparse(X) else X
    values = check_array(X, dtype=[np.float64, np.float32], allow_nd=True, ensure_all_finite=False)
    if not np.isfinite(values).all():
        index = tuple(np.argwhere(~np.isfinite(values))[0].tolist())
        raise ValueError(f"The precomputed kernel holds NaN or infinity, first at index {index}.")
    return values


def _check_symmetric(matrix: np.ndarray, index: int) -> None:
    tolerance = _MAX_ASYMMETRY * max(matrix.max(), -matrix.min())
    blocks = iter_blocks(len(matrix), 1, _SYMMETRY_BLOCK_ROWS)
    for rows, columns in combinations_with_replacement(blocks, 2):
        differences = np.abs(matrix[rows, columns] - matrix[columns, rows].T)
        if differences.max() > tolerance:
            offsets = np.unravel_index(differences.argmax(), differences.shape)
            i, j = np.add(offsets, (rows.start, columns.start))
            raise ValueError(
                f"Precomputed kernel {index} is not symmetric: K[{i}, {j}] is {matrix[i, j]:.6g}, "
                f"but K[{j}, {i}] is {matrix[j, i]:.6g}. Rows and columns must be the same samples "
                "in the same order."
            )
