"""Scatter plots and decision regions for data sets with two features."""

import textwrap
import warnings
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.svm import SVC, NuSVC

from svmens.algorithms import SVM, HeterogeneousEnsemble, HomogeneousEnsemble
from svmens.plots.style import (
    PALETTE,
    add_side_legend,
    create_axes,
    get_voter_labels,
    label_once,
    literal,
    panels,
)

_MARKERS = "o^sDvP"  # classes differ in shape as well as in colour
_REGION_OPACITY = 0.16
_PADDING_FRACTION = 0.08
_TITLE_WIDTH = 26  # characters, in a row of four panels
_MAJORITY_VOTES = (HeterogeneousEnsemble, HomogeneousEnsemble)


class Plane:
    """A regular grid over the padded bounding box of `X`, on which to evaluate a model.

    Parameters
    ----------
    X : table of two columns
    steps : int, default=150
        Points along each side.

    Attributes
    ----------
    points : table of shape (steps², 2)
        Rows for a model to predict.
    xs, ys : arrays of shape (steps,)

    Examples
    --------
    >>> Plane([[0, 0], [1, 1]], steps=20).points.shape
    (400, 2)
    """

    def __init__(self, X: ArrayLike, steps: int = 150) -> None:
        coordinates = _check_two_columns(X)
        low, high = np.nanmin(coordinates, axis=0), np.nanmax(coordinates, axis=0)
        padding = _PADDING_FRACTION * np.where(high > low, high - low, 1)
        self.xs, self.ys = np.linspace(low - padding, high + padding, steps).T
        self.points: Any = np.stack(np.meshgrid(self.xs, self.ys), axis=-1).reshape(-1, 2)
        if isinstance(X, pd.DataFrame):
            self.points = pd.DataFrame(self.points, columns=X.columns)

    def outline(self, margins: ArrayLike, ax: Axes) -> None:
        """Draw the decision boundary. `margins` holds the decision values at `points`."""
        ax.contour(*self._to_grid(margins), [0], colors="black", linewidths=1.2)

    def shade(self, margins: ArrayLike, ax: Axes, street: bool = False) -> None:
        """Fill the two decision regions. `street` also draws the margin's edges, at -1 and +1."""
        grid = self._to_grid(margins)
        ax.contourf(*grid, [-np.inf, 0, np.inf], colors=PALETTE[:2], alpha=_REGION_OPACITY)
        self.outline(margins, ax)
        if street:
            ax.contour(*grid, [-1, 1], colors="black", linewidths=0.7, linestyles="dashed")

    def shade_vote(self, margins: NDArray[np.float64], ax: Axes) -> None:
        """Fill the majority's regions, from decision values (points, members). Ties stay white."""
        # Contours of vote counts are jagged. The median signed distance to a member's boundary
        # (decision value over gradient norm) has the majority's sign, and is continuous.
        norms = [np.hypot(*np.gradient(self._to_grid(values)[2])).ravel() for values in margins.T]
        distances = np.sort(np.tanh(margins / (np.transpose(norms) + 1e-12) / 10), axis=1)
        member_count = margins.shape[1]
        medians = -distances[:, member_count // 2], distances[:, (member_count - 1) // 2]
        for median, color in zip(medians, PALETTE, strict=False):
            ax.contourf(*self._to_grid(median), [0, np.inf], colors=[color], alpha=_REGION_OPACITY)
            self.outline(median, ax)

    def shade_classes(self, classes: NDArray[np.intp], ax: Axes) -> None:
        """Colour each point by its class. `classes` holds indices into a model's `classes_`."""
        grid, colormap = self._to_grid(classes % len(PALETTE)), ListedColormap(PALETTE)
        ax.pcolormesh(*grid, cmap=colormap, vmin=0, vmax=len(PALETTE), alpha=_REGION_OPACITY)

    def _to_grid(self, values: ArrayLike) -> tuple[NDArray, NDArray, NDArray]:
        return self.xs, self.ys, np.reshape(values, (len(self.ys), len(self.xs)))


def plot_rows(
    X: ArrayLike,
    y: ArrayLike,
    ax: Axes | None = None,
    support: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> Axes:
    """Draw a scatter plot of `X` by class, and circle the rows at the indices in `support`.

    Parameters
    ----------
    X : table of two columns
    y : array of shape (rows,)
    ax : Axes, optional
    support : array of indices, optional
    classes : array, optional
        The order in which classes take their colours.

    Examples
    --------
    >>> X, y = [[0, 0], [0, 1], [3, 2], [3, 3]], ["a", "a", "b", "b"]
    >>> ax = plot_rows(X, y, support=[1, 2])
    """
    ax = ax or create_axes()
    coordinates, y = _check_two_columns(X), np.asarray(y)
    classes = np.unique(y) if classes is None else np.asarray(classes)
    handles = [
        ax.plot(*coordinates[y == label].T, marker, color=color, markersize=4.5, markeredgewidth=0)[
            0
        ]
        for label, color, marker in zip(classes, cycle(PALETTE), cycle(_MARKERS), strict=False)
    ]
    labels = [f"class {literal(label)}" for label in classes]
    if support is not None:
        support_coordinates = coordinates[np.asarray(support, dtype=int)].T
        handles += ax.plot(
            *support_coordinates, "o", color="#333333", fillstyle="none", ms=8, mew=0.6
        )
        labels.append("support vector")
    names = X.columns if isinstance(X, pd.DataFrame) else ["feature 1", "feature 2"]
    ax.set(xlabel=literal(names[0]), ylabel=literal(names[1]))
    add_side_legend(ax, handles, labels)
    return ax


def plot_regions(
    model: Any, X: ArrayLike, y: ArrayLike, ax: Axes | None = None, street: bool = False
) -> Axes:
    """Draw a classifier's decision regions and rows. In its training set, circle the support.

    Parameters
    ----------
    model : a fitted classifier
    X : table of two columns
    y : array of shape (rows,)
    ax : Axes, optional
    street : bool, default=False
        Whether to draw the edges of a two-class SVM's margin, where f(x) is -1 and +1.

    Examples
    --------
    >>> from svmens import SVM
    >>> X, y = [[0, 0], [0, 1], [3, 2], [3, 3]], ["a", "a", "b", "b"]
    >>> ax = plot_regions(SVM("linear").fit(X, y), X, y, street=True)
    """
    ax = ax or create_axes()
    _shade_predictions(model, Plane(X), ax, street)
    return plot_rows(X, y, ax, _find_support(model, X, y), model.classes_)


def plot_members_and_vote(
    model: Any, X: ArrayLike, y: ArrayLike, ax: Sequence[Axes] | None = None
) -> list[Axes]:
    """Draw the decision regions of each member, and then of the vote, on one Axes each.

    Parameters
    ----------
    model : a fitted ensemble
    X : table of two columns
    y : array of shape (rows,)
    ax : sequence of Axes, optional
        One for each member, and one for the vote.

    Examples
    --------
    >>> from svmens import HeterogeneousEnsemble
    >>> X, y = [[0, 0], [0, 1], [3, 2], [3, 3]], ["a", "a", "b", "b"]
    >>> model = HeterogeneousEnsemble(["rbf"], [1, 2]).fit(X, y)
    >>> [ax.get_title() for ax in plot_members_and_vote(model, X, y)]
    ['rbf p=1 C=10', 'rbf p=2 C=10', 'linear C=10', 'vote']
    """
    titles = get_voter_labels(model)
    axes = panels(len(titles)) if ax is None else list(np.ravel(np.asarray(ax)))
    if len(axes) != len(titles):
        raise ValueError(
            f"`ax` must hold {len(titles)} axes, one for each member and the vote; got {len(axes)}."
        )
    plane = Plane(X)
    if len(model.classes_) == 2:
        for panel, values in zip(axes, model.member_margins(plane.points).T, strict=False):
            plane.shade(values, panel)
    else:
        for panel, labels in zip(axes, model.member_predictions(plane.points).T, strict=False):
            plane.shade_classes(np.searchsorted(model.classes_, labels), panel)
    _shade_predictions(model, plane, axes[-1])
    for panel, title in zip(axes, titles, strict=True):
        plot_rows(X, y, panel, classes=model.classes_).set_title(textwrap.fill(title, _TITLE_WIDTH))
    axes[-1].title.set_fontweight("bold")
    if ax is None:
        label_once(axes)
    return axes


def _check_two_columns(X: ArrayLike) -> NDArray[np.float64]:
    coordinates = np.asarray(X, dtype=float)
    if coordinates.shape[1:] != (2,):
        raise ValueError(
            f"`X` must have two columns; got shape {coordinates.shape}. "
            "Select two columns and fit the model on those."
        )
    return coordinates


def _find_support(model: Any, X: Any, y: ArrayLike) -> NDArray[np.intp] | None:
    """The indices of the support vectors, if `X` is the training set that they refer to."""
    if not isinstance(model, (SVM, *_MAJORITY_VOTES, SVC, NuSVC)) or model.support_.max() >= len(X):
        return None
    if isinstance(model, SVC | NuSVC):
        is_training = np.array_equal(_check_two_columns(X)[model.support_], model.support_vectors_)
    else:  # these keep only scaled features, but their fit is deterministic
        with warnings.catch_warnings(action="ignore"):
            is_training = len(np.unique(y)) > 1 and np.array_equal(
                clone(model).fit(X, y).support_, model.support_
            )
    return model.support_ if is_training else None


def _shade_predictions(model: Any, plane: Plane, ax: Axes, show_margin: bool = False) -> None:
    if len(model.classes_) > 2:
        plane.shade_classes(np.searchsorted(model.classes_, model.predict(plane.points)), ax)
    elif isinstance(model, _MAJORITY_VOTES) and len(model.members_) > 1 and len(model.members_) % 2:
        plane.shade_vote(model.member_margins(plane.points), ax)  # an odd vote has no ties
    else:
        plane.shade(model.decision_function(plane.points), ax, show_margin)
