"""What differs between classification and regression: targets, losses and scores."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from svmens._preprocessing.outliers import find_vector_outliers
from svmens._svm.gram_matrix import GramMatrix
from svmens._svm.libsvm import solve_classification, solve_regression
from svmens._svm.solutions import OneVersusOne, Solution
from svmens.auto import _candidates
from svmens.auto._vote_losses import VoteFit, minimize_log_loss, minimize_squared_error
from svmens.validation import stratified_sample

SCORE_LIMIT = 1.5  # decision values are clipped to ±this, so that no member dominates the sum

_SOFTPLUS_SCALE = 0.16  # twice the probability below which `_to_log_probability` saturates
# Looser than LIBSVM's 0.001, which saves iterations and hardly changes a vote.
_CLASSIFICATION_TOLERANCE = 0.2
_REGRESSION_TOLERANCE = 0.05
_MIN_STRATUM_DIVISOR = 8  # a rare stratum gets up to an eighth of a subsample


class RuleTrees(NamedTuple):
    """The boosted trees that propose the rule features."""

    tree_count: int
    leaves: int
    learning_rate: float
    sample_count: int  # for each tree
    column_fraction: float  # for each split


@dataclass(frozen=True)
class TrainingSet:
    """Samples with their targets, sorted by stratum."""

    X: Any  # encoded, of shape (n, columns)
    y: np.ndarray  # (n,) class codes, where 0 is the largest class; or standardised values
    strata: np.ndarray  # (n,) what folds and subsamples balance: classes, or quantile bins of y
    stratum_weights: np.ndarray
    task: Classification | Regression

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: np.ndarray | slice) -> TrainingSet:
        """A subset, by a mask or by ascending indices."""
        return replace(self, X=self.X[rows], y=self.y[rows], strata=self.strata[rows])

    @property
    def sample_weight(self) -> np.ndarray:
        """Each sample's weight; 1 on average."""
        weights = self.stratum_weights[self.strata]
        return weights / weights.mean()

    @property
    def targets(self) -> np.ndarray:
        """What a squared loss is fitted to, of shape (n, outputs)."""
        return self.task.encode_targets(self.y)

    def subsample(self, size: int, rng: np.random.Generator) -> tuple[TrainingSet, np.ndarray]:
        """A subsample and its indices. Rare strata are oversampled, and weighted down to match."""
        indices = np.sort(stratified_sample(self.strata, size, rng, size // _MIN_STRATUM_DIVISOR))
        subset, count = self[indices], len(self.stratum_weights)
        before, after = (np.bincount(s.strata, minlength=count) / len(s) for s in (self, subset))
        factors = np.divide(before, after, out=np.ones(count), where=after > 0)
        return replace(subset, stratum_weights=self.stratum_weights * factors), indices


@dataclass(frozen=True)
class Classification:
    """A member gives each class a score; the weighted sum is a log probability up to a shift."""

    output_count: int  # the number of classes

    candidates = _candidates.CLASSIFICATION_CANDIDATES
    sparse_candidates = _candidates.SPARSE_CLASSIFICATION_CANDIDATES
    penalty_grid = _candidates.CLASSIFICATION_PENALTIES
    primal_candidates = _candidates.list_primal_candidates(
        _candidates.SQUARED_HINGE, piecewise_C=0.1, rule_Cs=[0.1]
    )
    rule_trees = RuleTrees(
        tree_count=80, leaves=8, learning_rate=0.15, sample_count=3000, column_fraction=1.0
    )
    partition_size_range = 1200, 2000
    min_kernel_gain = 0.004  # of the loss, for which a kernel member is worth its time

    def encode_targets(self, y: np.ndarray, max_outputs: int | None = None) -> np.ndarray:
        """+1 for the class and −1 for the rest, per class. Two classes need only one column."""
        classes = np.arange(1 if self.output_count == 2 else self.output_count)[:max_outputs]
        return np.where(y[:, None] == classes, 1.0, -1.0)

    def refine_strata(self, data: TrainingSet) -> np.ndarray:
        return data.strata

    def compute_residuals(self, targets: np.ndarray, f: np.ndarray) -> np.ndarray:
        """The squared hinge's negative gradient, which is zero beyond the margin."""
        return targets * np.maximum(1 - targets * f, 0)

    def solve_with_libsvm(self, gram: GramMatrix, data: TrainingSet, C: float) -> Solution:
        return solve_classification(
            gram, data.y, C, data.stratum_weights, _CLASSIFICATION_TOLERANCE
        )

    def convert_to_scores(self, solution: Any, values: np.ndarray) -> np.ndarray:
        """From a member's decision values to its scores, of shape (classes, samples)."""
        if isinstance(solution, OneVersusOne):
            # A class scores its worst pair, so only one that beats all others is above zero.
            scores = np.full((self.output_count, values.shape[-1]), -SCORE_LIMIT)
            np.einsum("iij->ij", values)[:] = SCORE_LIMIT  # the diagonal is no pair
            scores[solution.classes] = values.min(axis=1).clip(min=-SCORE_LIMIT)
            return scores
        if self.output_count > 2:
            return _to_log_probability(values)
        half_difference = (_to_log_probability(values) - _to_log_probability(-values)) / 2
        return np.vstack([half_difference, -half_difference])

    def fit_vote(self, scores: np.ndarray, data: TrainingSet, penalty: float) -> VoteFit:
        return minimize_log_loss(scores, data.y, data.sample_weight, penalty)

    def evaluate(self, scores: np.ndarray, data: TrainingSet) -> float:
        """One member's weighted accuracy."""
        return float(np.average(scores.argmax(axis=0) == data.y, weights=data.sample_weight))


class Regression:
    """A member's score is its prediction of the standardised target."""

    output_count = 1
    candidates = _candidates.REGRESSION_CANDIDATES
    sparse_candidates = _candidates.SPARSE_REGRESSION_CANDIDATES
    penalty_grid = _candidates.REGRESSION_PENALTIES
    # The noise in a numeric target varies widely, so the rules are tried with two penalties.
    primal_candidates = _candidates.list_primal_candidates(
        _candidates.LEAST_SQUARES, piecewise_C=2, rule_Cs=[0.15, 6]
    )
    rule_trees = RuleTrees(
        tree_count=90, leaves=10, learning_rate=0.2, sample_count=2000, column_fraction=0.6
    )
    # Smaller than for classification: the solver's time is cubic, and R² gains little from more.
    partition_size_range = 1000, 1200
    min_kernel_gain = 0.002

    def encode_targets(self, y: np.ndarray, max_outputs: int | None = None) -> np.ndarray:
        return y[:, None]

    def refine_strata(self, data: TrainingSet) -> np.ndarray:
        """Outliers must lie in different folds, for one to be learned from another."""
        return np.where(find_vector_outliers(data.y), -1, data.strata)

    def compute_residuals(self, targets: np.ndarray, f: np.ndarray) -> np.ndarray:
        return targets - f

    def solve_with_libsvm(self, gram: GramMatrix, data: TrainingSet, C: float) -> Solution:
        return solve_regression(gram, data.y, C, _REGRESSION_TOLERANCE)

    def convert_to_scores(self, solution: Any, values: np.ndarray) -> np.ndarray:
        return values

    def fit_vote(self, scores: np.ndarray, data: TrainingSet, penalty: float) -> VoteFit:
        return minimize_squared_error(scores[:, 0], data.y, penalty)

    def evaluate(self, scores: np.ndarray, data: TrainingSet) -> float:
        """One member's R²."""
        return float(1 - np.square(scores[0] - data.y).mean() / (data.y.var() or 1))


def _to_log_probability(values: np.ndarray) -> np.ndarray:
    """Half the logarithm of 2p, since a squared loss estimates 2p − 1.

    The estimate of p may be negative, so it passes through a softplus. Halved, the result is
    about as large as a hinge member's score.
    """
    twice_p = values.clip(-SCORE_LIMIT, SCORE_LIMIT).astype(np.float32) + 1  # for a faster exp
    softplus = _SOFTPLUS_SCALE * np.log(1 + np.exp(twice_p / _SOFTPLUS_SCALE))
    return np.log(softplus).astype(float) / 2
