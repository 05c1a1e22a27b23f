import numpy as np
from sklearn.metrics import balanced_accuracy_score, recall_score, roc_auc_score


def compute_min_cost(f, y, thresholds, miss_cost):
    return min(miss_cost * sum(f[y == 1] <= t) + sum(f[y == -1] > t) for t in thresholds)


def select_threshold_by_rates(f, y, thresholds, miss_cost):
    return min(
        thresholds, key=lambda t: miss_cost * np.mean(f[y == 1] <= t) + np.mean(f[y == -1] > t)
    )


def select_threshold_by_integer_costs(f, y, thresholds, miss_cost):
    return min(thresholds, key=lambda t: int(compute_min_cost(f, y, [t], miss_cost)))


WRONG_ANSWERS = {
    "balanced_accuracy": [
        (lambda y, predicted: recall_score(y, predicted, average="macro"), None),
        (lambda y, predicted: recall_score(y, predicted, average="weighted"), "plain accuracy"),
    ],
    "auc_by_pairs": [
        (lambda f, y: np.mean([a > b for a in f[y == 1] for b in f[y == -1]]), "as nothing"),
        (lambda f, y: roc_auc_score(y, f > 0), None),
        (lambda f, y: roc_auc_score(y, f.round(3)), None),
        (lambda f, y: roc_auc_score(y, f.clip(-2, 2)), None),
    ],
    "cheapest_threshold": [
        (compute_min_cost, None),
        (select_threshold_by_rates, None),
        (select_threshold_by_integer_costs, None),
    ],
    "knockout": [
        (lambda beats: np.argmax([sum(row) for row in beats]), "most wins"),
        (lambda beats: 0 if beats[0, -1] else len(beats) - 1, None),
    ],
}

CORRECT_ANSWERS = {
    "balanced_accuracy": [balanced_accuracy_score],
    "auc_by_pairs": [lambda f, y: roc_auc_score(y, f)],
}
