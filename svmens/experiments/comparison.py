"""Compare any scikit-learn estimators on the same splits, with paired tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy import stats
from sklearn.base import is_classifier
from sklearn.metrics import log_loss
from sklearn.model_selection import check_cv, cross_validate

from svmens.experiments._splits import (
    Split,
    check_samples,
    compute_test_to_train,
    draw_folds,
    get_group_parameters,
    ignore_unseen_categories,
)
from svmens.plots.differences import plot_differences
from svmens.validation import corrected_interval, time_runs

_DEFAULT_FOLDS = 5
_DEFAULT_REPEATS = 3
_TARGET_BINS = 5  # quantile bins, by which a numeric target is stratified


@dataclass(frozen=True)
class Comparison:
    """What `compare` measured.

    Attributes
    ----------
    scores, fit_times : DataFrame of shape (splits, estimators)
    differences : DataFrame
        For each pair of estimators, indexed by (first, second): the `mean` of first − second, the
        `low` and `high` ends of its corrected 95% interval, its two-sided `p_value`, and `p_holm`,
        which is adjusted for the number of pairs.

    Examples
    --------
    >>> from svmens import SVM, load_dataset
    >>> result = compare({"rbf": SVM(), "linear": SVM("linear")}, *load_dataset("bupa"))
    >>> result.scores.shape, list(result.differences)
    ((15, 2), ['mean', 'low', 'high', 'p_value', 'p_holm'])
    """

    scores: pd.DataFrame
    fit_times: pd.DataFrame
    differences: pd.DataFrame

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each paired difference with its interval, and return the axes."""
        return plot_differences(self.differences, ax)


def compare(
    estimators: Mapping[str, Any] | Sequence[Any],
    X: Any,
    y: Any,
    *,
    cv: Any = None,
    scoring: Any = None,
    groups: Any = None,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Comparison:
    """Cross-validate estimators on the same splits, and test the difference of each pair.

    The tests are Nadeau and Bengio's corrected t-tests; see `corrected_interval`.

    Parameters
    ----------
    estimators : dict from names to estimators or pipelines; or a list, named by their reprs
    X : anything that the estimators take
    y : array of shape (samples,)
    cv : int, splitter or list of (train, test), optional
        A number of shuffled, stratified folds. The default is five, repeated three times.
    scoring : str or callable, optional
        One scikit-learn scorer, for which higher is better. The default is `estimator.score`.
    groups : array of shape (samples,), optional
        Samples that share a value stay on one side of every split. They also reach an estimator or
        a pipeline's step whose `fit` takes `groups`, and a search whose `cv` does.
    seed : int, default=0
    n_jobs : int, optional
        As for `cross_validate`.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from svmens import SVM, load_dataset
    >>> result = compare({"svm": SVM(), "dummy": DummyClassifier()}, *load_dataset("sonar"))
    >>> bool(result.differences.loc[("svm", "dummy"), "p_holm"] < 0.001)
    True
    """
    named = dict(estimators) if isinstance(estimators, Mapping) else _name_estimators(estimators)
    if len(named) < 2:
        raise ValueError(f"compare needs at least two estimators; got {len(named)}.")
    if isinstance(scoring, list | tuple | set | dict):
        raise ValueError(f'scoring must be one scorer, such as "roc_auc"; got {scoring!r}.')
    X, y, groups = check_samples(named.values(), X, y, groups)
    splits = _draw_splits(X, y, groups, cv, any(map(is_classifier, named.values())), seed)
    scores, fit_times = {}, {}
    for name, estimator in named.items():
        with ignore_unseen_categories():
            result = cross_validate(
                estimator,
                X,
                y,
                cv=splits,
                scoring=_score_log_loss if scoring == "neg_log_loss" else scoring,
                params=get_group_parameters(estimator, groups),
                n_jobs=n_jobs,
                error_score="raise",
            )
        scores[name], fit_times[name] = result["test_score"], result["fit_time"]
        if np.isnan(scores[name]).any():
            raise ValueError(
                f"The score of {name} is NaN on some splits, as when a test set lacks a class. "
                "Use fewer folds, or another scoring."
            )
    differences = _test_differences(scores, compute_test_to_train(splits))
    return Comparison(pd.DataFrame(scores), pd.DataFrame(fit_times), differences)


def _score_log_loss(model: Any, X: Any, y: Any) -> float:
    """Unlike scikit-learn's scorer, this accepts test samples that lack a rare class."""
    return -log_loss(y, model.predict_proba(X), labels=model.classes_)


def _name_estimators(estimators: Sequence[Any]) -> dict[str, Any]:
    """Pairs (name, estimator) keep their names; other estimators are named by their repr."""
    pairs = [e if isinstance(e, tuple) else (" ".join(repr(e).split()), e) for e in estimators]
    if len(dict(pairs)) < len(pairs):
        raise ValueError("Two estimators have the same name. Pass a dict from names to estimators.")
    return dict(pairs)


def _draw_splits(
    X: Any, y: Any, groups: Any, cv: Any, is_classification: bool, seed: int
) -> list[Split]:
    if cv is None or isinstance(cv, int | np.integer):
        strata = np.asarray(y) if is_classification else time_runs(y, _TARGET_BINS)
        rng, repeats = np.random.default_rng(seed), _DEFAULT_REPEATS if cv is None else 1
        fold_count = _DEFAULT_FOLDS if cv is None else int(cv)
        return [s for _ in range(repeats) for s in draw_folds(strata, groups, fold_count, rng)]
    splits = list(check_cv(cv).split(X, y, groups))
    if groups is not None and any(set(groups[train]) & set(groups[test]) for train, test in splits):
        raise ValueError("cv puts samples of one group on both sides. Omit cv, or use GroupKFold.")
    return splits


def _test_differences(scores: dict[str, np.ndarray], test_to_train: float) -> pd.DataFrame:
    rows = {}
    for first, second in combinations(scores, 2):
        difference, freedom = scores[first] - scores[second], len(scores[first]) - 1
        mean, low, high = corrected_interval(difference, test_to_train)
        standard_error = (high - mean) / stats.t.ppf(0.975, freedom)
        t = abs(mean) / max(standard_error, np.finfo(float).eps)
        rows[first, second] = mean, low, high, 2 * stats.t.sf(t, freedom)
    index = pd.MultiIndex.from_tuples(rows, names=["first", "second"])
    table = pd.DataFrame(list(rows.values()), index, ["mean", "low", "high", "p_value"])
    # Holm: the i-th smallest of m p-values is multiplied by m − i + 1, and the order is kept.
    ascending = table["p_value"].sort_values()
    adjusted = (ascending * np.arange(len(table), 0, -1)).cummax().clip(upper=1)
    return table.assign(p_holm=adjusted)
