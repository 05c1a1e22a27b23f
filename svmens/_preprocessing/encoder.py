"""Encode a DataFrame as one float per value: numbers, dates and category codes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from svmens._preprocessing.non_numeric import encode_non_numeric, fit_non_numeric
from svmens._preprocessing.schema import ColumnSchema
from svmens._utils.memory import MAX_ROWS


@dataclass(frozen=True, eq=False)
class ColumnEncoder:
    """The result of `fit_encoder`. Both dicts have column indices as keys."""

    names: pd.Index
    schema: dict[int, ColumnSchema]  # omits the columns that had a numeric dtype
    categories: dict[int, dict[str, int]]  # {category: code}, most frequent first; "" is missing

    def is_encoded(self, X: Any) -> bool:
        """Whether `encode` would return X unchanged, so that pandas can be skipped."""
        return (
            type(X) is np.ndarray
            and X.dtype == float
            and X.shape[1:] == (len(self.names),)
            and 0 < len(X) <= MAX_ROWS
            and not self.schema
            and not np.isinf(X).any()
        )

    def encode(self, table: pd.DataFrame) -> np.ndarray:
        """Numbers, with NaN for a missing value; category codes, with -1 for an unseen value."""
        is_numeric = [
            dtype.kind in "biuf" and index not in self.schema
            for index, dtype in enumerate(table.dtypes)
        ]
        if all(is_numeric):
            encoded = table.to_numpy(float, na_value=np.nan)
        else:
            encoded = np.empty(table.shape, order="F")
            for index, (_, series) in enumerate(table.items()):
                if is_numeric[index]:
                    encoded[:, index] = series.to_numpy(float, na_value=np.nan)
                else:
                    schema, codes = self.schema.get(index), self.categories.get(index)
                    encoded[:, index] = encode_non_numeric(series, schema, codes)
        if np.isinf(encoded).any():
            row, index = np.argwhere(np.isinf(encoded))[0]
            raise ValueError(
                f"Column {self.names[index]!r} holds an infinity, in row {table.index[row]}. "
                "Replace it with a finite number, or with NaN for a missing value."
            )
        return encoded


def fit_encoder(table: pd.DataFrame) -> ColumnEncoder:
    """Infer the schema of the training rows, and assign the category codes."""
    is_numeric = all(dtype.kind in "biuf" for dtype in table.dtypes)
    schema, categories = ({}, {}) if is_numeric else fit_non_numeric(table)
    # An empty column is ignored, whether new rows have numbers or text in it.
    for index in np.flatnonzero(table.iloc[0].isna()).tolist():
        if table.iloc[:, index].isna().all():
            schema[index], categories[index] = ColumnSchema(), {}
    return ColumnEncoder(table.columns, schema, categories)
