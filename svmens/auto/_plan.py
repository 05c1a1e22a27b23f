"""Which candidates to try, and how, for each kind of input: tables, sparse matrices, kernels."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from svmens._preprocessing.sparse_scaler import fit_sparse_scaler
from svmens._svm.inputs import InputHandler
from svmens._svm.prediction import Transform
from svmens._utils.arguments import KernelSpec
from svmens.auto import _basis, _rules, _transforms
from svmens.auto._candidates import LEAST_SQUARES, LINEAR_PRIOR, UNSCALED_CANDIDATES, Candidate
from svmens.auto._global import fit_global
from svmens.auto._kernel_candidates import list_kernel_candidates, list_sum_candidates
from svmens.auto._least_squares import find_weak_penalty
from svmens.auto._partitioned import fit_partitioned
from svmens.auto._partitions import MAX_GRAM_SAMPLES
from svmens.auto._task import TrainingSet

TRANSFORMS = {
    "scaled": _transforms.fit_scaled,
    "minmax": _transforms.fit_minmax,
    "ranked": _transforms.fit_ranked,
    "relevant": _transforms.fit_relevant,
    "whitened": _transforms.fit_whitened,
    "learned": _transforms.fit_learned,
    "ramps": _basis.fit_piecewise_linear_basis,
    "boxes": _rules.fit_rule_basis,
}

# Beyond these, the linear members would take longer than the partitions.
_MAX_PRIMAL_FEATURES = 1500
_MAX_PRIMAL_OUTPUTS = 50
_MAX_LINEAR_SCREENING_SAMPLES = 30_000
_MAX_RIDGE_OUTPUTS = 8
_MAX_RARE_FRACTION = 1 / 3


class Plan(NamedTuple):
    fit: Callable  # from the training set, groups and context to what `fit_global` returns
    transform_fitters: dict[str, Any]  # by view: a function from a training set to a transform
    feature_count: int  # of the dense features that transforms copy
    gram_size: int  # samples in the largest Gram matrix


def plan_fit(
    handler: InputHandler, data: TrainingSet, kernels: list[KernelSpec], scale: str
) -> Plan:
    """`handler` is the estimator's input handling. `kernels` is empty unless the user gave some."""
    scaler, transforms = handler.fit_transforms(data.X, scale)
    task, gram_size = data.task, min(len(data), MAX_GRAM_SAMPLES)
    fitters: dict[str, Any] = {
        view: partial(_get_fixed, transform) for view, transform in transforms.items()
    }
    if kernels:
        candidates = list_kernel_candidates(kernels, task.penalty_grid)
        sums = list_sum_candidates(candidates, transforms, data.X)
        fit = partial(fit_global, candidates, [], one_per_kernel=True, sums=sums)
        return Plan(fit, fitters, 0, len(data))
    if sparse.issparse(data.X):
        fitters["relevant"] = partial(_transforms.fit_sparse_relevant, scaler)
        candidates = task.sparse_candidates
        # Scaling inflates a rare column, which is wrong if all columns have one unit.
        if any((np.nan_to_num(block.scale, posinf=0) > 1).any() for _, block in scaler.scalers):
            fitters["unscaled"] = partial(_get_fixed, fit_sparse_scaler(data.X, None).transform)
            candidates = candidates + UNSCALED_CANDIDATES
        fit = partial(fit_global, candidates, [])
        if len(data) > MAX_GRAM_SAMPLES:
            linear = [c for c in candidates if (c.kernel, c.loss) == ("linear", LEAST_SQUARES)]
            fit = partial(fit_global, linear, [], max_samples=_MAX_LINEAR_SCREENING_SAMPLES)
        return Plan(fit, fitters, 0, gram_size)

    candidates, primal, feature_count = task.candidates, [], scaler.feature_count
    if feature_count <= _MAX_PRIMAL_FEATURES and task.output_count <= _MAX_PRIMAL_OUTPUTS:
        primal = task.primal_candidates
    max_linear_C = max(candidate.C for candidate in candidates if candidate.kernel == "linear")
    targets = task.encode_targets(data.y, max_outputs=_MAX_RIDGE_OUTPUTS)
    if C := find_weak_penalty(scaler.transform, data.X, targets, max_linear_C):
        ridge = Candidate("scaled", "linear", 0, C, LEAST_SQUARES)
        candidates, primal = [*candidates, ridge], [*primal, ridge]
    is_rare = task.output_count == 2 and data.y.mean() < _MAX_RARE_FRACTION  # class 1 is smaller
    fit_table = fit_partitioned if len(data) > MAX_GRAM_SAMPLES else fit_global
    fit = partial(fit_table, candidates, primal, prior=LINEAR_PRIOR if is_rare else None)
    fitters = {view: partial(fit_transform, scaler) for view, fit_transform in TRANSFORMS.items()}
    return Plan(fit, fitters, feature_count, gram_size)


def _get_fixed(transform: Transform, data: TrainingSet) -> Transform:
    return transform
