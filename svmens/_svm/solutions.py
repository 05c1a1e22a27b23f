"""What a solver returns: the coefficients of a decision function."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from svmens._svm.member import Member
from svmens._utils.diagnostics import warn


@dataclass(frozen=True)
class Hyperplane:
    """f(x) = w·x + b, once for each output."""

    weights: np.ndarray  # (features, outputs)
    bias: np.ndarray  # of any shape, with one entry per output
    converged: bool = True

    def compute_decision_values(self, features: Any) -> np.ndarray:
        """Shape (*bias.shape, samples)."""
        return (features @ self.weights).T.reshape(*self.bias.shape, -1) + self.bias[..., None]


@dataclass(frozen=True)
class KernelExpansion:
    """f(x) = Σ α·K(support vector, x) + b, once for each output."""

    support: np.ndarray  # (s,) indices of training samples
    alpha: np.ndarray  # (outputs, s)
    bias: np.ndarray  # (outputs,)
    converged: bool = True

    def compute_decision_values(self, kernel_values: np.ndarray) -> np.ndarray:
        """Shape (outputs, samples), from kernel values of shape (s, samples)."""
        return self.alpha @ kernel_values + self.bias[:, None]


@dataclass(frozen=True)
class OneVersusOne:
    """One binary SVM for each pair of k classes."""

    support: np.ndarray  # (s,) indices of training samples, ascending and so grouped by class
    alpha: np.ndarray  # (k, s) each support vector's coefficient against each class
    bias: np.ndarray  # (k, k)
    converged: bool
    classes: np.ndarray  # (k,) those among the training samples, ascending
    class_offsets: list[int]  # (k + 1,) where each class begins in `support`
    iteration_counts: np.ndarray  # (k, k)

    def compute_decision_values(self, kernel_values: np.ndarray) -> np.ndarray:
        """Shape (k, k, samples), where [i, j] > 0 favours class i over class j."""
        k = len(self.classes)
        if k == 2:  # the same sums as below, in a quarter of the time
            signed = self.alpha[1] - self.alpha[0]
            return np.multiply.outer([[0, 1], [-1, 0]], signed @ kernel_values + self.bias[0, 1])
        contributions = np.empty((k, k, kernel_values.shape[1]))
        for i in range(k):
            in_class = slice(self.class_offsets[i], self.class_offsets[i + 1])
            np.matmul(self.alpha[:, in_class], kernel_values[in_class], out=contributions[i])
        values = contributions - contributions.transpose(1, 0, 2)
        values += self.bias[:, :, None]
        return values


type Solution = Hyperplane | KernelExpansion | OneVersusOne


def collapse_linear(solution: KernelExpansion | OneVersusOne, vectors: np.ndarray) -> Hyperplane:
    """With the linear kernel, the sum over the support `vectors` is one weight per feature."""
    weights = replace(solution, bias=0 * solution.bias).compute_decision_values(vectors)
    return Hyperplane(weights.reshape(solution.bias.size, -1).T, solution.bias)


def warn_if_unconverged(solutions: Iterable[tuple[Member, Solution]]) -> None:
    if names := sorted({member.name for member, solution in solutions if not solution.converged}):
        warn(
            f"LIBSVM reached its iteration cap on: {'; '.join(names)}. "
            "Scale the features, lower C, or keep normalize_poly=True.",
            ConvergenceWarning,
        )
