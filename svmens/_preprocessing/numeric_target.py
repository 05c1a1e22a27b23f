"""Recognise a regression target, and parse it."""

from typing import Any

import numpy as np
import pandas as pd

from svmens._preprocessing.column import Column
from svmens._preprocessing.date_format import DateFormat
from svmens._preprocessing.duration_format import DurationFormat
from svmens._preprocessing.frame import has_category_dtype, to_vector
from svmens._preprocessing.non_numeric import warn_about_caveats
from svmens._preprocessing.schema import Hints, infer_format
from svmens._utils.memory import MAX_CLASSES

MAX_SMALL_CLASS_COUNT = 20  # this many distinct integers are classes, however few the rows
MAX_CODE_RANGE = 1.1  # the largest of the codes 0, 1, 2, …, in units of their number
_MAX_CLASSES_WITH_SINGLETONS = 100


def is_continuous(y: Any) -> bool:
    """Whether y is a regression target. Strings and pandas' category dtype never are.

    Integers are continuous if they are many and seldom recur. Integer-coded classes 0, 1, 2, …
    are not, provided that nearly all of them have several rows.
    """
    counts = pd.Series(np.asarray(y).ravel()).value_counts(sort=False)
    numeric_types = ("integer", "floating", "mixed-integer-float", "decimal")
    if has_category_dtype(y) or pd.api.types.infer_dtype(counts.index) not in numeric_types:
        return False
    values, row_count = counts.index.to_numpy(float), counts.sum()
    if (values != values.round()).any():
        return bool(len(values) > min(MAX_SMALL_CLASS_COUNT, max(2, row_count / 2)))
    has_singletons = (counts == 1).mean() > 0.1
    if len(values) <= MAX_SMALL_CLASS_COUNT or (
        values.min() in (0, 1)
        and values.max() < MAX_CODE_RANGE * len(values)
        and not has_singletons
    ):
        return False
    max_classes = _MAX_CLASSES_WITH_SINGLETONS if has_singletons else MAX_CLASSES
    return bool(len(values) > min(row_count / 5, max_classes))


def parse_numeric_target(y: Any, row_count: int) -> np.ndarray:
    """Convert a regression target to finite floats. Durations become seconds."""
    target = pd.Series(to_vector(y, row_count))
    if row_count < 2:
        raise ValueError("X has 1 sample. At least 2 are required.")
    if target.dtype.kind in "Om":
        column = Column("y", target.to_numpy(object, na_value=""), np.ones(row_count))
        value_format, caveats = infer_format(column, Hints())
        if isinstance(value_format, DateFormat):
            raise ValueError("y holds dates. Pass numbers, such as the days since a start date.")
        values, is_token = column.parse(value_format)
        if is_token.any():
            raise ValueError(
                f"y holds {column.values[is_token][0]!r}, which is no number like the others "
                f"({value_format}). For classification, use AutoEnsemble."
            )
        warn_about_caveats("y", value_format, caveats)
        values = values / 1e6 if isinstance(value_format, DurationFormat) else values
    else:
        values = pd.to_numeric(target).to_numpy(float)
    if target.isna().any() or not np.isfinite(values).all():  # NaT converts to a finite number
        raise ValueError("y contains NaN, NaT, None or infinity. Remove the rows without a value.")
    return values
