import numpy as np


def compute_losses(a, b, K, y, epsilon):
    return np.maximum(0, abs(y - K @ a - b) - epsilon)


def compute_rank(errors, coverage):
    return int(np.ceil(coverage * (len(errors) + 1)))


WRONG_ANSWERS = {
    "svr_objective": [
        (lambda a, b, K, y, C, e: a @ a / 2 + C * compute_losses(a, b, K, y, e).sum(), None),
        (
            lambda a, b, K, y, C, e: a @ K @ a / 2 + C * compute_losses(a, b, K, y, e).mean(),
            "their mean",
        ),
        (
            lambda a, b, K, y, C, e: a @ K @ a / 2 + int(C) * compute_losses(a, b, K, y, e).sum(),
            None,
        ),
    ],
    "weighted_ambiguity": [
        (lambda P, weights: np.mean((P - P.mean(axis=1)[:, None]) ** 2), "use the weights"),
        (lambda P, weights: np.mean((P - (P @ weights)[:, None]) ** 2 * weights), "do not divide"),
        (lambda P, weights: np.mean(P**2 @ weights - (abs(P) @ weights) ** 2), None),
    ],
    "half_width": [
        (lambda errors, coverage: np.percentile(abs(errors), 100 * coverage), "between two"),
        (lambda errors, coverage: abs(np.sort(errors))[compute_rank(errors, coverage) - 1], None),
        (lambda errors, c: int(np.sort(abs(errors))[compute_rank(errors, c) - 1]), None),
    ],
}

CORRECT_ANSWERS = {
    "weighted_ambiguity": [
        lambda P, weights: np.mean([np.cov(row, aweights=weights, ddof=0) for row in P])
    ],
    "half_width": [
        lambda errors, coverage: min(
            size
            for size in abs(errors)
            if np.sum(abs(errors) <= size) >= compute_rank(errors, coverage)
        )
    ],
}
