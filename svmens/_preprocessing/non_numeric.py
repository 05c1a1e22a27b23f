"""Encode the columns without a numeric dtype: categories, dates, and numbers written as text."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from svmens._preprocessing.categories import BOOLEAN_TOKENS, match_categories, normalize_categories
from svmens._preprocessing.column import SAMPLE_SIZE, Column, Format
from svmens._preprocessing.date_format import DateFormat
from svmens._preprocessing.duration_format import DurationFormat
from svmens._preprocessing.number_format import NumberFormat, is_number
from svmens._preprocessing.schema import (
    Caveats,
    ColumnSchema,
    Hints,
    infer_hints,
    infer_schema,
    parse_new_values,
)
from svmens._utils.diagnostics import format_names, warn
from svmens.exceptions import ColumnWarning, UnseenValueWarning

_MAX_RARE_CATEGORIES = 100  # up to here, a value that occurs once is a category and not an id
_MIN_NATIVE_FACTORIZE_ROWS = 300  # from here, avoiding a Python object per value is faster
_TIME_FORMATS = {"M": DateFormat, "m": DurationFormat}  # by the kind of dtype
_WARNINGS = {
    "non_numeric": "is mostly {format}, so text such as {value!r} counts as missing. "
    "For categories, use dtype='category'.",
    "ambiguous": "holds {value!r}, which may have a decimal mark or a thousands separator. "
    "A point is parsed as the decimal mark. If that is wrong, pass floats.",
    "assumed_decimal": "holds {value!r}, which is parsed as a decimal. If wrong, pass floats.",
    "other_decimal_mark": "holds {value!r}, whose decimal mark is not that of training. "
    "Values such as '1,234' are still parsed as in training.",
    "assumed_order": "is read with the {format.first_part} first. "
    "If wrong, use pandas.to_datetime.",
}


def fit_non_numeric(
    table: pd.DataFrame,
) -> tuple[dict[int, ColumnSchema], dict[int, dict[str, int]]]:
    """The schema of each such column, and the codes of each categorical one, by column index."""
    dtypes = table.dtypes.tolist()
    columns = {
        index: _factorize(table.iloc[:, index])[1]
        for index, dtype in enumerate(dtypes)
        if dtype.kind not in "biufmM" and infer_dtype(table.iloc[:, index]) != "boolean"
    }
    # Integers with a missing value are floats too, but they show no decimal mark.
    floats = table[:: 1 + len(table) // SAMPLE_SIZE].select_dtypes("floating")
    point_count = int((floats.astype(float) % 1 > 0).any().sum())
    hints = Hints(None, [*infer_hints(columns.values()).decimal_marks, *["."] * point_count])
    schema = {
        index: ColumnSchema(_TIME_FORMATS[dtype.kind]())
        for index, dtype in enumerate(dtypes)
        if dtype.kind in _TIME_FORMATS
    }
    categories = {}
    for index, column in columns.items():
        schema[index], _ = infer_schema(column, hints)
        warn_about_caveats(column.name, schema[index].format, schema[index].caveats)
        if schema[index].format is None:
            categories[index] = _assign_codes(column)
        if isinstance(dtypes[index], pd.CategoricalDtype):
            # A declared category that only this fold lacks does not warrant a warning.
            declared = normalize_categories([*map(str, dtypes[index].categories)], is_nominal=True)
            schema[index] = ColumnSchema(None, schema[index].categories.union(declared))
    return schema, categories


def encode_non_numeric(
    series: pd.Series, schema: ColumnSchema | None, codes: dict[str, int] | None
) -> np.ndarray:
    """`schema` is None if the column had a numeric dtype in training."""
    is_time = schema and type(schema.format) is _TIME_FORMATS.get(series.dtype.kind)
    if is_time and not isinstance(series.dtype, pd.ArrowDtype):  # as `Column.parse`, but faster
        return pd.to_numeric(series.dt.as_unit("us")).where(series.notna()).to_numpy(float)
    indices, column = _factorize(series)
    if schema is None or codes is None:
        return _parse_values(column, schema)[indices]
    return _encode_categories(column, codes, schema.categories)[indices]


def warn_about_caveats(name: Any, value_format: Format | None, caveats: Caveats) -> None:
    for caveat in filter(_WARNINGS.__contains__, caveats):
        detail = _WARNINGS[caveat].format(format=value_format, value=caveats[caveat][0])
        warn(f"Column {name!r} {detail}", ColumnWarning)


def _encode_categories(column: Column, codes: dict[str, int], seen: frozenset[str]) -> np.ndarray:
    names = [str(value) for value in column.values]
    if any(codes):  # otherwise the column is ignored, except perhaps for missing values
        names = match_categories(names, seen)
        if unseen := [name for name in names if name and name not in seen]:
            warn(
                f"Column {column.name!r} holds {len(unseen):,} value(s) that never occur in "
                f"training and are encoded as unknown, such as {format_names(unseen[:3])}.",
                UnseenValueWarning,
            )
    return np.array([codes.get(name, -1) for name in names])


def _parse_values(column: Column, schema: ColumnSchema | None) -> np.ndarray:
    if schema is None:  # the numeric dtype of training may have been bool
        schema = ColumnSchema()
        values = [BOOLEAN_TOKENS.get(str(v).strip().lower(), v) for v in column.values]
        column = replace(column, values=np.fromiter(values, object))
    value_format = schema.format or NumberFormat()
    training_tokens = set(schema.caveats.get("non_numeric", ()))
    if training_tokens:
        is_known = [value in training_tokens for value in column.values]
        column = replace(column, values=np.where(is_known, "", column.values))
    numbers, caveats = parse_new_values(column, value_format)
    # If training had non-numeric tokens, new ones are missing too. Another unit is an error.
    tokens = map(str, caveats.get("non_numeric", ()))
    if invalid := [t for t in tokens if not training_tokens or _is_quantity(t, value_format)]:
        raise ValueError(
            f"Column {column.name!r} held {value_format} in training, but now holds "
            f"{invalid[0]!r}. Correct that value, or replace it with NaN."
        )
    if "ambiguous" in caveats:
        raise ValueError(
            f"Column {column.name!r} holds {caveats['ambiguous'][0]!r}, which is ambiguous: "
            f"the {value_format} of training do not determine its format. Pass floats, "
            "datetimes or ISO 8601 dates."
        )
    warn_about_caveats(column.name, value_format, caveats)
    return numbers


def _is_quantity(token: str, value_format: Format) -> bool:
    return is_number(token) or bool(value_format.suffix and token.strip()[:1].isdigit())


def _assign_codes(column: Column) -> dict[str, int]:
    """Number the categories by descending frequency, except those of constants and identifiers."""
    counts: Counter[str] = Counter()
    for index, count in zip(column.distinct[0].tolist(), column.counts.tolist(), strict=True):
        counts[column.category_names[index]] += count
    names = sorted(counts, key=lambda name: (-counts[name], name)) if len(counts) > 1 else []
    if len(names) > min(_MAX_RARE_CATEGORIES, counts.total() / 2):
        names = [name for name in names if counts[name] > 1]
        if not any(names) or 2 * sum(counts[name] for name in names) < counts.total():
            detail = (
                " in most rows, whose value occurs only once."
                if any(names)
                else ": no value occurs twice, as with ids or free text."
            )
            warn(f"Column {column.name!r} is ignored{detail}", ColumnWarning)
    return {name: code for code, name in enumerate(names)}


def _factorize(series: pd.Series) -> tuple[np.ndarray, Column]:
    """Each row's index among the distinct values, and those values, with "" for missing."""
    dtype = series.dtype
    array = (series.astype(object) if dtype.kind in _TIME_FORMATS else series).array
    is_native = len(array) > _MIN_NATIVE_FACTORIZE_ROWS and isinstance(
        array, pd.Categorical | pd.arrays.ArrowStringArray
    )
    try:
        indices, values = array.factorize() if is_native else pd.factorize(np.asarray(array))
    except TypeError:  # unhashable values, such as lists
        indices, values = pd.factorize(series.astype(str))
    indices = indices % (len(values) + 1)  # -1, for a missing value, selects the appended ""
    counts = np.bincount(indices)
    values = np.concatenate([np.asarray(values, dtype=object), [""]])[: len(counts)]
    is_nominal = dtype.name.startswith(("category", "dictionary"))  # pandas' or Arrow's
    return indices, Column(series.name, values, counts, is_nominal)
