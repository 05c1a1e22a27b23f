"""The report's figures. They fit a phone screen and omit user text, which may lack a font."""

from collections.abc import Generator
from contextlib import contextmanager
from math import ceil
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from sklearn.metrics import precision_recall_curve, roc_curve

from svmens._analysis.metrics import ClassificationMetrics, RegressionMetrics
from svmens.plots import COLORS
from svmens.report.formatting import format_number

_MAX_POINTS = 2000
_MAX_INTERVALS = 40
_UNIT_SQUARE: dict[str, Any] = {"xlim": (-0.02, 1.02), "ylim": (-0.02, 1.02)}


def show_roc(metrics: ClassificationMetrics, threshold: float) -> None:
    """The ROC curve, with the operating point at `threshold`."""
    is_positive, probabilities = metrics.is_positive, metrics.positive_probabilities
    false_positive_rate, true_positive_rate, _ = roc_curve(is_positive, probabilities)
    is_flagged = probabilities >= threshold
    with _create_axes(
        title="ROC curve",
        xlabel="other rows flagged (false alarms)",
        ylabel="cases found (sensitivity)",
        legend_location="lower right",
        **_UNIT_SQUARE,
    ) as ax:
        ax.plot(false_positive_rate, true_positive_rate)
        ax.plot([0, 1], [0, 1], "--", color=COLORS["baseline"], label="guessing (baseline)")
        _mark_point(ax, is_flagged[~is_positive].mean(), is_flagged[is_positive].mean(), threshold)


def show_precision_recall(metrics: ClassificationMetrics, threshold: float) -> None:
    """The precision-recall curve, with the operating point at `threshold`."""
    is_positive = metrics.is_positive
    precision, recall, _ = precision_recall_curve(is_positive, metrics.positive_probabilities)
    point = metrics.compute_operating_point(threshold)
    with _create_axes(
        title="Precision and recall",
        xlabel="cases found (recall)",
        ylabel="flags that are right (precision)",
        **_UNIT_SQUARE,
    ) as ax:
        ax.plot(recall[:-1], precision[:-1], drawstyle="steps-post")  # the last point flags no row
        ax.plot(
            [0, 1],
            [is_positive.mean()] * 2,
            "--",
            color=COLORS["baseline"],
            label="guessing (baseline)",
        )
        if point.sensitivity and point.precision:
            _mark_point(ax, point.sensitivity.mean, point.precision.mean, threshold)


def show_calibration(metrics: ClassificationMetrics, is_one_vs_rest: bool) -> None:
    """Each bin's observed frequency against its mean predicted probability."""
    probabilities, frequencies = zip(*metrics.compute_calibration(is_one_vs_rest), strict=True)
    mean, low, high = np.array(frequencies).T
    with _create_axes(
        title="Calibration",
        xlabel=f"probability of {'being a case' if is_one_vs_rest else 'the predicted class'}",
        ylabel="share that came true",
    ) as ax:
        ax.errorbar(probabilities, mean, [mean - low, high - mean], fmt="o", capsize=3)
        _plot_identity(ax, [probabilities, low, high])


def show_predictions(metrics: RegressionMetrics) -> None:
    """True against predicted values."""
    step = ceil(len(metrics.y_true) / _MAX_POINTS)
    with _create_axes(
        metrics.task.unit, title="Predicted and true", xlabel="predicted value", ylabel="true value"
    ) as ax:
        ax.plot(metrics.y_pred[::step], metrics.y_true[::step], ".", alpha=0.45, markeredgewidth=0)
        _plot_identity(ax, [metrics.y_true, metrics.y_pred])
        ax.locator_params(nbins=4)


def show_bounds(metrics: RegressionMetrics) -> None:
    """The prediction intervals and true values of a sample of rows, sorted by prediction."""
    step = ceil(len(metrics.bounded_rows) / _MAX_INTERVALS)
    rows = metrics.bounded_rows[step // 2 :: step]
    x, y, (low, high) = np.arange(len(rows)), metrics.y_true[rows], metrics.bounds[rows].T
    is_covered = (low <= y) & (y <= high)
    with _create_axes(
        metrics.task.unit,
        title="Bounds",
        xlabel="some rows, from low predictions to high",
        ylabel="value",
        xticks=[],
    ) as ax:
        ax.vlines(x, low, high, alpha=0.35, linewidth=3, label="bounds")
        ax.plot(x[is_covered], y[is_covered], ".", color=COLORS["member"], label="true value")
        ax.plot(x[~is_covered], y[~is_covered], "x", color=COLORS["highlight"], label="one outside")


@contextmanager
def _create_axes(
    unit: str = "%", legend_location: Any = "best", **properties: Any
) -> Generator[Axes]:
    """Yield new axes with `properties` and with ticks in `unit`. The legend is added on exit."""

    def format_tick(value: float, _: float) -> str:
        return f"{round(100 * value, 6):g}%" if unit == "%" else format_number(value)

    # A notebook crops the figure to its labels, so a layout engine would only draw it twice more.
    _, ax = plt.subplots(figsize=(3.7, 3.2), dpi=130, layout="none", subplot_kw=properties)
    ax.xaxis.set_major_formatter(format_tick)
    ax.yaxis.set_major_formatter(format_tick)
    yield ax
    ax.legend(loc=legend_location)


def _plot_identity(ax: Axes, values: list) -> None:
    """The line y = x over the range of `values`."""
    limits = [np.min(values), np.max(values)]
    ax.plot(limits, limits, "--", color=COLORS["baseline"], label="perfect")


def _mark_point(ax: Axes, x: float, y: float, threshold: float) -> None:
    ax.plot(x, y, "o", color=COLORS["highlight"], markersize=8, label=f"threshold {threshold:g}")
