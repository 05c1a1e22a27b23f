"""Kernel members that are trained on each partition of a large table, and their blend."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from svmens._svm.solutions import warn_if_unconverged
from svmens._utils.jobs import run_jobs
from svmens.auto._candidates import Candidate
from svmens.auto._partitions import Partitions, Shard
from svmens.auto._selection import FitContext
from svmens.auto._stacking import Scores
from svmens.auto._task import TrainingSet
from svmens.auto._training import MemberGroup, Solutions


@dataclass(frozen=True)
class LocalMembers:
    """Kernel members, trained on each shard."""

    partitions: Partitions
    X: np.ndarray  # shared by the shards, which overlap
    shard_counts: np.ndarray  # per partition
    trained: list[tuple[MemberGroup, Shard, Solutions]]

    def select(self, candidates: Collection[Candidate]) -> LocalMembers:
        trained = []
        for group, shard, solutions in self.trained:
            if members := (group := group.select(candidates)).members.values():
                trained.append((group, shard, {member: solutions[member] for member in members}))
        return replace(self, trained=trained)

    def compute_scores(self, X: np.ndarray) -> Scores:
        """Each sample is scored by its nearest partitions, and their scores are blended."""
        blend_weights = self.partitions.compute_blend_weights(X) if self.trained else []
        blend: Scores = {}
        for group, (partition, training_rows), solutions in self.trained:
            rows, weights = blend_weights[partition]
            if not len(rows):
                continue
            trained = group.attach(solutions, self.X[training_rows])
            for candidate, scores in trained.compute_scores(X[rows]).items():
                if candidate not in blend:
                    blend[candidate] = np.zeros((len(scores), len(X)))
                blend[candidate][:, rows] += scores * (weights / self.shard_counts[partition])
        return blend


def train_shards(
    member_groups: list[MemberGroup],
    partitions: Partitions,
    shards: list[Shard],
    data: TrainingSet,
    context: FitContext,
    is_held_out: np.ndarray,
) -> LocalMembers:
    shards = [(owner, kept) for owner, rows in shards if len(kept := rows[~is_held_out[rows]])]
    tasks = [(group, shard) for group in member_groups for shard in shards]
    jobs = ((group, data[rows], context.buffers) for group, (_, rows) in tasks)
    results = run_jobs(MemberGroup.solve, jobs, context.n_jobs, "Training partitions", len(tasks))
    warn_if_unconverged(item for solutions in results for item in solutions.items())
    trained = [(*task, solutions) for task, solutions in zip(tasks, results, strict=True)]
    return LocalMembers(partitions, data.X, np.bincount([owner for owner, _ in shards]), trained)
