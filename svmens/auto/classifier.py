"""AutoEnsemble: a weighted vote that finds its own members, on tables of any size."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import log_softmax, logsumexp, softmax
from sklearn.utils.validation import check_is_fitted

from svmens._svm.base import BaseClassifier, fit_atomically
from svmens._utils.arguments import ClassWeight, KernelSpec
from svmens.auto._base import AutoMixin
from svmens.auto._groups import encode_groups, split_confined_classes
from svmens.auto._task import Classification, TrainingSet
from svmens.auto._vote import fit_vote


class AutoEnsemble(AutoMixin, BaseClassifier):
    """A weighted vote of SVMs with nothing to set, and with calibrated probabilities.

    Candidates with several kernels and losses, on several feature transforms, are
    cross-validated. Their out-of-fold decision values give the weights. Above 4,000 rows, kernel
    members are trained on overlapping partitions, and linear members on the whole table.

    Parameters
    ----------
    kernels : list or "precomputed", optional
        Your own kernels, as names or functions f(A, B), in place of the built-in candidates. With
        "precomputed", X has the shape (samples, training samples, kernels).
    class_weight : dict or "balanced", optional
        The weight of a sample of each class. The probabilities are then for the weighted classes.
    n_jobs : int, optional
        Threads; -1 for all cores. It never changes a result.
    random_state : int, default=0
        Seeds the folds, subsamples and partitions.

    Attributes
    ----------
    classes_ : array of the labels, sorted
    members_ : list of the selected members, each with `kernel`, `p`, `C`, `view`, `loss` and `name`
    weights_ : array of each member's fraction of the vote
    n_cells_ : number of partitions (cells); 1 if the table needed none

    Examples
    --------
    >>> X, y = [[x] for x in range(10)], ["low"] * 5 + ["high"] * 5
    >>> AutoEnsemble().fit(X, y).predict([[1], [8]]).tolist()
    ['low', 'high']
    """

    def __init__(
        self,
        kernels: Sequence[KernelSpec] | str | None = None,
        *,
        class_weight: ClassWeight = None,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.class_weight = class_weight
        self.kernels = kernels
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, *, groups: Any = None) -> Self:
        """Select the members, weight them and train them.

        Parameters
        ----------
        X : array, DataFrame or sparse matrix of shape (samples, columns)
            It may hold text and missing values. With `kernels`, it is as for `SVM.fit`.
        y : array of shape (samples,)
        groups : array of shape (samples,), optional
            Samples that share a value, such as one patient's visits, stay in one fold. The
            probabilities are then calibrated for new groups.
        """
        with fit_atomically(self):
            X, settings = self._fit_input(X)
            order, codes, class_weight = self._fit_classes(X, y)
            X, task = X[order], Classification(len(self.classes_))
            data = TrainingSet(X, codes, codes, class_weight, task)
            group_codes = encode_groups(groups, data, order)
            if groups is not None:
                labels = self._decode_labels(np.arange(task.output_count))
                group_codes = split_confined_classes(group_codes, data, labels)
            self._store_vote(fit_vote(data, group_codes, settings)[0])
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated probabilities, of shape (samples, classes).

        Parameters
        ----------
        X : table with the training columns
        """
        return softmax(self._predict_scores(X), axis=1)

    def summary(self, X: Any = None, y: Any = None) -> pd.DataFrame:
        """The members with their weights and, if samples are given, their accuracy on those.

        `cv_accuracy` helped to select the members, so it is no estimate for new samples.

        Parameters
        ----------
        X : table with the training columns, optional
        y : array of shape (samples,), optional

        Examples
        --------
        >>> from svmens import load_dataset
        >>> list(AutoEnsemble().fit(*load_dataset("bupa")).summary())
        ['kernel', 'view', 'loss', 'p', 'C', 'weight', 'cv_accuracy']
        """
        check_is_fitted(self)
        return self._describe_members() if X is None else super().summary(X, y)

    def _compute_member_scores(self, X: Any) -> np.ndarray:
        scores = self._vote.compute_candidate_scores(X)
        return np.array([scores[candidate] for candidate in self._vote.selection.members])

    def _compute_class_scores(self, X: Any) -> np.ndarray:
        return self._vote.reduce_draws(X, _average_probabilities)

    def _describe_members(self) -> pd.DataFrame:
        return self._describe_weighted_members().assign(cv_accuracy=self._vote.cv_scores)


def _average_probabilities(votes: np.ndarray) -> np.ndarray:
    """The logarithm of the mean probability over the draws, up to a shift."""
    if votes.shape[1] == 1:
        return votes[:, 0]
    return logsumexp(log_softmax(votes, axis=0), axis=1)
