"""Convert tables with typed columns to fields: Stata and Parquet files, and DataFrames."""

from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from svmens._preprocessing.arrow import Texts
from svmens._utils import memory
from svmens.tables.raw import RawTable, check_size


def read_stata(file: IO[bytes]) -> RawTable:
    return convert_frame(pd.DataFrame(pd.read_stata(file)))


def read_parquet(file: IO[bytes]) -> RawTable:
    parquet = pyarrow.parquet.ParquetFile(file)
    memory.check_shape(parquet.metadata.num_rows, 1)
    check_size(parquet.metadata.num_rows, parquet.metadata.num_columns)
    frame = parquet.read().to_pandas(integer_object_nulls=True)
    return convert_frame(frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True))


def convert_frame(frame: pd.DataFrame) -> RawTable:
    """The fields of `frame`, which are then parsed like a CSV export's. Lines count rows from 1."""
    return RawTable(
        header=[*map(str, frame.columns)],
        columns=[convert_to_texts(column) for _, column in frame.items()],
        lines=np.arange(len(frame)) + 1,
        nominal_names={*map(str, frame.select_dtypes("category").columns)},
    )


def wrap_frame(frame: pd.DataFrame, separator: str) -> RawTable:
    """Like `convert_frame`, but numbers stay numbers, so that no decimal mark applies to them."""
    if not len(frame):
        raise ValueError("new has no rows.")
    columns = [_get_values(column) for _, column in frame.items()]
    return RawTable([*map(str, frame)], columns, np.arange(len(frame)) + 1, separator=separator)


def _get_values(column: pd.Series) -> Any:
    if column.dtype in (object, "category"):
        column = column.astype(object).infer_objects()
    if column.dtype == object or column.dtype.kind == "m":  # as text, a whole day is "1 days"
        return column.astype(object).to_numpy(na_value="")
    if column.dtype.kind not in "biuf":
        return convert_to_texts(column)
    return column.to_numpy(float, na_value=np.nan) if column.hasnans else column.to_numpy()


def convert_to_texts(column: pd.Series) -> Texts:
    values = pa.array(column if column.dtype.kind in "iuf" else column.astype("str"))
    return pa.chunked_array(values.cast(pa.string()).fill_null(""))
