"""Validate hyperparameters, with error messages that show a valid value."""

from collections.abc import Callable, Iterable
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from svmens._utils.signatures import get_p_parameter, has_default_p

type KernelSpec = str | Callable[..., np.ndarray]
type ClassWeight = dict[Any, float] | str | None


def check_positive(name: str, value: object) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < np.inf):
        raise ValueError(f"{name} must be a positive number, such as {name}=3; got {value!r}.")


def to_list(values: Any, name: str, example: str) -> list:
    items = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else []
    if not items:
        raise ValueError(f"{name} must be a list of values, such as {example}; got {values!r}.")
    return items


def to_kernel_list(kernels: Any) -> list[KernelSpec]:
    if isinstance(kernels, str) and kernels == "precomputed":
        return [kernels]
    return to_list(kernels, "kernels", example='("rbf", my_kernel)')


def to_pairs(params: Any) -> list:
    example = "[(2, 10), (3, 10), (4, 100)]"
    pairs = to_list(params, "params", example)
    if any(np.shape(pair) != (2,) for pair in pairs):
        raise ValueError(f"params must hold pairs (p, C), such as {example}; got {pairs!r}.")
    return pairs


def check_kernel(spec: KernelSpec, p: float | None, names: list[str]) -> None:
    if not (callable(spec) or (isinstance(spec, str) and spec in names)):
        raise ValueError(
            f"Unknown kernel {spec!r}. Choose one of {', '.join(names)}, "
            "or pass a function f(A, B) that returns the kernel matrix."
        )
    if p is not None and callable(spec) and not accepts_p(spec):
        raise ValueError(
            f"The kernel {get_kernel_name(spec)} takes no p; got p={p!r}. To pass it on, wrap the "
            "kernel, as in lambda A, B, p: chi2_kernel(A, B, gamma=p)."
        )
    if p is not None:
        check_positive("p", p)
    elif accepts_p(spec) and (isinstance(spec, str) or not has_default_p(spec)):
        raise ValueError(
            f"The {get_kernel_name(spec)} kernel needs its parameter: pass p, such as p=3."
        )


def check_finite(spec: KernelSpec, values: np.ndarray) -> None:
    """LIBSVM does not check its input, and would train on NaN."""
    if not np.isfinite(values).all():
        raise ValueError(
            f"The {get_kernel_name(spec)} kernel gave NaN or infinite values. "
            "Lower p, check the kernel's formula, or scale and impute X with scale='standard'."
        )


def get_kernel_name(spec: KernelSpec) -> str:
    if isinstance(spec, partial):
        scalars = [f"{k}={v}" for k, v in spec.keywords.items() if isinstance(v, Real | str)]
        return f"{get_kernel_name(spec.func)}({', '.join(scalars)})"
    return spec if isinstance(spec, str) else getattr(spec, "__name__", type(spec).__name__)


def accepts_p(spec: KernelSpec) -> bool:
    return get_p_parameter(spec) is not None if callable(spec) else spec != "linear"


def check_groups_present(groups: Any) -> None:
    if pd.isna(np.asarray(groups)).any():
        raise ValueError("groups has missing values. Give each such row a group, or leave it out.")
