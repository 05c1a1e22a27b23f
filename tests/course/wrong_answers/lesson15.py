import numpy as np


def take_step(w, x, y, penalty, step, exponent_sign=1):
    rate = 1 / penalty / step
    return (1 - rate * penalty) * w + rate * y * x / (1 + np.exp(exponent_sign * y * np.dot(w, x)))


def compute_errors_from_features(K_cross, W, diagonal):
    eigenvalues, eigenvectors = np.linalg.eigh(W)
    return diagonal - ((K_cross @ eigenvectors / np.sqrt(eigenvalues)) ** 2).sum(axis=1)


def stack_waves(X, frequencies, waves=(np.sin, np.cos)):
    return np.column_stack([wave(X @ omega) for omega in frequencies.T for wave in waves])


WRONG_ANSWERS = {
    "take_logistic_step": [
        (lambda *arguments: take_step(*arguments, exponent_sign=-1), "exponent"),
        (lambda w, x, y, penalty, step: take_step(w, x, y, penalty, step + 1), None),
        (lambda w, x, y, penalty, step: take_step(w, x, y, penalty, 1 / step), "parentheses"),
        (lambda w, x, y, penalty, step: take_step(w, x, 1, penalty, step), None),
    ],
    "compute_projection_errors": [
        (lambda K_cross, W, diagonal: compute_errors_from_features(K_cross, W, 1), "need not be 1"),
        (lambda K_cross, W, diagonal: diagonal - (K_cross**2 / np.diag(W)).sum(axis=1), None),
    ],
    "compute_paired_features": [
        (stack_waves, "sum over the frequencies"),
        (lambda X, omegas: stack_waves(X, omegas) / omegas.shape[1], "square root"),
        (lambda X, omegas: stack_waves(X, omegas, [np.cos] * 2) / omegas.shape[1] ** 0.5, None),
    ],
}

CORRECT_ANSWERS = {
    "take_logistic_step": [take_step],
    "compute_projection_errors": [
        compute_errors_from_features,
        lambda K_cross, W, diagonal: diagonal - np.diag(K_cross @ np.linalg.pinv(W) @ K_cross.T),
    ],
    "compute_paired_features": [lambda X, omegas: stack_waves(X, omegas) / omegas.shape[1] ** 0.5],
}
