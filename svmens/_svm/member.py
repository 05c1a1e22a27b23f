"""The hyperparameters of one member of an ensemble."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from svmens._utils.arguments import KernelSpec, accepts_p, check_positive, get_kernel_name
from svmens._utils.grouping import group_by
from svmens.kernels import Kernel


@dataclass(frozen=True, repr=False)
class Member:
    """One SVM's hyperparameters. `view` names the feature transform that it is trained on."""

    kernel: KernelSpec = field(hash=False)  # a callable object need not be hashable
    p: float | None
    C: float
    view: str = "scaled"
    loss: str = "hinge"
    normalize_poly: bool = False

    def __post_init__(self) -> None:
        check_positive("C", self.C)
        if self.p is not None:
            check_positive("p", self.p)

    @cached_property
    def formula(self) -> Kernel:
        return Kernel(self.kernel, self.p, self.normalize_poly)

    @property
    def name(self) -> str:
        view = "" if self.view in ("scaled", "raw") else f"{self.view} "
        p = "" if self.p is None else f" p={self.p:.3g}"
        loss = "" if self.loss == "hinge" else f", {self.loss}"
        return f"{view}{get_kernel_name(self.kernel)}{p} C={self.C:g}{loss}"

    def __repr__(self) -> str:
        return f"<{self.name}>"


def group_by_metric_and_kernel(members: Iterable[Member]) -> list[list[list[Member]]]:
    """Members with one metric share its values; those with one kernel share the Gram matrix."""
    by_kernel = group_by(dict.fromkeys(members), lambda member: member.formula).values()
    return [*group_by(by_kernel, lambda same_kernel: same_kernel[0].formula.metric).values()]


def drop_unused_p(members: list[Member]) -> list[Member]:
    """Keep one member, without p, for each kernel that takes none."""
    result = []
    for member in members:
        if accepts_p(member.kernel):
            result.append(member)
        elif replace(member, p=None) not in result:
            result.append(replace(member, p=None))
    return result


def describe_members(members: list[Member]) -> pd.DataFrame:
    """The kernel, p and C of each member, indexed by a unique name."""
    names = pd.Series([member.name for member in members])
    occurrence = names.groupby(names).cumcount() + 1  # the paper's Table 3 lists one member twice
    names = names.where(occurrence == 1, names + " (" + occurrence.astype(str) + ")")
    settings = [(get_kernel_name(member.kernel), member.p, member.C) for member in members]
    table = pd.DataFrame(settings, pd.Index(names, name="member"), ["kernel", "p", "C"])
    return table.astype({"p": float, "C": float})


def round_hyperparameter(value: float) -> float:
    """Three significant digits, so that rounding error in the data does not change a member."""
    return float(f"{value:.3g}")
