import numpy as np


def select_by_loop(fold_scores, ddof=1, count_axis=1):
    means = [sum(row) / len(row) for row in fold_scores]
    best_row = fold_scores[means.index(max(means))]
    error = np.std(best_row, ddof=ddof) / fold_scores.shape[count_axis] ** 0.5
    return next(index for index, mean in enumerate(means) if mean + error >= max(means))


def compute_nested_score_by_loop(inner_scores, outer_scores, tie_index=0):
    scores = []
    for inner, outer in zip(inner_scores, outer_scores, strict=True):
        means = inner.mean(axis=1)
        scores.append(outer[means == means.max()][tie_index])
    return sum(scores) / len(scores)


def compute_separation_from_features(K, y):
    eigenvalues, eigenvectors = np.linalg.eigh(K)
    features = eigenvectors * np.sqrt(eigenvalues.clip(0))
    return ((features[y > 0].mean(axis=0) - features[y < 0].mean(axis=0)) ** 2).sum()


WRONG_ANSWERS = {
    "select_within_one_error": [
        (lambda scores: scores.mean(axis=1).argmax(), "the best candidate"),
        (lambda scores: select_by_loop(scores, ddof=0), "ddof=1"),
        (lambda scores: select_by_loop(scores, count_axis=0), None),
    ],
    "compute_nested_score": [
        (lambda inner, outer: np.mean([max(row) for row in outer]), "bias"),
        (lambda inner, outer: outer[:, inner.mean(2).argmax(1)].mean(), "one per fold"),
        (lambda inner, outer: compute_nested_score_by_loop(inner, outer, tie_index=-1), None),
    ],
    "compute_class_separation": [
        (lambda K, y: (K * np.outer(y, y)).sum(), "mean of each block"),
        (lambda K, y: 4 * (K * np.outer(y, y)).mean(), "equal size"),
    ],
}

CORRECT_ANSWERS = {
    "select_within_one_error": [select_by_loop],
    "compute_nested_score": [compute_nested_score_by_loop],
    "compute_class_separation": [compute_separation_from_features],
}

HARMLESS = {
    "compute_nested_score": {
        "inner_scores.mean(axis=2) -> inner_scores.sum(axis=2)": (
            "a common factor does not change the argmax"
        )
    }
}
