"""Partition a large table, and select the kernel members that are worth training on each part."""

from typing import NamedTuple

import numpy as np

from svmens._utils.parallel import map_in_threads, run_interruptibly
from svmens.auto._candidates import Candidate
from svmens.auto._partitions import MAX_GRAM_SAMPLES, Partitions, Shard, fit_partitions
from svmens.auto._selection import FitContext, compute_scores
from svmens.auto._stacking import Scores, fit_stack
from svmens.auto._task import TrainingSet
from svmens.auto._training import MemberGroup, TrainedGroup, select_members

_PARTITION_COUNT = 8  # if the task's range of partition sizes allows it
_MAX_LOCAL_MEMBERS = 3
_MAX_SHARD_SAMPLES = 88_000  # summed over the members, so a larger table gets fewer of them
_MIN_LOCAL_GAIN = 0.008  # of the loss on local subsamples; whole partitions gain more
_NOISE_SAMPLES = 10  # a gain of this many samples' loss may be chance


class LocalSelection(NamedTuple):
    member_groups: list[MemberGroup]  # none if the linear members are as good alone
    partitions: Partitions
    shards: list[Shard]


def select_local_members(
    shortlist: list[Candidate],
    linear_members: list[TrainedGroup],
    training: TrainingSet,
    data: TrainingSet,
    is_validation: np.ndarray,
    context: FitContext,
) -> LocalSelection:
    """Try `shortlist` on neighbourhoods of `data`, which are as dense as a partition.

    The transforms are fitted to `training`, which has none of the validation samples.
    """
    rng = context.rng
    member_groups = context.fit_member_groups(
        shortlist, training.subsample(MAX_GRAM_SAMPLES, rng)[0]
    )
    size = int(np.clip(len(data) // _PARTITION_COUNT, *data.task.partition_size_range))
    partitions = run_interruptibly(
        "Partitioning", fit_partitions, member_groups[0].transform, data.X, size, rng
    )
    shards = run_interruptibly("Partitioning", partitions.build_shards, data.X)
    useful = [] if linear_members else shortlist[:1]  # if every partition holds one class
    if subsamples := partitions.draw_local_subsamples(data, is_validation, shards, rng):
        useful = _try_locally(
            member_groups, shortlist, linear_members, subsamples, data, is_validation, context
        )
    # With high overlap there are twice as many shards, and their blend is an ensemble already.
    min_count = 1 if partitions.has_high_overlap else 2
    count = np.clip(_MAX_SHARD_SAMPLES // (size * len(shards)), min_count, _MAX_LOCAL_MEMBERS)
    return LocalSelection(select_members(member_groups, useful[:count]), partitions, shards)


def _try_locally(
    member_groups: list[MemberGroup],
    shortlist: list[Candidate],
    linear_members: list[TrainedGroup],
    subsamples: list[np.ndarray],
    data: TrainingSet,
    is_validation: np.ndarray,
    context: FitContext,
) -> list[Candidate]:
    """The candidates that improve on the linear members in these subsamples, the best first."""

    def score_subsample(task: tuple[MemberGroup, np.ndarray]) -> Scores:
        group, rows = task
        trained = group.train(data[rows[~is_validation[rows]]], context.buffers)
        return trained.compute_scores(data.X[rows[is_validation[rows]]])

    validation = data[np.concatenate([rows[is_validation[rows]] for rows in subsamples])]
    scores = compute_scores(linear_members, validation.X)
    min_gain = max(_MIN_LOCAL_GAIN, _NOISE_SAMPLES / len(validation))
    max_loss = (1 - min_gain) * fit_stack(scores, validation).loss if scores else np.inf
    # Most tables gain nothing from local SVMs, and two candidates are enough to tell.
    for candidates in ([shortlist[0], shortlist[-1]], shortlist[1:-1]):
        tasks = [
            (group, rows)
            for group in select_members(member_groups, candidates)
            for rows in subsamples
        ]
        results = map_in_threads(score_subsample, tasks, context.thread_count, "Selecting members")
        scores |= {c: np.hstack([r[c] for r in results if c in r]) for c in candidates}
        stack = fit_stack(scores, validation)
        if stack.loss > max_loss:
            return []
    return [candidate for candidate in stack.get_top_candidates() if candidate in shortlist]
