"""The sections that are specific to classification."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

from svmens._analysis.baselines import LogisticBaseline, SVMBaseline
from svmens._analysis.cross_validation import CrossValidationResult
from svmens._analysis.inspection import compute_diversity
from svmens._analysis.metrics import (
    ClassificationMetrics,
    suggest_threshold,
    summarize_class_errors,
)
from svmens._analysis.tasks import ClassificationTask
from svmens.algorithms import HeterogeneousEnsemble, HomogeneousEnsemble
from svmens.report import figures
from svmens.report.formatting import Section, compute_displayed_excess
from svmens.report.sections import Report
from svmens.report.settings import Settings

_MAX_SVM_BASELINE_ROWS = 1600  # their time and memory are quadratic in the training rows
_ROUND_THRESHOLDS = (0.9, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001)


class ClassificationReport(Report[ClassificationTask, ClassificationMetrics]):
    """The report on a target of classes."""

    @cached_property
    def threshold(self) -> float:
        """The minimum probability of the positive class at which a row is flagged."""
        prevalence = float((self.table.y == self.task.positive_label).mean())
        return self.task.threshold or suggest_threshold(prevalence)

    def plot_mistakes(self) -> None:
        """The ROC and precision-recall curves, if the report is about the positive class."""
        if self._is_one_vs_rest:
            figures.show_roc(self.metrics, self.threshold)
            figures.show_precision_recall(self.metrics, self.threshold)

    def mistakes(self) -> Section:
        """Sensitivity and precision at several thresholds, and the confusion matrix."""
        above = [value for value in _ROUND_THRESHOLDS if value > self.threshold][-2:]
        below = [value for value in _ROUND_THRESHOLDS if value < self.threshold][:2]
        threshold = self.threshold if self._is_one_vs_rest else None
        confusion = self.metrics.compute_confusion_matrix(threshold)
        return self._render_section(
            "classification/errors",
            thresholds=sorted({0.5, self.threshold, *above, *below}, reverse=True),
            confusion=confusion,
            class_errors=summarize_class_errors(confusion),
        )

    def plot_calibration(self) -> None:
        """The reliability diagram."""
        figures.show_calibration(self.metrics, self._is_one_vs_rest)

    def calibration(self) -> Section:
        """The bin in which predicted probability and observed frequency differ most."""
        bins = self.metrics.compute_calibration(self._is_one_vs_rest)
        worst = max(bins, key=lambda pair: compute_displayed_excess(*pair))
        miscalibrated = worst if compute_displayed_excess(*worst) > 0 else None
        return self._render_section(
            "classification/calibration", bins=bins, miscalibrated=miscalibrated
        )

    def comparison(self) -> Section:
        """AutoEnsemble, logistic regression and the paper's models, on the same folds."""
        is_subsampled = any(len(t) > _MAX_SVM_BASELINE_ROWS for t, _ in self.result.split.folds)
        return self._render_section(
            "classification/comparison",
            models=self._metrics_by_model,
            row_limit=_MAX_SVM_BASELINE_ROWS if is_subsampled else None,
            **self._comparison_context,
        )

    @property
    def _is_one_vs_rest(self) -> bool:
        """Whether the report is about the positive class, which must occur in the test rows."""
        is_applicable = len(self.task.labels) == 2 or self.task.is_positive_requested
        return is_applicable and self.metrics.auc is not None

    @cached_property
    def _linear_metrics(self) -> ClassificationMetrics:
        return self._evaluate_baselines((LogisticBaseline(), None))[0]

    @cached_property
    def _metrics_by_model(self) -> dict[str, ClassificationMetrics]:
        baselines = {
            "Algorithm 1": (HeterogeneousEnsemble(), _MAX_SVM_BASELINE_ROWS),
            "Algorithm 2": (HomogeneousEnsemble(), _MAX_SVM_BASELINE_ROWS),
            "single SVM": (SVMBaseline(), _MAX_SVM_BASELINE_ROWS),
        }
        metrics = self._evaluate_baselines(*baselines.values())
        return {
            "AutoEnsemble": self.metrics,
            "logistic regression": self._linear_metrics,
            **dict(zip(baselines, metrics, strict=True)),
        }

    def _compute_metrics(self, result: CrossValidationResult) -> ClassificationMetrics:
        return ClassificationMetrics(result, self.task)

    def _compute_diversity(self) -> dict[str, pd.Series]:
        return {
            name: compute_diversity(self._metrics_by_model[name].result)
            for name in ("AutoEnsemble", "Algorithm 1", "Algorithm 2")
            if self.result.trained_folds
        }

    def _get_prediction_settings(self) -> Settings:
        settings = super()._get_prediction_settings()
        is_default = self.threshold == 0.5 and len(self.task.labels) == 2
        is_useful = self.metrics.compute_operating_point(self.threshold).is_better_than_random
        if is_default or not (self._is_one_vs_rest and is_useful):
            return settings
        return replace(settings, positive=str(self.task.positive_label), threshold=self.threshold)

    def _select_curve(self, curves: pd.DataFrame) -> pd.Series:
        """The positive class's probability, if the report is about that class."""
        curves = curves.set_axis(self.task.labels, axis=1)
        positive = curves[self.task.positive_label]
        return positive if self._is_one_vs_rest else super()._select_curve(curves)

    def _get_task_context(self) -> dict[str, Any]:
        recall = summarize_class_errors(self.metrics.compute_confusion_matrix(None))["recall"]
        return {
            "low_recall_classes": recall.index[recall < 0.5],
            "is_regression": False,
            "is_one_vs_rest": self._is_one_vs_rest,
            "is_binary": len(self.task.labels) == 2,
            "positive": self.task.positive_label,
            "threshold": self.threshold,
        }
