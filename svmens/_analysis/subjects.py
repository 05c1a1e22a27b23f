"""Find the column that identifies subjects by cross-validation, whatever its name.

With a subject held out whole, its rows share an error that only its own rows can correct. With an
age held out whole, the adjacent ages correct the error as well.
"""

import numpy as np
import pandas as pd
from scipy.ndimage import convolve1d
from scipy.stats import beta
from sklearn.tree import ExtraTreeRegressor

from svmens._analysis.serial_correlation import compute_ranks
from svmens._utils.jobs import run_jobs
from svmens.validation import assign_folds, fold_splits

MAX_SUBJECTS_PER_ROW = 2 / 3

_MIN_SUBJECTS = 12
_MAX_TESTED_COLUMNS = 6
_MAX_SAMPLED_SUBJECTS = 200
_MAX_SAMPLED_ROWS = 1000
_MAX_FEATURES = 30
_FOLD_COUNT = 4
_TREE_COUNT = 10
_MIN_LEAF_ROWS = 3
_ADJACENT = (1, 2, 0, 2, 1)  # the weights of the two values on either side
_MAX_P_VALUE = 0.001
_MIN_RUN_LENGTH = 1.5  # on average, if a column's values come in contiguous runs
_MIN_REGULAR_FRACTION = 0.9  # of the values, that have equally many runs or are evenly spaced
_MAX_SIZE_VARIATION = 0.7  # the coefficient of variation of the subjects' row counts


def find_subject_column(
    columns: dict[str, pd.Series], X: pd.DataFrame, targets: np.ndarray, min_growth: float
) -> str | None:
    """The name of the one of `columns` that identifies subjects, if any.

    `targets` encodes the target as numbers from 0 to 1, with shape (rows, outputs). The squared
    error must grow by the fraction `min_growth` from a known subject to a new one.
    """
    codes = {
        name: pd.factorize(column, sort=True)[0]
        for name, column in columns.items()
        if column.dtype != float or not (column.dropna() % 1).any()
    }
    names = [name for name in codes if _is_candidate(columns[name], codes[name])]
    names.sort(key=lambda name: -_compute_roughness(codes[name], targets))
    jobs = [(columns[name], codes[name], X, targets) for name in names[:_MAX_TESTED_COLUMNS]]
    growths = dict(zip(names, run_jobs(_measure_error_growth, jobs, -1, "Subjects"), strict=False))
    # A litter or a region passes the test too, because it contains subjects: take the finest.
    min_growth = max([min_growth, *(growth / 2 for growth in growths.values())])
    passed = [name for name, growth in growths.items() if growth > min_growth]
    return max(passed, key=lambda name: codes[name].max(), default=None)


def _is_candidate(column: pd.Series, codes: np.ndarray) -> bool:
    """Whether the text or integers in `column` repeat as the ids of subjects would."""
    if not _MIN_SUBJECTS <= codes.max() + 1 <= MAX_SUBJECTS_PER_ROW * column.count():
        return False
    run_counts = pd.Series(codes[np.diff(codes, prepend=-2) != 0]).value_counts()
    if len(codes) >= _MIN_RUN_LENGTH * run_counts.sum():
        # The rows come in runs. A value with more runs than others is shared by several subjects,
        # as an age is; the test for serial correlation then finds the subjects.
        return run_counts.value_counts(normalize=True).max() >= _MIN_REGULAR_FRACTION
    if column.dtype != float:
        return True
    # Subjects are numbered consecutively, or have similar numbers of rows. A measurement has
    # frequent values and sparse tails.
    sizes, steps = column.value_counts(), np.diff(np.unique(column.dropna()))
    is_consecutive = np.mean(steps == steps.min()) >= _MIN_REGULAR_FRACTION
    return is_consecutive or sizes.std() < _MAX_SIZE_VARIATION * sizes.mean()


def _compute_roughness(codes: np.ndarray, targets: np.ndarray) -> float:
    """How much the mean target differs between adjacent values: a cheap rank for the candidates."""
    groups = pd.DataFrame(targets).groupby(codes)
    variances = (1 / groups.size()).rolling(2).sum()
    return ((groups.mean().diff() ** 2).sum(axis=1) / variances).mean()


def _measure_error_growth(
    column: pd.Series, codes: np.ndarray, X: pd.DataFrame, targets: np.ndarray
) -> float:
    """The relative growth in squared error from a known value of `column` to a new one.

    It is 0 if it is not significant, or if the order of the values explains more than that.
    """
    rng = np.random.default_rng(0)
    subjects = rng.permutation(codes.max() + 1)[:_MAX_SAMPLED_SUBJECTS]
    rows = np.sort(rng.permutation(np.flatnonzero(np.isin(codes, subjects)))[:_MAX_SAMPLED_ROWS])
    groups = np.unique(codes[rows], return_inverse=True)[1]
    sample = X.iloc[rows, :: 1 + X.shape[1] // _MAX_FEATURES].assign(**{str(column.name): 0.0})
    residuals = _compute_residuals(compute_ranks(sample).astype(np.float32), targets[rows], groups)

    # Correct each residual by the mean of its value's other rows, or by that of adjacent values.
    sums, counts = pd.DataFrame(residuals).groupby(groups).sum().to_numpy(), np.bincount(groups)
    effects = (sums[groups] - residuals) / counts[groups, None]  # shrunk, as if by one more row
    adjacent = convolve1d(sums, _ADJACENT, axis=0) / convolve1d(counts, _ADJACENT)[:, None]
    known, interpolated, omitted = (
        np.square(residuals - correction).sum() for correction in (effects, adjacent[groups], 0)
    )
    growth = (min(interpolated, omitted) if column.dtype == float else omitted) - known
    # Interpolating a count that determines the target costs little, compared with omitting it.
    if growth <= (omitted - known) / 2 or _compute_p_value(residuals, groups) > _MAX_P_VALUE:
        return 0.0
    return growth / (known + np.finfo(float).eps)


def _compute_p_value(residuals: np.ndarray, groups: np.ndarray) -> float:
    """The F test that all `groups` have the same mean residual, in terms of R²."""
    means = pd.DataFrame(residuals).groupby(groups).transform("mean").to_numpy()
    degrees = groups.max(), len(groups) - groups.max() - 1
    return beta.sf(means.var(axis=0).sum() / residuals.var(axis=0).sum(), *np.divide(degrees, 2))


def _compute_residuals(features: np.ndarray, y: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The out-of-fold residuals of extra trees, with `groups` held out whole."""
    folds = assign_folds(np.zeros(len(y)), groups, _FOLD_COUNT, np.random.default_rng(0))
    predictions = np.zeros(y.shape)
    for train, test in fold_splits(folds):
        for seed in range(_TREE_COUNT):
            tree = ExtraTreeRegressor(min_samples_leaf=_MIN_LEAF_ROWS, random_state=seed)
            # Input validation would take longer than the fit.
            tree.fit(features[train], y[train], check_input=False)
            predictions[test] += tree.predict(features[test], False).reshape(len(test), -1)
    return y - predictions / _TREE_COUNT
