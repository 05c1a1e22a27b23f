"""Resolve candidates into members, train them, and score new samples with them."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
from scipy import sparse

from svmens._svm.defaults import compute_mean_squared_distance, estimate_kernel_variance
from svmens._svm.gram_matrix import BufferPool, RowBlock, build_gram_matrix
from svmens._svm.member import Member, round_hyperparameter
from svmens._svm.prediction import Predictor, Transform, build_predictor
from svmens._svm.solutions import Solution
from svmens._svm.training import train_members
from svmens._utils.arguments import KernelSpec
from svmens._utils.grouping import group_by
from svmens._utils.memory import iter_blocks
from svmens.auto._candidates import LEAST_SQUARES, SQUARED_HINGE, Candidate
from svmens.auto._least_squares import solve_dual, solve_primal
from svmens.auto._low_rank import is_smooth, select_centers, solve_low_rank
from svmens.auto._stacking import Scores
from svmens.auto._task import Classification, Regression, TrainingSet
from svmens.kernels import Kernel

_SQUARED_LOSSES = (LEAST_SQUARES, SQUARED_HINGE)
_BASIS_VIEWS = ("ramps", "boxes")
_MAX_SPARSE_DUAL_SAMPLES = 2000  # from here, conjugate gradients on the primal are faster
_TRANSFORM_BLOCK_ROWS = 1024  # few enough for their features to stay in the CPU cache

type Solutions = dict[Member, Solution]


@dataclass(frozen=True)
class MemberGroup:
    """Members that share a fitted transform."""

    view: str
    transform: Transform
    members: dict[Candidate, Member]
    primal: frozenset[Member]  # those that are solved without a Gram matrix
    task: Classification | Regression

    @property
    def dtype(self) -> type:
        """Of kernel values. LIBSVM caches only float32, but a user's kernel may overflow that."""
        return np.float64 if self.view == "raw" else np.float32

    def select(self, candidates: Collection[Candidate]) -> MemberGroup:
        return replace(self, members={c: m for c, m in self.members.items() if c in candidates})

    def solve(self, data: TrainingSet, buffers: BufferPool) -> Solutions:
        if isinstance(data.X, np.ndarray):
            blocks = iter_blocks(len(data), 1, _TRANSFORM_BLOCK_ROWS)
            features = np.concatenate([self.transform(data.X[rows]) for rows in blocks])
        else:
            features = self.transform(data.X)
        smooth = [member for candidate, member in self.members.items() if is_smooth(candidate)]
        centers = select_centers(features) if smooth else np.empty(0, int)
        low_rank = smooth if len(centers) else []
        primal = [member for member in self.members.values() if member in self.primal]
        dual = [member for member in self.members.values() if member not in primal + low_rank]
        solve = partial(_solve_kernel_members, data)
        solutions = train_members(dual, {self.view: features}, solve, buffers, 1, self.dtype)
        solutions |= {m: solve_low_rank(m, features, centers, data) for m in low_rank}
        if primal:  # last, since it overwrites the features
            solutions |= zip(primal, solve_primal(features, data, primal), strict=True)
        return solutions

    def train(self, data: TrainingSet, buffers: BufferPool) -> TrainedGroup:
        return self.attach(self.solve(data, buffers), data.X)

    def attach(self, solutions: Solutions, X: Any) -> TrainedGroup:
        """The group with the results of `solve` on the samples X."""
        return TrainedGroup(self, build_predictor(solutions, self.transform, X, self.dtype))


@dataclass(frozen=True)
class TrainedGroup:
    group: MemberGroup
    predictor: Predictor

    def compute_scores(self, X: Any) -> Scores:
        scores = self.predictor.compute_scores(X, self.group.task.convert_to_scores)
        return {candidate: scores[member] for candidate, member in self.group.members.items()}


def select_members(
    member_groups: list[MemberGroup], candidates: Collection[Candidate]
) -> list[MemberGroup]:
    """The groups that have any of `candidates`, without their other members."""
    selected = [group.select(candidates) for group in member_groups]
    return [group for group in selected if group.members]


def group_by_view(candidates: Iterable[Candidate]) -> list[list[Candidate]]:
    return [*group_by(candidates, lambda candidate: candidate.view).values()]


def fit_member_group(
    candidates: list[Candidate], fitters: dict[str, Callable], data: TrainingSet
) -> MemberGroup:
    """Fit the transform that the candidates share, and resolve their hyperparameters."""
    view = candidates[0].view
    transform = fitters[view](data)
    if view in _BASIS_VIEWS:
        members = {c: Member("linear", None, c.C, view, c.loss) for c in candidates}
        return MemberGroup(view, transform, members, frozenset(members.values()), data.task)
    features = transform(data.X)
    members = _resolve_candidates(candidates, features)
    primal = [m for m in members.values() if m.kernel == "linear" and m.loss in _SQUARED_LOSSES]
    if sparse.issparse(features) and len(data) <= _MAX_SPARSE_DUAL_SAMPLES:
        primal = []
    return MemberGroup(view, transform, members, frozenset(primal), data.task)


def _solve_kernel_members(
    data: TrainingSet, members: list[Member], blocks: Iterable[RowBlock], buffer: np.ndarray
) -> Solutions:
    least_squares = [member for member in members if member.loss == LEAST_SQUARES]
    if least_squares and len(members) > 1:  # each of them overwrites the buffer
        blocks = list(blocks)
    solutions = {}
    if hinge := [member for member in members if member not in least_squares]:
        gram = build_gram_matrix(len(data), blocks, buffer)
        solutions = {member: data.task.solve_with_libsvm(gram, data, member.C) for member in hinge}
    return solutions | {
        m: solve_dual(blocks, data, m.C, buffer, m.view == "raw") for m in least_squares
    }


def _resolve_candidates(candidates: list[Candidate], features: Any) -> dict[Candidate, Member]:
    """Turn each relative gamma into a width p, and each relative C into an absolute one."""

    @cache
    def estimate_distance(kernel: str) -> float:
        """The mean over pairs of samples of the metric that the kernel divides by 2p²."""
        if kernel == "laplacian":
            partners = features[np.random.default_rng(0).permutation(features.shape[0])]
            return abs(features - partners).sum() / features.shape[0] or 1.0
        if kernel == "erbf":
            return np.sqrt(estimate_distance("rbf"))
        return compute_mean_squared_distance(features)

    @cache
    def estimate_variance(kernel: KernelSpec, p: float | None) -> float:
        if kernel == "linear":
            return estimate_distance("rbf") / 2
        return estimate_kernel_variance(Kernel(kernel, p), features)

    def resolve(view: str, kernel: Any, gamma: float, C: float, loss: str) -> Member:
        p = 2 if kernel == "poly" else None
        if gamma:
            p = round_hyperparameter(np.sqrt(estimate_distance(kernel) / (2 * gamma)))
        elif view != "whitened":  # whose features have unit variance already
            C = round_hyperparameter(C / estimate_variance(kernel, p))
        if loss == SQUARED_HINGE and features.shape[1] >= features.shape[0]:
            loss = LEAST_SQUARES  # the squared hinge is solved in the primal, which is larger
        return Member(kernel, p, C, view, loss)

    return {candidate: resolve(*candidate) for candidate in candidates}
