import numpy as np


def score_totals(totals, y):
    return np.mean(np.sign(totals) == y[:, None], axis=0)


WRONG_ANSWERS = {
    "out_of_bag_accuracy": [
        (
            lambda predictions, in_bag, y: np.mean(np.sign((predictions * ~in_bag).sum(1)) == y),
            "Leave out",
        ),
        (lambda predictions, in_bag, y: np.mean(np.sign(predictions.sum(axis=1)) == y), None),
    ],
    "accuracy_by_round": [
        (lambda P, alphas, y: score_totals((P * abs(alphas)).cumsum(1), y), "alpha's sign"),
        (lambda P, alphas, y: score_totals(((P * alphas).cumsum(1) >= 0) - 0.5, y), "exactly 0"),
        (lambda P, alphas, y: score_totals(((P * alphas).cumsum(1) > 0) - 0.5, y), "exactly 0"),
        (
            lambda P, alphas, y: score_totals((P * alphas * (alphas > 0)).cumsum(1), y),
            "still votes",
        ),
        (lambda P, alphas, y: score_totals((P * alphas).cumsum(1).round(3), y), None),
        (lambda P, alphas, y: score_totals((P * alphas / alphas.sum()).cumsum(1), y), None),
        (
            lambda predictions, alphas, y: (y == np.sign(predictions.cumsum(1)).T).mean(axis=1),
            "unweighted vote",
        ),
        (lambda predictions, alphas, y: np.mean(np.sign(predictions @ alphas) == y), None),
        (
            lambda predictions, alphas, y: [
                np.mean(np.sign(predictions[:, :m] @ alphas[:m]) == y) for m in range(len(alphas))
            ],
            None,
        ),
    ],
    "effective_rows": [
        (lambda weights: 1 / sum(weights**2), "Normalise"),
        (lambda weights: weights.sum() / sum(weights**2), None),
        (lambda weights: 1 / sum((weights / (weights.sum() + 1e-9)) ** 2), None),
    ],
}

CORRECT_ANSWERS = {
    "effective_rows": [lambda weights: len(weights) / (1 + weights.var() / weights.mean() ** 2)]
}

HARMLESS = {
    "out_of_bag_accuracy": {
        "np.where(in_bag, 0, predictions).sum(axis=1) -> "
        "np.where(in_bag, 0, predictions).mean(axis=1)": "the sign is the same"
    }
}
