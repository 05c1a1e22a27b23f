"""From encoded samples to features: missing values imputed, numbers scaled, categories one-hot."""

from dataclasses import dataclass

import numpy as np

from svmens._preprocessing.encoder import ColumnEncoder
from svmens._preprocessing.outliers import (
    MAX_MAGNITUDE,
    OUTLIER_RATIO,
    compress_outliers,
    find_inlier_range,
)
from svmens._utils.memory import iter_blocks

MAX_ONE_HOT = 100  # features per column, for its most frequent categories
UNCOMPRESSED = "uncompressed"  # a scale like "standard", for which no value is an outlier

_SPARSE_FRACTION = 0.9  # a table with this fraction of zeros is sparse, however it is stored
_CONSTANT_TOLERANCE = 1e-15  # a smaller relative range is rounding error
_VALUES_PER_BLOCK = 2**17


@dataclass(frozen=True)
class Scaler:
    """The features are the numeric columns, missing-value indicators, and one-hot categories."""

    numeric: np.ndarray  # column indices
    categorical: np.ndarray
    median: np.ndarray  # this and the next two have one entry per numeric column
    center: np.ndarray
    scale: np.ndarray
    with_outliers: np.ndarray  # indices into `numeric`, as in `incomplete`
    inlier_range: np.ndarray  # (2, columns with outliers)
    incomplete: np.ndarray  # the columns that get a missing-value indicator
    one_hot_offsets: np.ndarray  # each categorical column's first feature
    feature_count: int

    def transform(self, X: np.ndarray) -> np.ndarray:
        numbers = X.take(self.numeric, axis=1)
        is_missing = np.isnan(numbers)
        np.copyto(numbers, self.median, where=is_missing)
        with np.errstate(over="ignore"):
            if len(columns := self.with_outliers):
                numbers[:, columns] = compress_outliers(
                    numbers[:, columns], self.inlier_range, self.scale[columns]
                )
            numbers -= self.center
            numbers /= self.scale
        numbers.clip(-MAX_MAGNITUDE, MAX_MAGNITUDE, out=numbers)
        d = len(self.numeric)
        if d == self.feature_count:
            return numbers
        features = np.zeros((len(X), self.feature_count))
        features[:, :d] = numbers
        features[:, d : d + len(self.incomplete)] = is_missing[:, self.incomplete]
        codes = X.take(self.categorical, axis=1).astype(np.intp)
        indices = codes + self.one_hot_offsets + self.feature_count * np.arange(len(X))[:, None]
        features.ravel()[indices[(codes >= 0) & (codes < MAX_ONE_HOT)]] = 1
        return features

    def locate_features(self) -> tuple[np.ndarray, np.ndarray]:
        """Each feature's input column (-1 for an indicator), and its category code or else 0."""
        columns, codes = np.full(self.feature_count, -1), np.zeros(self.feature_count, dtype=int)
        columns[: len(self.numeric)] = self.numeric
        for column, start in zip(self.categorical, self.one_hot_offsets, strict=True):
            columns[start:], codes[start:] = column, np.arange(self.feature_count - start)
        return columns, codes


def fit_scaler(
    encoder: ColumnEncoder | None, X: np.ndarray, scale: str | None, is_sparse: bool = False
) -> Scaler:
    """Learn the imputation and scaling from the encoded training samples X."""
    categories = encoder.categories if encoder else {}
    categorical = np.array(list(categories), dtype=int)
    numeric = np.delete(np.arange(X.shape[1]), categorical)
    is_sparse = is_sparse or X.size - int(np.count_nonzero(X)) > _SPARSE_FRACTION * X.size
    median, has_missing = np.zeros(len(numeric)), np.zeros(len(numeric), dtype=bool)
    # The center, the scale and the inliers' range, which start as the identity.
    scaling = np.repeat([[0], [1], [-np.inf], [np.inf]], len(numeric), axis=1)
    for block in iter_blocks(len(numeric), len(X), _VALUES_PER_BLOCK):
        columns = np.ascontiguousarray(X[:, numeric[block]].T)
        ordered = np.sort(columns)  # NaN sorts last
        has_missing[block], median[block] = np.isnan(ordered[:, -1]), _compute_medians(ordered)
        if has_missing[block].any():
            np.copyto(columns, median[block, None], where=np.isnan(columns))
            ordered = np.sort(columns)
        if scale is not None:
            scaling[:, block] = _compute_scaling(columns, ordered, median[block], scale, is_sparse)
    with_outliers = np.flatnonzero(np.isfinite(scaling[2:]).any(axis=0))
    incomplete = np.flatnonzero(has_missing)  # missingness may itself be informative
    one_hot_sizes = [min(len(codes), MAX_ONE_HOT) for codes in categories.values()]
    *offsets, total = np.cumsum([len(numeric) + len(incomplete), *one_hot_sizes]).tolist()
    return Scaler(
        numeric,
        categorical,
        median,
        center=scaling[0],
        scale=scaling[1],
        with_outliers=with_outliers,
        inlier_range=scaling[2:, with_outliers],
        incomplete=incomplete,
        one_hot_offsets=np.array(offsets, dtype=int),
        feature_count=max(1, total),
    )


def _compute_scaling(
    columns: np.ndarray, ordered: np.ndarray, medians: np.ndarray, method: str, is_sparse: bool
) -> tuple[np.ndarray, ...]:
    """Each column's center, scale and inlier range. Without outliers, that range is infinite."""
    low, high, quartile = ordered[:, 0].copy(), ordered[:, -1].copy(), ordered.shape[1] // 4
    # The inliers span the interquartile range, which rules out outliers in most columns at once.
    min_radius = ordered[:, -1 - quartile] / 2 - ordered[:, quartile] / 2
    suspect = np.maximum(high - medians, medians - low) / OUTLIER_RATIO > min_radius
    if suspect.any() and method != UNCOMPRESSED:
        low[suspect], high[suspect] = find_inlier_range(columns[suspect], medians[suspect])
        columns = columns.clip(low[:, None], high[:, None])
    lower_bound = np.where(ordered[:, 0] < low, low, -np.inf)
    upper_bound = np.where(ordered[:, -1] > high, high, np.inf)

    magnitude = np.maximum(np.abs(low), np.abs(high))
    if method == "minmax":
        center, scale = low, high - low
    else:
        # Division by a power of two is exact, and keeps the squares from overflowing.
        power_of_two = 2.0 ** np.frexp(magnitude / 2)[1]
        reduced = columns / power_of_two[:, None]
        center, scale = reduced.mean(axis=1) * power_of_two, reduced.std(axis=1) * power_of_two
        # Standardised, a rare indicator or a rare word would outweigh all other columns.
        is_unscaled = ((columns == 0) | (columns == 1)).all(axis=1) | (is_sparse & (scale <= 1))
        center, scale = np.where(is_unscaled, 0, center), np.where(is_unscaled, 1, scale)
    center = np.where(is_sparse & (medians == 0), 0, center)  # so that zeros stay zeros
    # An infinite scale maps a constant column to zero, in new samples too.
    scale = np.where(high - low > _CONSTANT_TOLERANCE * magnitude, scale, np.inf)
    return center, scale, lower_bound, upper_bound


def _compute_medians(ordered: np.ndarray) -> np.ndarray:
    indices, counts = np.arange(len(ordered)), (~np.isnan(ordered)).sum(axis=1)
    lower, upper = ordered[indices, (counts - 1) // 2], ordered[indices, counts // 2]
    return np.nan_to_num(lower / 2 + upper / 2)
