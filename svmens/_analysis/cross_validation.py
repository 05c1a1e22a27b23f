"""Cross-validate models, and select the split that gives a conservative estimate."""

import warnings
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import has_fit_parameter

from svmens._analysis.splitters import EvaluationPlan, Split
from svmens._utils.jobs import run_jobs
from svmens.exceptions import ColumnWarning, GroupWarning, OutlierWarning
from svmens.validation import Interval, mean_interval, share_interval, stratified_sample

type Comparison = Literal["better", "perhaps better", "similar", "perhaps worse", "worse"]

# The folds' models share most of their training rows, so their errors are correlated. Without this
# factor the confidence intervals are too narrow: see benchmarks/intervals.py.
VARIANCE_INFLATION = 1.4
# The smallest differences in loss that count, as fractions of `loss_scale`.
MIN_EFFECT = 0.01
_MIN_SPLIT_EFFECT = 0.05
_MAX_SIMILAR_EXCESS = 0.1  # as a fraction of the smaller loss


@contextmanager
def suppress_fit_warnings() -> Generator[None]:
    """Ignore the warnings that are redundant or expected during an evaluation.

    The reader has already reported on the columns, test folds contain unseen categories, and a
    model that has not converged is scored as it is.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ColumnWarning)
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", GroupWarning)  # a class may have one group in one fold
        # scikit-learn's warning about many classes in a small sample has no category of its own.
        warnings.filterwarnings("ignore", "The number of unique classes")
        yield


@dataclass(frozen=True, eq=False)
class CrossValidationResult:
    """One estimator's out-of-fold predictions on one split."""

    plan: EvaluationPlan
    split: Split
    models: list[Any]  # one per fold
    rows: np.ndarray  # the test indices into `plan.X`, fold after fold
    predictions: np.ndarray  # in the order of `rows`

    @cached_property
    def X(self) -> pd.DataFrame:
        """The features that the models used, for every row of the plan."""
        return self.plan.get_features(self.split)

    @property
    def y(self) -> np.ndarray:
        return self.plan.y[self.rows]

    @property
    def trained_folds(self) -> list[tuple[Any, np.ndarray]]:
        """Each fold's model and test indices, except where a constant target left only a dummy."""
        return [
            (model, test)
            for model, (_, test) in zip(self.models, self.split.folds, strict=True)
            if not isinstance(model, DummyClassifier | DummyRegressor)
        ]

    @cached_property
    def losses(self) -> pd.Series:
        return pd.Series(self.plan.task.compute_losses(self.predictions, self.y), self.rows)

    @cached_property
    def dummy_losses(self) -> np.ndarray:
        """Each row's loss under the best constant prediction."""
        task, X = self.plan.task, self.plan.X.iloc[self.rows]
        predictions = task.predict(clone(task.dummy_estimator).fit(X, self.y), X)
        return task.compute_losses(predictions, self.y)

    @property
    def loss_scale(self) -> float:
        return self.plan.task.compute_loss_scale(self.losses.to_numpy(), self.dummy_losses)

    def estimate_proportion(
        self, is_success: np.ndarray, subset: Any = slice(None), inflation: float = 1.0
    ) -> Any:
        """The `Interval` for the success rate in a `subset` of `rows`, or None if that is empty."""
        clusters = self.split.clusters[self.rows[subset]]
        if not len(clusters):
            return None
        return share_interval(is_success[subset], clusters, inflation * VARIANCE_INFLATION)

    def estimate_mean(self, values: Any, rows: Any = None) -> Interval:
        """The mean of one value for each of `rows`, which are by default all the test rows."""
        clusters = self.split.clusters[self.rows if rows is None else rows]
        return mean_interval(values, clusters, VARIANCE_INFLATION)

    def estimate_excess_loss(self, other: CrossValidationResult) -> Interval:
        """This result's loss minus that of `other`, on the rows that both tested.

        There are always such rows, since every split but the one by time tests all rows.
        """
        excess = (self.losses - other.losses).dropna()
        return self.estimate_mean(excess, excess.index)

    def is_significantly_worse(self, other: CrossValidationResult) -> bool:
        """Whether this split has a significantly and materially higher loss than `other`."""
        excess = self.estimate_excess_loss(other)
        return excess.low > 0 and excess.mean > _MIN_SPLIT_EFFECT * self.loss_scale

    def compare_with_baseline(self, baseline: CrossValidationResult) -> Comparison:
        """How the loss of `baseline` compares with this result's."""
        excess = baseline.estimate_excess_loss(self)
        if abs(excess.mean) >= MIN_EFFECT * self.loss_scale and not excess.low <= 0 <= excess.high:
            return "worse" if excess.mean > 0 else "better"
        if abs(excess.mean) <= _MAX_SIMILAR_EXCESS * min(
            self.losses.mean(), baseline.losses.mean()
        ):
            return "similar"
        return "perhaps worse" if excess.mean > 0 else "perhaps better"


@dataclass(frozen=True)
class Evaluation:
    """One estimator's results on every split of a plan."""

    conservative: CrossValidationResult  # the result to report
    optimistic: list[CrossValidationResult]  # significantly better, but for easier use cases
    others: list[CrossValidationResult]


@suppress_fit_warnings()
def cross_validate(
    plan: EvaluationPlan, trials: list[tuple[Any, Split, int | None]]
) -> list[CrossValidationResult]:
    """One result for each trial: an estimator, a split, and a limit on the training rows.

    All trials share one job queue, since five folds alone would leave a core idle.
    """
    task = plan.task

    def fit_fold(estimator: Any, split: Split, max_rows: int | None, fold: int) -> tuple:
        train, test = split.folds[fold]
        if max_rows is not None and len(train) > max_rows:
            rng = np.random.default_rng(fold)
            train = train[stratified_sample(plan.strata[train], max_rows, rng, at_least=2)]
        features = plan.get_features(split)
        X, y = features.iloc[train], pd.Series(plan.y[train], dtype=task.target_dtype)
        model = clone(estimator if y.nunique() > 1 else task.dummy_estimator)
        if split.inner_groups is not None and has_fit_parameter(model, "groups"):
            model.fit(X, y, groups=split.inner_groups[train])
        else:
            model.fit(X, y)
        return model, test, task.predict(model, features.iloc[test])

    jobs = [(*trial, fold) for trial in trials for fold in range(len(trial[1].folds))]
    # Only the training targets are winsorised: every prediction is scored on the unaltered one.
    warnings.simplefilter("ignore", OutlierWarning)
    outputs = iter(run_jobs(fit_fold, jobs, -1, "Folds"))
    results = []
    for _, split, _ in trials:
        models, tests, predictions = zip(*[next(outputs) for _ in split.folds], strict=True)
        rows, predictions = np.concatenate(tests), np.concatenate(predictions)
        results.append(CrossValidationResult(plan, split, list(models), rows, predictions))
    return results


def evaluate_splits(estimator: Any, plan: EvaluationPlan) -> Evaluation:
    """Select the worst required split, unless another is significantly worse than that."""
    results = cross_validate(plan, [(estimator, split, None) for split in plan.splits])
    shuffled = results[-1]

    def compute_excess_loss(result: CrossValidationResult) -> float:
        return result.estimate_excess_loss(shuffled).mean

    required = max((r for r in results if r.split.is_required), key=compute_excess_loss)
    worse = [result for result in results[:-1] if result.is_significantly_worse(required)]
    conservative = max(worse, key=compute_excess_loss, default=required)
    candidates = [result for result in results if result.split.is_required or result is shuffled]
    optimistic = [result for result in candidates if conservative.is_significantly_worse(result)]
    others = [result for result in results if result not in (conservative, *optimistic)]
    return Evaluation(conservative, optimistic, others)
