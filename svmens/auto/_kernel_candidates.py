"""The candidates for the kernels that a user lists: each kernel alone, and their sum."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from svmens._svm.defaults import estimate_kernel_variance
from svmens._utils.arguments import KernelSpec, get_kernel_name
from svmens._utils.user_kernels import PrecomputedKernel, to_float_array
from svmens.auto._candidates import Candidate
from svmens.kernels import Kernel

_SUM_NAME = "sum of kernels"
_GAMMAS = (1 / 4, 2)  # for a built-in kernel that the user lists


@dataclass(frozen=True)
class NamedKernel:
    """A user's callable, made hashable and given a name that no other kernel has."""

    function: Callable = field(compare=False)
    __name__: str

    def __call__(self, A: Any, B: Any) -> Any:
        return self.function(A, B)


def list_kernel_candidates(
    kernels: list[KernelSpec], penalty_grid: list[tuple[float, str]]
) -> list[Candidate]:
    names, candidates = [*map(get_kernel_name, kernels)], []
    for index, (kernel, name) in enumerate(zip(kernels, names, strict=True)):
        if isinstance(kernel, str):
            Kernel(kernel, p=1)  # raises an error for an unknown name
            view, gammas = "scaled", (0,) if kernel in ("linear", "poly") else _GAMMAS
        else:
            view, gammas = "raw", (0,)
            if not isinstance(kernel, PrecomputedKernel):
                Kernel(kernel)  # raises an error if it needs p
                kernel = NamedKernel(kernel, name if names.count(name) == 1 else f"{name}[{index}]")
        candidates += [Candidate(view, kernel, g, *pair) for g in gammas for pair in penalty_grid]
    return list(dict.fromkeys(candidates))


def list_sum_candidates(candidates: list[Candidate], transforms: dict, X: Any) -> list[Candidate]:
    """Candidates for the sum of the user's kernels, each divided by its variance on X."""
    raw_candidates = [candidate for candidate in candidates if candidate.view == "raw"]
    kernels: list[Any] = list(dict.fromkeys(candidate.kernel for candidate in raw_candidates))
    if len(kernels) < 2:
        return []
    samples = transforms["raw"](X)
    weights = [1 / estimate_kernel_variance(Kernel(kernel), samples) for kernel in kernels]
    if isinstance(kernels[0], PrecomputedKernel):
        total: Any = PrecomputedKernel(tuple(weights), _SUM_NAME)
    else:
        total = NamedKernel(partial(_add_kernels, kernels, weights), _SUM_NAME)
    return list(dict.fromkeys(candidate._replace(kernel=total) for candidate in raw_candidates))


def _add_kernels(kernels: list[Callable], weights: list[float], A: Any, B: Any) -> Any:
    return sum(w * to_float_array(kernel(A, B)) for w, kernel in zip(weights, kernels, strict=True))
