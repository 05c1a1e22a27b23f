"""The paper's kind of ensemble: each member is trained on all samples, and has one vote."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from svmens import voting
from svmens._svm.base import BaseClassifier, fit_atomically
from svmens._svm.defaults import Features, fill_default_p
from svmens._svm.gram_matrix import BufferPool, RowBlock, build_gram_matrix
from svmens._svm.inputs import fit_input, set_input_tags
from svmens._svm.libsvm import estimate_solver_bytes, solve_classification
from svmens._svm.member import Member, group_by_metric_and_kernel
from svmens._svm.prediction import build_predictor, map_blocks
from svmens._svm.solutions import OneVersusOne, warn_if_unconverged
from svmens._svm.training import train_members
from svmens._utils.arguments import KernelSpec, to_kernel_list
from svmens._utils.grouping import group_by
from svmens._utils.memory import limit_workers_by_memory
from svmens._utils.parallel import get_thread_count

_SCALES = ("auto", "standard", "minmax", None)


class ExactEnsemble(BaseClassifier):
    """Subclasses only list their members."""

    scale: str | None
    normalize_poly: bool
    n_jobs: int | None

    _adds_linear = False
    _gram_dimensions = (2,)

    @abstractmethod
    def _get_kernels(self) -> Any:
        """The kernels as the user gave them. They are not validated, since tags read them too."""

    @abstractmethod
    def _list_members(self, kernels: list[KernelSpec]) -> list[Member]: ...

    def _adapt_defaults(self, members: list[Member], features: Features) -> list[Member]:
        return members

    def fit(self, X: Any, y: Any) -> Self:
        """Train every member.

        Parameters
        ----------
        X : array, DataFrame or sparse matrix of shape (samples, columns)
            It may hold text and missing values. With callable kernels it may be a list of any
            objects, and with "precomputed" it holds the kernel values.
        y : array of shape (samples,)
            The labels, of any type.
        """
        if self.scale not in _SCALES:
            raise ValueError(f"Unknown scale {self.scale!r}. Choose one of {_SCALES}.")
        with fit_atomically(self):
            self._limit_threads(len(np.atleast_1d(np.asarray(y))))  # fails before any slow step
            self._input, X, kernels = fit_input(
                self,
                X,
                to_kernel_list(self._get_kernels()),
                self.scale,
                self._adds_linear,
                self._gram_dimensions,
            )
            order, codes, class_weight = self._fit_classes(X, y)
            X = X[order]
            scaler, transforms = self._input.fit_transforms(X, self.scale)
            features = {view: transform(X) for view, transform in transforms.items()}
            members = self._resolve_members(self._list_members(kernels), features)
            self.members_ = self._adapt_defaults(members, features)

            def solve(
                members: list[Member], blocks: Iterable[RowBlock], buffer: np.ndarray
            ) -> dict[Member, OneVersusOne]:
                gram = build_gram_matrix(len(codes), blocks, buffer)
                return {m: solve_classification(gram, codes, m.C, class_weight) for m in members}

            thread_count = self._limit_threads(len(codes), self.members_)
            solutions = train_members(self.members_, features, solve, BufferPool(), thread_count)
            warn_if_unconverged(solutions.items())
            self._predictors = [
                build_predictor({m: solutions[m] for m in group}, transforms[view], X)
                for view, group in group_by(self.members_, lambda member: member.view).items()
            ]
            self.member_support_ = [np.sort(order[solutions[m].support]) for m in self.members_]
            self.support_ = np.unique(np.concatenate(self.member_support_))
            self._store_coefficients(solutions, features, scaler, order)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's fraction of the votes, of shape (samples, classes). It is not calibrated.

        Parameters
        ----------
        X : table with the training columns
        """
        # `break_ties` may have shifted a score of zero below zero.
        votes = self._predict_scores(X) + 2 * voting.TIE * len(self.classes_)
        return votes / votes.sum(axis=1, keepdims=True)

    def _resolve_members(self, members: list[Member], features: Features) -> list[Member]:
        """The members with their views. Without features, there is no linear member."""
        resolved = []
        for member in members:
            view = "raw" if callable(member.kernel) and "raw" in features else "scaled"
            p = None if member.kernel == "linear" else fill_default_p(member, features).p
            if view in features:
                resolved.append(replace(member, p=p, view=view, normalize_poly=self.normalize_poly))
        return resolved

    def _limit_threads(self, n: int, members: Iterable[Member] = ()) -> int:
        """How many threads fit in memory for n samples. Raises TableTooLarge if none does."""
        shared_metrics = sum(len(kernels) > 1 for kernels in group_by_metric_and_kernel(members))
        triangle_bytes = 8 * n * n // 2
        return limit_workers_by_memory(
            get_thread_count(self.n_jobs),
            bytes_per_worker=estimate_solver_bytes(n),
            shared_bytes=shared_metrics * triangle_bytes,
            subject=f"An exact SVM on {n:,} rows",
            hint="Use AutoEnsemble, which partitions a large table.",
        )

    def _store_coefficients(
        self, solutions: dict, features: Features, scaler: Any, order: np.ndarray
    ) -> None:
        """Only a single SVM has coefficients."""

    def _map_blocks(self, X: Any, function: Callable[[Any], np.ndarray]) -> np.ndarray:
        check_is_fitted(self, "members_")
        scores_per_row = len(self.members_) * len(self.classes_)
        return map_blocks(function, self._input.encode(self, X), scores_per_row, self.n_jobs)

    def _compute_member_scores(self, X: Any) -> np.ndarray:
        scores = {}
        for predictor in self._predictors:
            scores |= predictor.compute_scores(X, lambda _, f: voting.score_one_versus_one(f))
        return np.array([scores[member] for member in self.members_])

    def _compute_class_scores(self, X: Any) -> np.ndarray:
        return voting.tally(self._compute_member_scores(X))

    def _predict_codes(self, X: Any) -> np.ndarray:
        if len(self.classes_) > 2:
            return super()._predict_codes(X)
        f = self._compute_member_scores(X)[:, 0]  # positive for class 0
        return np.where(voting.vote(f) > 0, 0, 1)

    def __sklearn_tags__(self) -> Tags:
        return set_input_tags(super().__sklearn_tags__(), self._get_kernels())
