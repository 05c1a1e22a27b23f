"""Least-squares SVMs that expand their function on a subset of the samples, the centres.

An exact one has every sample as a support vector. A smooth one has so few degrees of freedom that
it loses little by this (the Nyström method), and it predicts several times as fast.
"""

from typing import Any

import numpy as np

from svmens._svm.member import Member
from svmens._svm.solutions import KernelExpansion
from svmens._utils.parallel import raise_if_cancelled
from svmens.auto._candidates import LEAST_SQUARES, Candidate
from svmens.auto._cholesky import solve_in_place
from svmens.auto._task import TrainingSet

_MAX_FLEXIBILITY = 2.5  # C times gamma, with which the degrees of freedom grow
_MIN_CENTERS = 128
_CENTERS_PER_FEATURE = 2
_SAMPLES_PER_CENTER = 6
_MAX_CENTER_FRACTION = 0.5  # with more, the exact solution is faster


def is_smooth(candidate: Candidate) -> bool:
    flexibility = candidate.C * candidate.gamma
    return candidate.loss == LEAST_SQUARES and 0 < flexibility <= _MAX_FLEXIBILITY


def select_centers(features: Any) -> np.ndarray:
    """Evenly spaced indices, which are stratified like the samples; none if too many are needed."""
    n, feature_count = features.shape
    count = max(_MIN_CENTERS, _CENTERS_PER_FEATURE * feature_count, n // _SAMPLES_PER_CENTER)
    return np.linspace(0, n - 1, count if count <= _MAX_CENTER_FRACTION * n else 0, dtype=int)


def solve_low_rank(
    member: Member, features: Any, centers: np.ndarray, data: TrainingSet
) -> KernelExpansion:
    """Minimise C·Σ(f − y)² + ‖f‖² over all samples, with f = Σ α·K(centre, x) + b."""
    raise_if_cancelled()
    kernel, weights = member.formula, data.sample_weight
    values = kernel(kernel.prepare(features[centers])(features).astype(np.float32)).astype(float)
    # Rounding the kernel values to float32 cannot lower an eigenvalue by more than this.
    jitter = np.finfo(np.float32).eps * len(centers)
    penalty = (values[:, centers] + jitter * np.eye(len(centers))) / member.C
    means, mean_target = values @ weights / len(data), weights @ data.targets / len(data)
    values -= means[:, None]
    values *= np.sqrt(weights)
    right_side = values @ (data.targets * np.sqrt(weights)[:, None])
    alpha = solve_in_place(values @ values.T + penalty, right_side)
    return KernelExpansion(centers, alpha.T, mean_target - means @ alpha)
