import numpy as np
from scipy.spatial.distance import pdist

WRONG_ANSWERS = {
    "median_width": [
        (lambda X: np.median(pdist(X)) / 2, "under the square root"),
        (lambda X: (np.median(pdist(X)) / 2) ** 0.5, "erbf's equation"),
        (lambda X: (np.median(pdist(X, "sqeuclidean")) / 2) ** 0.5, "only afterwards"),
        (lambda X: np.median(pdist(X, "cityblock")) / np.sqrt(2), None),
        (lambda X: np.median(pdist(X)[pdist(X) > 0]) / np.sqrt(2), None),
        (lambda X: np.median(pdist(X.astype(int))) / np.sqrt(2), None),
    ],
    "worst_duel": [
        (lambda f: f.sum(axis=1), None),
        (lambda f: (f + 999 * np.eye(len(f))).min(axis=1), None),
    ],
    "hopeless": [
        (lambda m, b: m.sum() > b.sum(), None),
        (lambda m, b: b.sum() - m.sum() > 2 * np.sqrt((m != b).sum()), "swapped"),
        (lambda m, b: m.sum() - b.sum() >= 2 * np.sqrt((m != b).sum()), "Exactly two"),
    ],
}
