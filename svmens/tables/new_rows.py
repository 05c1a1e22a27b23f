"""Read rows to predict: match their columns by name, and parse them by the training schema."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from svmens._preprocessing.categories import match_categories
from svmens._preprocessing.column import Format
from svmens._preprocessing.date_format import DateFormat
from svmens._preprocessing.number_format import NumberFormat
from svmens._preprocessing.schema import parse_new_values
from svmens._utils.diagnostics import format_names
from svmens.tables.binary import convert_to_texts, wrap_frame
from svmens.tables.columns import (
    Feature,
    FileColumn,
    build_frame,
    check_caveats,
    convert_time_units,
)
from svmens.tables.formats import PathLike, prefix_errors, read_fields
from svmens.tables.names import match_names
from svmens.tables.raw import RawTable
from svmens.tables.reader import Table

_MAX_DAYS = 100_000  # since 1970; a larger number is a date such as 20240131 or 202401
_MIN_GROUPED_NUMBER = 1000  # the smallest that can have a thousands separator


def read_new_rows(
    source: PathLike | pd.DataFrame,
    train: Table,
    *,
    subject: str | None = None,
    time: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    header: int | None = None,
) -> tuple[pd.DataFrame, RawTable]:
    """The features, with the columns of `train.X`, and the unparsed fields with diagnostics.

    The columns `subject` and `time` may be absent, and are then NaN. Any subject's id is valid.
    """
    if isinstance(source, pd.DataFrame):
        # With the separator of training, text has the decimal mark of training.
        return _parse_rows(wrap_frame(source, train.layout.separator), train, subject, time)
    with prefix_errors(source, encoding):
        expected_names = [n for n in train.X if train.layout.header and n not in (subject, time)]
        raw = read_fields(source, expected_names, encoding, sheet, header)
        return _parse_rows(raw, train, subject, time)


def _parse_rows(
    raw: RawTable, train: Table, subject: str | None, time: str | None
) -> tuple[pd.DataFrame, RawTable]:
    raw = raw.add_missing_marks(train.layout.missing_marks)
    if raw.is_svmlight and train.layout.is_svmlight:
        raw, indices = _match_svmlight_indices(raw, train)
        defaults = dict.fromkeys(train.X, 0.0)
    else:
        raw, indices = _match_names(raw, train, optional=(subject, time))
        defaults = dict.fromkeys((subject, time), np.nan)
    features, diagnostics = {}, list(raw.diagnostics)
    for name in train.X:
        if name in indices:
            column = replace(raw.get_column(indices[name]), name=name)
            features[name], messages = _parse_column(column, raw.separator, train, name == subject)
            diagnostics += messages
            if name != subject and pd.isna(features[name]).all():
                diagnostics.append(f"The column {name!r} is empty.")
        elif name in defaults:
            features[name] = np.full(len(raw.lines), defaults[name])
        else:  # it is constant in training
            features[name] = train.X[name].values[:1].repeat(len(raw.lines))
    return build_frame(features), replace(raw, diagnostics=diagnostics)


def _parse_column(
    column: FileColumn, separator: str, train: Table, is_subject: bool
) -> tuple[Feature, list[str]]:
    value_format = train.schema[column.name].format
    if isinstance(column.values, np.ndarray) and column.values.dtype != object:
        column, value_format = _interpret_numbers(column, value_format)
    if value_format is None:
        values, messages = _parse_categories(column, train.schema[column.name].categories)
        return values, [] if is_subject else messages
    if separator != train.layout.separator:
        value_format = _adapt_format(value_format, separator, train.X[column.name])
    numbers, caveats = parse_new_values(column, value_format)
    caveats = {} if is_subject else caveats
    messages = check_caveats(column, value_format, caveats, "those of training")
    return convert_time_units(numbers, value_format), messages


def _interpret_numbers(
    column: FileColumn, value_format: Format | None
) -> tuple[FileColumn, Format | None]:
    """A column of a numeric dtype, and its format. As in `Table.X`, it may hold days or seconds."""
    numbers = pd.Series(column.values)
    if value_format is None:
        return replace(column, values=convert_to_texts(numbers)), None
    if isinstance(value_format, DateFormat):
        dates = pd.to_datetime(numbers.where(numbers.abs() <= _MAX_DAYS), unit="D").dt.round("us")
        texts = dates.astype("str").fillna(numbers.astype("str"))
        return replace(column, values=convert_to_texts(texts)), value_format
    return replace(column, values=column.values.astype(float)), NumberFormat()


def _parse_categories(column: FileColumn, categories: frozenset[str]) -> tuple[Feature, list[str]]:
    texts = ["" if column.is_marked(text) else text for text in column.distinct[1]]
    values = column.to_categorical(match_categories(texts, categories))
    is_unseen = values.isin(values.categories.difference(list(categories)).to_numpy())
    if not is_unseen.any():
        return values, []
    return values, [
        f"{is_unseen.sum():,} value(s) never occur in training and are encoded as unknown, "
        f"such as {column.locate(column.values[is_unseen.argmax()])}."
    ]


def _adapt_format(value_format: Format, separator: str, training: pd.Series) -> Format:
    """Make 1,234 ambiguous if a file's `separator` suggests another decimal mark than training."""
    suggested_mark = {";": ",", ",": ".", "": "."}.get(separator)
    if isinstance(value_format, NumberFormat) and suggested_mark not in (
        None,
        value_format.decimal_mark,
    ):
        # After 4.200 for 4200, a comma-separated 4.200 may have been copied, or converted.
        has_thousands = separator == "," and training.abs().max() >= _MIN_GROUPED_NUMBER
        marks = ".," if separator == ";" or has_thousands else ","
        return replace(value_format, decimal_mark=suggested_mark, ambiguous_marks=marks)
    return value_format


def _match_names(
    raw: RawTable, train: Table, optional: Collection[str | None]
) -> tuple[RawTable, dict[str, int]]:
    """`raw`, with any diagnostic added, and the index in it of each training feature."""
    names = raw.names
    if raw.header is None or not (train.layout.header or set(train.X) <= set(names)):
        without_target = [name for name in train.names if name != train.y.name]
        names = train.names if len(train.names) == len(raw.columns) else without_target
        if len(names) != len(raw.columns):
            raise ValueError(
                "without a header, columns are matched by position, but this file has "
                f"{len(raw.columns)} and {train.file_name} has {len(names)} besides the target."
            )
        diagnostic = "Columns were matched by position, because there is no header."
        raw = replace(raw, header=raw.header or names, diagnostics=[*raw.diagnostics, diagnostic])
    indices = {name: index for index, name in enumerate(names)}
    # The exact name of one training column is never an approximate match for another.
    matches = match_names(list(train.X), list(indices.keys() - set(train.names)))
    matches |= {name: name for name in train.X if name in indices}
    absent = (name for name in train.X if name not in matches and name not in optional)
    # A constant column is not required.
    if missing := [name for name in absent if train.X[name].nunique(dropna=False) > 1]:
        raise ValueError(
            f"missing the column(s) {format_names(missing)} of {train.file_name}. "
            f"Found {format_names(names)}."
        )
    return raw, {name: indices[match] for name, match in matches.items()}


def _match_svmlight_indices(raw: RawTable, train: Table) -> tuple[RawTable, dict[str, int]]:
    indices = {name: index for index, name in enumerate(raw.names)}
    if "0" in indices and "0" not in train.names:
        raise ValueError(f"indices start at 0 here, but at 1 in {train.file_name}.")
    known = set(train.names)
    if unseen := [n for n in indices if n not in known and raw.columns[indices[n]].any()]:
        diagnostic = f"Ignored the indices {format_names(unseen)}, which training never saw."
        raw = replace(raw, diagnostics=[*raw.diagnostics, diagnostic])
    return raw, indices
