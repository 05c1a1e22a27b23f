"""The fit for a large table: linear members on all of it, and kernel members on partitions.

Local SVMs resolve fine detail, but cannot pool a weak trend across the table. So members of both
kinds are tried on validation samples, and those that get a weight are kept.
"""

from collections.abc import Callable
from functools import partial
from math import ceil

import numpy as np

from svmens.auto._basis import APPROXIMATE_BASIS_SIZE
from svmens.auto._candidates import Candidate, list_partition_candidates
from svmens.auto._local_members import train_shards
from svmens.auto._local_selection import select_local_members
from svmens.auto._selection import (
    SCREENING_FOLDS,
    FitContext,
    Scorer,
    Selection,
    compute_scores,
    ignore_single_fold_strata,
    screen_candidates,
)
from svmens.auto._stacking import Scores, select_stack, select_vote
from svmens.auto._task import TrainingSet
from svmens.auto._training import MemberGroup, TrainedGroup, select_members
from svmens.validation import assign_folds

MAX_PRIMAL_VALUES = 60_000_000  # samples times features, for the linear members

_VALIDATION_DIVISOR = 5  # a fifth of the samples is held out to select the members
_BLENDING_SAMPLES = 3000  # of those, about this many fit the weights; the shards never see them
_BLENDING_DIVISOR_RANGE = 10, 30  # but from a tenth to a thirtieth of all
_BLENDING_PENALTY = 0.1  # few members on many samples need little regularisation
_MIN_BLENDING_GROUPS = 30  # on fewer, the weights and the intervals would be mostly noise
_SPLIT_SAMPLES = 1000  # on each side of the split that screens the kernel candidates
_SHORTLIST_SIZE = 4
_MAX_BASIS_SAMPLES = 20_000


def fit_partitioned(
    candidates: list[Candidate],
    primal_candidates: list[Candidate],
    data: TrainingSet,
    groups: np.ndarray,
    context: FitContext,
    prior: Candidate | None = None,
) -> tuple[Selection, Scores, TrainingSet]:
    """Like `fit_global`, but with one validation split where that is sufficient."""
    rng = context.rng

    def draw(samples: TrainingSet, size: int) -> TrainingSet:
        return samples.subsample(size, rng)[0]

    def train_linear(samples: TrainingSet) -> tuple[list[MemberGroup], list[TrainedGroup]]:
        fitted = context.fit_member_groups(primal_candidates, draw(samples, _MAX_BASIS_SAMPLES))
        return fitted, context.train_member_groups(fitted, samples)

    is_validation, is_blending = _split_validation(data, groups, rng)
    # Stratum 0 is the largest class, so this counts a rare class's samples, or else the groups.
    group_count = len(np.unique(groups[is_blending & (data.strata > 0)]))
    is_split_sufficient = group_count >= _MIN_BLENDING_GROUPS
    prior = None if is_split_sufficient or not primal_candidates else prior
    primal_candidates = primal_candidates + ([prior] if prior else [])
    primal_size = MAX_PRIMAL_VALUES // (context.feature_count + APPROXIMATE_BASIS_SIZE)
    training = draw(data[~is_validation], primal_size)

    # 1. Train the linear members, and screen the kernel candidates on a subsample.
    primal, linear_members = train_linear(training)
    split = draw(training, _SPLIT_SAMPLES), draw(data[is_validation], _SPLIT_SAMPLES)
    kernel_candidates = [candidate for candidate in candidates if candidate.kernel != "linear"]
    _, screening = screen_candidates(kernel_candidates, *split, context)
    shortlist = list_partition_candidates(screening.get_top_candidates(_SHORTLIST_SIZE))

    # 2. Keep those that improve on the linear members.
    local, partitions, shards = select_local_members(
        shortlist, linear_members, training, data, is_validation, context
    )

    # 3. Fit the weights to the real blend, which is more accurate than any single local SVM.
    train_local = partial(train_shards, local, partitions, shards, data, context)

    def train_fold(is_held_out: np.ndarray) -> list[Scorer]:
        _, trained = train_linear(draw(data[~is_held_out], primal_size))
        return [*trained, train_local(is_held_out)]

    if is_split_sufficient:
        local_members = train_local(is_blending)
        blending = data[is_blending] if local else draw(data[is_validation], 4 * _BLENDING_SAMPLES)
        scores = compute_scores([*linear_members, local_members], blending.X)
        stack = select_stack(scores, blending, len(scores), _BLENDING_PENALTY)
    else:
        scores, blending = _cross_validate(train_fold, data, groups, rng)
        stack = select_vote(scores, blending, prior)
        kept = select_members(local, stack.weights)
        local_members = train_shards(
            kept, partitions, shards, data, context, np.zeros(len(data), bool)
        )

    # 4. Train the linear members with weight on the validation samples too.
    primal, local = select_members(primal, stack.weights), select_members(local, stack.weights)
    members = {c: member for group in primal + local for c, member in group.members.items()}
    linear_members = context.train_member_groups(primal, draw(data, primal_size))
    selection = Selection(screening, primal_candidates + shortlist, stack, members, linear_members)
    if local:
        scorers = [*linear_members, local_members.select(stack.weights)]
        selection = selection._replace(scorers=scorers, partitions=partitions)
    return selection, scores, blending


def _cross_validate(
    train: Callable[[np.ndarray], list[Scorer]],
    data: TrainingSet,
    groups: np.ndarray,
    rng: np.random.Generator,
) -> tuple[Scores, TrainingSet]:
    """Out-of-fold scores for a subsample of all groups. `train` takes the held-out mask."""
    folds = assign_folds(data.strata, groups, SCREENING_FOLDS, rng)
    subsample, indices = data.subsample(_BLENDING_SAMPLES, rng)
    scores: Scores = {}
    for fold in np.unique(folds[indices]):
        rows = folds[indices] == fold
        for c, values in compute_scores(train(folds == fold), subsample.X[rows]).items():
            scores.setdefault(c, np.zeros((len(values), len(subsample))))[:, rows] = values
    return scores, ignore_single_fold_strata(subsample, folds[indices])


def _split_validation(
    data: TrainingSet, groups: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Masks for the samples that select the members, and for the subset that fits their weights."""
    fold_count = _VALIDATION_DIVISOR * ceil(len(data) / _VALIDATION_DIVISOR / _BLENDING_SAMPLES)
    folds = assign_folds(
        data.strata, groups, int(np.clip(fold_count, *_BLENDING_DIVISOR_RANGE)), rng
    )
    is_blending = folds == 0
    # The shards are never trained on these samples, so no stratum may lie among them alone.
    is_confined = np.bincount(data.strata, is_blending) == np.bincount(data.strata)
    if not is_confined[data.strata[is_blending]].all():
        folds[is_confined[data.strata]] = 1
    return folds % _VALIDATION_DIVISOR == 0, folds == 0
