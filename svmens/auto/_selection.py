"""Candidate screening: cross-validate the candidates, and drop most after the first fold."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from svmens._svm.gram_matrix import BufferPool
from svmens._svm.member import Member
from svmens._svm.solutions import warn_if_unconverged
from svmens._utils.parallel import map_in_threads
from svmens.auto._candidates import Candidate
from svmens.auto._partitions import Partitions
from svmens.auto._stacking import Scores, Stack, fit_stack
from svmens.auto._task import TrainingSet
from svmens.auto._training import MemberGroup, TrainedGroup, fit_member_group, group_by_view

SCREENING_FOLDS = 3

_SHORTLIST_SIZE = 9
_SCREENING_PENALTY = 10  # above the final vote's, to spread weight over all useful candidates


class Scorer(Protocol):
    """Trained members: on a whole table, or on its partitions."""

    def compute_scores(self, X: Any) -> Scores: ...


class Selection(NamedTuple):
    """The result of a fit."""

    screening: Stack  # the weights after the first fold
    shortlist: list[Candidate]
    stack: Stack
    members: dict[Candidate, Member]
    scorers: Sequence[Scorer]
    partitions: Partitions | None = None


def compute_scores(scorers: Iterable[Scorer], X: Any) -> Scores:
    return {c: scores for scorer in scorers for c, scores in scorer.compute_scores(X).items()}


@dataclass(frozen=True)
class FitContext:
    """What all steps of one fit share."""

    transform_fitters: dict[str, Callable]  # by view
    feature_count: int
    buffers: BufferPool
    rng: np.random.Generator
    thread_count: int
    n_jobs: int | None  # for partitions, which joblib may send to other machines

    def fit_member_groups(
        self, candidates: Iterable[Candidate], data: TrainingSet
    ) -> list[MemberGroup]:
        return map_in_threads(
            lambda same_view: fit_member_group(same_view, self.transform_fitters, data),
            group_by_view(candidates),
            self.thread_count,
            "Fitting transforms",
        )

    def train_member_groups(
        self, member_groups: list[MemberGroup], data: TrainingSet
    ) -> list[TrainedGroup]:
        trained = map_in_threads(
            lambda group: group.train(data, self.buffers),
            member_groups,
            self.thread_count,
            "Training",
        )
        warn_if_unconverged(item for group in trained for item in group.predictor.solutions.items())
        return trained

    def score_splits(
        self, candidates: list[Candidate], splits: list[tuple[TrainingSet, Any]]
    ) -> list[Scores]:
        """The candidates' scores on each split, given as (training set, validation samples)."""

        def score_split(task: tuple[list[Candidate], int]) -> Scores:
            same_view, index = task
            training, X = splits[index]
            # Transforms use the targets, so each split fits its own.
            group = fit_member_group(same_view, self.transform_fitters, training)
            return group.train(training, self.buffers).compute_scores(X)

        tasks = [(group, i) for group in group_by_view(candidates) for i in range(len(splits))]
        results = map_in_threads(score_split, tasks, self.thread_count, "Selecting members")
        scores: list[Scores] = [{} for _ in splits]
        for (_, index), result in zip(tasks, results, strict=True):
            scores[index] |= result
        return scores


def screen_candidates(
    candidates: list[Candidate], training: TrainingSet, validation: TrainingSet, context: FitContext
) -> tuple[Scores, Stack]:
    """All candidates' scores on one split, and the weights that they would get from it."""
    (scores,) = context.score_splits(candidates, [(training, validation.X)])
    return scores, fit_stack(scores, validation, _SCREENING_PENALTY)


def cross_validate_shortlist(
    candidates: list[Candidate],
    data: TrainingSet,
    folds: np.ndarray,
    context: FitContext,
    prior: Candidate | None,
) -> tuple[Scores, Stack]:
    """The shortlist's out-of-fold scores on all samples, and the weights after the first fold."""
    first, *others = masks = [folds == fold for fold in np.unique(folds)]
    first_scores, screening = screen_candidates(candidates, data[~first], data[first], context)
    kept = [prior, *screening.get_top_candidates(_SHORTLIST_SIZE)]
    shortlist = [candidate for candidate in first_scores if candidate in kept]
    other_scores = context.score_splits(shortlist, [(data[~mask], data.X[mask]) for mask in others])

    scores = {c: np.empty((len(first_scores[c]), len(data))) for c in shortlist}
    for mask, fold_scores in zip(masks, [first_scores, *other_scores], strict=True):
        for candidate in shortlist:
            scores[candidate][:, mask] = fold_scores[candidate]
    return scores, screening


def ignore_single_fold_strata(data: TrainingSet, folds: np.ndarray) -> TrainingSet:
    """Set the weight to 0 for strata that occur in only one fold, and so were never trained on."""
    is_in_fold = np.zeros((len(data.stratum_weights), SCREENING_FOLDS), bool)
    is_in_fold[data.strata, folds] = True
    is_seen = is_in_fold.sum(axis=1) > 1
    if is_seen.sum() < 2:
        return data
    return replace(data, stratum_weights=data.stratum_weights * is_seen)
