"""The two algorithms of Wang and Wang (2009), and the single SVM that they are measured against."""

from collections.abc import Sequence
from typing import Any

from svmens._svm.defaults import Features, rescale_penalties, rescale_widths
from svmens._svm.exact import ExactEnsemble
from svmens._svm.member import Member, drop_unused_p
from svmens._svm.single import SVM
from svmens._utils.arguments import (
    ClassWeight,
    KernelSpec,
    accepts_p,
    to_list,
    to_pairs,
)

__all__ = ["SVM", "HeterogeneousEnsemble", "HomogeneousEnsemble"]


def algorithm_1(kernels: Sequence[KernelSpec], params: Sequence[float], C: float) -> list[Member]:
    """Heterogeneous members. Step 1: take kernels Kv, parameters Pv and one penalty C."""
    members = []
    # Step 2: an SVM for each kernel with each parameter.
    for kernel in kernels:
        for p in params:
            members.append(Member(kernel, p, C))
    # Step 3: one linear SVM, which has no parameter.
    members.append(Member("linear", None, C))
    # Step 4: all are trained on the same samples, and `voting.vote` gives Y = sgn ΣY.
    return members


def algorithm_2(kernel: KernelSpec, params: Sequence[tuple[float | None, float]]) -> list[Member]:
    """Homogeneous members. Step 1: take one kernel, and a matrix Param of pairs (p, C)."""
    members = []
    # Step 2: an SVM for each pair.
    for p, C in params:
        members.append(Member(kernel, p, C))
    # Step 3: all are trained on the same samples, and `voting.vote` gives Y = sgn ΣY.
    return members


class HeterogeneousEnsemble(ExactEnsemble):
    """Algorithm 1: SVMs with different kernels vote. Its probabilities are fractions of the vote.

    Parameters
    ----------
    kernels : list, default=("poly", "rbf", "erbf")
        Names or functions, as for `gram`; a linear member is added if X is a table of features.
        Or "precomputed", with X of shape (samples, training samples, kernels).
    params : list of float, optional
        The values of p: poly's degree, the others' width. The default is (3, 5), with the widths
        rescaled where samples lie much farther apart, or nearer, than in the paper's tables.
    C : float, default=10
        The penalty for a sample inside the margin or on the wrong side of it.
    scale : "auto", "standard", "minmax" or None, default="auto"
        With "auto", built-in kernels get standardised features, and callables get X as it is.
    normalize_poly : bool, default=True
        Scale poly so that K(u, u) = 1. Without it, high degrees may not converge.
    class_weight : dict or "balanced", optional
        A factor on C for each class.
    n_jobs : int, optional
        Threads; -1 for all cores. It never changes a result.

    Attributes
    ----------
    classes_ : array of the labels, sorted
    members_ : list of members, each with `kernel`, `p`, `C` and `name`
    support_, member_support_ : indices of the support vectors, in all and by member

    Examples
    --------
    >>> model = HeterogeneousEnsemble(["rbf"], [1, 2]).fit([[0], [1], [4], [5]], list("aabb"))
    >>> model.members_, model.predict([[3.5]]).tolist()
    ([<rbf p=1 C=10>, <rbf p=2 C=10>, <linear C=10>], ['b'])
    """

    def __init__(
        self,
        kernels: Sequence[KernelSpec] | str = ("poly", "rbf", "erbf"),
        params: Sequence[float] | None = None,
        C: float = 10,
        *,
        scale: str | None = "auto",
        normalize_poly: bool = True,
        class_weight: ClassWeight = None,
        n_jobs: int | None = None,
    ) -> None:
        self.kernels = kernels
        self.params = params
        self.C = C
        self.scale = scale
        self.normalize_poly = normalize_poly
        self.class_weight = class_weight
        self.n_jobs = n_jobs

    _adds_linear = True
    _gram_dimensions = (3,)

    def _get_kernels(self) -> Any:
        return self.kernels

    def _list_members(self, kernels: list[KernelSpec]) -> list[Member]:
        if "linear" in kernels:
            raise ValueError('Leave "linear" out of kernels: Algorithm 1 adds that member itself.')
        params = [3, 5] if self.params is None else to_list(self.params, "params", "(3, 5)")
        members = algorithm_1(kernels, params, self.C)
        # If no kernel takes the given params, training raises an error that says so.
        is_unused = self.params is not None and not any(map(accepts_p, kernels))
        return members if is_unused else drop_unused_p(members)

    def _adapt_defaults(self, members: list[Member], features: Features) -> list[Member]:
        return rescale_widths(members, features) if self.params is None else members


class HomogeneousEnsemble(ExactEnsemble):
    """Algorithm 2: SVMs with one kernel vote. Its probabilities are fractions of the vote.

    Parameters
    ----------
    kernel : name or function, as for `gram`, or "precomputed", default="erbf"
    params : list of pairs (p, C), optional
        A member for each. The default is p = 2 … 10, rescaled as in `HeterogeneousEnsemble`, with
        C = 0.75 … 12 over each kernel's variance. A kernel without p gets 1/8, 1/4 … 32 instead.
    scale, normalize_poly, class_weight, n_jobs : as in `HeterogeneousEnsemble`

    Attributes
    ----------
    classes_ : array of the labels, sorted
    members_ : list of members, each with `kernel`, `p`, `C` and `name`
    support_, member_support_ : indices of the support vectors, in all and by member

    Examples
    --------
    >>> model = HomogeneousEnsemble("rbf", [(1, 10), (2, 10), (2, 100)])
    >>> model.fit([[0], [1], [4], [5]], list("aabb")).member_predictions([[3.5]]).tolist()
    [['b', 'b', 'b']]
    """

    def __init__(
        self,
        kernel: KernelSpec = "erbf",
        params: Sequence[tuple[float | None, float]] | None = None,
        *,
        scale: str | None = "auto",
        normalize_poly: bool = True,
        class_weight: ClassWeight = None,
        n_jobs: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.params = params
        self.scale = scale
        self.normalize_poly = normalize_poly
        self.class_weight = class_weight
        self.n_jobs = n_jobs

    def _get_kernels(self) -> Any:
        return [self.kernel]

    def _list_members(self, kernels: list[KernelSpec]) -> list[Member]:
        (kernel,) = kernels
        if self.params is not None:
            return algorithm_2(kernel, to_pairs(self.params))
        if accepts_p(kernel):  # with one relative C, the wide erbf members would be near-copies
            penalties = [0.75 * 2 ** (step / 2) for step in range(9)]  # 0.75 … 12
            return algorithm_2(kernel, list(zip(range(2, 11), penalties, strict=True)))
        return algorithm_2(kernel, [(None, 2.0**exponent) for exponent in range(-3, 6)])

    def _adapt_defaults(self, members: list[Member], features: Features) -> list[Member]:
        if self.params is not None:
            return members
        return rescale_penalties(rescale_widths(members, features), features)
