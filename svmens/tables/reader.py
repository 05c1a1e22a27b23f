"""Read a training table: its features, its target, and the columns that are excluded."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from svmens._preprocessing.schema import (
    ColumnSchema,
    has_dates,
    infer_hints,
    parse_dates,
)
from svmens._preprocessing.text import normalize_whitespace
from svmens._utils import memory
from svmens._utils.diagnostics import (
    Diagnostic,
    Option,
    format_names,
    warn,
)
from svmens._utils.grouping import group_by
from svmens.datasets import load_dataset
from svmens.exceptions import ColumnWarning
from svmens.tables.binary import convert_frame
from svmens.tables.columns import (
    FileColumn,
    build_frame,
    check_categories,
)
from svmens.tables.features import read_features
from svmens.tables.fill_values import check_fill_values
from svmens.tables.formats import PathLike, prefix_errors, read_fields
from svmens.tables.names import match_names
from svmens.tables.quantities import is_quantity
from svmens.tables.raw import RawTable
from svmens.tables.svmlight import LABEL_NAME
from svmens.tables.target import read_target

_MAX_DIAGNOSTICS = 20


@dataclass(frozen=True)
class Table:
    """Features and target, with a record of how they were read."""

    X: pd.DataFrame
    y: pd.Series
    task: str  # "classes" for classification, "numbers" for regression
    excluded_columns: list[FileColumn]
    ids: list[str]  # `ids` and `dates` name columns of X or of `unused`
    dates: list[str]
    file_name: str
    names: list[str]  # of all the file's columns
    excluded: dict[str, Diagnostic]  # {column: reason}
    diagnostics: list[Diagnostic]
    original_labels: dict[str, str]  # {class: its text in the file}
    target_unit: str  # a regression target's currency sign or "%"; otherwise ""
    schema: dict[str, ColumnSchema]  # of the columns of X
    layout: RawTable  # without its fields

    @cached_property
    def unused(self) -> pd.DataFrame:
        """The excluded columns, which may serve as group or time. They are parsed on demand."""
        columns = {
            column.name: parse_dates(column) if has_dates(column) else column.to_categorical()
            for column in self.excluded_columns
        }
        return pd.DataFrame(columns, index=self.X.index)

    @property
    def messages(self) -> list[Diagnostic]:
        """The diagnostics, and one message for each reason in `excluded`."""
        names_by_reason = group_by(self.excluded, self.excluded.__getitem__)
        return self.diagnostics + [
            t"Left out {format_names(names)}: {reason}."
            for reason, names in names_by_reason.items()
        ]


def read_table(
    path: PathLike,
    target: str | None = None,
    *,
    task: str | None = None,
    keep: Collection[str] = (),
    drop: Collection[str] = (),
    missing: Collection[str] = (),
    encoding: str = "utf-8",
    sheet: str | None = None,
    header: int | None = None,
) -> tuple[pd.DataFrame, pd.Series]:
    """The features, as floats and pandas categories, and the target of a table in a file.

    Excluded or uncertain content gives a warning, and unreadable content a ValueError.

    Parameters
    ----------
    path : str or Path
        CSV, TSV, whitespace-separated, xlsx, Parquet, Stata, ARFF or LIBSVM's format. It may be
        compressed with gzip, bzip2, xz, zstd or zip.
    target : str, optional
        The column to predict. By default the last, or the first field in LIBSVM's format.
    task : {"classes", "numbers"}, optional
        Classification or regression. By default, a continuous target is regression (floats).
    keep, drop : list of str
        Columns to use although they look like ids, dates or free text; columns to exclude.
    missing : list of str
        Further marks for a missing value, in any column. Numbers match by value: "-200" also
        matches -200.0 and -200,0.
    encoding : str, default="utf-8"
    sheet : str, optional
        The name of a workbook's sheet.
    header : int, optional
        The line of the header, counting from 1, or 0 if there is none. By default it is detected.

    Examples
    --------
    >>> from svmens._utils.resources import get_resource_path
    >>> X, y = read_table(get_resource_path("data/suite/sonar.csv"))
    >>> X.shape, y.nunique()
    ((208, 60), 2)
    """
    table = load_table(
        path,
        target,
        task=task,
        keep=keep,
        drop=drop,
        missing=missing,
        encoding=encoding,
        sheet=sheet,
        header=header,
    )
    for message in table.messages:
        warn(t"{table.file_name}: {message}", ColumnWarning)
    return table.X, table.y


def load_table(
    path: PathLike,
    target: str | None = None,
    *,
    task: str | None = None,
    keep: Collection[str] = (),
    drop: Collection[str] = (),
    missing: Collection[str] = (),
    encoding: str = "utf-8",
    sheet: str | None = None,
    header: int | None = None,
) -> Table:
    """Like `read_table`, but return the diagnostics with the table instead of warning."""
    with prefix_errors(path, encoding):
        raw = read_fields(path, [], encoding, sheet, header).add_missing_marks(missing)
        return _build_table(raw, Path(path).name, target, task, keep, drop)


def load_example(
    target: str | None = None,
    *,
    task: str | None = None,
    keep: Collection[str] = (),
    drop: Collection[str] = (),
    missing: Collection[str] = (),
) -> Table:
    """Load the Haberman data set as if it were a user's file."""
    X, y = load_dataset("haberman")
    raw = convert_frame(X.join(y)).add_missing_marks(missing)
    return _build_table(raw, "haberman.csv", target, task, keep, drop)


def _build_table(
    raw: RawTable,
    file_name: str,
    target: str | None,
    task: str | None,
    keep: Collection[str],
    drop: Collection[str],
) -> Table:
    names = raw.names
    if len(names) < 2:
        raise ValueError("found only one column. Separate columns by commas, semicolons or tabs.")
    default_target = LABEL_NAME if raw.is_svmlight else names[-1]
    (target,) = _resolve_names(default_target if target is None else str(target), names)
    kept, dropped = set(_resolve_names(keep, names)), set(_resolve_names(drop, names))
    columns = {name: raw.get_column(index) for index, name in enumerate(names)}
    hints = infer_hints(columns.values(), raw.separator)

    target_column = columns.pop(target)
    parsed_target = read_target(target_column, task, hints)
    memory.check_shape(len(parsed_target.y), len(columns))
    if not parsed_target.is_present.all():
        rows = np.flatnonzero(parsed_target.is_present)
        columns = {name: raw.get_column(i, rows) for i, name in enumerate(names) if name != target}
    headings = dict(zip(names, raw.header or names, strict=True))  # may be blank
    features = read_features(columns, headings, hints, kept, dropped)
    X = build_frame(features.values)
    is_undeclared = task is None and not target_column.is_nominal
    if is_undeclared and parsed_target.y.dtype == np.int64 and is_quantity(parsed_target.y, X):
        parsed_target = read_target(target_column, task, hints, is_quantity=True)

    measurements = {
        name: values for name, values in features.values.items() if name not in features.dates
    }
    diagnostics = [
        *raw.diagnostics,
        *_check_header(raw, headings),
        *parsed_target.diagnostics,
        *features.diagnostics,
        *check_fill_values(measurements | {target: parsed_target.y.values}),
    ]
    for name in (name for name in X if features.schema[name].format is None):
        diagnostics += check_categories(columns[name], X[name].cat.categories)
    if len(diagnostics) > _MAX_DIAGNOSTICS:
        diagnostics[_MAX_DIAGNOSTICS:] = ["Further diagnostics are omitted."]

    return Table(
        X=X,
        y=parsed_target.y,
        task=parsed_target.task,
        excluded_columns=[columns[name] for name in features.excluded],
        ids=features.ids,
        dates=features.dates,
        file_name=file_name,
        names=names,
        excluded=features.excluded,
        diagnostics=diagnostics,
        original_labels=parsed_target.original_labels,
        target_unit=parsed_target.unit,
        schema=features.schema,
        layout=replace(raw, columns=[]),
    )


def _check_header(raw: RawTable, headings: dict[str, str]) -> Iterator[Diagnostic]:
    if numbered := [n for n in headings if normalize_whitespace(headings[n]) not in (n, "")]:
        yield f"Numbered the columns that share a name: {format_names(numbered)}."
    if raw.header is None:
        yield (
            t"There is no header, so columns are named {format_names(raw.names[:2])}, …. If there "
            t"is one, give its line as {Option('header')}. If a column is an id, leave it out with "
            t"{Option('drop')}."
        )


def _resolve_names(requested: str | Collection[str], names: list[str]) -> Iterator[str]:
    queries = [requested] if isinstance(requested, str) else [*map(str, requested)]
    matches = match_names([*queries, *(f"column {query}" for query in queries)], names)
    for query in queries:
        name = matches.get(query) or matches.get(f"column {query}")
        if name is None:
            raise ValueError(
                f"there is no column {query!r}. The columns are {format_names(names, 100)}."
            )
        yield name
