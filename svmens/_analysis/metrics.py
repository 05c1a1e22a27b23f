"""Metrics of out-of-fold predictions, with 95% confidence intervals."""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score

from svmens._analysis.cross_validation import (
    VARIANCE_INFLATION,
    CrossValidationResult,
    suppress_fit_warnings,
)
from svmens._analysis.forecast import compute_error_ratios, compute_scale, scale_bounds
from svmens._analysis.splitters import FORECAST_PERIODS
from svmens._analysis.tasks import MIN_PROBABILITY, ClassificationTask, RegressionTask
from svmens.validation import Interval, auc_interval

_MAX_RARE_PREVALENCE = 0.35  # a rarer class is seldom the argmax, even where its risk is raised
_ROWS_PER_BIN = 50
_MAX_BINS = 8
_MULTIPLE_TESTING_FACTOR = 1.5  # on a bin's variance, since one of eight often misses by chance


def suggest_threshold(prevalence: float) -> float:
    """0.5, or a rare class's prevalence to two digits, which flags the rows of above-average risk.

    With calibrated probabilities this maximises balanced accuracy. It does not depend on the
    out-of-fold predictions, so the metrics at this threshold are unbiased.
    """
    if prevalence > 1 - _MAX_RARE_PREVALENCE:
        return round(1 - suggest_threshold(1 - prevalence), 10)
    return float(f"{prevalence:.2g}") if prevalence < _MAX_RARE_PREVALENCE else 0.5


class OperatingPoint(NamedTuple):
    """The result of flagging the rows whose positive-class probability reaches a threshold."""

    flagged_fraction: float
    sensitivity: Interval | None
    precision: Interval | None
    is_better_than_random: bool  # whether the precision is significantly above the prevalence


class ClassificationMetrics:
    """Metrics of a classifier's out-of-fold probabilities."""

    def __init__(self, result: CrossValidationResult, task: ClassificationTask) -> None:
        self.result, self.task = result, task
        self.true_classes = task.labels.get_indexer(result.y)
        self.class_counts = np.bincount(self.true_classes, minlength=len(task.labels))
        self.is_correct = result.predictions.argmax(axis=1) == self.true_classes
        self.is_positive = self.true_classes == task.positive_index
        self.positive_probabilities = result.predictions[:, task.positive_index]
        self.accuracy: Interval = result.estimate_proportion(self.is_correct)
        self.balanced_accuracy = pd.Series(self.is_correct).groupby(self.true_classes).mean().mean()
        self.log_loss = float(result.losses.mean())
        self.majority_label = task.labels[self.class_counts.argmax()]
        self.dummy_accuracy = float(self.class_counts.max() / self.class_counts.sum())

    @cached_property
    def gain(self) -> Interval:
        """Accuracy minus that of always predicting the majority class, on the same rows."""
        gains = self.is_correct.astype(float) - (self.true_classes == self.class_counts.argmax())
        mean, _, high = self.result.estimate_mean(gains)
        # Add the uncertainty of two rows, or a few rows with equal gains would give zero width.
        half_width = float(np.hypot(high - mean, 2 / len(gains)))
        return Interval(mean, mean - half_width, mean + half_width)

    @cached_property
    def auc(self) -> Interval | None:
        """None unless the test rows include both positives and negatives."""
        if self.is_positive.all() or not self.is_positive.any():
            return None
        clusters = self.result.split.clusters[self.result.rows]
        return auc_interval(
            self.is_positive, self.positive_probabilities, clusters, VARIANCE_INFLATION
        )

    @property
    def is_better_than_dummy(self) -> bool:
        """Whether the accuracy is significantly better, or the AUC (multiclass: the log loss)."""
        if self.auc and len(self.task.labels) == 2:
            return self.gain.low > 0 or self.auc.low > 0.5
        log_loss = self.result.estimate_mean(self.result.losses)
        return self.gain.low > 0 or log_loss.high < self.result.dummy_losses.mean()

    def compute_operating_point(self, threshold: float) -> OperatingPoint:
        is_flagged = self.positive_probabilities >= threshold
        precision = self.result.estimate_proportion(self.is_positive, subset=is_flagged)
        return OperatingPoint(
            flagged_fraction=float(is_flagged.mean()),
            sensitivity=self.result.estimate_proportion(is_flagged, subset=self.is_positive),
            precision=precision,
            is_better_than_random=bool(precision and precision.low > self.is_positive.mean()),
        )

    def compute_confusion_matrix(self, threshold: float | None) -> pd.DataFrame:
        """Counts by true class (index) and predicted class (columns), the largest class first."""
        k = len(self.task.labels)
        predicted = self.task.select_classes(self.result.predictions, threshold)
        counts = np.bincount(self.true_classes * k + predicted, minlength=k * k).reshape(k, k)
        order = np.argsort(-self.class_counts, kind="stable")
        return pd.DataFrame(counts, self.task.labels, self.task.labels).iloc[order, order]

    def compute_calibration(self, is_one_vs_rest: bool) -> list[tuple[float, Interval]]:
        """Each bin's mean predicted probability and observed frequency.

        The probability is the positive class's if `is_one_vs_rest`, else the predicted class's.
        """
        if is_one_vs_rest:
            probabilities, outcomes = self.positive_probabilities, self.is_positive
        else:
            probabilities, outcomes = self.result.predictions.max(axis=1), self.is_correct
        order = np.argsort(probabilities, kind="stable")
        bin_count = int(np.clip(len(order) // _ROWS_PER_BIN, 2, _MAX_BINS))
        # Halfway between equal row counts and equal probability mass per bin: with equal counts,
        # all the high probabilities of a rare class would fall in the last bin.
        mass = np.cumsum(probabilities[order] + probabilities.mean() + MIN_PROBABILITY)
        bins = np.ceil(bin_count * mass / mass[-1] - 1e-9)
        estimate = partial(self.result.estimate_proportion, inflation=_MULTIPLE_TESTING_FACTOR)
        return [
            (float(probabilities[rows].mean()), estimate(outcomes, rows))
            for rows in (order[bins == index] for index in np.unique(bins))
        ]


def summarize_class_errors(confusion: pd.DataFrame) -> pd.DataFrame:
    """Each tested class's errors, recall and most frequent confusion, lowest recall first."""
    errors = confusion.mask(np.eye(len(confusion), dtype=bool), 0)
    summary = pd.DataFrame(
        {
            "support": confusion.sum(axis=1),
            "errors": errors.sum(axis=1),
            "recall": 1 - errors.sum(axis=1) / confusion.sum(axis=1),
            "confused_with": errors.idxmax(axis=1),
            "confusion_count": errors.max(axis=1),
        }
    )
    return summary[summary["support"] > 0].sort_values("recall", kind="stable")


class RegressionMetrics:
    """Metrics of a regressor's out-of-fold predictions."""

    def __init__(self, result: CrossValidationResult, task: RegressionTask) -> None:
        self.result, self.task = result, task
        self.y_true, self.y_pred = result.y, result.predictions
        self.median = float(np.median(self.y_true))
        self.median_error = float(result.losses.median())
        self.r2 = float(r2_score(self.y_true, self.y_pred))
        self.bias = result.estimate_mean(self.y_pred - self.y_true)
        # The reduction in absolute error, relative to always predicting the median.
        self.gain = result.estimate_mean(result.dummy_losses - result.losses)

    @cached_property
    def mae(self) -> Interval:
        """The mean absolute error, with an interval on a logarithmic scale.

        Errors are right-skewed, so a sample that lacks the few large ones is optimistic.
        """
        mean, _, high = self.result.estimate_mean(self.result.losses)
        factor = float(np.exp((high - mean) / mean)) if mean else 1.0
        return Interval(mean, mean / factor, mean * factor)

    @property
    def is_better_than_dummy(self) -> bool:
        """Whether the absolute error is significantly lower, or the squared error.

        The squared error detects a model that predicts only rare, large values.
        """
        gains = (self.y_true - self.y_true.mean()) ** 2 - (self.y_true - self.y_pred) ** 2
        return self.gain.low > 0 or self.result.estimate_mean(gains).low > 0

    @cached_property
    @suppress_fit_warnings()
    def bounds(self) -> np.ndarray:
        """Out-of-fold prediction intervals, of shape (rows, 2); NaN where a fold has none.

        As in `svmens predict`, a period's bounds are calibrated on the periods before it.
        """
        result, ratios = self.result, []
        bounds = np.full((len(result.plan.y), 2), np.nan)
        for model, test in result.trained_folds:
            X = result.X.iloc[test]
            bounds[test] = fold_bounds = self.task.predict_interval(model, X)
            if result.split.kind == "time" and len(result.trained_folds) > 1:
                scale = compute_scale(ratios[-FORECAST_PERIODS:], result.split.group is not None)
                predictions = self.task.predict(model, X)
                bounds[test] = scale_bounds(self.task, model, predictions, fold_bounds, scale)
                ratios.append(compute_error_ratios(result.losses[test], fold_bounds))
        return bounds[result.rows]

    @cached_property
    def bounded_rows(self) -> np.ndarray:
        """The indices into `bounds` of the rows that have them, sorted by prediction."""
        order = np.argsort(self.y_pred, kind="stable")
        return order[~np.isnan(self.bounds[order, 0])]

    def estimate_coverage(self, subset: np.ndarray | None = None) -> Interval | None:
        """The fraction of `subset`, by default `bounded_rows`, whose target is within `bounds`."""
        y, (low, high) = self.y_true, self.bounds.T
        rows = self.bounded_rows if subset is None else subset
        return self.result.estimate_proportion((low <= y) & (y <= high), rows)
