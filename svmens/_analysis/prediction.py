"""Fit a model on every row of a table, and compute the columns to append to new rows."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count
from typing import Any, cast

import numpy as np
import pandas as pd
from sklearn.base import clone

from svmens._analysis.forecast import measure_forward_scale, scale_bounds
from svmens._analysis.splitters import find_training_groups
from svmens._analysis.structure import RowStructure
from svmens._analysis.tasks import COVERAGE, ClassificationTask, RegressionTask, Task
from svmens._preprocessing.categories import BOOLEAN_TOKENS, normalize_key
from svmens.tables import Table

_MAX_PROBABILITY_COLUMNS = 20  # with more classes, each row gets its top three instead
_WIDTH_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class LabelModel:
    """A fitted classifier. `grouping` describes the rows that its folds kept together."""

    table: Table
    task: ClassificationTask
    estimator: Any
    grouping: str | None
    float_format = "{:.4f}"

    def predict_columns(self, X: pd.DataFrame) -> pd.DataFrame:
        """Predicted labels, as written in the training file, and probabilities."""
        task, rows = self.task, np.arange(len(X))
        labels = np.array([self.table.original_labels[str(label)] for label in task.labels], object)
        probabilities = task.predict(self.estimator, X)
        selected = task.select_classes(probabilities, task.threshold)
        columns = {"prediction": labels[selected], "probability": probabilities[rows, selected]}
        class_indices = range(len(labels))
        if len(labels) > _MAX_PROBABILITY_COLUMNS:
            class_indices = [task.positive_index] if task.is_positive_requested else []
            remaining = probabilities.copy()
            for rank in ("second", "third"):
                remaining[rows, selected] = -1
                selected = remaining.argmax(axis=1)
                columns[f"{rank}_choice"] = labels[selected]
                columns[f"{rank}_probability"] = probabilities[rows, selected]
        columns |= {f"probability_{labels[j]}": probabilities[:, j] for j in class_indices}
        return pd.DataFrame(columns, index=X.index)


@dataclass(frozen=True)
class IntervalModel:
    """A fitted regressor. `grouping` is as in `LabelModel`."""

    table: Table
    task: RegressionTask
    estimator: Any
    grouping: str | None
    structure: RowStructure

    @cached_property
    def decimals(self) -> int:
        """From training rows, so that the precision does not depend on the predicted rows."""
        sample = self.table.X.iloc[:: 1 + len(self.table.X) // _WIDTH_SAMPLE_ROWS]
        min_width = np.ptp(self.estimator.predict_interval(sample, COVERAGE), axis=1).min()
        return max(2 * (self.task.unit == "%"), self.task.count_decimals(min_width / 2))

    @property
    def float_format(self) -> str:
        return f"{{:.{self.decimals - 2}%}}" if self.task.unit == "%" else f"{{:.{self.decimals}f}}"

    @cached_property
    def forward_scale(self) -> float:
        return measure_forward_scale(self.table, self.task, self.structure)

    def find_forecasts(self, X: pd.DataFrame) -> np.ndarray:
        """A mask of the rows whose bounds are calibrated on earlier forecasts."""
        is_later = self.structure.find_later(X, self.table.X)
        # `forward_scale` takes three fits, so it is read only if a row needs it.
        if is_later.any() and self.forward_scale > 0:
            return is_later
        return np.zeros(len(X), bool)

    def predict_columns(self, X: pd.DataFrame) -> pd.DataFrame:
        task, estimator = self.task, self.estimator
        predictions, bounds = task.predict(estimator, X), task.predict_interval(estimator, X)
        if (is_forecast := self.find_forecasts(X)).any():
            scaled = scale_bounds(task, estimator, predictions, bounds, self.forward_scale)
            bounds[is_forecast] = scaled[is_forecast]
        values = np.column_stack([predictions, bounds]).round(self.decimals) + 0.0  # never -0.0
        return pd.DataFrame(values, X.index, ["prediction", "prediction_low", "prediction_high"])


type Model = LabelModel | IntervalModel


@dataclass(frozen=True)
class TablePredictor:
    """Predicts each row with a model of the features that are usable for it.

    A new subject's id is not usable, nor is a missing time. Each model is fitted on first use.
    """

    table: Table
    task: Task
    structure: RowStructure
    _models: dict[tuple, Model] = field(default_factory=dict)

    def assign_models(self, X: pd.DataFrame) -> Iterator[tuple[Model, pd.DataFrame]]:
        """Yield each model that `X` needs, and the features of the rows that it predicts."""
        masks = list(self.structure.find_usable(X, self.table.X))
        for key, rows in cast(Iterable[tuple[tuple, pd.DataFrame]], X.groupby(masks)):
            if key not in self._models:
                self._models[key] = self._fit_model(*key)
            yield self._models[key], self.structure.select_features(rows, *key)

    def predict_columns(self, X: pd.DataFrame, as_text: bool = False) -> pd.DataFrame:
        """The columns to append to `X`. With `as_text`, numbers are formatted for a file."""
        parts = []
        for model, rows in self.assign_models(X.reset_index(drop=True)):
            columns = model.predict_columns(rows)
            for name in columns.select_dtypes(float) if as_text else ():
                columns[name] = columns[name].map(model.float_format.format)
            parts.append(columns)
        return pd.concat(parts).sort_index().set_axis(X.index)

    def _fit_model(self, has_subject: bool, has_time: bool) -> Model:
        task, structure = self.task, self.structure
        X = structure.select_features(self.table.X, has_subject, has_time)
        table = replace(self.table, X=X)
        groups, grouping = find_training_groups(table, task, structure)
        estimator = clone(task.estimator).set_params(n_jobs=-1).fit(X, table.y, groups=groups)
        if isinstance(task, ClassificationTask):
            return LabelModel(table, task, estimator, grouping)
        return IntervalModel(table, task, estimator, grouping, structure)


def convert_labels(predictions: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Give the predicted labels the dtype that pandas would read them in: int, bool or text."""
    labels = table.original_labels
    if table.y.dtype == np.int64:
        values = {text: int(label) for label, text in labels.items()}
    elif {label.lower() for label in labels} == set(BOOLEAN_TOKENS):
        values = {text: label.lower() == "true" for label, text in labels.items()}
    else:
        return predictions
    texts = predictions.select_dtypes(exclude=float)
    return predictions.assign(**{name: texts[name].map(values) for name in texts})


def make_names_unique(names: list[str], header: Collection[str]) -> list[str]:
    """Rename the appended columns `names` if any of them collides with one in `header`."""
    existing = {normalize_key(name) for name in header}
    # A collision on "probability" alone does not rename "prediction".
    prefixed = ["prediction_probability" if name == "probability" else name for name in names]
    suffixed = ([f"{name}_{suffix}" for name in names] for suffix in count(2))
    candidates = chain([names, prefixed], suffixed)
    return next(option for option in candidates if existing.isdisjoint(map(normalize_key, option)))
