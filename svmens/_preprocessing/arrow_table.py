"""Convert a polars or Arrow table to a pandas DataFrame."""

from typing import Any

import numpy as np
import pandas as pd


def convert_arrow_table(table: Any) -> pd.DataFrame:
    names = table.column_names if hasattr(table, "column_names") else table.columns
    return pd.DataFrame({name: _convert_column(name, table[name]) for name in names})


def _convert_column(name: str, column: Any) -> pd.Series:
    """Convert through NumPy, which gives the dtypes that a pandas user would have."""
    dtype = str(column.dtype if hasattr(column, "dtype") else column.type)
    if dtype.lower().startswith(
        ("struct", "list", "array", "map", "large_list", "fixed_size_list")
    ):
        raise ValueError(
            f"Column {name!r} has the nested dtype {dtype}. Unnest it into columns of scalars, "
            "or drop it."
        )
    if dtype.startswith(("Categorical", "Enum", "dictionary")):
        values = column.to_pylist() if hasattr(column, "to_pylist") else column.to_list()
        return pd.Series(values, dtype="category")
    return pd.Series(np.asarray(column))
