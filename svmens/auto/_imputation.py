"""Multiple imputation, for a new sample that lacks a value which training seldom lacked.

With the median imputed, the members would be as confident as for a complete sample. So the sample
is scored several times, with values from similar training samples, and the results are averaged.
"""

from dataclasses import dataclass

import numpy as np

from svmens._utils.memory import iter_blocks

DRAW_COUNT = 12  # imputations of each sample
MAX_IMPUTED_VALUES = 2**23  # in the imputations of one block of samples

_MIN_MISSING_TO_LEARN = 10  # in a training column, for the members to learn what missing means
_MAX_DONORS = 1000
_NEAREST_DONORS = 5 * DRAW_COUNT


@dataclass(frozen=True)
class Imputer:
    is_categorical: np.ndarray  # per column
    is_imputed: np.ndarray  # per column: whether training had too few missing values
    donors: np.ndarray  # a subsample of the training samples
    sorted_donors: np.ndarray  # each column sorted
    donor_ranks: np.ndarray

    def find_incomplete(self, X: np.ndarray) -> np.ndarray:
        """The indices of the samples that need imputation."""
        return np.flatnonzero((_is_missing(X, self.is_categorical) & self.is_imputed).any(axis=1))

    def impute(self, X: np.ndarray) -> np.ndarray:
        """Shape (DRAW_COUNT, samples, columns): X with different values imputed."""
        is_missing = _is_missing(X, self.is_categorical)
        to_impute, ranks = is_missing & self.is_imputed, _compute_ranks(X, self.sorted_donors)
        count = min(_NEAREST_DONORS, len(self.donors))
        # Donors at evenly spaced quantiles of the imputed values represent all the nearest ones.
        quantiles = ((np.arange(DRAW_COUNT) + 0.5) * count / DRAW_COUNT).astype(int)
        selected = np.empty((len(X), DRAW_COUNT), dtype=int)
        for block in iter_blocks(len(X), len(self.donors), 2**18):
            # Σ (u − v)² over the observed columns, without Σ u², which is equal for all donors.
            is_observed = ~is_missing[block]
            distances = is_observed @ self.donor_ranks.T**2
            distances -= 2 * (is_observed * ranks[block]) @ self.donor_ranks.T
            # Rounded, since the last bits of a matrix product depend on the batch.
            nearest = np.argpartition(distances.round(9), count - 1)[:, :count]
            levels = np.take_along_axis(to_impute[block] @ self.donor_ranks.T, nearest, axis=1)
            order = levels.round(9).argsort(kind="stable")
            selected[block] = np.take_along_axis(nearest, order[:, quantiles], axis=1)
        return np.where(to_impute, self.donors[selected.T], X)


def fit_imputer(X: np.ndarray, categorical: list[int], rng: np.random.Generator) -> Imputer:
    is_categorical = np.isin(np.arange(X.shape[1]), categorical)
    missing_counts = _is_missing(X, is_categorical).sum(axis=0)
    is_imputed = missing_counts < min(_MIN_MISSING_TO_LEARN, len(X) / 10)
    donors = X[rng.permutation(len(X))[:_MAX_DONORS]]
    ordered = np.sort(donors, axis=0)
    return Imputer(is_categorical, is_imputed, donors, ordered, _compute_ranks(donors, ordered))


def _is_missing(X: np.ndarray, is_categorical: np.ndarray) -> np.ndarray:
    return np.isnan(X) | (is_categorical & (X < 0))  # an unseen category has the code -1


def _compute_ranks(X: np.ndarray, sorted_donors: np.ndarray) -> np.ndarray:
    """Each value's rank among the donors', from 0 to 1, so that all columns count alike."""
    pairs = zip(sorted_donors.T, X.T, strict=True)
    return np.transpose([np.searchsorted(*pair) for pair in pairs]) / len(sorted_donors)
