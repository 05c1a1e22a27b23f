import numpy as np


def compute_residuals_by_solving(K, y, penalty):
    regularized = K + np.diag(np.full(len(y), penalty))
    return np.linalg.solve(regularized, y) / np.diag(np.linalg.inv(regularized))


def count_matches(u, v, k, start_count):
    return sum(u[index : index + k] == v[index : index + k] for index in range(start_count))


def sum_weighted_matches(u, v, weights, extra_start_count=1):
    return sum(
        weight * count_matches(u, v, k, len(u) - k + extra_start_count)
        for k, weight in enumerate(weights, 1)
    )


WRONG_ANSWERS = {
    "build_product_features": [
        (lambda F, G: np.column_stack([F, G]), "sum of the kernels"),
        (lambda F, G: np.einsum("ij,ik->ijk", F, G), "Flatten"),
        (lambda F, G: np.tile(F, G.shape[1]) * np.tile(G, F.shape[1]), None),
    ],
    "compute_loo_residuals": [
        (lambda K, y, penalty: compute_residuals_by_solving(K + penalty, y, 0), "diagonal only"),
        (lambda K, y, penalty: abs(compute_residuals_by_solving(K, y, penalty)), None),
    ],
    "compute_weighted_degree": [
        (lambda u, v, weights: sum_weighted_matches(u, v, weights, 0), "last k-mer"),
        (lambda u, v, weights: sum_weighted_matches(u, v, weights[:3]), None),
        (lambda u, v, weights: sum_weighted_matches(u, v, weights[::-1]), None),
    ],
}

CORRECT_ANSWERS = {
    "build_product_features": [
        lambda F, G: np.column_stack([f * g for g in G.T for f in F.T]),
        lambda F, G: [[a * b for a in f for b in g] for f, g in zip(F, G, strict=True)],
    ],
    "compute_loo_residuals": [compute_residuals_by_solving],
    "compute_weighted_degree": [sum_weighted_matches],
}

HARMLESS = {
    name: {"strict=True -> strict=False": "the inputs have equal lengths"}
    for name in ("build_product_features", "compute_weighted_degree")
}
