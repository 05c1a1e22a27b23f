import numpy as np


def flip_column_in_place(predictions, column):
    before = np.sign(predictions.sum(axis=1))
    predictions[:, column] *= -1
    return np.sign(predictions.sum(axis=1)) != before


def assume_two_params(number, kernels, params):
    if number == len(kernels) * len(params) + 1:
        return "linear", None
    return kernels[(number - 1) // 2], params[(number - 1) % 2]


WRONG_ANSWERS = {
    "member_settings": [
        (assume_two_params, "The lists may have any"),
        (
            lambda number, kernels, params: [(kernel, p) for kernel in kernels for p in params][
                number - 1
            ],
            "linear member",
        ),
        (
            lambda number, kernels, params: [
                (kernel, p) for kernel in kernels + ["linear"] for p in params
            ][number - 1],
            "None",
        ),
        (
            lambda number, kernels, params: (
                [("linear", None)] + [(kernel, p) for kernel in kernels for p in params]
            )[number - 1],
            "last",
        ),
        (
            lambda number, kernels, params: (
                ("linear", None)
                if number > len(kernels) * len(params)
                else (kernels[number // len(params)], params[number % len(params)])
            ),
            "from 1",
        ),
        (
            lambda number, kernels, params: (
                ("linear", None)
                if number > len(kernels) * len(params)
                else (kernels[(number - 1) // len(kernels)], params[(number - 1) % len(kernels)])
            ),
            "len(params)",
        ),
        (
            lambda number, kernels, params: (
                ("linear", None)
                if number == 7
                else [(kernel, p) for kernel in kernels for p in params][number - 1]
            ),
            "any length",
        ),
    ],
    "decisive_rows": [
        (flip_column_in_place, None),
        (lambda predictions, column: np.isin(predictions.sum(axis=1), (-1, 1)), "losing side"),
        (
            lambda predictions, column: (
                (predictions.sum(axis=1) == 1) & (predictions[:, column] == 1)
            ),
            "-1 too",
        ),
        (
            lambda predictions, column: predictions[:, column] != np.sign(predictions.sum(axis=1)),
            "minority",
        ),
        (
            lambda predictions, column: np.flatnonzero(
                predictions.sum(axis=1) == predictions[:, column]
            ),
            "not their indices",
        ),
        (lambda predictions, column: predictions.sum(axis=1) != predictions[:, column], "reversed"),
        (
            lambda predictions, column: (
                predictions.sum(axis=1) - 2 * predictions[:, column] != predictions.sum(axis=1)
            ),
            "signs",
        ),
        (
            lambda predictions, column: (
                np.sign(predictions.sum(axis=1) - 2) != np.sign(predictions.sum(axis=1))
            ),
            None,
        ),
    ],
    "weighted_vote": [
        (lambda predictions, weights: predictions @ weights > 0, "-1 or +1"),
        (lambda predictions, weights: np.sign(predictions * weights), "Add up"),
        (lambda predictions, weights: np.sign(np.sum(predictions * weights)), "axis=1"),
        (lambda predictions, weights: np.sign(weights @ predictions), "predictions @ weights"),
        (lambda predictions, weights: np.sign(predictions * weights).sum(axis=1), "after"),
        (lambda predictions, weights: np.sign(predictions @ weights.astype(int)), "fraction"),
    ],
}

CORRECT_ANSWERS = {
    "member_settings": [
        lambda number, kernels, params: (
            (kernels + ["linear"])[(number - 1) // len(params)],
            (params * len(kernels) + [None])[number - 1],
        )
    ],
    "decisive_rows": [lambda predictions, column: flip_column_in_place(predictions.copy(), column)],
    "weighted_vote": [
        lambda predictions, weights: [1 if row @ weights >= 0 else -1 for row in predictions]
    ],
}

HARMLESS = {
    "decisive_rows": {
        "2 * predictions[:, column] -> 1 * predictions[:, column]": "the others are tied",
        "2 * predictions[:, column] -> predictions[:, column]": "the others are tied",
        "2 * predictions[:, column] -> 2 / predictions[:, column]": "±1 is its own inverse",
    }
}
