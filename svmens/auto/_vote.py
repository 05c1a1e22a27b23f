"""From a training set to a weighted vote, and from new samples to that vote's scores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from svmens._svm.gram_matrix import BufferPool
from svmens._svm.inputs import InputHandler
from svmens._svm.libsvm import estimate_solver_bytes
from svmens._svm.prediction import BLOCK_ROWS
from svmens._utils.arguments import KernelSpec
from svmens._utils.memory import get_values_per_row, iter_blocks, limit_workers_by_memory
from svmens._utils.parallel import get_thread_count
from svmens.auto._basis import APPROXIMATE_BASIS_SIZE
from svmens.auto._imputation import DRAW_COUNT, MAX_IMPUTED_VALUES, Imputer, fit_imputer
from svmens.auto._partitioned import MAX_PRIMAL_VALUES
from svmens.auto._plan import plan_fit
from svmens.auto._selection import FitContext, Selection, compute_scores
from svmens.auto._stacking import Scores
from svmens.auto._target_encoding import TargetEncoder, fit_target_encoder
from svmens.auto._task import TrainingSet


@dataclass(frozen=True)
class VoteSettings:
    """The estimator's parameters, and its input handling."""

    handler: InputHandler
    kernels: list[KernelSpec]  # empty unless the user gave some
    seed: int
    n_jobs: int | None
    scale: str = "standard"


@dataclass(frozen=True)
class Vote:
    """The selected members with their weights, and the encoding that they were trained on."""

    selection: Selection
    target_encoder: TargetEncoder
    imputer: Imputer | None
    cv_scores: list[float]  # of each member

    def compute_candidate_scores(self, X: Any) -> Scores:
        return compute_scores(self.selection.scorers, self.target_encoder.transform(X))

    def assign_partitions(self, X: Any) -> np.ndarray:
        if self.selection.partitions is None:
            return np.zeros(X.shape[0], dtype=int)
        return self.selection.partitions.assign(self.target_encoder.transform(X))

    def reduce_draws(self, X: Any, reduce: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """`reduce(votes)`, with a column per sample. Votes have shape (outputs, draws, samples).

        A complete sample has one draw. An incomplete one has a draw for each imputation.
        """
        combine = self.selection.stack.combine
        results = reduce(combine(self.compute_candidate_scores(X))[:, None])
        if self.imputer is None:
            return results
        incomplete = self.imputer.find_incomplete(X)
        max_values = min(max(len(X), BLOCK_ROWS) * X.shape[1], MAX_IMPUTED_VALUES)
        for block in iter_blocks(len(incomplete), DRAW_COUNT * X.shape[1], max_values):
            rows = incomplete[block]
            imputed = self.imputer.impute(X[rows]).reshape(-1, X.shape[1])
            votes = combine(self.compute_candidate_scores(imputed))
            results[:, rows] = reduce(votes.reshape(-1, DRAW_COUNT, len(rows)))
        return results


def fit_vote(
    data: TrainingSet, groups: np.ndarray, settings: VoteSettings
) -> tuple[Vote, np.ndarray, np.ndarray]:
    """Select, weight and train the members. Also return the held-out vote, and its targets."""
    rng, imputer, category_counts = np.random.default_rng(settings.seed), None, {}
    if encoder := settings.handler.encoder:
        category_counts = {column: len(codes) for column, codes in encoder.categories.items()}
        imputer = fit_imputer(data.X, list(category_counts), rng)
    target_encoder, data = fit_target_encoder(data, category_counts, groups, rng)
    plan = plan_fit(settings.handler, data, settings.kernels, settings.scale)
    requested = get_thread_count(settings.n_jobs)
    thread_count = _limit_threads(requested, data, plan.feature_count, plan.gram_size)
    n_jobs = settings.n_jobs if thread_count == requested else thread_count
    context = FitContext(
        plan.transform_fitters, plan.feature_count, BufferPool(), rng, thread_count, n_jobs
    )
    selection, scores, validation = plan.fit(data, groups, context)
    cv_scores = [data.task.evaluate(scores[c], validation) for c in selection.members]
    vote = Vote(selection, target_encoder, imputer, cv_scores)
    return vote, selection.stack.combine(scores), validation.y


def _limit_threads(requested: int, data: TrainingSet, feature_count: int, gram_size: int) -> int:
    """How many threads fit in memory. Raises TableTooLarge if none does."""
    n, strata = len(data), len(data.stratum_weights)
    stored_metric_bytes, feature_copy_bytes = 8 * gram_size**2, 64 * gram_size * feature_count
    screening_score_bytes = 500 * strata * gram_size
    basis_bytes = 8 * min(n * (feature_count + APPROXIMATE_BASIS_SIZE), MAX_PRIMAL_VALUES)
    # For each sample: three copies of it, its dual coefficients, and its entries in the shards.
    sample_bytes = 24 * get_values_per_row(data.X) + 32 * min(strata, 50) + 200 + feature_count
    return limit_workers_by_memory(
        requested,
        bytes_per_worker=estimate_solver_bytes(gram_size)
        + stored_metric_bytes
        + feature_copy_bytes,
        shared_bytes=screening_score_bytes + basis_bytes + n * sample_bytes,
        subject=f"A table of {n:,} rows and {feature_count:,} features",
        hint="Use fewer rows or columns.",
    )
