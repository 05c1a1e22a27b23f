"""The unparsed values of one column, from a file or from a DataFrame."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from svmens._preprocessing.arrow import Texts, factorize_texts, map_distinct, pc
from svmens._preprocessing.categories import normalize_categories, normalize_mark
from svmens._preprocessing.date_detection import are_dates
from svmens._preprocessing.date_format import DateFormat
from svmens._preprocessing.duration_format import DurationFormat
from svmens._preprocessing.missing import is_missing_token
from svmens._preprocessing.number_format import (
    NumberFormat,
    are_plain_decimals,
    is_number,
    parse_number,
)
from svmens._preprocessing.unit_suffix import remove_suffix

type Format = NumberFormat | DateFormat | DurationFormat

SAMPLE_SIZE = 300  # values, which suffice to detect a format
MAX_NORMALIZED_CATEGORIES = 50_000  # identifiers and free text are not worth normalizing

_PROBE_SIZE = 20


@dataclass(frozen=True)
class Column:
    """A column's values before parsing."""

    name: Any
    values: Any  # a file's fields (`Texts` or floats), or a DataFrame's distinct values (objects)
    counts: np.ndarray  # the number of rows that each element of `values` represents
    is_nominal: bool = False  # declared categorical, by an ARFF header or by the dtype
    missing_marks: frozenset[str] = frozenset()  # that the user specified, normalized

    def is_marked(self, text: str) -> bool:
        """Whether `text` is one of `missing_marks`."""
        return bool(self.missing_marks) and normalize_mark(text) in self.missing_marks

    def is_missing(self, text: str) -> bool:
        """Whether `text` denotes a missing value, if the column is numeric."""
        return is_missing_token(text) or self.is_marked(text)

    def select_values(self, mask: np.ndarray) -> list[Any]:
        if not mask.any():
            return []
        is_numpy = isinstance(self.values, np.ndarray)
        return self.values[mask].tolist() if is_numpy else self.values.filter(mask).to_pylist()

    @cached_property
    def texts(self) -> Texts:
        """The strings among `values`. A DataFrame's are sorted, so row order has no effect."""
        if not isinstance(self.values, np.ndarray):
            return self.values
        values = self.values if self.values.dtype == object else []
        return pa.chunked_array([sorted(v for v in values if isinstance(v, str))], pa.string())

    @cached_property
    def distinct(self) -> tuple[np.ndarray, list[str]]:
        """Each value's index in a list of the distinct values as strings, and that list."""
        if not isinstance(self.values, np.ndarray):
            return factorize_texts(self.values)
        indices, distinct = pd.factorize(self.values.astype(object))
        return indices, [str(value) for value in distinct]

    @cached_property
    def sample(self) -> list[str]:
        """Distinct, non-missing strings from all over the column."""
        # A wide table has thousands of columns of decimals, and a few values suffice for each.
        if are_plain_decimals(sample := self.texts[:_PROBE_SIZE].to_pylist()):
            return list(dict.fromkeys(sample))
        sample = self._draw_sample(self.texts)
        is_sufficient = len(self.texts) < SAMPLE_SIZE or len(sample) > SAMPLE_SIZE / 2
        if is_sufficient or any(map(is_number, sample)):
            return sample
        return self._draw_sample(self.texts.unique())  # includes the rare values

    @cached_property
    def is_date_text(self) -> bool:
        return are_dates(self.sample, str(self.name))

    def has_objects_of(self, format_type: type) -> bool:
        """Whether at least half of a DataFrame's values are date objects, or duration objects."""
        if not isinstance(self.values, np.ndarray) or self.values.dtype != object:
            return False
        count = sum(_get_format_type(value) is format_type for value in self.values)
        return count > 0 and count >= len(self.values) / 2

    @cached_property
    def category_names(self) -> list[str]:
        """The category of each element of `distinct`, with "" for a missing value."""
        texts = self.distinct[1]
        is_huge = len(texts) > max(MAX_NORMALIZED_CATEGORIES, self.counts.sum() / 2)
        names = texts if is_huge else normalize_categories(texts, self.is_nominal)
        return (
            ["" if self.is_marked(name) else name for name in names]
            if self.missing_marks
            else names
        )

    def parse(self, value_format: Format) -> tuple[np.ndarray, np.ndarray]:
        """The numbers, and a mask of the invalid values, which are NaN like the missing ones."""
        if not isinstance(self.values, np.ndarray):
            numbers = value_format.parse(self.values)
            is_invalid = ~np.isfinite(numbers)
        elif self.values.dtype == object:
            is_text = np.array([isinstance(value, str) for value in self.values], dtype=bool)
            numbers = np.full(len(self.values), np.nan)
            texts = pa.chunked_array([self.values[is_text]], pa.string())
            numbers[is_text] = value_format.parse(texts)
            numbers[~is_text] = [_convert_to_float(v, value_format) for v in self.values[~is_text]]
            # A float infinity is kept, for the estimators to reject.
            is_invalid = np.isnan(numbers) | (is_text & np.isinf(numbers))
        else:
            numbers, is_invalid = self.values, ~np.isfinite(self.values)
        if is_invalid.any():
            unparsed = (
                pa.chunked_array([[*map(str, self.values[is_invalid])]])
                if isinstance(self.values, np.ndarray)
                else self.values.filter(is_invalid)
            )
            unparsed = remove_suffix(unparsed, value_format.suffix)
            is_invalid[is_invalid] = map_distinct(self.is_missing, unparsed) == 0
        codes = [parse_number(mark, ".") or parse_number(mark, ",") for mark in self.missing_marks]
        is_excluded = is_invalid | np.isin(numbers, np.array(codes, float)) if codes else is_invalid
        return np.where(is_excluded, np.nan, numbers) if is_excluded.any() else numbers, is_invalid

    def _draw_sample(self, texts: Texts) -> list[str]:
        if len(texts) >= SAMPLE_SIZE:
            indices = np.flatnonzero(pc.binary_length(texts).to_numpy())
            # A regular step would miss every second kind of value, as in 1, 1,5, 2, 2,5.
            count = min(len(indices), SAMPLE_SIZE)
            texts = texts.take(np.sort(np.random.default_rng(0).choice(indices, count, False)))
        is_missing = self.is_missing if self.missing_marks else is_missing_token
        return [text.strip() for text in dict.fromkeys(texts.to_pylist()) if not is_missing(text)]


def _get_format_type(value: Any) -> type:
    """The kind of format that a value belongs to, unless it is a string."""
    if isinstance(value, pd.Period | date | np.datetime64):
        return DateFormat
    return DurationFormat if isinstance(value, timedelta | np.timedelta64) else NumberFormat


def _convert_to_float(value: Any, value_format: Format) -> float:
    """Convert a value that is not a string. Dates and durations are in microseconds."""
    # A bare number has no known unit beside dates or durations. Beside 28%, 28 may mean 0.28.
    if not isinstance(value_format, _get_format_type(value)) or value_format.unit == "%":
        return np.nan
    if isinstance(value_format, DateFormat):
        timestamp: Any = pd.Timestamp(getattr(value, "start_time", value))
        return timestamp.timestamp() * 1e6
    if isinstance(value_format, DurationFormat):
        return pd.Timedelta(value).total_seconds() * 1e6
    try:
        return float(value)
    except TypeError, ValueError:
        return np.nan
