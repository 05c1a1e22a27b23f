import numpy as np


def return_index_in_subset(i, gradient, K, can_fall):
    eligible = can_fall & (gradient < gradient[i])
    curvatures = (K[i, i] + np.diag(K) - 2 * K[i])[eligible]
    return np.argmax((gradient[i] - gradient[eligible]) ** 2 / curvatures)


def choose_partner_by_loop(i, gradient, K, can_fall):
    eligible = [j for j in range(len(K)) if can_fall[j] and gradient[j] < gradient[i]]
    return max(
        eligible, key=lambda j: (gradient[i] - gradient[j]) ** 2 / (K[i, i] + K[j, j] - 2 * K[i, j])
    )


def assume_unit_diagonal(i, gradient, K, can_fall):
    eligible = np.flatnonzero(can_fall & (gradient < gradient[i]))
    return eligible[np.argmax((gradient[i] - gradient[eligible]) ** 2 / (2 - 2 * K[i, eligible]))]


WRONG_ANSWERS = {
    "margin_width": [
        (lambda a, K: 2 / np.sum(np.outer(a, a) * K), "take its root"),
        (lambda a, K: 2 / np.sqrt(abs(a) @ K @ abs(a)), None),
        (lambda a, K: 2 / np.sqrt(a @ K.astype(int) @ a), None),
        (lambda a, K: 2 / np.sqrt(a @ abs(K) @ a), None),
    ],
    "kkt_violators": [
        (lambda alpha, y, f, C, tolerance: (y * f < 1 - tolerance) & (alpha < C), None),
        (
            lambda alpha, y, f, C, tolerance: (
                (y * f < 1) & (alpha != C) | (y * f > 1) & (alpha != 0)
            ),
            "within the tolerance",
        ),
        (
            lambda alpha, y, f, C, tolerance: (
                (y * f < 1 - tolerance) & (alpha < C - 0.001)
                | (y * f > 1 + tolerance) & (alpha > 0.001)
            ),
            None,
        ),
    ],
    "choose_partner": [
        (return_index_in_subset, None),
        (assume_unit_diagonal, None),
        (
            lambda i, gradient, K, can_fall: choose_partner_by_loop(
                i, gradient.round(3), K, can_fall
            ),
            None,
        ),
        (
            lambda i, gradient, K, can_fall: choose_partner_by_loop(
                i, gradient, K.astype(int), can_fall
            ),
            None,
        ),
    ],
}

CORRECT_ANSWERS = {
    "margin_width": [lambda a, K: 2 / np.einsum("i,j,ij", a, a, K) ** 0.5],
    "choose_partner": [choose_partner_by_loop],
}

HARMLESS = {
    "choose_partner": {
        f"2 * curvatures -> {other}": "a common factor does not change the argmax"
        for other in ("1 * curvatures", "3 * curvatures", "curvatures")
    }
}
