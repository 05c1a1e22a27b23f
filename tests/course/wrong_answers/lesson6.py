from itertools import count
from math import ceil, sqrt

import numpy as np

WRONG_ANSWERS = {
    "rows_needed": [
        (lambda a, error: int(a * (1 - a) / error**2) + 1, "that many samples are enough"),
        (lambda a, error: a * (1 - a) // error**2, "round up"),
        (lambda a, error: ceil(0.25 / error**2), None),
        (lambda a, error: min(ceil(a * (1 - a) / error**2), 100_000), None),
    ],
    "fair_pick": [
        (lambda correct, n: correct[n:, correct[: n + 1].sum(axis=0).argmax()].mean(), "too many"),
        (lambda correct, n: correct[n - 1 :, correct[:n].sum(axis=0).argmax()].mean(), None),
        (lambda correct, n: correct[n + 1 :, correct[:n].sum(axis=0).argmax()].mean(), None),
        (lambda correct, n: correct[:n].mean(axis=0).max(), None),
    ],
    "leaked_share": [
        (lambda train, test: sum(row in train for row in test) / len(test), "any one entry"),
        (lambda train, test: (train[:, None] == test).all(axis=2).sum() / len(test), "once"),
        (lambda train, test: np.isclose(train[:, None], test).all(2).any(0).mean(), "exactly"),
        (lambda train, test: (abs(train[:, None]) == abs(test)).all(2).any(0).mean(), None),
        (lambda train, test: (train[:, None] == test)[..., :3].all(2).any(0).mean(), None),
    ],
}

CORRECT_ANSWERS = {
    "rows_needed": [lambda a, error: next(n for n in count(1) if sqrt(a * (1 - a) / n) <= error)],
    "leaked_share": [lambda train, test: np.mean([row in train.tolist() for row in test.tolist()])],
}

HARMLESS = {
    "rows_needed": {
        "int(np.ceil(accuracy * (1 - accuracy) / error ** 2)) -> "
        "np.ceil(accuracy * (1 - accuracy) / error ** 2)": "4.0 equals 4"
    },
    "fair_pick": {
        "correct[:n_choose].mean(axis=0) -> correct[:n_choose].sum(axis=0)": "the same ranking"
    },
}
