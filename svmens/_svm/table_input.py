"""Input handling for a table of features."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import validate_data

from svmens._preprocessing.encoder import ColumnEncoder, fit_encoder
from svmens._preprocessing.frame import has_column_names, to_dataframe
from svmens._preprocessing.scaler import Scaler, fit_scaler
from svmens._svm.sparse_input import MAX_DENSIFIED_COLUMNS, fit_sparse_input, is_sparse_frame
from svmens._utils.memory import require_memory

_BYTES_PER_VALUE = 4 * 8  # four copies of a table exist while it is encoded and sorted


@dataclass(frozen=True)
class TableInput:
    encoder: ColumnEncoder
    has_column_names: bool
    is_sparse: bool

    def encode(self, estimator: Any, X: Any) -> np.ndarray:
        """Check that X has the training columns, and encode it."""
        if not self.has_column_names and self.encoder.is_encoded(X):
            return X
        table = to_dataframe(X)
        if not self.encoder.names.equals(table.columns):
            hint = "Pass the training columns, in their order."
            try:
                validate_data(estimator, table, skip_check_array=True, reset=False)
            except ValueError as error:
                raise ValueError(f"{error} {hint}") from None
            # scikit-learn compares names only if they are all strings.
            if has_column_names(X) and self.has_column_names:
                raise ValueError(f"The columns are not those of training. {hint}")
        return self.encoder.encode(table)

    def fit_transforms(self, X: np.ndarray, scale: str | None) -> tuple[Scaler, dict]:
        scaler = fit_scaler(self.encoder, X, scale, self.is_sparse)
        subject = f"A table of {len(X):,} rows and {scaler.feature_count:,} features"
        require_memory(_BYTES_PER_VALUE * len(X) * scaler.feature_count, subject)
        return scaler, {"scaled": scaler.transform}


def fit_table_input(estimator: Any, X: Any, densify: bool = False) -> tuple[Any, Any]:
    """The input handling and the encoded X. Sets `n_features_in_` and `feature_names_in_`."""
    is_wide = isinstance(X, pd.DataFrame) and X.shape[1] > MAX_DENSIFIED_COLUMNS
    if (sparse.issparse(X) and not densify) or (is_wide and is_sparse_frame(X)):
        return fit_sparse_input(estimator, X)
    table = to_dataframe(X)
    subject = f"A table of {len(table):,} by {table.shape[1]:,}"
    require_memory(_BYTES_PER_VALUE * table.size, subject)
    # Checking the integer names of a wide array would take longer than the fit.
    validate_data(
        estimator, table if has_column_names(X) else table[:0].to_numpy(), skip_check_array=True
    )
    encoder = fit_encoder(table)
    return TableInput(encoder, has_column_names(X), sparse.issparse(X)), encoder.encode(table)
