"""Detect the columns that identify rows, which would leak the order of the rows to a model."""

from functools import cache

import numpy as np
import pandas as pd

from svmens._preprocessing.text import ID_NAME, RECORD, SUBJECT, matches_name
from svmens.tables.columns import Feature, build_frame
from svmens.validation import find_copies

SUBJECT_NAME = f"{ID_NAME}|{SUBJECT}( code)?"
# These may also name a measurement, so they count only if nearly every value is distinct.
_COUNTER_NAME = rf"(.* )?(no|nr|key)|num|number|index|idx|{SUBJECT}|{RECORD}|"
_MAX_CATEGORY_IDS = 20  # an id with so few distinct values is treated as a category
_MIN_ROWS = 10  # fewer can be distinct or consecutive by chance
_SCREENED_ROWS = 10_000  # whose values rule out most numeric columns
# Fractions of the rows: that follow the previous number, and that are distinct in a column with a
# counter's name, or in a dense one.
_MIN_CONSECUTIVE = 0.9
_MIN_DISTINCT_NAMED = 0.9
_MIN_DISTINCT_DENSE = 0.98
_MIN_NONCONSECUTIVE_ROWS = 50


def find_identifiers(features: dict[str, Feature], headings: dict[str, str]) -> list[str]:
    """The ids, row counters and free text. `headings` has their names as in the file."""

    @cache
    def find_unique_rows(row_count: int) -> np.ndarray:
        X = build_frame({name: values[:row_count] for name, values in features.items()})
        # With one or two columns, every repeated value would count as a duplicate row.
        return np.flatnonzero(~pd.Index(find_copies(X) if X.shape[1] > 2 else X.index).duplicated())

    def is_identifier(name: str, values: Feature) -> bool:
        if isinstance(values, pd.Categorical):
            return is_text_identifier(name, np.bincount(values.codes[values.codes >= 0]))
        screened = values[:_SCREENED_ROWS]  # a row counter repeats in duplicate rows
        return (
            not (np.abs(screened - screened.round()) > 0).any()
            and _are_mostly_distinct(screened[find_unique_rows(len(screened))])
            and not matches_name(name, "year|age")
            and _is_row_counter(name, values[find_unique_rows(len(values))])
        )

    return [name for name, values in features.items() if is_identifier(headings[name], values)]


def is_text_identifier(name: str, counts: np.ndarray) -> bool:
    """Whether categories that occur `counts` times are ids or free text."""
    is_unique = len(counts) == counts.sum()
    if matches_name(name, ID_NAME):
        return len(counts) > _MAX_CATEGORY_IDS or is_unique
    return bool((counts == 1).sum() > max(_MAX_CATEGORY_IDS, counts.sum() / 2)) or (
        is_unique and len(counts) >= _MIN_ROWS
    )


def _are_mostly_distinct(numbers: np.ndarray) -> bool:
    return bool(len(np.unique(numbers)) > np.count_nonzero(~np.isnan(numbers)) / 2)


def _is_row_counter(name: str, numbers: np.ndarray) -> bool:
    numbers = numbers[~np.isnan(numbers)]
    distinct, row_count = np.unique(numbers), len(numbers)
    if row_count < _MIN_ROWS or len(distinct) <= row_count / 2 or (distinct % 1).any():
        return False
    # A counter may restart in each class.
    is_consecutive = np.mean(np.abs(np.diff(numbers)) == 1) > _MIN_CONSECUTIVE
    is_nitric_oxide = name.strip() == "NO" and (np.diff(numbers) < 0).any()
    has_counter_name = matches_name(name, _COUNTER_NAME) and not is_nitric_oxide
    # A counter that is shuffled, or has rows removed. Measurements this dense would repeat.
    adjacent_fraction = np.mean(np.diff(distinct) == 1)
    is_dense = adjacent_fraction == 1 or (
        adjacent_fraction > 0.5 and row_count >= _MIN_NONCONSECUTIVE_ROWS
    )
    return bool(
        is_consecutive
        or (has_counter_name and len(distinct) >= _MIN_DISTINCT_NAMED * row_count)
        or (is_dense and len(distinct) >= _MIN_DISTINCT_DENSE * row_count)
    )
