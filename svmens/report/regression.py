"""The sections that are specific to regression."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from svmens._analysis.baselines import RidgeBaseline
from svmens._analysis.cross_validation import CrossValidationResult
from svmens._analysis.metrics import RegressionMetrics
from svmens._analysis.tasks import COVERAGE, RegressionTask
from svmens.report import figures
from svmens.report.formatting import Section, format_amount
from svmens.report.sections import Report

_MAX_MEAN_TO_MEDIAN_ERROR = 5  # above it, a few rows dominate the mean absolute error


class RegressionReport(Report[RegressionTask, RegressionMetrics]):
    """The report on a numeric target."""

    def plot_mistakes(self) -> None:
        """True against predicted values."""
        figures.show_predictions(self.metrics)

    def mistakes(self) -> Section:
        """Quantiles of the absolute error, and the bias."""
        error_quantiles = np.quantile(self.result.losses, [0.5, 0.9, 1])
        return self._render_section("regression/errors", error_quantiles=error_quantiles)

    def plot_calibration(self) -> None:
        """The prediction intervals and true values of a sample of rows."""
        if len(self.metrics.bounded_rows):
            figures.show_bounds(self.metrics)

    def calibration(self) -> Section:
        """The coverage of the prediction intervals, by tercile of the prediction."""
        return self._render_section(
            "regression/calibration",
            terciles=np.array_split(self.metrics.bounded_rows, 3),
            widths=np.ptp(self.metrics.bounds, axis=1),
        )

    def comparison(self) -> Section:
        """AutoRegressor and ridge regression, on the same folds."""
        return self._render_section("regression/comparison", **self._comparison_context)

    @cached_property
    def _linear_metrics(self) -> RegressionMetrics:
        return self._evaluate_baselines((RidgeBaseline(), None))[0]

    def _compute_metrics(self, result: CrossValidationResult) -> RegressionMetrics:
        return RegressionMetrics(result, self.task)

    def _get_task_context(self) -> dict[str, Any]:
        mean, median = self.metrics.mae.mean, self.metrics.median_error
        is_dominated = mean > _MAX_MEAN_TO_MEDIAN_ERROR * median > 0
        decimals = self.task.count_decimals(median if is_dominated else mean)
        format_value = partial(format_amount, unit=self.task.unit, decimals=decimals)
        return {
            "is_regression": True,
            "is_error_dominated": is_dominated,
            "format_value": format_value,
            # An error of "2%" would be read as a relative error.
            "format_error": partial(format_value, percent_suffix=" points"),
            "nominal_coverage": COVERAGE,
        }
