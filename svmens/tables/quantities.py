"""Tell counts and ages from integer-coded classes, where the values recur in both."""

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import PredefinedSplit, cross_val_score

from svmens._preprocessing.numeric_target import MAX_CODE_RANGE, MAX_SMALL_CLASS_COUNT

_MIN_FREQUENCY_CORRELATION = 0.5  # between neighbouring values
_MAX_TAIL_COUNT = 2
_MAX_ROWS = 1000
_MAX_COLUMNS = 100
_TREE_COUNT = 15
_LEAF_ROWS = 5
_MIN_HELD_OUT_R2 = 0.2


def is_quantity(y: pd.Series, X: pd.DataFrame) -> bool:
    """Whether the order of the integers in `y` has a meaning, which that of class codes lacks."""
    values, counts = np.unique(y, return_counts=True)
    if len(values) <= MAX_SMALL_CLASS_COUNT:
        return False
    are_codes = values[0] in (0, 1) and values[-1] < MAX_CODE_RANGE * len(values)
    # Classes may be balanced by design. A quantity fills a range, and thins out at an end.
    is_range = np.median(np.diff(values)) == 1 and np.ptp(counts) > 1
    has_tail = min(counts[0], counts[-1]) <= _MAX_TAIL_COUNT and (
        is_range and pd.Series(np.log(counts)).autocorr() > _MIN_FREQUENCY_CORRELATION
    )
    return bool(has_tail or (is_range and not are_codes) or _predicts_unseen_values(y, X))


def _predicts_unseen_values(y: pd.Series, X: pd.DataFrame) -> bool:
    """Whether a regressor that is trained on every second distinct value predicts the others."""
    rows = np.random.default_rng(0).permutation(len(y))[:_MAX_ROWS]
    features = X.iloc[rows, :_MAX_COLUMNS].apply(
        lambda column: column.rank() if column.dtype == float else column.cat.codes
    )
    ranks = np.unique(y.iloc[rows], return_inverse=True)[1]
    model = ExtraTreesRegressor(_TREE_COUNT, min_samples_leaf=_LEAF_ROWS, random_state=0)
    scores = cross_val_score(model, features.to_numpy(float), ranks, cv=PredefinedSplit(ranks % 2))
    return scores.min() > _MIN_HELD_OUT_R2
