"""The members that an automatic ensemble may select."""

from typing import NamedTuple

from svmens._utils.arguments import KernelSpec

HINGE = "hinge"
SQUARED_HINGE = "squared hinge"
LEAST_SQUARES = "least squares"
EPSILON_INSENSITIVE = "epsilon-insensitive"

_PARTITION_GAMMA_FACTOR = 3


class Candidate(NamedTuple):
    """A member whose width is still relative to the data. `view` names its feature transform.

    At the mean distance between two samples, its kernel equals exp(−gamma).
    """

    view: str
    kernel: KernelSpec
    gamma: float
    C: float
    loss: str


CLASSIFICATION_CANDIDATES = [
    Candidate("scaled", "linear", 0, 1, HINGE),
    Candidate("scaled", "linear", 0, 0.2, SQUARED_HINGE),
    Candidate("scaled", "linear", 0, 30, SQUARED_HINGE),
    Candidate("scaled", "rbf", 1 / 8, 1, HINGE),
    Candidate("scaled", "rbf", 2, 8, HINGE),
    Candidate("scaled", "rbf", 2, 0.3, LEAST_SQUARES),
    Candidate("scaled", "rbf", 2, 30, LEAST_SQUARES),
    Candidate("scaled", "laplacian", 1 / 2, 64, HINGE),
    Candidate("ranked", "rbf", 1 / 8, 8, HINGE),
    Candidate("ranked", "rbf", 1 / 2, 0.3, LEAST_SQUARES),
    Candidate("ranked", "laplacian", 1 / 4, 3, LEAST_SQUARES),
    Candidate("ranked", "laplacian", 1 / 4, 30, LEAST_SQUARES),
    Candidate("ranked", "laplacian", 2, 4, HINGE),
    Candidate("ranked", "laplacian", 2, 30, LEAST_SQUARES),
    Candidate("learned", "rbf", 2, 8, HINGE),
    Candidate("learned", "erbf", 1 / 2, 30, LEAST_SQUARES),
    Candidate("whitened", "poly", 0, 2, HINGE),
    Candidate("whitened", "rbf", 2, 1, HINGE),
    Candidate("whitened", "rbf", 1 / 2, 0.3, LEAST_SQUARES),
    Candidate("whitened", "rbf", 1 / 2, 30, LEAST_SQUARES),
    Candidate("minmax", "rbf", 4, 4, HINGE),
]

REGRESSION_CANDIDATES = [
    Candidate("scaled", "linear", 0, 1, LEAST_SQUARES),
    Candidate("scaled", "linear", 0, 1000, LEAST_SQUARES),
    Candidate("scaled", "rbf", 1 / 8, 1000, LEAST_SQUARES),
    Candidate("scaled", "rbf", 1 / 8, 8, EPSILON_INSENSITIVE),
    Candidate("scaled", "laplacian", 1 / 4, 100, LEAST_SQUARES),
    Candidate("ranked", "laplacian", 1 / 4, 10, LEAST_SQUARES),
    Candidate("ranked", "laplacian", 1 / 4, 2, EPSILON_INSENSITIVE),
    Candidate("ranked", "laplacian", 1, 100, LEAST_SQUARES),
    Candidate("ranked", "rbf", 1 / 2, 3, LEAST_SQUARES),
    Candidate("relevant", "rbf", 1 / 4, 30, LEAST_SQUARES),
    Candidate("relevant", "rbf", 1, 1000, LEAST_SQUARES),
    Candidate("relevant", "laplacian", 1 / 4, 100, LEAST_SQUARES),
    Candidate("learned", "rbf", 1 / 4, 100, LEAST_SQUARES),
    Candidate("whitened", "rbf", 1 / 8, 1000, LEAST_SQUARES),
]

# With a rare class, the vote is shrunk towards this strongly regularised member.
LINEAR_PRIOR = Candidate("scaled", "linear", 0, 0.05, SQUARED_HINGE)

# For wide sparse matrices. Other views would make them dense.
_SPARSE_LINEAR_CANDIDATES = [
    Candidate(view, "linear", 0, C, LEAST_SQUARES)
    for view in ("scaled", "relevant")
    for C in (0.3, 3, 30)
]
UNSCALED_CANDIDATES = [Candidate("unscaled", "linear", 0, C, LEAST_SQUARES) for C in (1, 30, 1000)]
SPARSE_CLASSIFICATION_CANDIDATES = [
    *_SPARSE_LINEAR_CANDIDATES,
    Candidate("scaled", "linear", 0, 2, HINGE),
    Candidate("scaled", "rbf", 2, 8, HINGE),
    Candidate("relevant", "linear", 0, 1, HINGE),
    Candidate("relevant", "rbf", 1 / 2, 8, HINGE),
]
SPARSE_REGRESSION_CANDIDATES = [
    *_SPARSE_LINEAR_CANDIDATES,
    Candidate("scaled", "linear", 0, 1000, LEAST_SQUARES),
    Candidate("scaled", "rbf", 1, 30, LEAST_SQUARES),
    Candidate("relevant", "rbf", 1 / 4, 30, LEAST_SQUARES),
    Candidate("relevant", "rbf", 1 / 8, 8, EPSILON_INSENSITIVE),
]

# Pairs (C, loss) for each kernel that the user lists. C is relative to the kernel's variance.
CLASSIFICATION_PENALTIES = [(C, loss) for loss in (HINGE, LEAST_SQUARES) for C in (0.3, 3, 30)]
REGRESSION_PENALTIES = [
    *((C, LEAST_SQUARES) for C in (0.1, 1, 10, 100, 1e4, 1e6)),
    (2, EPSILON_INSENSITIVE),
]


def list_primal_candidates(loss: str, piecewise_C: float, rule_Cs: list[float]) -> list[Candidate]:
    """Linear members, which need no Gram matrix and so can be trained on a whole large table."""
    return [
        Candidate("scaled", "linear", 0, 30, loss),
        Candidate("ramps", "linear", 0, piecewise_C, loss),
        *(Candidate("boxes", "linear", 0, C, loss) for C in rule_Cs),
    ]


def list_partition_candidates(shortlist: list[Candidate]) -> list[Candidate]:
    """The shortlist from a subsample, plus narrower variants, since a partition is denser.

    Screening on a subsample is noisy, so one candidate that suits most data always comes last.
    """
    narrower = [c._replace(gamma=_PARTITION_GAMMA_FACTOR * c.gamma) for c in shortlist[:2]]
    default = Candidate("ranked", "erbf", 2, 4, LEAST_SQUARES)
    return list(dict.fromkeys([*shortlist, *narrower, default]))
