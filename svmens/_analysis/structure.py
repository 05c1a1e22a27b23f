"""Find the columns that make rows dependent: the groups, such as patients, and the time."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from svmens._analysis.serial_correlation import FOLD_COUNT
from svmens._analysis.subjects import MAX_SUBJECTS_PER_ROW, find_subject_column
from svmens._analysis.tasks import Task
from svmens._preprocessing.text import ID_NAME, matches_name
from svmens._utils.diagnostics import InputError, Option
from svmens.tables import Table
from svmens.tables.identifiers import SUBJECT_NAME
from svmens.tables.names import find_name
from svmens.validation import default_groups

_MAX_GROUP_COLUMNS = 2  # such as the order and the customer
_NEARLY_UNIQUE_FRACTION = 0.9
_MIN_ERROR_GROWTH = 0.3  # in squared error, so about 15% in absolute error
_MAX_EXAMINED_TEXTS = 100
_MIN_SENTENCE_WORDS = 4
_MIN_DATED_FRACTION = 0.5
_BIRTH_DATE_PATTERN = re.compile(
    r"birth|born|geburt|naissance|nacimiento|\b(dob|b_?da(te|y))\b", re.IGNORECASE
)
_TIME_NAME = (
    "((calendar|fiscal|decimal) )?"
    "(t|time|timestamp|date|year|yr|quarter|months?|weeks?|days?|hour|period|trend)"
    "( (index|no|nr|number|step|of year))?"
)
_YEAR_RANGE = (1700, 2100)
_MAX_STEP_RATIO = 1.5  # of the longest step to the shortest, in evenly spaced, rounded values


@dataclass(frozen=True, eq=False)
class RowStructure:
    """The group and time columns, either specified by the user or detected in the table."""

    groups: list[pd.Series]
    time: pd.Series | None
    is_group_specified: bool
    is_time_specified: bool
    # The name of `groups[0]`, if it was detected among the features. It is omitted for a new
    # subject, and is a category for a subject that occurs in training.
    subject: str | None = None
    optional_time: str | None = None  # the name of `time`, if new rows may lack that feature

    @property
    def is_temporal(self) -> bool:
        """Whether the user specified the time column, or the rows are sorted by it."""
        return self.is_time_specified or (self.time is not None and _is_sorted(self.time))

    @property
    def optional_columns(self) -> dict[str, Any]:
        """The keywords of `read_new_rows` that name the features that new rows may lack."""
        return {"subject": self.subject, "time": self.optional_time}

    def select_rows(self, rows: np.ndarray) -> RowStructure:
        time = None if self.time is None else self.time.iloc[rows]
        return replace(self, groups=[column.iloc[rows] for column in self.groups], time=time)

    def select_features(
        self, X: pd.DataFrame, has_subject: bool = True, has_time: bool = True
    ) -> pd.DataFrame:
        """`X` with or without each optional feature. A subject's number is a category."""
        is_used = {self.subject: has_subject, self.optional_time: has_time}
        X = X.drop(columns=[name for name in is_used if name in X and not is_used[name]])
        return X.astype({self.subject: "category"}) if self.subject in X else X

    def find_usable(self, new: pd.DataFrame, train: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the `new` rows whose subject occurs in `train`, and of those with a time."""
        is_known, has_time = np.zeros(len(new), bool), np.ones(len(new), bool)
        if self.subject is not None:
            is_known = new[self.subject].isin(train[self.subject].dropna().tolist()).to_numpy()
        if self.optional_time is not None:
            has_time = new[self.optional_time].notna().to_numpy()
        return is_known, has_time

    def find_later(self, new: pd.DataFrame, train: pd.DataFrame) -> np.ndarray:
        """A mask of the `new` rows that follow all of `train`, as undated rows of a series do."""
        if self.time is None or self.time.name not in train.select_dtypes(float):
            return np.full(len(new), self.is_temporal)
        times = pd.to_numeric(new[self.time.name], errors="coerce")
        return (times > train[self.time.name].max()).to_numpy()


def find_structure(
    table: Table,
    task: Task,
    group: str | None = None,
    time: str | None = None,
    keep: Collection[str] = (),
) -> RowStructure:
    """The columns `group` and `time`, or else those detected. `keep` names ordinary features."""
    times = find_time(table, time)
    time_name = None if times is None else str(times.name)
    kept = {find_name(name, [*table.X]) or f"column {name}" for name in keep}
    if group is None:
        groups = _detect_groups(table, task, {*table.dates, time_name}, kept)
    else:
        groups = [_get_specified_column(table, group)]
    name = str(groups[0].name) if groups and group is None else None
    subject = name if name in table.X and table.X.shape[1] > 1 else None
    is_time_optional = time_name in {*table.X} - kept and bool({*table.X} - {subject, time_name})
    return RowStructure(
        groups,
        times,
        is_group_specified=group is not None,
        is_time_specified=time is not None,
        subject=subject,
        optional_time=time_name if is_time_optional else None,
    )


def find_time(table: Table, time: str | None) -> pd.Series | None:
    """The column `time`; by default the most nearly sorted dates, or else a numeric time."""
    if time is not None:
        return _parse_time(_get_specified_column(table, time))
    dates = [_get_column(table, n) for n in table.dates if not _BIRTH_DATE_PATTERN.search(n)]
    if usable := [d for d in dates if d.notna().mean() > _MIN_DATED_FRACTION and d.nunique() > 1]:
        return max(usable, key=_compute_monotonicity)
    # The reader excludes consecutive integers as a row counter, even if they are years.
    counters = [n for n in table.ids if n in table.unused and not matches_name(n, ID_NAME)]
    columns = [pd.to_numeric(table.unused[n].astype(object), errors="coerce") for n in counters]
    columns += [column for _, column in table.X.select_dtypes(float).items()]
    times = [column for column in columns if _is_numeric_time(column, table)]
    return max(times, key=pd.Series.nunique, default=None)


def measure_subject(
    table: Table, task: Task, columns: dict[str, pd.Series], min_growth: float = _MIN_ERROR_GROWTH
) -> str | None:
    """The one of `columns` that identifies subjects. It may be a column that the user dropped."""
    # Duplicate rows agree in every column, so each column would appear to identify subjects.
    rows = np.unique(default_groups(table.X, table.y), return_index=True)[1]
    columns = {name: column.iloc[rows] for name, column in columns.items()}
    targets = task.encode_target(table.y.iloc[rows])
    return find_subject_column(columns, table.X.iloc[rows], targets, min_growth)


def resolve_column_name(table: Table, requested: str) -> str:
    """The table's name for a column that was specified as the group or the time."""
    name = find_name(requested, table.names) or find_name(f"column {requested}", table.names)
    if name is None or name == table.y.name:
        raise InputError(
            t"{Option('group')} and {Option('time')} must name a column other than the target; "
            t"got {requested!r}."
        )
    return name


def _is_numeric_time(column: pd.Series, table: Table) -> bool:
    """Whether the rows are sorted by `column`, and it looks like a time.

    Sorting alone is no evidence, since independent rows are often sorted by a measurement.
    """
    name = str(column.name)
    if not _is_sorted(column) or column.nunique() < FOLD_COUNT or _BIRTH_DATE_PATTERN.search(name):
        return False
    steps = column.diff().abs()
    is_series = table.task == "numbers" and steps.max() < _MAX_STEP_RATIO * steps.min()
    return (
        matches_name(name, _TIME_NAME)
        or column.dropna().between(*_YEAR_RANGE).all()
        or (is_series and name not in table.ids)
    )


def _is_sorted(column: pd.Series) -> bool:
    values = column.dropna()
    return values.is_monotonic_increasing or values.is_monotonic_decreasing


def _detect_groups(table: Table, task: Task, excluded: set, kept: set) -> list[pd.Series]:
    """The id columns that repeat, finest first; if they group few rows, the measured subject."""
    ids = [_get_column(table, name) for name in table.ids if name not in excluded]
    repeating = [c for c in ids if FOLD_COUNT <= c.nunique() < c.count() and not _is_free_text(c)]
    repeating.sort(key=lambda c: (c.nunique() > _NEARLY_UNIQUE_FRACTION * c.count(), -c.nunique()))
    if not repeating or repeating[0].nunique() > MAX_SUBJECTS_PER_ROW * repeating[0].count():
        names = [n for n in [*table.X, *table.unused] if n not in excluded]
        # A month or an hour has an effect of its own, like a subject, but it recurs in new rows.
        columns = {n: _get_column(table, n) for n in names if not matches_name(n, _TIME_NAME)}
        name = measure_subject(table, task, columns)
        if name is not None and name not in kept:
            return [_get_column(table, name)]
    return repeating[:_MAX_GROUP_COLUMNS]


def _is_free_text(column: pd.Series) -> bool:
    """Whether most values are sentences. Rows that share a remark are not one subject's."""
    if matches_name(str(column.name), SUBJECT_NAME):
        return False
    texts = column.dropna().unique()[:_MAX_EXAMINED_TEXTS]
    return np.median([len(str(text).split()) for text in texts]) >= _MIN_SENTENCE_WORDS


def _compute_monotonicity(time: pd.Series) -> float:
    """0 if `time` decreases as often as it increases, and 1 if it is monotonic."""
    signs = np.sign(np.diff(time.dropna().rank()))
    return abs(signs.sum()) / np.count_nonzero(signs)


def _get_column(table: Table, name: str) -> pd.Series:
    return table.X[name] if name in table.X else table.unused[name]


def _get_specified_column(table: Table, requested: str) -> pd.Series:
    name = resolve_column_name(table, str(requested))
    if name not in [*table.X, *table.unused] or _get_column(table, name).nunique() < 2:
        raise InputError(
            t"{Option('group')} and {Option('time')} require at least 2 distinct values; "
            t"{name!r} has fewer."
        )
    return _get_column(table, name)


def _parse_time(column: pd.Series) -> pd.Series:
    """`column` as numbers or dates. Other text has no defined order and is an error."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column
    values = column.astype(object)
    numbers = pd.to_numeric(values, errors="coerce")
    if numbers.count() == values.count():
        return numbers
    dates = pd.to_datetime(values, format="ISO8601", errors="coerce", utc=True)
    if dates.count() == values.count():
        return dates.dt.tz_localize(None)
    unparsed = values[values.notna() & numbers.isna() & dates.isna()]
    example = (unparsed if len(unparsed) else values.dropna()).iloc[0]
    raise InputError(
        t"{Option('time')} must name a column of dates or numbers, but {column.name!r} holds "
        t"{example!r}."
    )
