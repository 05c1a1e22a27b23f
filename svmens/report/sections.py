"""The sections common to all tasks. This module collects values; `templates/` has the text."""

import os
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from svmens._analysis import inspection
from svmens._analysis.cross_validation import (
    CrossValidationResult,
    Evaluation,
    cross_validate,
    suppress_fit_warnings,
)
from svmens._analysis.leakage import find_leaking_columns
from svmens._analysis.prediction import TablePredictor, convert_labels, make_names_unique
from svmens._analysis.structure import RowStructure
from svmens._analysis.tasks import Task, create_task
from svmens._preprocessing.date_format import DateFormat
from svmens._utils.diagnostics import warn
from svmens.exceptions import ColumnWarning
from svmens.report.diagnostics import describe_new_rows
from svmens.report.formatting import Section, format_number, render_template
from svmens.report.settings import Settings
from svmens.tables import Table, read_new_rows

_MAX_EXPLAINED_COLUMNS = 3


@dataclass(frozen=True, eq=False, repr=False)
class Report[T: Task, Metrics](ABC):
    """How well a table's target can be predicted. `report_on` creates the subclass for its task.

    Each method that is named after a section of the page renders that section. Subclasses add
    `mistakes`, `calibration` and `comparison`, and the plots.

    Attributes
    ----------
    settings : Settings
    table : Table
    task : ClassificationTask or RegressionTask
    structure : RowStructure
        The group and time columns.
    evaluation : Evaluation
        The model's out-of-fold predictions on every split.
    result : CrossValidationResult
        Those on the split that the verdict reports.
    metrics : ClassificationMetrics or RegressionMetrics
        The metrics of `result`.
    """

    settings: Settings
    table: Table
    task: T
    structure: RowStructure
    evaluation: Evaluation

    @property
    def result(self) -> CrossValidationResult:
        return self.evaluation.conservative

    @cached_property
    def metrics(self) -> Metrics:
        return self._compute_metrics(self.result)

    def verdict(self) -> Section:
        """The expected performance on new rows, and the next step."""
        return self._render_section("verdict", **self._advice_context, **self._comparison_context)

    def method(self) -> Section:
        """The cross-validation split, and the others that were evaluated."""
        duplicate_count = int((np.bincount(self.result.plan.splits[-1].clusters) - 1).sum())
        others = [self._compute_metrics(result) for result in self.evaluation.others]
        return self._render_section("method", others=others, duplicate_count=duplicate_count)

    def what_was_read(self) -> Section:
        """The target, the columns and the reader's diagnostics."""
        features = self.table.X[self.result.X.columns]
        return self._render_section("input", features=features)

    @suppress_fit_warnings()
    def columns(self) -> Section:
        """Permutation importance, and the partial dependence of the top columns."""
        importance = inspection.compute_permutation_importance(self.result)
        names = importance.index[importance["is_significant"]][:_MAX_EXPLAINED_COLUMNS]
        effects = [self._describe_effect(name, importance["names"][name]) for name in names]
        return self._render_section("importance", importance=importance, effects=effects)

    @suppress_fit_warnings()
    def members(self) -> Section:
        """The members' weights, and for classification their diversity."""
        weights = inspection.compute_member_weights(self.result)
        return self._render_section("members", weights=weights, diversity=self._compute_diversity())

    def next_step(self) -> Section:
        """How to predict new rows, or what to try if the model does not beat the dummy baseline."""
        return self._render_section("next_step", **self._advice_context)

    def predict(
        self, new: str | os.PathLike[str] | pd.DataFrame | pd.Series, **file_options: Any
    ) -> pd.DataFrame:
        """Fit on every row, and return `new` with predictions and probabilities or bounds.

        Parameters
        ----------
        new : path, DataFrame, or Series of one row
            Must have the model's feature columns.
        **file_options
            `encoding`, `sheet` or `header`, where a file differs from the training table.
        """
        new = new.to_frame().T if isinstance(new, pd.Series) else new
        with self.settings.format_errors():
            options = self.settings.file_options | file_options
            X, raw = read_new_rows(new, self.table, **self.structure.optional_columns, **options)
            is_frame = isinstance(new, pd.DataFrame)
            rows = new if is_frame else pa.table(raw.columns, raw.names).to_pandas()
            with suppress_fit_warnings():
                predictions = self._predictor.predict_columns(X).set_axis(rows.index)
            described = describe_new_rows(X, self.table, self.structure, "index", rows.index)
            for diagnostic in [*raw.diagnostics, *described]:
                warn(self.settings.format_diagnostic(diagnostic), ColumnWarning)
        if is_frame:  # a file's columns stay text, and so its labels do
            predictions = convert_labels(predictions, self.table)
        names = make_names_unique(list(predictions), list(map(str, rows)))
        return pd.concat([rows, predictions.set_axis(names, axis=1)], axis=1)

    @abstractmethod
    def _compute_metrics(self, result: CrossValidationResult) -> Metrics:
        """The task's metrics of `result`."""

    @abstractmethod
    def _get_task_context(self) -> dict[str, Any]:
        """The template variables that are specific to the task."""

    def _select_curve(self, curves: pd.DataFrame) -> pd.Series:
        """Of the partial dependences of the model's outputs, the one with the largest range."""
        return curves[(curves.max() - curves.min()).idxmax()]

    def _compute_diversity(self) -> dict[str, pd.Series]:
        return {}

    def _get_prediction_settings(self) -> Settings:
        """The user's settings, completed with those that the evaluation selected."""
        split, settings = self.result.split, self.settings
        # With a group specified, a known subject's id would no longer be used.
        group = settings.group or (None if split.group in self.table.X else split.group)
        return replace(settings, group=group, time=settings.time or split.time)

    @cached_property
    def _predictor(self) -> TablePredictor:
        settings = self._get_prediction_settings()
        task = create_task(self.table, settings.positive, settings.threshold)
        return TablePredictor(self.table, task, settings.find_structure(self.table, task))

    @property
    @abstractmethod
    def _linear_metrics(self) -> Any:
        """The metrics of the linear baseline."""

    @cached_property
    def _comparison_context(self) -> dict[str, Any]:
        comparison = self.result.compare_with_baseline(self._linear_metrics.result)
        return {"linear": self._linear_metrics, "linear_comparison": comparison}

    @cached_property
    def _advice_context(self) -> dict[str, Any]:
        return {
            "leaking_columns": find_leaking_columns(self.table, self.structure),
            "optimistic": [self._compute_metrics(result) for result in self.evaluation.optimistic],
            "prediction_settings": self._get_prediction_settings(),
        }

    def _evaluate_baselines(self, *baselines: tuple[Any, int | None]) -> list[Metrics]:
        """The metrics, on the same folds, of each estimator with its limit on training rows."""
        trials = [(estimator, self.result.split, max_rows) for estimator, max_rows in baselines]
        with self.settings.format_errors():
            return list(map(self._compute_metrics, cross_validate(self.result.plan, trials)))

    def _describe_effect(self, name: str, cluster: list[str]) -> dict[str, Any]:
        """The partial dependence on column `name`, and its kind."""
        curves = inspection.compute_partial_dependence(self.result, name, cluster)
        curve = self._select_curve(curves)
        if len(curve) == 1:
            return {"name": name, "kind": "missingness"}
        if self.result.X[name].dtype != float:
            return {
                "name": name,
                "kind": "categorical",
                "curve": curve.sort_values(ascending=False),
            }
        is_date = isinstance(self.table.schema[name].format, DateFormat)
        curve.index = _format_grid(curve.index.to_numpy(float), is_date)
        return {"name": name, "kind": inspection.classify_trend(curve), "curve": curve}

    def _render_section(self, template: str, **context: Any) -> Section:
        html = render_template(
            template,
            settings=self.settings,
            table=self.table,
            row_count=len(self.table.X),
            task=self.task,
            structure=self.structure,
            plan=self.result.plan,
            split=self.result.split,
            metrics=self.metrics,
            **self._get_task_context(),
            **context,
        )
        return Section(html)


def _format_grid(values: np.ndarray, is_date: bool) -> list[str]:
    """Labels for grid values, with just enough digits to distinguish them."""
    if is_date:
        pattern = "%Y-%m-%d" if np.diff(values).min() >= 1 else "%Y-%m-%d %H:%M:%S"
        return pd.to_datetime(values, unit="D").round("s").strftime(pattern).tolist()
    decimals = 1 - int(np.floor(np.log10(np.diff(values).min())))
    return [format_number(round(value, decimals)) for value in values]
