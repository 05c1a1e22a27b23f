import numpy as np

WRONG_ANSWERS = {
    "svm_cost": [
        (lambda w, b, X, y, C: w @ w + C * np.maximum(0, 1 - y * (X @ w + b)).sum(), "half"),
        (
            lambda w, b, X, y, C: C * (w @ w / 2 + np.maximum(0, 1 - y * (X @ w + b)).sum()),
            "only the hinge",
        ),
        (lambda w, b, X, y, C: w @ w / 2 + C * max(0, (1 - y * (X @ w + b)).sum()), "each sample"),
        (lambda w, b, X, y, C: w @ w / 2 + C * np.maximum(0, 1 - y * (X @ w + b)), "one number"),
        (lambda w, b, X, y, C: w @ w / 2 + np.maximum(0, 1 - y * (X @ w + b)).sum(), "by C"),
        (lambda w, b, X, y, C: w @ w / 2 + C * np.maximum(0, 1 - y * X @ w + b).sum(), None),
        (
            lambda w, b, X, y, C: w @ w / 2 + C * np.maximum(0, 1 - y * (X @ w) + b).sum(),
            "parentheses",
        ),
        (lambda w, b, X, y, C: w @ w / 2 + C * np.max(1 - y * (X @ w + b), 0).sum(), "np.maximum"),
        (
            lambda w, b, X, y, C: w**2 / 2 + C * np.maximum(0, 1 - y * (X @ w + b)).sum(),
            "single number",
        ),
        (
            lambda w, b, X, y, C: w @ w / 2 + C * np.maximum(0, 1 - y * np.sign(X @ w + b)).sum(),
            "not its sign",
        ),
        (lambda w, b, X, y, C: w @ w / 2 + C * max(0, 1 - y * (X @ w + b)), None),
    ],
    "lift_cubic": [
        (lambda u: [u**3, u**2, u, 1], "have a factor"),
        (lambda u: [u, u**2, u**3], None),
        (lambda u: [1, 3**0.5 * abs(u), 3**0.5 * u**2, abs(u) ** 3], None),
        (lambda u: np.array([1, 3 * u, 3 * u**2, u**3]), "square root"),
        (lambda u: np.array([1, 2**0.5 * u, 2**0.5 * u**2, u**3]), "coefficients are 1, 3, 3"),
        (lambda u: np.array([1, 3**0.5 * u, u**2, u**3]), "Both middle"),
        (lambda u: np.array([1, np.sqrt(3 * u), np.sqrt(3 * u**2), u**3]), "coefficient alone"),
        (lambda u: np.array([1, 1.73 * u, 1.73 * u**2, u**3]), "rounded"),
    ],
    "minmax_scale": [
        (lambda train, rows: (rows - rows.min(0)) / (rows.max(0) - rows.min(0)), "from `train`"),
        (lambda train, samples: (samples - train.mean(0)) / np.ptp(train, axis=0), "minimum, not"),
        (lambda train, samples: (train - train.min(0)) / np.ptp(train, axis=0), "Scale `samples`"),
        (
            lambda train, samples: samples - train.min(0) / (train.max(0) - train.min(0)),
            "parentheses",
        ),
        (
            lambda train, samples: (samples - train.min(0)) / train.max(0) - train.min(0),
            "parentheses",
        ),
        (lambda train, samples: samples / np.ptp(train, axis=0), "Subtract"),
        (
            lambda train, samples: ((samples - train.min(0)) / np.ptp(train, axis=0)).astype(
                samples.dtype
            ),
            "integer",
        ),
        (lambda train, samples: (samples - samples.min(0)) / np.ptp(train, axis=0), "from `train`"),
        (lambda train, samples: (samples - train.min()) / (train.max() - train.min()), "axis=0"),
    ],
}

CORRECT_ANSWERS = {"lift_cubic": [lambda u: (-(u**3), 3**0.5 * u**2, 3**0.5 * u, 1)]}
