"""Score an ensemble's vote against its own members, on many random splits."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import _safe_indexing, get_tags

from svmens._utils.jobs import run_jobs
from svmens.auto import AutoEnsemble
from svmens.diversity import disagreement
from svmens.experiments._splits import (
    check_samples,
    compute_test_to_train,
    draw_folds,
    get_group_parameters,
    ignore_unseen_categories,
    keep_two_classes,
    random_splits,
)
from svmens.validation import Indices, Interval, corrected_interval


@dataclass(frozen=True)
class Experiment:
    """What `repeat` measured on the test samples. Both tables have a row per split.

    Attributes
    ----------
    scores : DataFrame
        The accuracy of the "vote", the "best member", "worst member" and "mean member", the
        "picked member" (selected by cross-validation) and the training samples'
        "majority class"; and the members' "disagreement".
    members : DataFrame
        The accuracy of members 1, 2, …
    test_to_train : float
        Test samples over training samples.

    Examples
    --------
    >>> scores = pd.DataFrame({"vote": [0.8, 0.9, 0.7], "mean member": [0.7, 0.7, 0.7]})
    >>> round(Experiment(scores, pd.DataFrame(), 1 / 3).gain(over="mean member").mean, 2)
    0.1
    """

    scores: pd.DataFrame
    members: pd.DataFrame
    test_to_train: float

    def interval(self, values: ArrayLike) -> Interval:
        """The mean and 95% interval of any value that was measured once on each of the splits.

        Parameters
        ----------
        values : array of shape (splits,)
        """
        return corrected_interval(values, self.test_to_train)

    def gain(self, over: str) -> Interval:
        """How much more accurate the vote is than a baseline.

        Parameters
        ----------
        over : str
            A column of `scores`, such as "mean member".
        """
        return self.interval(self.scores["vote"] - self.scores[over])


def repeat(
    ensemble: Any,
    X: Any,
    y: Any,
    *,
    n_splits: int = 30,
    test_size: float = 0.25,
    groups: Any = None,
    folds: int | None = 3,
    seed: int = 0,
    n_jobs: int | None = -1,
) -> Experiment:
    """Fit a copy of `ensemble` on each of many random splits, and score it on the rest.

    Parameters
    ----------
    ensemble : an svmens classifier
    X : anything that the ensemble takes
    y : array of shape (samples,)
    n_splits : int, default=30
    test_size : int or float, default=0.25
        A number of samples (or of groups), or a fraction of them.
    groups : array of shape (samples,), optional
        Samples that share a value stay on one side of every split and fold, `AutoEnsemble`'s own
        folds included.
    folds : int or None, default=3
        For choosing the "picked member". None leaves it out, which saves most of the time.
    seed : int, default=0
        Equal seeds give equal splits, so two experiments can be compared split by split.
    n_jobs : int, default=-1
        Threads; -1 for all cores.

    Examples
    --------
    >>> from svmens import HomogeneousEnsemble, load_dataset
    >>> X, y = load_dataset("breast-cancer")
    >>> experiment = repeat(HomogeneousEnsemble("rbf"), X, y, n_splits=3, folds=None)
    >>> experiment.gain(over="majority class").low > 0.1
    True
    """
    if not hasattr(ensemble, "member_predictions"):
        raise ValueError(
            f"repeat needs an svmens classifier; got {ensemble!r}. Use compare instead."
        )
    X, y, groups = check_samples([ensemble], X, y, groups)
    labels = np.asarray(y)
    unit_groups = np.arange(len(labels)) if groups is None else groups
    splits = random_splits(unit_groups, n_splits, test_size, seed)
    splits = keep_two_classes(splits, labels, unit_groups)

    def fit_split(train: Indices, test: Indices) -> tuple[Any, Any]:
        """The fitted copy, and the test samples."""
        X_train, X_test = _safe_indexing(X, train), _safe_indexing(X, test)
        if get_tags(ensemble).input_tags.pairwise:
            X_train, X_test = X_train[:, train], X_test[:, train]
        parameters = get_group_parameters(ensemble, None if groups is None else groups[train])
        return clone(ensemble).fit(X_train, _safe_indexing(y, train), **parameters), X_test

    def select_member(model: Any, train: Indices, fold_count: int) -> int:
        """The index of the member with the best out-of-fold accuracy; the first, on a tie."""
        if isinstance(model, AutoEnsemble):  # which has other members in every fold
            return int(model.summary()["cv_accuracy"].argmax())
        correct_counts, rng = np.zeros(len(model.members_)), np.random.default_rng(seed)
        for inner, validation in draw_folds(labels[train], unit_groups[train], fold_count, rng):
            fold_model, X_validation = fit_split(train[inner], train[validation])
            predictions = fold_model.member_predictions(X_validation)
            correct_counts += (predictions == labels[train[validation], None]).sum(axis=0)
        return int(correct_counts.argmax())

    def score_split(train: Indices, test: Indices) -> tuple[dict[str, float], pd.Series]:
        model, X_test = fit_split(train, test)
        predictions = model.member_predictions(X_test)
        accuracies = (predictions == labels[test, None]).mean(axis=0)
        scores = {
            "vote": np.mean(model.predict(X_test) == labels[test]),
            "best member": accuracies.max(),
            "worst member": accuracies.min(),
            "mean member": accuracies.mean(),
            "majority class": np.mean(labels[test] == pd.Series(labels[train]).mode()[0]),
            "disagreement": disagreement(predictions, labels[test]),
        }
        if folds is not None:
            scores["picked member"] = accuracies[select_member(model, train, folds)]
        return scores, pd.Series(accuracies, index=range(1, len(accuracies) + 1))

    with ignore_unseen_categories():
        scores, members = zip(*run_jobs(score_split, splits, n_jobs, "splits"), strict=True)
    return Experiment(pd.DataFrame(scores), pd.DataFrame(members), compute_test_to_train(splits))
