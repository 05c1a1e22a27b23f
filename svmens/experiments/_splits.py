"""Splits and input checks that `compare` and `repeat` share."""

import warnings
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn import get_config
from sklearn.model_selection import GroupShuffleSplit
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags, indexable
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from svmens._utils.arguments import check_groups_present
from svmens.exceptions import UnseenValueWarning
from svmens.validation import Indices, assign_folds, fold_splits

type Split = tuple[Indices, Indices]  # training and test samples


def random_splits(groups: ArrayLike, n_splits: int, test_size: float, seed: int = 0) -> list[Split]:
    """Training and test indices, drawn independently for each split, that keep groups whole.

    Parameters
    ----------
    groups : array of shape (samples,)
        `range(n)` makes every sample its own group.
    n_splits : int
    test_size : int or float
        A number of groups, or a fraction of them.
    seed : int, default=0

    Examples
    --------
    >>> [(len(train), len(test)) for train, test in random_splits(range(306), 2, test_size=77)]
    [(229, 77), (229, 77)]
    """
    groups = np.asarray(groups)
    splitter = GroupShuffleSplit(n_splits, test_size=test_size, random_state=seed)
    return list(splitter.split(groups, groups=groups))


def draw_folds(
    strata: np.ndarray, groups: np.ndarray | None, fold_count: int, rng: np.random.Generator
) -> list[Split]:
    """Shuffled, stratified folds that keep groups whole."""
    groups = np.arange(len(strata)) if groups is None else groups
    if not 2 <= fold_count <= len(set(groups)):
        raise ValueError(
            f"The number of folds must lie between 2 and the {len(set(groups)):,} samples or "
            f"groups; got {fold_count}."
        )
    splits = fold_splits(assign_folds(strata, groups, fold_count, rng))
    return keep_two_classes(splits, strata, groups)


def keep_two_classes(splits: list[Split], y: np.ndarray, groups: np.ndarray) -> list[Split]:
    """Where a rare class lies wholly among the test samples, move one of its groups to training."""
    repaired = []
    for train, test in splits:
        others = test[y[test] != y[train[0]]]
        if (y[train] == y[train[0]]).all() and len(others):
            is_moved = groups[test] == groups[others[0]]
            train, test = np.r_[train, test[is_moved]], test[~is_moved]
        repaired.append((train, test))
    return [(train, test) for train, test in repaired if len(test)]


def check_samples(
    estimators: Iterable[Any], X: Any, y: Any, groups: Any
) -> tuple[Any, Any, np.ndarray | None]:
    """X, y and groups in containers that can be indexed, and of equal length."""
    counts = [X.shape[0] if hasattr(X, "shape") else len(X), len(y)]
    counts.append(counts[0] if groups is None else len(groups))
    if len(set(counts)) > 1:
        raise ValueError("X has {} rows, y {} and groups {}: they must agree.".format(*counts))
    if groups is not None:
        check_groups_present(groups)
    if np.shape(y)[1:] == (1,):
        y = pd.DataFrame(y).iloc[:, 0]
    if not sparse.issparse(X) and any(get_tags(e).input_tags.pairwise for e in estimators):
        X = np.asarray(X)  # scikit-learn cannot slice both axes of a DataFrame
    return *indexable(X, y), None if groups is None else np.asarray(groups)


def get_group_parameters(estimator: Any, groups: np.ndarray | None) -> dict[str, np.ndarray]:
    """The keywords for `fit` that pass the groups to each step, or splitter, that takes them."""
    if groups is None or not hasattr(estimator, "fit"):  # a step may be "passthrough"
        return {}
    if get_config()["enable_metadata_routing"]:
        is_requested = get_routing_for_object(estimator).consumes("fit", ["groups"])
        return {"groups": groups} if is_requested or has_fit_parameter(estimator, "groups") else {}
    if isinstance(estimator, Pipeline):
        return {
            f"{name}__{keyword}": value
            for name, step in estimator.steps
            for keyword, value in get_group_parameters(step, groups).items()
        }
    routing = get_routing_for_object(getattr(estimator, "cv", None))
    is_taken = has_fit_parameter(estimator, "groups") or routing.consumes("split", ["groups"])
    return {"groups": groups} if is_taken else {}


def compute_test_to_train(splits: list[Split]) -> float:
    return float(np.mean([len(test) / len(train) for train, test in splits]))


@contextmanager
def ignore_unseen_categories() -> Generator[None]:
    """A rare category is expected to fall among the test samples in some splits."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UnseenValueWarning)
        yield
