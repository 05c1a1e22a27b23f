from collections import Counter
from statistics import mode

import numpy as np


def find_mode(row):
    labels, counts = np.unique(row, return_counts=True)
    return labels[counts.argmax()]


WRONG_ANSWERS = {
    "spread_pairs": [
        (lambda p_min, p_max, m, C: [(p_min * 2**step, C) for step in range(m)], "not always 2"),
        (lambda p_min, p_max, m, C: np.geomspace(p_min, p_max, m), "pairs"),
        (
            lambda p_min, p_max, m, C: [
                (p_min * (p_max / p_min / (m - 1)) ** step, C) for step in range(m)
            ],
            "root",
        ),
        (
            lambda p_min, p_max, m, C: [
                (p_min * (p_max / p_min) ** (step / (m - 1)), C) for step in range(1, m + 1)
            ],
            "first p",
        ),
        (
            lambda p_min, p_max, m, C: [
                ((p_max / p_min) ** (step / (m - 1)), C) for step in range(m)
            ],
            "first p",
        ),
        (
            lambda p_min, p_max, m, C: [
                (p, C) for p in np.logspace(np.log(p_min), np.log(p_max), m)
            ],
            "log10",
        ),
        (
            lambda p_min, p_max, m, C: [(round(p, 2), C) for p in np.geomspace(p_min, p_max, m)],
            "round",
        ),
    ],
    "soft_vote": [
        (
            lambda decision_values, limit: np.sign(decision_values.sum(axis=1).clip(-limit, limit)),
            "first",
        ),
        (lambda values, limit: np.sign(np.tanh(values).sum(axis=1)), "tanh"),
        (lambda values, limit: np.sign(np.tanh(values / limit).sum(axis=1)), "tanh"),
        (lambda values, limit: np.sign(values.clip(0, limit).sum(axis=1)), "both ends"),
        (lambda values, limit: np.sign(values.clip(-limit, limit).sum(axis=0)), "axis=1"),
        (lambda values, limit: np.sign(values.clip(-limit, limit).sum()), "axis=1"),
        (
            lambda values, limit: np.sign(np.where(abs(values) > limit, 0, values).sum(axis=1)),
            "not dropped",
        ),
        (lambda values, limit: values.clip(-limit, limit).sum(axis=1) > 0, "-1 or +1"),
    ],
    "plurality": [
        (lambda predictions: np.apply_along_axis(find_mode, 1, predictions), "apply_along_axis"),
        (lambda predictions: np.sort(predictions, axis=1)[:, predictions.shape[1] // 2], None),
        (lambda predictions: predictions[:, 0], None),
        (lambda predictions: [max(row) for row in predictions], "alphabet"),
        (lambda predictions: [max(Counter(row)) for row in predictions], "alphabet"),
        (lambda predictions: [max(Counter(row).values()) for row in predictions], "not its count"),
        (
            lambda predictions: [Counter(row).most_common(1)[0] for row in predictions],
            "not its count",
        ),
        (
            lambda predictions: [row[np.unique_counts(row).counts.argmax()] for row in predictions],
            "distinct labels",
        ),
        (lambda predictions: mode(predictions.ravel()), "each row"),
    ],
}

CORRECT_ANSWERS = {
    "spread_pairs": [
        lambda minimum, maximum, m, C: zip(np.geomspace(minimum, maximum, m), [C] * m, strict=True)
    ],
    "soft_vote": [
        lambda decision_values, limit: np.where(
            decision_values.clip(-limit, limit).sum(axis=1) > 0, 1, -1
        ),
        lambda decision_values, limit: np.sign(decision_values.clip(-limit, limit).mean(axis=1)),
    ],
    "plurality": [lambda predictions: np.array([mode(row) for row in predictions])],
}

HARMLESS = {
    "soft_vote": {
        "np.clip(decision_values, -limit, limit).sum(axis=1) -> "
        "np.clip(decision_values, -limit, limit).mean(axis=1)": "a mean has the sign of its sum"
    }
}
