"""Other answers to the assignments' code problems, by function name.

WRONG_ANSWERS has plausible mistakes, each as a replacement in the solution's text.
CORRECT_ANSWERS has functions that follow the problem's text by another route. HARMLESS has the
mutants that are still correct.
"""

import itertools
import math

import numpy as np
from scipy import linalg, stats

WRONG_ANSWERS = {
    "compute_geometric_margin": [
        ("y * (X @ w + b)", "abs(X @ w + b)"),
        ("norm(w)", "norm([*w, b])"),
        ("np.linalg.norm(w)", "(w @ w)"),
    ],
    "count_slack_groups": [("y * decision_values", "abs(decision_values)")],
    "train_linear_svm": [
        ("b = b + learning_rate", "b = b - learning_rate / t * b + learning_rate"),
        ("    b = b +", "    active = y * (X @ w + b) < 1\n        b = b +"),
        ("(w - C *", "(w - C / len(y) *"),
    ],
    "compute_feature_distances": [
        ("np.maximum(squared, 0)", "abs(squared)"),
        ("np.diag(kernel(B, B))", "np.diag(kernel(A, A))"),
        ("[:, None] + np.diag(kernel(B, B))", " + np.diag(kernel(B, B))[:, None]"),
    ],
    "train_kernel_perceptron": [("return alpha", "return alpha * y"), ("+= 1", "= 1")],
    "compute_intercept": [
        ("(alpha > 0) & (alpha < C)", "(alpha > 0) & (alpha < C).any()"),
        ("intercepts[free].mean()", "intercepts[free][0]"),
        ("(alpha == 0) == (y == 1)", "y == 1"),
        ("(alpha == 0) == (y == 1)", "alpha == 0"),
    ],
    "run_coordinate_ascent": [("return alpha", "return alpha * y"), (", 0, C)", ", 0, None)")],
    "compute_intersection_gram": [("np.maximum(A.sum(axis=1, keepdims=True), 1)", "A.sum()")],
    "compute_anova_kernel": [("values[degree]", "(u @ v) ** degree")],
    "clip_spectrum": [
        ("np.maximum(eigenvalues, 0)", "abs(eigenvalues)"),
        ("(S + S.T) / 2", "S"),
        ("(V * np.maximum(eigenvalues, 0)) @ V.T", "(V.T * np.maximum(eigenvalues, 0)) @ V"),
    ],
    "compute_vote_accuracy": [("[1 - accuracy, accuracy]", "[1 - (r := accuracies.mean()), r]")],
    "compute_voting_margins": [(".max(axis=1)", ".sum(axis=1)")],
    "compute_borda_winners": [
        ("is_higher.sum(axis=(1, 3))", "scores.sum(axis=1)"),
        ("is_higher.sum(axis=(1, 3))", "scores.argsort().argsort().sum(axis=1)"),
        ("is_higher.sum(axis=(1, 3))", "stats.rankdata(scores, axis=2).sum(axis=1)"),
    ],
    "compute_kappa": [
        ("first[:, None] == second", "first[:, None] == first"),
        ("first[:, None] == second", "np.r_[first, second][:, None] == np.r_[first, second]"),
    ],
    "select_members": [
        (
            "correct.sum(axis=0)",
            "(correct.sum(axis=0) * ~np.isin(range(len(correct.T)), selected))",
        ),
        ("correct.sum(axis=0).argmax()", "len(correct.T) - 1 - correct.sum(axis=0)[::-1].argmax()"),
        ("+ decision_values)", "+ decision_values + y[:, None] / 4)"),
        ("+ decision_values)", "+ decision_values + 0.25)"),
    ],
    "compute_permutation_p_value": [
        ("np.mean(np.abs(sums) >=", "2 * np.mean(sums >="),
        ("abs(differences.sum())", "abs(differences).sum()"),
    ],
    "compute_bootstrap_interval": [
        ("differences = ", "differences = (gains / np.bincount(groups))[draws].mean(axis=1)  # "),
        ("/ np.bincount(groups)[draws].sum(axis=1)", "/ len(groups)"),
    ],
    "adjust_p_values": [
        ("np.maximum.accumulate(scaled)", "np.minimum.accumulate(scaled[::-1])[::-1]"),
        ("adjusted[np.argsort(order)]", "adjusted"),
    ],
    "compute_mean_ranks": [("(equal_counts + 1) / 2", "1 + (equal_counts > 1) / 2")],
    "cross_validate_selection": [
        ("np.abs(positive - negative)", "np.abs(X[y == 1].mean(0) - X[y == -1].mean(0))"),
        ("+= np.sum(", "+= len(y) / len(set(folds)) * np.mean("),
        ("np.abs(positive - negative).argmax()", "-1 - abs(positive - negative)[::-1].argmax()"),
    ],
}


def compute_intercept(alpha, y, K, C):
    free, lower, upper = [], [], []
    for multiplier, label, row in zip(alpha, y, K, strict=True):
        b = label - sum(alpha * y * row)
        if 0 < multiplier < C:
            free.append(b)
        elif multiplier == 0:
            (lower if label == 1 else upper).append(b)
        else:
            (upper if label == 1 else lower).append(b)
    return sum(free) / len(free) if free else (max(lower) + min(upper)) / 2


def compute_kappa(first, second):
    chance = sum(np.mean(first == label) * np.mean(second == label) for label in set(first))
    return 1.0 if chance == 1 else 1 - np.mean(first != second) / (1 - chance)


def adjust_p_values(p_values):
    def compute_min_level(p):
        return max(q * sum(p_values >= q) for q in p_values if q <= p)

    return [min(1, compute_min_level(p)) for p in p_values]


CORRECT_ANSWERS = {
    "compute_geometric_margin": lambda w, b, X, y: min(
        label * (x @ w + b) / math.hypot(*w) for x, label in zip(X, y, strict=True)
    ),
    "count_slack_groups": lambda values, y: [
        sum((0 if slack <= 0 else 1 if slack < 1 else 2) == group for slack in 1 - y * values)
        for group in range(3)
    ],
    "compute_feature_distances": lambda kernel, A, B: [
        [max(0, [1, -1] @ kernel(*[np.array([u, v])] * 2) @ [1, -1]) ** 0.5 for v in B] for u in A
    ],
    "compute_intercept": compute_intercept,
    "compute_intersection_gram": lambda A, B: [
        [sum(np.fmin(u / (sum(u) or 1), v / (sum(v) or 1))) for v in B] for u in A
    ],
    "compute_anova_kernel": lambda u, v, degree: sum(
        map(math.prod, itertools.combinations(u * v, degree))
    ),
    "clip_spectrum": lambda S: (S + S.T + linalg.polar(S + S.T)[1]) / 4,
    "compute_voting_margins": lambda predictions, y, class_count: [
        np.mean(row == label) - max(np.mean(row == c) for c in range(class_count) if c != label)
        for row, label in zip(predictions, y, strict=True)
    ],
    "compute_borda_winners": lambda scores: (
        stats.rankdata(scores, "min", axis=2).sum(axis=1).argmax(axis=1)
    ),
    "compute_kappa": compute_kappa,
    "compute_permutation_p_value": lambda differences: np.mean(
        [
            abs(differences @ signs) >= abs(sum(differences))
            for signs in itertools.product([1, -1], repeat=len(differences))
        ]
    ),
    "adjust_p_values": adjust_p_values,
    "compute_mean_ranks": lambda scores: stats.rankdata(-scores, axis=1).mean(axis=0),
}

UNIT_LABELS = "the labels are 1 and -1"
HARMLESS = {
    "train_linear_svm": {"C * y[active] -> C / y[active]": UNIT_LABELS},
    "train_kernel_perceptron": {"alpha * y -> alpha / y": UNIT_LABELS},
    "compute_intercept": {"alpha * y -> alpha / y": UNIT_LABELS},
    "run_coordinate_ascent": {"alpha * y -> alpha / y": UNIT_LABELS},
    "compute_anova_kernel": {"degree + 1 -> degree + 2": "the extra degree is not returned"},
    "compute_borda_winners": {
        "is_higher.sum(axis=(1, 3)) -> is_higher.mean(axis=(1, 3))": "the argmax is the same"
    },
    "select_members": {"correct.sum(axis=0) -> correct.mean(axis=0)": "the argmax is the same"},
    "compute_permutation_p_value": {
        "np.concatenate([sums + difference, sums - difference]) -> "
        "[sums + difference, sums - difference]": "a nested array has the same entries"
    },
    "compute_mean_ranks": {"axis=2 -> axis=1": "equality is symmetric"},
}
