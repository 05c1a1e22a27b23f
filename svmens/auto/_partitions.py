"""Divide a large table into overlapping partitions, to bound the size of every Gram matrix."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy import sparse

from svmens._svm.prediction import Transform
from svmens._utils.memory import iter_blocks
from svmens._utils.pairwise import SquaredDistances
from svmens.auto._task import TrainingSet

MAX_GRAM_SAMPLES = 4000  # a table of this size is not partitioned, and no shard is larger

# Relative to a partition's mean size: a shard's usual and largest size, and its least overlap.
_SHARD_RATIO = 1.5
_MAX_SHARD_RATIO = 2
_MIN_OVERLAP_RATIO = 0.25
_PROBE_SAMPLES = 2000
_NEAREST_PARTITIONS = 5  # that a sample can belong to or be scored by
_HIGH_OVERLAP_RATIO = 5  # of the nearest-neighbour distance to the median distance from a border
_K_MEANS_SUBSAMPLING = 10
_K_MEANS_ITERATIONS = 8
_MIN_CLUSTER_SIZE = 10

_LOCAL_SUBSAMPLE_COUNT = 4
_LOCAL_SUBSAMPLE_RATIO = 0.75
_ATTEMPTS_PER_SUBSAMPLE = 4  # since one with a single class is useless
_SHARDS_PER_SUBSAMPLE = 32  # on a very large table, so that the trial stays a small part of the fit

type Shard = tuple[int, np.ndarray]  # a partition, and the ascending indices of samples to train on


@dataclass(frozen=True)
class Partitions:
    """k-means centres in one feature space. A sample belongs to the nearest centre's partition."""

    transform: Transform
    centers: np.ndarray
    size: int  # samples in a partition, on average; half as many with high overlap
    squared_radius: float  # the mean squared distance to a nearest neighbour
    has_high_overlap: bool

    def __len__(self) -> int:
        return len(self.centers)

    def assign(self, X: np.ndarray) -> np.ndarray:
        return self._find_nearest(X)[0][:, 0]

    def build_shards(self, X: np.ndarray) -> list[Shard]:
        """The training samples of each partition. Every sample is in at least one shard.

        An oversized partition, say of duplicates, gets several shards. Its samples go to them in
        turn, and since samples are sorted by stratum, each shard is stratified.
        """
        nearest, excess = self._find_nearest(X)
        min_overlap, shards = int(_MIN_OVERLAP_RATIO * self.size), []
        for partition, (rows, ranks) in enumerate(_group_by_partition(nearest, len(self))):
            inside, is_near = rows[ranks == 0], ranks > 0
            order = np.argsort(excess[rows[is_near], ranks[is_near]], kind="stable")
            neighbors = rows[is_near][order]
            count = max(1, ceil(len(inside) / (_MAX_SHARD_RATIO * self.size - min_overlap)))
            for part in (inside[offset::count] for offset in range(count)):
                neighbor_count = max(int(_SHARD_RATIO * self.size) - len(part), min_overlap)
                shards.append((partition, np.sort(np.r_[part, neighbors[:neighbor_count]])))
        return shards

    def draw_local_subsamples(
        self,
        data: TrainingSet,
        is_validation: np.ndarray,
        shards: list[Shard],
        rng: np.random.Generator,
    ) -> list[np.ndarray]:
        """Indices of a few neighbourhoods, as dense as the table, on which to try members.

        Each is centred on a validation sample, from the strata in turn, the rarest first. With high
        overlap the partitions are alike, so one large neighbourhood is better than several small.
        """
        count, size = _LOCAL_SUBSAMPLE_COUNT, int(_LOCAL_SUBSAMPLE_RATIO * self.size)
        if self.has_high_overlap:
            count, size = 1, int(_SHARD_RATIO * self.size)
        count = max(min(count, len(data) // size), len(shards) // _SHARDS_PER_SUBSAMPLE)
        strata = np.unique(data.strata[is_validation])[::-1]
        subsamples = []
        for stratum in np.resize(strata, _ATTEMPTS_PER_SUBSAMPLE * count):
            center = data.X[[rng.choice(np.flatnonzero(is_validation & (data.strata == stratum)))]]
            partition = self.assign(center)[0]
            rows = next(rows for owner, rows in shards if owner == partition)
            distances = np.linalg.norm(
                self.transform(data.X[rows]) - self.transform(center), axis=1
            )
            # Ties are broken at random, since the order of the samples follows the stratum.
            rows = np.sort(rows[np.lexsort([rng.random(len(rows)), distances])[:size]])
            training_strata = np.unique(data.strata[rows[~is_validation[rows]]])
            if is_validation[rows].any() and len(training_strata) > 1:
                subsamples.append(rows)
            if len(subsamples) == count:
                break
        return subsamples

    def compute_blend_weights(self, X: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each partition, the samples that it scores and its weight for each of them.

        A weight decays to zero with the distance from the partition, so the blend is continuous.
        """
        nearest, excess = self._find_nearest(X)
        cutoff = np.minimum(excess[:, -1:], 2 * self.squared_radius)
        weights = np.maximum(1 - excess / np.maximum(cutoff, 1e-12), 0)
        weights /= weights.sum(axis=1, keepdims=True)
        nearest[weights == 0] = len(self)
        groups = _group_by_partition(nearest, len(self))
        return [(rows, weights[rows, ranks]) for rows, ranks in groups]

    def _find_nearest(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each sample's nearest partitions, and their squared distances in excess of the first."""
        results = [
            _find_neighbors(self.centers, self.transform(X[block]), _NEAREST_PARTITIONS)
            for block in iter_blocks(len(X), X.shape[1] + self.centers.shape[1], 2**20)
        ]
        nearest, distances = map(np.concatenate, zip(*results, strict=True))
        return nearest, distances - distances[:, :1]


def fit_partitions(
    transform: Transform, X: np.ndarray, size: int, rng: np.random.Generator
) -> Partitions:
    shuffled = rng.permutation(len(X))
    probes = transform(X[shuffled[:_PROBE_SAMPLES]])
    points = transform(X[shuffled[: len(X) // _K_MEANS_SUBSAMPLING]])
    squared_radius = float(_find_neighbors(probes, probes, 2)[1][:, 1].mean())
    centers = _fit_k_means(points, ceil(len(X) / size))
    # In many dimensions nearly every sample is near a border, so partitions must overlap more.
    distances = _find_neighbors(centers, probes, 2)[1]
    border_distance = np.median(distances[:, -1] - distances[:, 0])
    has_high_overlap = bool(squared_radius > _HIGH_OVERLAP_RATIO * border_distance)
    if has_high_overlap:
        centers = _fit_k_means(points, ceil(2 * len(X) / size))
    return Partitions(transform, centers, size, squared_radius, has_high_overlap)


def _fit_k_means(points: np.ndarray, cluster_count: int) -> np.ndarray:
    """Lloyd's algorithm from shuffled points. That start follows the density, which evens sizes.

    Unlike scikit-learn's KMeans, this drops a small cluster instead of moving it to an outlier.
    """
    centers = points[:cluster_count]
    for _ in range(_K_MEANS_ITERATIONS):
        labels = _find_neighbors(centers, points, 1)[0][:, 0]
        membership = sparse.csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
        sizes = membership.sum(axis=1)
        is_kept = sizes >= min(_MIN_CLUSTER_SIZE, sizes.max())
        centers = (membership @ points)[is_kept] / sizes[is_kept, None]
    return centers


def _find_neighbors(
    centers: np.ndarray, points: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each point's nearest centres, nearest first, and its squared distances to them."""
    count = min(count, len(centers))
    nearest, distances = np.empty((len(points), count), np.int32), np.empty((len(points), count))
    metric = SquaredDistances(centers)
    for block in iter_blocks(len(points), len(centers), min_rows=64):
        remaining = metric(points[block]).T.copy()
        rows = np.arange(len(remaining))
        for rank in range(count):
            nearest[block, rank] = best = remaining.argmin(axis=1)
            distances[block, rank] = remaining[rows, best]
            remaining[rows, best] = np.inf
    return nearest, distances


def _group_by_partition(nearest: np.ndarray, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each partition, the (rows, columns) at which it occurs in `nearest`."""
    order = np.argsort(nearest.ravel(), kind="stable")
    ends = np.cumsum(np.bincount(nearest.ravel(), minlength=count))
    return [np.divmod(indices, nearest.shape[1]) for indices in np.split(order, ends)[:count]]
