"""Find values that lie far beyond the rest of their column, and compress them monotonically."""

import numpy as np

MAX_MAGNITUDE = 1e100  # of a feature, so that its square is finite
OUTLIER_RATIO = 10  # an outlier is this many times as far from the median as any inlier

_MIN_INLIERS = 8  # that differ from the median
_MIN_INLIERS_PER_OUTLIER = 3


def find_outliers(columns: np.ndarray, medians: np.ndarray) -> np.ndarray:
    """A mask of values such as 9999 for "unknown", which would dominate a column's variance.

    `columns` has shape (columns, samples). Sorted by distance from the median, outliers follow a
    jump by `OUTLIER_RATIO`, and are at most a quarter of the values that differ from the median.
    """
    distances = np.abs(columns - medians[:, None])
    ordered = np.sort(distances)
    outlier_counts = np.arange(columns.shape[1] - 1, 0, -1)  # for a jump at each index
    inlier_counts = np.count_nonzero(ordered, axis=1)[:, None] - outlier_counts
    is_jump = ordered[:, 1:] / OUTLIER_RATIO > ordered[:, :-1]
    is_jump &= inlier_counts >= np.maximum(_MIN_INLIERS, _MIN_INLIERS_PER_OUTLIER * outlier_counts)
    radius = ordered[:, :-1].min(axis=1, where=is_jump, initial=np.inf)
    return distances > radius[:, None]


def find_vector_outliers(values: np.ndarray) -> np.ndarray:
    """`find_outliers` for a single column, such as a target."""
    return find_outliers(values[None], np.median(values)[None])[0]


def find_inlier_range(columns: np.ndarray, medians: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    is_inlier = ~find_outliers(columns, medians)
    low = columns.min(axis=1, where=is_inlier, initial=np.inf)
    return low, columns.max(axis=1, where=is_inlier, initial=-np.inf)


def compress_outliers(
    values: np.ndarray, inlier_range: np.ndarray, scale: np.ndarray
) -> np.ndarray:
    """Beyond the inliers' range, continue with log1p of the excess, which keeps the order."""
    clipped = values.clip(*inlier_range)
    excess = ((values - clipped) / scale).clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
    return clipped + np.copysign(np.log1p(np.abs(excess)), excess) * scale
