"""Infer a column's type and format from the training rows, and parse new rows accordingly.

`read_table` and the estimators both call `infer_schema`. They differ only in the `Hints` that
they have, and in which caveats they ignore, warn about or reject.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal

import numpy as np
import pandas as pd

from svmens._preprocessing.arrow import pc
from svmens._preprocessing.categories import normalize_integer
from svmens._preprocessing.column import Column, Format
from svmens._preprocessing.date_detection import detect_date_format
from svmens._preprocessing.date_format import DateFormat, convert_serial_dates
from svmens._preprocessing.duration_format import DurationFormat, detect_duration_format
from svmens._preprocessing.missing import MISSING_TOKENS
from svmens._preprocessing.number_format import (
    NumberFormat,
    detect_decimal_mark,
    detect_unit,
    is_number,
)
from svmens._preprocessing.text import CODE_NAME, DATE_NAME, matches_name
from svmens._preprocessing.unit_suffix import detect_suffix, remove_suffix

# Each caveat maps to the values that cause it.
type Caveats = dict[
    Literal[
        "non_numeric",  # tokens in a numeric column, parsed as NaN
        "ambiguous",  # 1,234 or 03/04/2023, and nothing determines the format
        "assumed_decimal",  # 1.234 is parsed as a decimal on weak evidence
        "other_decimal_mark",  # new values use the mark that training did not
        "assumed_order",  # of day, month and year, which no single training date determines
        "leading_zeros",  # the numbers may be codes
        "multi_select",  # 1,3 is a list of survey options, so the column is categorical
        "mixed",  # numbers and recurring tokens, so the column is categorical
    ],
    Sequence[object],
]

_OPTION_LIST = re.compile(r"([1-9]|[12][0-9])(, ?([1-9]|[12][0-9]))*")  # options 1 to 29
_MAX_ORDINAL_LEVELS = 10  # so few distinct numbers may be categories, as in 2, 4, "more"
# Rows with a non-numeric token, per numeric row.
_TYPO_RATE = 0.01
_MAX_TOKEN_RATE = 0.1
_MAX_DISTINCT_TOKENS = 5
_LEVELS_PER_TOKEN = 4
_MAX_HINT_COLUMNS = 500
_MAX_MARKED_VALUES = 1000  # that are examined for the decimal mark


@dataclass(frozen=True)
class Hints:
    """Evidence from outside a column."""

    separator: str | None = None  # of the file's fields: "" for a workbook, None for a DataFrame
    decimal_marks: Sequence[str] = ()  # of each column of the table that determines one


@dataclass(frozen=True)
class ColumnSchema:
    """A column's type: values in `format`, or else, if that is None, `categories`."""

    format: Format | None = None
    categories: frozenset[str] = frozenset()
    caveats: Caveats = field(default_factory=dict)


def infer_hints(columns: Iterable[Column], separator: str | None = None) -> Hints:
    """The decimal marks that a table's columns show."""
    examined = islice((column for column in columns if not column.is_nominal), _MAX_HINT_COLUMNS)
    marks = (detect_decimal_mark(column.sample) for column in examined)
    return Hints(separator, [mark for mark in marks if mark])


def infer_schema(column: Column, hints: Hints) -> tuple[ColumnSchema, np.ndarray | None]:
    """The schema of a training column, and its parsed values unless it is categorical."""
    if column.is_nominal or is_categorical_text(column):
        return _make_categorical(column, {})
    if _is_multi_select(column.sample, hints):
        return _make_categorical(column, {"multi_select": column.sample[:1]})
    value_format, caveats = infer_format(column, hints)
    numbers, is_token = column.parse(value_format)
    if tokens := column.select_values(is_token):
        token_rows = column.counts[is_token].sum()
        numeric_rows = column.counts[~np.isnan(numbers)].sum()
        level_count = len(np.unique(numbers[~np.isnan(numbers)]))
        are_typos = token_rows < numeric_rows and token_rows <= max(1, _TYPO_RATE * numeric_rows)
        are_typos &= not value_format.suffix  # as in "2 doors", "4 doors", "other"
        # Such as "<0.1" among measurements: few distinct tokens, or few rows with one.
        are_few = (
            len(set(tokens)) <= max(_MAX_DISTINCT_TOKENS, level_count / _LEVELS_PER_TOKEN)
            or token_rows <= _MAX_TOKEN_RATE * numeric_rows
        )
        if not (are_typos or (are_few and level_count > _MAX_ORDINAL_LEVELS)):
            is_mixed = token_rows <= numeric_rows
            return _make_categorical(column, {"mixed": tokens[:1]} if is_mixed else {})
        caveats["non_numeric"] = tokens
    if padded := re.search(r"(?m)^0\d+$", "\n".join(column.sample)):
        caveats["leading_zeros"] = [padded[0]]
    return ColumnSchema(value_format, caveats=caveats), numbers


def parse_new_values(column: Column, value_format: Format) -> tuple[np.ndarray, Caveats]:
    """Parse new rows in the training format. No value's result depends on another value."""
    numbers, is_token = column.parse(value_format)
    caveats: Caveats = {"ambiguous": value_format.find_ambiguous(column.texts)}
    if is_token.any() and isinstance(value_format, NumberFormat):
        # 0,5 is unambiguous, even if training had decimal points.
        other_mark = "," if value_format.decimal_mark == "." else "."
        retried, is_invalid = column.parse(replace(value_format, decimal_mark=other_mark))
        if not value_format.ambiguous_marks:
            caveats["other_decimal_mark"] = column.select_values(is_token & ~is_invalid)
        numbers, is_token = np.where(is_token, retried, numbers), is_token & is_invalid
    caveats["non_numeric"] = column.select_values(is_token)
    return numbers, {caveat: values for caveat, values in caveats.items() if values}


def infer_format(column: Column, hints: Hints) -> tuple[Format, Caveats]:
    """The format of a training column that holds numbers, dates or durations."""
    if duration_format := detect_duration_format(column.sample):
        return duration_format, {}
    if column.has_objects_of(DurationFormat):
        return DurationFormat(), {}
    if not (column.is_date_text or column.has_objects_of(DateFormat)):
        return infer_number_format(column, hints)
    value_format = detect_date_format(column.texts, column.sample)
    if ambiguous := value_format.find_ambiguous(column.texts):  # both orders are frequent
        return replace(value_format, day_first=False), {"assumed_order": ambiguous[:1]}
    is_assumed = value_format.is_assumed or value_format.year_first
    return value_format, {"assumed_order": column.sample[:1]} if is_assumed else {}


def infer_number_format(column: Column, hints: Hints) -> tuple[NumberFormat, Caveats]:
    """The unit and the decimal mark of a training column that holds numbers."""
    unit = detect_unit(column.sample)
    if suffix := "" if unit else detect_suffix(column.sample):
        column = replace(column, values=remove_suffix(column.texts, suffix))
    number_format, caveats = _infer_decimal_mark(column, hints, unit)
    return replace(number_format, suffix=suffix), caveats


def _infer_decimal_mark(column: Column, hints: Hints, unit: str) -> tuple[NumberFormat, Caveats]:
    """Apply the rules of "Numbers that read both ways" in docs/tables.md."""
    texts = column.texts
    if mark := detect_decimal_mark(column.sample):
        return NumberFormat(mark, unit, ""), {}
    is_semicolon_file, has_comma = hints.separator == ";", pc.match_substring(texts, ",")
    candidates = texts.filter(pc.or_(has_comma, pc.match_substring(texts, ".")))
    marked = [*filter(is_number, candidates[:_MAX_MARKED_VALUES].to_pylist())]
    has_comma = pc.any(has_comma).as_py()
    if mark := detect_decimal_mark([*marked, *column.sample]):
        return NumberFormat(mark, unit, ""), {}
    table_mark = max(hints.decimal_marks, key=hints.decimal_marks.count, default=None)
    if not marked:  # integers
        has_thousands = re.search(r"\d{4}", " ".join(column.sample))  # so 1.708 may mean 1708
        is_point_ambiguous = table_mark != "," and (
            has_thousands or (is_semicolon_file and not table_mark)
        )
        ambiguous_marks = ("." if is_point_ambiguous else "") + ("" if table_mark else ",")
        return NumberFormat(table_mark or ".", unit, ambiguous_marks), {}
    if hints.separator == "":  # a workbook's numeric fields have points, and no trailing zeros
        is_text = has_comma or any(text.endswith("0") for text in marked)
        table_mark = ("," if "," in hints.decimal_marks else table_mark) if is_text else "."
    integer = r"\d+" if is_semicolon_file else r"\d{3}"  # such as 950, beside 1.234
    if not table_mark and (has_comma or any(re.fullmatch(integer, t) for t in column.sample)):
        return NumberFormat(".", unit, ""), {"ambiguous": marked[:1]}
    mark = "," if has_comma and is_semicolon_file else table_mark or "."
    is_currency = unit not in ("", "%")  # which seldom has three decimals
    is_assumed = (is_semicolon_file and mark != table_mark) or (is_currency and not table_mark)
    return NumberFormat(mark, unit, ""), {"assumed_decimal": marked[:1]} if is_assumed else {}


def has_numbers(texts: list[str]) -> bool:
    """Whether `texts` include a number, or are mostly durations or numbers with one unit."""
    return bool(any(map(is_number, texts)) or detect_suffix(texts) or detect_duration_format(texts))


def has_dates(column: Column) -> bool:
    """Whether the values are date strings, or serial numbers under a name like "start date"."""
    are_serials = all(re.fullmatch(r"\d{5,}(\.\d*)?", text) for text in column.sample or [""])
    return column.is_date_text or (are_serials and matches_name(column.name, DATE_NAME))


def parse_dates(column: Column) -> pd.DatetimeIndex:
    """The dates in a column that `has_dates`."""
    if not column.is_date_text:
        return convert_serial_dates(column.parse(NumberFormat())[0])
    microseconds = detect_date_format(column.texts, column.sample).parse(column.texts)
    return pd.DatetimeIndex(microseconds.astype("datetime64[us]"))


def _make_categorical(column: Column, caveats: Caveats) -> tuple[ColumnSchema, None]:
    return ColumnSchema(None, frozenset(column.category_names), caveats), None


def is_categorical_text(column: Column) -> bool:
    """Whether all values are strings: either non-numeric, or integers under a code's name."""
    sample = column.sample
    if len(column.texts) < len(column.values) or column.is_date_text:
        return False
    if not sample:  # empty, unless the marks are levels, such as ** and ***
        return len({name.lower() for name in column.category_names} - MISSING_TOKENS) > 1
    return not has_numbers(sample) or (
        matches_name(str(column.name), CODE_NAME)
        and not any(re.fullmatch(r"-?\d*[.,]\d+", normalize_integer(t)) for t in column.sample)
    )


def _is_multi_select(texts: list[str], hints: Hints) -> bool:
    """Whether "1,3" and "2" list the selected options of a survey question, not 1.3 and 2."""
    if "," not in "".join(texts) or not all(map(_OPTION_LIST.fullmatch, texts)):
        return False
    responses = [[int(option) for option in text.split(",")] for text in set(texts)]
    singles = {response[0] for response in responses if len(response) == 1}
    lists = [response for response in responses if len(response) > 1]
    last_options = {options[-1] for options in lists}
    if any(len(set(options)) < len(options) for options in lists):
        return False
    if any(len(options) > 2 for options in lists):
        return True
    if last_options <= {5} or len(lists) < 2:  # 1, 1,5 and 2,5 are multiples of 0.5
        return False
    marks = hints.decimal_marks
    expects_point = "." in marks or (hints.separator == "," and len(marks) < 2)
    are_sorted = all(options == sorted(options) for options in lists)
    if not singles:
        return expects_point and are_sorted and len(lists) > 2
    return expects_point or 10 in last_options or (are_sorted and last_options <= singles)
