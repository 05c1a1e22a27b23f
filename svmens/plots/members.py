"""Plots that compare an ensemble's members with their vote, for any number of features."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import ArrayLike

from svmens.diversity import mark_correct
from svmens.plots.style import (
    COLORS,
    PAGE_WIDTH,
    PALETTE,
    add_side_legend,
    create_axes,
    get_voter_labels,
    literal,
)

_MAX_GRID_COLUMNS = 120  # with more, the vertical grid lines would hide the markers
_GRID_COLOR = "#DDDDDD"


def plot_mistakes(model: Any, X: ArrayLike, y: ArrayLike, ax: Axes | None = None) -> Axes:
    """Draw each member's and the vote's errors: a column for each row of `X`, most errors first.

    Parameters
    ----------
    model : a fitted ensemble
    X : table with the training columns
    y : array of shape (rows,)
    ax : Axes, optional

    Examples
    --------
    >>> from svmens import HeterogeneousEnsemble
    >>> X, y = [[0, 0], [0, 1], [3, 2], [3, 3]], ["a", "a", "b", "b"]
    >>> model = HeterogeneousEnsemble(["rbf"], [1, 2]).fit(X, y)
    >>> ax = plot_mistakes(model, X, y)
    """
    labels = get_voter_labels(model)
    ax = _prepare_axes(ax, labels, PAGE_WIDTH)
    is_error = ~mark_correct(np.column_stack([model.member_predictions(X), model.predict(X)]), y)
    row_count = len(is_error)
    # Sort by the number of member errors, and then by which members make them.
    order = np.lexsort([*is_error.T, is_error[:, :-1].sum(axis=1)])[::-1]
    row_indices, voter_indices = np.nonzero(is_error[order])
    marker_size = min(5, 4 * _MAX_GRID_COLUMNS / row_count)
    ax.plot(row_indices + 0.5, voter_indices, "x", color=COLORS["erbf"], markersize=marker_size)
    bottom, top = ax.get_ylim()
    ax.hlines(np.arange(top, bottom), 0, row_count, color=_GRID_COLOR, linewidth=0.7)
    if row_count <= _MAX_GRID_COLUMNS:
        ax.vlines(range(row_count + 1), top, bottom, color=_GRID_COLOR, linewidth=0.7)
    ax.axhline(bottom - 1, color=COLORS["vote"], linewidth=0.8)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    ax.set(xlabel="rows, hardest first (a cross is a mistake)", xlim=(0, row_count))
    return ax


def plot_scores(model: Any, scores: ArrayLike, ax: Axes | None = None) -> Axes:
    """Draw each member's and the vote's accuracy: a dot for each split, and a bar at the mean.

    Parameters
    ----------
    model : a fitted ensemble
        It supplies the member names.
    scores : array of shape (splits, members + 1)
        Accuracies from 0 to 1, with the vote's in the last column.
    ax : Axes, optional

    Examples
    --------
    >>> from svmens import HeterogeneousEnsemble
    >>> model = HeterogeneousEnsemble(["rbf"], [1, 2]).fit([[0], [1], [4], [5]], list("aabb"))
    >>> ax = plot_scores(model, [[0.7, 0.8, 0.6, 0.8], [0.9, 0.8, 0.7, 0.85]])
    """
    labels, percentages = get_voter_labels(model), 100 * np.asarray(scores, dtype=float)
    if percentages.shape[1:] != (len(labels),):
        raise ValueError(
            f"`scores` must have shape (splits, {len(labels)}): the members, then the vote. "
            f"Got shape {percentages.shape}."
        )
    ax = _prepare_axes(ax, labels, width=7.6)
    jitter = np.linspace(-0.22, 0.22, len(percentages))  # separates equal scores
    dots = [
        ax.plot(column, index + jitter, "o", color=COLORS["member"], alpha=0.4, ms=4, mew=0)[0]
        for index, column in enumerate(percentages.T)
    ]
    dots[-1].set_color(COLORS["highlight"])
    means = ax.plot(percentages.mean(axis=0), range(len(labels)), "k|", markersize=14, mew=2)
    ax.set_xlabel("test accuracy (%)")
    ax.grid(axis="x")
    add_side_legend(ax, [dots[0], dots[-1], *means], ["a member, once", "the vote, once", "mean"])
    return ax


def plot_accuracies(summary: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw `model.summary(X, y)`: a dot per member, and lines for the vote and majority class.

    Parameters
    ----------
    summary : DataFrame
    ax : Axes, optional

    Examples
    --------
    >>> from svmens import HeterogeneousEnsemble
    >>> X, y = [[0, 0], [0, 1], [3, 2], [3, 3]], ["a", "a", "b", "b"]
    >>> model = HeterogeneousEnsemble(["rbf"], [1, 2]).fit(X, y)
    >>> ax = plot_accuracies(model.summary(X, y))
    """
    accuracy = 100 * summary["accuracy"]
    members = accuracy.drop(["vote", "majority class"])
    ax = _prepare_axes(ax, [literal(name) for name in members.index])
    handles = [
        *ax.plot(members.to_numpy(), range(len(members)), "o", color=COLORS["member"], zorder=3),
        ax.axvline(accuracy["vote"], color=COLORS["vote"]),
        ax.axvline(accuracy["majority class"], color=COLORS["baseline"], ls="--", lw=3, zorder=1),
    ]
    ax.set_xlabel("accuracy (%)")
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ax.grid(axis="y")
    add_side_legend(ax, handles, ["member", "vote", "majority class"])
    return ax


def plot_relative_errors(
    member_errors: ArrayLike, vote_error: float, ax: Axes | None = None
) -> Axes:
    """Draw the paper's Figure 1: the members', vote's and mean error, relative to the largest.

    The divisor is the largest of `member_errors`, or 1 if they are all 0.

    Parameters
    ----------
    member_errors : array of shape (members,)
    vote_error : float
    ax : Axes, optional

    Examples
    --------
    >>> ax = plot_relative_errors([0.2, 0.4, 0.3], vote_error=0.22)
    """
    ax = ax or create_axes()
    errors = np.asarray(member_errors, dtype=float)
    max_error = errors.max() or 1.0
    member_numbers = np.arange(1, len(errors) + 1)
    handles = [
        ax.bar(member_numbers, errors / max_error, color=COLORS["member"], alpha=0.45)[0],
        ax.axhline(vote_error / max_error, color=COLORS["vote"]),
        ax.axhline(errors.mean() / max_error, color=COLORS["erbf"], linestyle="dashed"),
    ]
    ax.set(xlabel="member", ylabel="error / worst member's", xlim=(0.4, len(errors) + 0.6))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    add_side_legend(ax, handles, ["member", "vote", "mean member"])
    return ax


def plot_weights(model: Any, ax: Axes | None = None) -> Axes:
    """Draw an automatic estimator's member weights in descending order, coloured by kernel.

    Parameters
    ----------
    model : a fitted AutoEnsemble or AutoRegressor
    ax : Axes, optional

    Examples
    --------
    >>> from svmens import AutoEnsemble, load_dataset
    >>> ax = plot_weights(AutoEnsemble().fit(*load_dataset("bupa")))
    """
    members = model.summary().sort_values("weight", ascending=False, kind="stable")
    ax = _prepare_axes(ax, [literal(name) for name in members.index], width=8.6, padding=0.6)
    totals = members.groupby("kernel")["weight"].sum().sort_values(ascending=False)
    # Users' kernels take the colours that the built-in kernels in this plot leave free.
    free_colors = cycle(color for color in PALETTE if color not in map(COLORS.get, totals.index))
    colors = {kernel: COLORS.get(kernel) or next(free_colors) for kernel in totals.index}
    bars = ax.barh(range(len(members)), members["weight"], color=members["kernel"].map(colors))
    is_regression = "cv_r2" in members
    label, plural = ("R² {:.2f}", "scores") if is_regression else ("accuracy {:.1%}", "accuracies")
    scores = members["cv_r2" if is_regression else "cv_accuracy"]
    ax.bar_label(bars, [*map(label.format, scores)], padding=3, fontsize=9)
    ax.set_xlim(0, 1.4 * members["weight"].max())  # with space for the bar labels
    ax.set_xlabel(
        "weight in the vote\n"
        f"(These cross-validated {plural} chose the weights: they are no forecast for new rows.)"
    )
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    handles = [Patch(color=colors[kernel]) for kernel in totals.index]
    labels = [f"{literal(kernel)}: {total:.0%}" for kernel, total in totals.items()]
    add_side_legend(ax, handles, labels, title="weight by kernel")
    return ax


def plot_race(model: Any, ax: Axes | None = None) -> Axes:
    """Draw the candidate screening: each candidate's weight after the first fold and at the end.

    The labels hold `race_summary`'s gamma, as g, and its C.

    Parameters
    ----------
    model : a fitted AutoEnsemble or AutoRegressor
    ax : Axes, optional

    Examples
    --------
    >>> from svmens import AutoEnsemble, load_dataset
    >>> ax = plot_race(AutoEnsemble().fit(*load_dataset("bupa")))
    """
    candidates = model.race_summary().sort_values("first_weight", ascending=False, kind="stable")
    labels = [
        f"{row.view} {literal(row.kernel)}, {f'g={row.gamma:g}, ' if row.gamma else ''}"
        f"{'relative ' if row.kernel == 'linear' else ''}C={row.C:g}, {row.loss}"
        for row in candidates.itertuples()
    ]
    ax = _prepare_axes(ax, labels, PAGE_WIDTH, padding=0.6)
    indices = np.arange(len(candidates))
    first_weights, shortlisted = candidates["first_weight"], candidates["finalist"]
    handles = [
        *ax.plot(first_weights[~shortlisted], indices[~shortlisted], "x", color=COLORS["baseline"]),
        *ax.plot(first_weights[shortlisted], indices[shortlisted], "o", color=COLORS["vote"]),
        ax.barh(indices, candidates["weight"], color=COLORS["member"], alpha=0.45)[0],
    ]
    ax.set(xlabel="share of the weight", xlim=(-0.01, None))
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    add_side_legend(ax, handles, ["first fold: dropped", "first fold: goes on", "in the end"])
    return ax


def _prepare_axes(
    ax: Axes | None, labels: list[str], width: float = 6.4, padding: float = 0.5
) -> Axes:
    """Return `ax`, or new axes `width` inches wide, with `labels` at y = 0, 1, … from the top."""
    ax = ax or create_axes((width, 1.1 + 0.26 * len(labels)))
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(len(labels) - 1 + padding, -padding)
    return ax
