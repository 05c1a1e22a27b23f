import numpy as np
from scipy.spatial.distance import cdist


def make_normalized_poly(power):
    def compute_kernel(A, B, p):
        diagonal_A, diagonal_B = ((np.sum(rows * rows, axis=1) + 1) ** p for rows in (A, B))
        return power(A @ B.T + 1, p) / np.sqrt(diagonal_A[:, None] * diagonal_B)

    return compute_kernel


def require_symmetry(predicate):
    return lambda K: np.allclose(K, K.T) and predicate(K)


WRONG_ANSWERS = {
    "cauchy_kernel": [
        (lambda A, B, p: 1 / (1 + cdist(A, B) ** 2 / p), "by p²"),
        (lambda A, B, p: 1 / (1 + cdist(A, B) / p), "Square both"),
        (lambda A, B, p: 1 / (1 + cdist(A, B, "cityblock") ** 2 / p**2), "before you add"),
        (
            lambda A, B, p: 1 / (1 + (A[:, None] - B[None]).sum(axis=2) ** 2 / p**2),
            "before you add",
        ),
        (lambda A, B, p: 1 / 1 + cdist(A, B) ** 2 / p**2, "parentheses"),
        (lambda A, B, p: 1 / (1 + cdist(A, B) ** 2) / p**2, "parentheses"),
        (lambda A, B, p: 1 / (1 + np.linalg.norm(A - B) ** 2 / p**2), "every pair"),
        (lambda A, B, p: 1 / (1 + ((A - B) ** 2).sum(axis=1) / p**2), "every pair"),
        (lambda A, B, p: 1 / (1 + (A[:, None] - B[None]) ** 2 / p**2), "axis=2"),
        (
            lambda A, B, p: 1 / (1 + np.linalg.norm(A[:, None] - B[None], axis=2) / p**2),
            "squared distance",
        ),
    ],
    "could_be_gram": [
        (require_symmetry(lambda K: np.linalg.det(K) > -1e-8), "determinant"),
        (
            require_symmetry(lambda K: np.linalg.det(K) > -1e-08 and (np.diag(K) > -1e-8).all()),
            None,
        ),
        (require_symmetry(lambda K: (np.linalg.eigvalsh(K) >= 0).all()), "below -1e-8"),
        (require_symmetry(lambda K: np.linalg.eigvalsh(K).min() > 1e-8), "An eigenvalue of 0 is"),
        (
            require_symmetry(lambda K: np.linalg.eigvalsh(K).min() > -0.01),
            "Use exactly the threshold that",
        ),
        (require_symmetry(lambda K: np.linalg.eigvalsh(K).min() > -1e-10), "exactly"),
        (lambda K: np.allclose(K, K.T, atol=0.001) and np.linalg.eigvalsh(K)[0] > -1e-8, None),
        (lambda K: np.allclose(K, K.T) and np.linalg.eigvalsh(K).min() > 1e-8, "eigenvalue of 0"),
        (lambda K: np.allclose(K, K.T) and np.linalg.eigvalsh(K).min() > -1e-7, "exactly"),
        (
            lambda K: np.allclose(K, K.T) and (np.linalg.eigvalsh(K) > -1e-8).any(),
            "Every eigenvalue",
        ),
        (lambda K: np.allclose(K, K.T) or np.linalg.eigvalsh(K).min() > -1e-8, "Both conditions"),
        (lambda K: np.allclose(K, K.T) and (np.linalg.eigvalsh(K) < -1e-8).any(), "reversed"),
        (lambda K: np.allclose(K, K.T) and np.linalg.eigvalsh(K) > -1e-8, "one True or False"),
        (lambda K: np.all(np.linalg.eigvalsh(K) >= -1e-8), "symmetric"),
    ],
    "normalised_poly": [
        (make_normalized_poly(lambda base, p: abs(base) ** p), "Keep the sign"),
        (make_normalized_poly(lambda base, p: np.maximum(base, 0) ** p), "Keep the sign: at an"),
        (lambda A, B, p: (A @ B.T) ** p / np.outer((A**2).sum(1), (B**2).sum(1)) ** (p / 2), "+ 1"),
        (
            lambda A, B, p: (A @ B.T + 1) ** p / np.outer((A**2).sum(1), (B**2).sum(1)) ** (p / 2),
            "+ 1",
        ),
        (
            lambda A, B, p: (
                (A @ B.T + 1) ** p / np.outer((A**2).sum(1) + 1, (B**2).sum(1) + 1) ** 0.5
            ),
            "power p",
        ),
        (
            lambda A, B, p: (
                (A @ B.T + 1) ** p / (((A**2).sum(1) + 1) * ((B**2).sum(1) + 1)) ** (p / 2)
            ),
            "np.outer",
        ),
        (
            lambda A, B, p: (
                (A @ B.T + 1) ** p / np.outer((A**2).sum(1) + 1, (B**2).sum(1) + 1) ** p
            ),
            "square root",
        ),
        (
            lambda A, B, p: (
                (A @ B.T + 1) ** p / np.outer((B**2).sum(1) + 1, (A**2).sum(1) + 1) ** (p / 2)
            ),
            "A first",
        ),
    ],
}

CORRECT_ANSWERS = {
    "could_be_gram": [
        require_symmetry(lambda K: bool(np.all(np.linalg.eigvalsh(K) >= -1e-8))),
        require_symmetry(lambda K: not (np.linalg.eigvals(K).real < -1e-8).any()),
    ],
    "normalised_poly": [make_normalized_poly(np.power)],
}

HARMLESS = {
    "could_be_gram": {
        "np.linalg.eigvalsh(K).min() > -1e-08 -> np.linalg.eigvalsh(K).min() >= -1e-08": (
            "no input lies exactly at the tolerance"
        )
    }
}
