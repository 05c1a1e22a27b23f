"""The messages that accompany predictions, in the notebook and on the command line."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from svmens._analysis.prediction import IntervalModel, TablePredictor
from svmens._analysis.structure import RowStructure
from svmens._analysis.tasks import COVERAGE
from svmens._preprocessing.date_format import DateFormat
from svmens._utils.diagnostics import Diagnostic, Option, format_names
from svmens.report.formatting import format_number
from svmens.tables import Table

_MAX_DESCRIBED_COLUMNS = 5
_MAX_LISTED_ROWS = 10


def describe_new_rows(
    new: pd.DataFrame, train: Table, structure: RowStructure, label_kind: str, labels: Any
) -> Iterator[Diagnostic]:
    """How `new` differs from `train`. Rows are named by their `labels`, such as line numbers."""
    is_known, has_time = structure.find_usable(new, train.X)
    if structure.subject is not None:
        is_id = structure.subject in train.ids
        hint = "" if is_id else t", or in {Option('keep')} if it is an ordinary column"
        yield (
            t"{structure.subject!r} identifies subjects, so it is not a feature for the "
            t"{(~is_known).sum():,} row(s) of new ones. It is a category for the "
            t"{is_known.sum():,} row(s) of subjects that occur in training. Name it as "
            t"{Option('group')} if all are new{hint}."
        )
    if not has_time.all():
        yield f"{(~has_time).sum():,} row(s) lack {structure.optional_time!r}, so no trend is used."
    known = structure.select_features(train.X, has_subject=False)
    numbers = known.select_dtypes(float)
    yield from _describe_range_excess(new[numbers.columns], numbers, train, label_kind, labels)

    is_complete = known.notna().all() & (known.columns != structure.optional_time)
    is_missing = new[known.columns].isna() & is_complete
    if row_count := is_missing.any(axis=1).sum():
        yield (
            f"{row_count:,} row(s) lack a value in "
            f"{format_names(is_missing.columns[is_missing.any()])}, which training always had. "
            "They get the mean prediction over similar rows' values."
        )


def describe_models(predictor: TablePredictor, new: pd.DataFrame) -> Iterator[str]:
    """How the models that predict `new` were calibrated. A message may repeat."""
    for model, rows in predictor.assign_models(new):
        if model.grouping is not None:
            yield f"The model's folds keep {model.grouping} together."
        if isinstance(model, IntervalModel):
            yield f"The bounds are meant to hold {COVERAGE:.0%} of the true values."
            if model.find_forecasts(rows).any():
                yield "Later rows get bounds calibrated on earlier forecasts."


def _describe_range_excess(
    new: pd.DataFrame, known: pd.DataFrame, train: Table, label_kind: str, labels: Any
) -> Iterator[str]:
    """For the columns that exceed their training range most, the farthest rows beyond it."""
    lows, highs = known.min(), known.max()
    excess = np.maximum(lows - new.min(), new.max() - highs) / (highs - lows).where(highs > lows)
    names = excess[excess > 0].sort_values(ascending=False, kind="stable").index
    for name in names[:_MAX_DESCRIBED_COLUMNS]:
        values = new[name].reset_index(drop=True)
        distances = np.maximum(lows[name] - values, values - highs[name])
        rows = distances[distances > 0].sort_values(ascending=False, kind="stable").index
        is_date = isinstance(train.schema[name].format, DateFormat)
        low, high, farthest = (
            np.datetime64(int(value), "D") if is_date else format_number(value)
            for value in (lows[name], highs[name], values[rows[0]])
        )
        hint = "" if is_date else ": check the values and units"
        listed = ", ".join(map(str, labels[rows[:_MAX_LISTED_ROWS].sort_values()]))
        listed += ", …" if len(rows) > _MAX_LISTED_ROWS else ""
        yield (
            f"{len(rows):,} row(s) lie beyond the training range of {name!r}, {low} to {high}, as "
            f"far as {farthest}: {label_kind} {listed}. "
            f"Their predictions are extrapolated{hint}."
        )
    if others := names[_MAX_DESCRIBED_COLUMNS:].tolist():
        yield f"Rows also lie beyond the range, though less far, in {format_names(others)}."
