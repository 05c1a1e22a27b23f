"""Compute trained members' decision values on new samples, in blocks."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from svmens._svm.member import Member, group_by_metric_and_kernel
from svmens._svm.solutions import Hyperplane, Solution, collapse_linear
from svmens._utils.memory import get_values_per_row, iter_blocks
from svmens._utils.parallel import get_thread_count, map_in_threads
from svmens._utils.thread_limits import limit_native_threads
from svmens._utils.user_kernels import get_tile_size

type Transform = Callable[[Any], Any]  # from encoded samples to features
type _Index = np.ndarray | slice

BLOCK_ROWS = 4096  # in one prediction task

_FEATURES_PER_BLOCK = 2**19
_KERNEL_VALUES_PER_BLOCK = 2**17  # small enough for the CPU cache
_MAX_BLOCK_VALUES = 2**23  # of scores, or of decision values: one for each pair of classes
_MIN_BLOCK_ROWS = 32


@dataclass(frozen=True)
class _MetricGroup:
    """Members whose kernels share a metric, which is prepared for all their support vectors."""

    metric: Callable[[Any], np.ndarray]
    members: list[tuple[Member, Any, _Index]]  # with its solution, and its rows of the metric
    block_rows: int
    dtype: type

    def compute_decision_values(self, features: Any) -> dict[Member, np.ndarray]:
        blocks = []
        for rows in iter_blocks(features.shape[0], 1, self.block_rows):
            metric_values = self.metric(features[rows]).astype(self.dtype, copy=False)
            blocks.append(
                [
                    solution.compute_decision_values(member.formula(metric_values[support]))
                    for member, solution, support in self.members
                ]
            )
        by_member = zip(self.members, zip(*blocks, strict=True), strict=True)
        return {member: np.concatenate(values, axis=-1) for (member, *_), values in by_member}


@dataclass(frozen=True)
class Predictor:
    """Trained members that share a transform. Of the training samples, only support is kept."""

    solutions: Mapping[Member, Solution]
    transform: Transform
    planes: dict[Member, Hyperplane]
    metric_groups: list[_MetricGroup]
    block_rows: int

    def compute_scores(
        self, X: Any, score: Callable[[Any, np.ndarray], np.ndarray]
    ) -> dict[Member, np.ndarray]:
        """Each member's `score(solution, decision_values)`, of shape (classes, samples)."""
        scores: dict[Member, list[np.ndarray]] = {member: [] for member in self.solutions}
        for rows in iter_blocks(X.shape[0], 1, self.block_rows):
            features = self.transform(X[rows])
            values = {
                m: plane.compute_decision_values(features) for m, plane in self.planes.items()
            }
            for group in self.metric_groups:
                values |= group.compute_decision_values(features)
            for member, solution in self.solutions.items():
                scores[member].append(score(solution, values[member]))
        return {member: np.concatenate(blocks, axis=-1) for member, blocks in scores.items()}


def map_blocks(
    function: Callable[[Any], np.ndarray],
    X: Any,
    scores_per_row: int,
    n_jobs: int | None,
    max_rows: int = BLOCK_ROWS,
) -> np.ndarray:
    """`function(X)`, computed in blocks of rows so that the working memory is bounded."""
    block_rows = min(max_rows, _MAX_BLOCK_VALUES // (scores_per_row + get_values_per_row(X)))
    blocks = [X[block] for block in iter_blocks(X.shape[0], 1, block_rows)]
    if len(blocks) == 1:  # for a few rows, starting a thread would take longest
        with limit_native_threads():
            return function(X)
    return np.concatenate(map_in_threads(function, blocks, get_thread_count(n_jobs), "Predicting"))


def build_predictor(
    solutions: Mapping[Member, Solution], transform: Transform, X: Any, dtype: type = np.float64
) -> Predictor:
    """`X` holds the encoded samples that the members were trained on."""
    planes = {m: s for m, s in solutions.items() if isinstance(s, Hyperplane)}
    expansions = {m: s for m, s in solutions.items() if not isinstance(s, Hyperplane)}
    support = _merge_supports(expansions.values())
    if not len(support):  # one sample is needed for the features' width
        support = np.array([0])
    vectors = transform(X[support])
    for member, solution in list(expansions.items()):
        # Weights for every pair of many classes would outnumber the support vectors.
        is_smaller = solution.bias.size < len(solution.support) and isinstance(vectors, np.ndarray)
        if member.kernel == "linear" and is_smaller:
            member_vectors = vectors[_locate(solution.support, support)]
            planes[member] = collapse_linear(expansions.pop(member), member_vectors)

    has_callable = any(callable(member.kernel) for member in solutions)
    min_rows = get_tile_size(vectors) if has_callable else _MIN_BLOCK_ROWS
    groups = []
    for same_metric in group_by_metric_and_kernel(expansions):
        metric_expansions = {member: expansions[member] for member in chain(*same_metric)}
        groups.append(_build_metric_group(metric_expansions, support, vectors, min_rows, dtype))

    decision_count = sum(solution.bias.size for solution in solutions.values())
    width = get_values_per_row(vectors) + get_values_per_row(X) + decision_count
    block_rows = min(
        max(min_rows, _FEATURES_PER_BLOCK // width), _MAX_BLOCK_VALUES // decision_count
    )
    return Predictor(solutions, transform, planes, groups, block_rows)


def _build_metric_group(
    solutions: dict[Member, Any], indices: np.ndarray, vectors: Any, min_rows: int, dtype: type
) -> _MetricGroup:
    """`vectors` holds the features of the training samples `indices`, a superset of the support."""
    support = _merge_supports(solutions.values())
    metric = next(iter(solutions)).formula.prepare(vectors[_locate(support, indices)])
    members = [
        (m, solution, _locate(solution.support, support)) for m, solution in solutions.items()
    ]
    block_rows = max(min_rows, _KERNEL_VALUES_PER_BLOCK // max(1, len(support)))
    return _MetricGroup(metric, members, block_rows, dtype)


def _merge_supports(solutions: Iterable[Any]) -> np.ndarray:
    """The ascending indices of the samples that support any of the solutions."""
    indices = np.concatenate([np.empty(0, int), *(solution.support for solution in solutions)])
    return np.flatnonzero(np.bincount(indices))


def _locate(subset: np.ndarray, superset: np.ndarray) -> _Index:
    """An index of `subset` within `superset`; a slice, which copies nothing, if they are equal."""
    return slice(None) if len(subset) == len(superset) else np.searchsorted(superset, subset)
